// Errors and warnings about the input. Each name has an entry in docs/diagnostics.md.
#ifndef LEXER_DIAGNOSTIC_H
#define LEXER_DIAGNOSTIC_H

#include "lexer/source.h"

#include <stdio.h>

typedef enum { SEVERITY_WARNING, SEVERITY_ERROR } Severity;

// One kind of message; define each as a constant beside the code that finds it.
typedef struct {
  Severity severity;
  const char *name;
  const char *cure;
} Problem;

typedef struct {
  Source *source;
  FILE *stream; // NULL to count only
  bool coloured;
  const Problem *last; // with how many of it came in a row
  size_t repeats;
  size_t warning_count, error_count;
} Diagnostics;

// Prints `file:line:column: warning: text [name]`, the source line and the cure. For the main thread only.
__attribute__((format(printf, 4, 5))) void diagnose(Diagnostics *diagnostics, const Problem *problem,
                                                    uint32_t offset, const char *format, ...);

__attribute__((format(printf, 4, 0))) void diagnose_list(Diagnostics *diagnostics, const Problem *problem,
                                                         uint32_t offset, const char *format,
                                                         va_list arguments);

#endif
