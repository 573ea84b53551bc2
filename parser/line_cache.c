#include "parser/line_cache.h"

#include "parser/symbol.h"

enum { LEAST_BITS = 7, MOST_BITS = 13, INPUT_FOR_A_LINE = 128, ALIGNMENT = 64 };

Described line_describe(const Target *target, OperandParser *parser, Text text, size_t mnemonic_length,
                        Mode mode, Arena *arena) {
  Description description;
  description_start(&description);
  target->isa->describe(target, parser, (Text){text.start, mnemonic_length},
                        text_trim(text_skip(text, mnemonic_length)), mode, &description);
  return (Described){(Operation *)description_keep(&description, arena), description.symbol,
                     description.operand, description.size, (uint8_t)description.origin};
}

void line_cache_start(LineCache *cache, size_t input_size, const char *private_prefix) {
  unsigned bits = LEAST_BITS;
  while (bits < MOST_BITS && (size_t)INPUT_FOR_A_LINE << bits < input_size) bits++;
  char *memory = memory_zeroed((sizeof(CachedLine) << bits) + ALIGNMENT);
  *cache = (LineCache){(CachedLine *)(memory + ALIGNMENT - (uintptr_t)memory % ALIGNMENT), memory, bits,
                       private_prefix};
}

static Text final_label(Text text, const char *prefix) {
  const char *end = text_end(text);
  const char *start = end;
  if (!memchr(text.start, 'L', text.length)) return (Text){end, 0};
  while (start > text.start && is_name_character(start[-1])) start--;
  Text name = text_between(start, end);
  bool is_label = start > text.start && name.length > 2 && name.start[0] == prefix[0] &&
                  (name.start[0] == 'L' || name.start[1] == 'L');
  return is_label ? name : (Text){end, 0};
}

void line_cache_search(const LineCache *cache, Text text, Mode mode, uint32_t generation,
                       LineSearch *search) {
  enum { WORDS = COUNT_OF(search->key.words) };
  static const uint64_t ones_then_zeros[2 * WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  static const uint64_t factors[WORDS] = {0x9e3779b97f4a7c15U, 0xc2b2ae3d27d4eb4fU, 0xff51afd7ed558ccdU,
                                          0xd6e8feb86659fd93U};
  search->label = final_label(text, cache->private_prefix);
  search->line = NULL;
  size_t length = text.length - search->label.length;
  LineKey *key = &search->key;
  if (length > sizeof key->words) return;
  const char *masks = (const char *)ones_then_zeros + sizeof key->words - length;
  uint64_t hash = 0;
  for (size_t i = 0; i < WORDS; i++) {
    uint64_t word = load_word(text.start + 8 * i) & load_word(masks + 8 * i);
    hash += (word ^ word >> 29) * factors[i];
    key->words[i] = word;
  }
  key->context =
      (uint64_t)generation << 25 | (uint64_t)mode << 9 | (uint64_t)!search->label.length << 8 | (length + 1);
  search->line = &cache->lines[hash >> (64 - cache->bits)];
}

const Described *line_cache_result(const LineSearch *search) {
  const CachedLine *line = search->line;
  if (!line) return NULL;
  uint64_t difference = line->key.context ^ search->key.context;
  for (size_t i = 0; i < COUNT_OF(line->key.words); i++)
    difference |= line->key.words[i] ^ search->key.words[i];
  return difference ? NULL : &line->described;
}

bool line_cache_keep(const LineSearch *search, const Described *described) {
  const Symbol *symbol = described->symbol;
  if (!search->line || (search->label.length && !(symbol && text_equals(symbol->name, search->label))))
    return false;
  *search->line = (CachedLine){search->key, *described};
  return true;
}
