// The jump tables that compilers put straight after the jump. None states its length, but each must end
// where the nearest of its targets begins.
#include "isa/arm/arm.h"
#include "isa/word_decoder.h"

enum { LONGEST_REACH = 1 << 18, FEWEST_WORDS = 2 };

// tbb and tbh: each entry is half the distance from the table's start to a target.
static size_t halved_table_size(const uint8_t *bytes, size_t available, size_t width, bool big_endian) {
  size_t size = 0;
  for (size_t end = available; size + width <= end; size += width) {
    size_t target = 2 * word_read(bytes + size, width, big_endian);
    if (target < size + width || target >= available) break;
    if (target < end) end = target;
  }
  return size + size % 2 <= available ? size + size % 2 : size;
}

// Each entry is the distance from the table's start to a target, which may lie before it.
static size_t relative_table_size(const uint8_t *bytes, size_t available, bool big_endian) {
  size_t size = 0;
  for (size_t end = available; size + 4 <= end; size += 4) {
    int32_t target = word_signed_field(word_read(bytes + size, 4, big_endian), 31, 0) & ~1;
    if (target < 0 ? target < -LONGEST_REACH : (size_t)target < size + 4 || (size_t)target >= available)
      break;
    if (target > 0 && (size_t)target < end) end = (size_t)target;
  }
  return size;
}

size_t arm_inline_table_size(const Instruction *jump, const uint8_t *bytes, size_t available,
                             bool big_endian) {
  int kind = arm_form_kind(jump->operation);
  if (kind == FORM_BYTE_TABLE) return halved_table_size(bytes, available, 1, big_endian);
  if (kind == FORM_HALFWORD_TABLE) return halved_table_size(bytes, available, 2, big_endian);
  size_t padding = (jump->address + jump->size) & 2;
  if (kind != FORM_WORD_TABLE || (jump->operation->flags & OPERATION_CONDITIONAL) || available < padding)
    return 0;
  size_t size = relative_table_size(bytes + padding, available - padding, big_endian);
  return size >= FEWEST_WORDS * 4 ? padding + size : 0;
}
