// Literal numbers and strings, as values and as the bytes that they assemble to.
#ifndef LEXER_NUMBER_H
#define LEXER_NUMBER_H

#include "support/memory.h"
#include "support/text.h"

#include <stdint.h>

typedef VECTOR(uint8_t) ByteVector;

// As wide as `.octa`.
typedef struct {
  uint64_t low, high;
} Number;

static inline Number number_of(int64_t value) {
  return (Number){(uint64_t)value, value < 0 ? UINT64_MAX : 0};
}

// Converts the hex digits among eight characters at once, and says how many led.
static inline unsigned read_hex_group(const char *text, uint64_t *value) {
  const uint64_t ones = 0x0101010101010101U;
  const uint64_t tops = 0x80 * ones;
  uint64_t word = load_word(text);
  uint64_t lower = word | 0x20 * ones;
  uint64_t digits = (word + (0x80 - '0') * ones) & ~(word + (0x7f - '9') * ones);
  uint64_t letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7f - 'f') * ones) & tops;
  uint64_t others = (~(digits | letters) | word) & tops;
  uint64_t nibbles = __builtin_bswap64(((word & 0x0f * ones) + (letters >> 7) * 9) & 0x0f * ones);
  nibbles = (nibbles | nibbles >> 4) & 0x00ff00ff00ff00ffU;
  nibbles = (nibbles | nibbles >> 8) & 0x0000ffff0000ffffU;
  *value = (nibbles | nibbles >> 16) & 0xffffffffU;
  if (!others) return 8;
  unsigned count = (unsigned)__builtin_ctzll(others) / 8;
  *value >>= 32 - 4 * count;
  return count;
}

static inline const char *read_hex(const char *text, Number *number) {
  for (unsigned count = 8; count == 8 && is_name_character(*text); text += count) {
    uint64_t group = 0;
    count = read_hex_group(text, &group);
    if (!count) break;
    number->high = number->high << 4 * count | number->low >> (64 - 4 * count);
    number->low = number->low << 4 * count | group;
  }
  return text;
}

const char *read_long_digits(const char *text, unsigned radix, Number *number);

// Reads the number that starts at a digit, and returns its end. It may look 8 bytes past that.
static inline const char *number_read(const char *text, Number *number) {
  enum { DIGITS_THAT_FIT = 19 };
  *number = (Number){0};
  if (text[0] == '0') {
    if ((text[1] | 0x20) == 'x') return read_hex(text + 2, number);
    if ((text[1] | 0x20) == 'b' && is_digit(text[2])) return read_long_digits(text + 2, 2, number);
    if (is_digit(text[1])) return read_long_digits(text, 8, number);
  }
  const char *end = text;
  for (; is_digit(*end); end++) number->low = 10 * number->low + (uint64_t)(*end - '0');
  return end - text <= DIGITS_THAT_FIT ? end : read_long_digits(text, 10, number);
}

enum { WIDEST_NUMBER = 16 };

static inline void bytes_append_number(ByteVector *bytes, Number number, size_t width, bool big_endian) {
  VECTOR_RESERVE(*bytes, bytes->count + WIDEST_NUMBER);
  uint8_t *out = bytes->items + bytes->count;
  bytes->count += width;
  if (big_endian) {
    for (size_t i = 0; i < width; i++)
      out[width - 1 - i] = (uint8_t)((i < 8 ? number.low : number.high) >> i % 8 * 8);
  } else {
    memcpy(out, &number.low, 8);
    memcpy(out + 8, &number.high, 8);
  }
}

// Cuts one character, or one backslash escape, off a string's inside.
uint8_t take_character(Text *rest);

void bytes_append_string(ByteVector *bytes, Text inside);

// The inside of a string with its escapes undone, and a final NUL.
Text unescape(Arena *arena, Text inside);

#endif
