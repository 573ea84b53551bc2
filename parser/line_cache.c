#include "parser/line_cache.h"

enum { LEAST_BITS = 7, MOST_BITS = 13, INPUT_FOR_A_LINE = 128, ALIGNMENT = 64 };

void line_cache_start(LineCache *cache, size_t input_size) {
  unsigned bits = LEAST_BITS;
  while (bits < MOST_BITS && (size_t)INPUT_FOR_A_LINE << bits < input_size) bits++;
  char *memory = memory_zeroed((sizeof(CachedLine) << bits) + ALIGNMENT);
  *cache = (LineCache){(CachedLine *)(memory + ALIGNMENT - (uintptr_t)memory % ALIGNMENT), memory, bits};
}

CachedLine *line_cache_find(const LineCache *cache, Text text, uint64_t context, LineKey *key) {
  static const uint64_t ones_then_zeros[2 * COUNT_OF(key->words)] = {UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                                     UINT64_MAX};
  static const uint64_t factors[] = {0x9e3779b97f4a7c15U, 0xc2b2ae3d27d4eb4fU, 0xff51afd7ed558ccdU,
                                     0xd6e8feb86659fd93U};
  if (text.length > sizeof key->words) return NULL;
  uint64_t masks[COUNT_OF(key->words)];
  memcpy(masks, (const char *)ones_then_zeros + sizeof masks - text.length, sizeof masks);
  key->context = context << 8 | (text.length + 1);
  memcpy(key->words, text.start, sizeof key->words);
  uint64_t hash = 0;
  for (size_t i = 0; i < COUNT_OF(masks); i++) {
    key->words[i] &= masks[i];
    hash += (key->words[i] ^ key->words[i] >> 29) * factors[i];
  }
  return &cache->lines[hash >> (64 - cache->bits)];
}
