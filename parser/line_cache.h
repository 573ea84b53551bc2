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
  uint64_t context; // and the length
} LineKey;

typedef struct {
  LineKey key;
  Described described;
} CachedLine;

typedef struct {
  CachedLine *lines;
  void *memory;
  unsigned bits;
} LineCache;

void line_cache_start(LineCache *cache, size_t input_size);

// The line's place, which may hold another; NULL for one too long to keep. `text` must be padded.
// `context` holds, in 56 bits, whatever else its meaning depends on.
CachedLine *line_cache_find(const LineCache *cache, Text text, uint64_t context, LineKey *key);

static inline bool line_cache_holds(const CachedLine *line, const LineKey *key) {
  if (!line) return false;
  uint64_t difference = line->key.context ^ key->context;
  for (size_t i = 0; i < COUNT_OF(key->words); i++) difference |= line->key.words[i] ^ key->words[i];
  return !difference;
}

#endif
