#include "isa/numbering.h"

const uint16_t dwarf_numbers_in_order[MAX_REGISTERS] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
    44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};

int register_number(Text digits, int count) {
  if (digits.length < 1 || digits.length > 2) return -1;
  int number = 0;
  for (size_t i = 0; i < digits.length; i++) {
    if (!is_digit(digits.start[i])) return -1;
    number = 10 * number + digits.start[i] - '0';
  }
  return number < count ? number : -1;
}
