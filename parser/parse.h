#ifndef PARSER_PARSE_H
#define PARSER_PARSE_H

#include "lexer/diagnostic.h"
#include "parser/program.h"

typedef VECTOR(const char *) Strings;

typedef struct {
  Strings include_directories;
  Strings definitions;     // NAME=VALUE
  Strings no_return_names; // besides the well-known ones
} ParseOptions;

// Fills in a program whose target and source are set, all but its functions. Errors go to `diagnostics`.
void program_parse(Program *program, const ParseOptions *options, Diagnostics *diagnostics);

// Divides the code into functions. `is_data_label` is an image writer's (see Writer), or NULL.
void program_group(Program *program, bool (*is_data_label)(Text name));

#endif
