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

typedef struct {
  const Source *source;
  const Syntax *syntax;
  FILE *stream;
  const Change *next, *end;           // in the file's own text
  const Change *next_flat, *flat_end; // in the expansions
  uint32_t done;
} Output;

// Sorts the changes, which must last until the end. The caller checks the stream for errors.
void output_start(Output *output, const Program *program, Changes *changes, FILE *stream);

// One more change, past all those added so far, and outside any expansion.
void output_change(Output *output, const Change *change);

void output_finish(Output *output);

#endif
