// Finds the assembler that the wrapper stands in for, and its target.
#ifndef CLI_WRAPPER_TOOLCHAIN_H
#define CLI_WRAPPER_TOOLCHAIN_H

#include "cli/wrapper_words.h"

typedef struct {
  char *assembler; // a path, or a name to look up in PATH
  char *triple;
} Toolchain;

// Whether the last part of `path` is `as` or `TRIPLE-as`.
bool is_assembler_name(const char *path);

// Whether `path` leads to a cfinject.
bool is_wrapper(const char *path);

// `name` is what we were run as. It also takes the wrapper's folders out of PATH and COMPILER_PATH, so that
// nothing that we start finds us again.
Toolchain toolchain_find(char *name, Arena *arena);

// For an assembler that the user has named.
Toolchain toolchain_of(char *assembler, Arena *arena);

#endif
