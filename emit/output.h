// Writes the input back with its edits.
#ifndef EMIT_OUTPUT_H
#define EMIT_OUTPUT_H

#include "parser/program.h"

#include <stdio.h>

typedef struct {
  uint32_t offset, removed;
  uint32_t length, order; // equal offsets keep their `order`
  const char *text;
} Change;

typedef VECTOR(Change) Changes;

// Sorts the changes. The caller checks the stream for errors.
void output_write(const Program *program, Changes *changes, FILE *stream);

#endif
