// Remembers how recent instruction lines were described. It is small enough to stay in the processor's cache,
// and one look at it touches one cache line.
#ifndef PARSER_LINE_CACHE_H
#define PARSER_LINE_CACHE_H

#include "isa/instruction.h"
#include "support/text.h"

typedef struct {
  Operation *operation;
  Symbol *symbol;
  int32_t operand;
  uint8_t size, origin;
} Described;

typedef struct {
  uint64_t words[4];
  uint32_t generation;
  Mode mode;
  uint8_t length;
  bool stops_at_label;
} LineKey;

typedef struct {
  LineKey key;
  Described described;
} CachedLine;

typedef struct {
  CachedLine *lines;
  void *memory;
  unsigned bits;
  uint32_t generation; // raise it to forget all
} LineCache;

void line_cache_start(LineCache *cache, size_t input_size);

// The line's place, which may hold another; NULL for one too long to keep. `text` must be padded.
CachedLine *line_cache_find(const LineCache *cache, Text text, Mode mode, bool stops_at_label, LineKey *key);

static inline bool line_cache_holds(const CachedLine *line, const LineKey *key) {
  return line && memcmp(&line->key, key, sizeof *key) == 0;
}

#endif
