// Describes instruction lines, and remembers the recent ones. The cache is small enough to stay in the
// processor's, and one look at it touches one cache line.
#ifndef PARSER_LINE_CACHE_H
#define PARSER_LINE_CACHE_H

#include "isa/isa.h"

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
  const char *private_prefix;
} LineCache;

// Branches differ only in their labels, so those are left out of the key.
typedef struct {
  Text label;       // the private label that ends a line such as `jne .L5`; else empty
  CachedLine *line; // its place, which may hold another; NULL for a line too long to keep
  LineKey key;
} LineSearch;

// `text` is the whole statement, which opens with a mnemonic of this length.
Described line_describe(const Target *target, OperandParser *parser, Text text, size_t mnemonic_length,
                        Mode mode, Arena *arena);

void line_cache_start(LineCache *cache, size_t input_size, const char *private_prefix);

// Finds the line's place, without a look at it. `text` must be padded. A new `generation` forgets every line.
void line_cache_search(const LineCache *cache, Text text, Mode mode, uint32_t generation, LineSearch *search);

// NULL where the line is not known.
const Described *line_cache_result(const LineSearch *search);

// After a search that failed. False for a line that cannot be kept.
bool line_cache_keep(const LineSearch *search, const Described *described);

#endif
