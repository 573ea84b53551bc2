// What an assembler's command line means for the filter.
#ifndef CLI_WRAPPER_OPTIONS_H
#define CLI_WRAPPER_OPTIONS_H

#include "cli/wrapper_words.h"

typedef struct {
  Words passed;    // for the assembler: all but the inputs
  Words inputs;    // `-` is standard input; never empty
  Words shared;    // for the filter too: -I and --defsym
  Buffer prelude;  // directives that say what the mode options say
  char *triple;    // as options such as --32 and -EB leave it
  char *output;    // the object file
  bool reads_text; // false for --version and the like
} AssemblerOptions;

AssemblerOptions assembler_options_parse(const Words *arguments, char *triple, Arena *arena);
void assembler_options_free(AssemblerOptions *options);

#endif
