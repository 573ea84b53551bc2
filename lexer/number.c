#include "lexer/number.h"

#include <ctype.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "text is scanned as little-endian words");

const char *read_long_digits(const char *text, unsigned radix, Number *number) {
  *number = (Number){0};
  for (; is_digit(*text) && (unsigned)(*text - '0') < radix; text++) {
    uint64_t bottom = (number->low & UINT32_MAX) * radix + (uint64_t)(*text - '0');
    uint64_t middle = (number->low >> 32) * radix + (bottom >> 32);
    *number = (Number){middle << 32 | (bottom & UINT32_MAX), number->high * radix + (middle >> 32)};
  }
  return text;
}

static uint8_t take_digits(Text *rest, unsigned radix, size_t most) {
  unsigned value = 0;
  for (; most && rest->length; most--, *rest = text_skip(*rest, 1)) {
    char digit = rest->start[0];
    if (radix == 16 ? !isxdigit((unsigned char)digit) : !is_digit(digit)) break;
    value = value * radix + (unsigned)(is_digit(digit) ? digit - '0' : (digit | 0x20) - 'a' + 10);
  }
  return (uint8_t)value;
}

uint8_t take_character(Text *rest) {
  char character = rest->start[0];
  *rest = text_skip(*rest, 1);
  if (character != '\\' || !rest->length) return (uint8_t)character;
  character = rest->start[0];
  if (is_digit(character)) return take_digits(rest, 8, 3);
  *rest = text_skip(*rest, 1);
  switch (character) {
  case 'b': return '\b';
  case 'f': return '\f';
  case 'n': return '\n';
  case 'r': return '\r';
  case 't': return '\t';
  case 'v': return '\v';
  case 'x':
  case 'X': return take_digits(rest, 16, SIZE_MAX);
  default: return (uint8_t)character;
  }
}

void bytes_append_string(ByteVector *bytes, Text inside) {
  VECTOR_RESERVE(*bytes, bytes->count + inside.length);
  while (inside.length) bytes->items[bytes->count++] = take_character(&inside);
}

Text unescape(Arena *arena, Text inside) {
  char *plain = arena_allocate(arena, inside.length + 1);
  size_t length = 0;
  while (inside.length) plain[length++] = (char)take_character(&inside);
  plain[length] = '\0';
  return (Text){plain, length};
}
