#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "emit/emitter.h"
#include "isa/layout.h"
#include "parser/parse.h"
#include "writers/writer.h"

enum { EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

typedef enum {
  TASK_INJECT,
  TASK_CHECK,
  TASK_CHECK_FRAME_POINTERS,
  TASK_EXPLAIN,
  TASK_HELP,
  TASK_VERSION,
  TASK_PRINT_AS_DIRECTORY
} Task;
typedef enum { EXISTING_AUTO, EXISTING_KEEP, EXISTING_REPLACE } Existing;

typedef struct {
  Task task;
  const char *input; // NULL for standard input
  const char *output, *report, *depfile;
  const char *explained; // a glob
  Target target;
  Backend backend;
  const Convention *convention; // by --abi, or NULL
  const Writer *writer;         // by --abi, or NULL
  const FrameLayout *layout;    // or NULL
  Existing existing;
  Strings skipped;
  ParseOptions parse;
  bool strict;
} Options;

// False, after a message, for bad usage. Free the options either way.
bool options_parse(Options *options, int argc, char **argv);
void options_free(Options *options);

extern const char options_help[];

#endif
