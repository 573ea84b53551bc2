// The text of one run, and where each part of it came from.
//
// One offset names any place. The input file's own bytes come first. After them come the expansions: the
// statements that each outermost macro call, repetition or `.include` stood for, written out flat.
#ifndef LEXER_SOURCE_H
#define LEXER_SOURCE_H

#include "support/buffer.h"

#include <stdint.h>

// The NUL bytes that must follow text for the scanners, which read words at a time.
enum { SOURCE_PADDING = 64, MAX_INPUT_SIZE = 2000 << 20 };

static inline void buffer_pad(Buffer *buffer) {
  VECTOR_RESERVE(*buffer, buffer->count + SOURCE_PADDING);
  memset(buffer->items + buffer->count, 0, SOURCE_PADDING);
}

typedef struct {
  Text file;
  uint32_t line, column;
} Location;

// From `offset` on, the text is this line of this file.
typedef struct {
  uint32_t offset, line;
  Text file;
} LineMarker;

typedef struct {
  uint32_t start, end;                    // the statements in the file
  uint32_t flat_start, flat_end;          // what they stand for
  uint32_t first_material, last_material; // before the one and after the other, nothing makes or places bytes
  uint32_t macro_calls;                   // how far it advances `\@`
  bool has_markers;
} Expansion;

typedef VECTOR(LineMarker) LineMarkers;
typedef VECTOR(uint32_t) Checkpoints; // the newlines before every 4 KiB, counted when first needed

typedef struct {
  Text name;
  const char *text; // followed by SOURCE_PADDING; not ours to free
  uint32_t length;
  Buffer flat;
  VECTOR(Expansion) expansions;
  LineMarkers markers, flat_markers;
  VECTOR(Text) included_files;
  Checkpoints checkpoints, flat_checkpoints;
  uint32_t line_start, line_end; // the last that was looked for, which may be very long
  bool uses_macro_counter;
  Arena arena;
} Source;

// Expansions start past the file's end, so that the end has an offset of its own.
static inline uint32_t source_flat_base(const Source *source) { return source->length + 1; }

static inline Text source_text(const Source *source, uint32_t start, uint32_t end) {
  if (start <= source->length) return (Text){source->text + start, end - start};
  return (Text){source->flat.items + (start - source_flat_base(source)), end - start};
}

// Where the user wrote it: cpp's line markers are honoured.
Location source_locate(Source *source, uint32_t offset);

size_t count_newlines(Text text);

// Writes the line that tells the assembler where the next line comes from.
void buffer_line_marker(Buffer *buffer, Location location);

// The whole line around `offset`.
Text source_line(Source *source, uint32_t offset);

void source_free(Source *source);

#endif
