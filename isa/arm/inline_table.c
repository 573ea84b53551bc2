// The jump tables that compilers put straight after the jump. None states its length, but each must end
// where the nearest of its targets begins.
#include "isa/arm/arm.h"
#include "isa/word_decoder.h"

enum { LONGEST_REACH = 1 << 18, HIGHEST_ADDRESS = 1 << 24, FEWEST_WORDS = 2, FEWEST_ADDRESSES = 3 };

// Each entry is half the distance to a target, from `origin` bytes into the table.
static size_t halved_table_size(const uint8_t *bytes, size_t available, size_t width, size_t origin,
                                bool is_signed, bool big_endian) {
  size_t size = 0;
  for (size_t end = available; size + width <= end; size += width) {
    uint64_t entry = word_read(bytes + size, width, big_endian);
    if (is_signed && entry >> (8 * width - 1)) continue;
    size_t target = origin + 2 * entry;
    if (target < size + width || target >= available) break;
    if (target < end) end = target;
  }
  return size + size % 2 <= available ? size + size % 2 : size;
}

// Thumb-1 has no tbb or tbh, so clang loads the entry itself and adds it to pc. A table of halfwords read as
// bytes ends at its first small byte.
static size_t imitated_table_size(const uint8_t *bytes, size_t available, bool big_endian) {
  size_t of_bytes = halved_table_size(bytes, available, 1, 2, false, big_endian);
  size_t of_halfwords = halved_table_size(bytes, available, 2, 2, false, big_endian);
  size_t size = of_bytes > of_halfwords ? of_bytes : of_halfwords;
  return size < available ? size : 0;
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

// In linked code, each entry is an address. As ARM instructions, low ones would all be conditional.
static size_t absolute_table_size(const uint8_t *bytes, size_t available, bool big_endian) {
  int64_t first = (int64_t)word_read(bytes, 4, big_endian);
  size_t size = 0;
  for (; size + 4 <= available; size += 4) {
    int64_t entry = (int64_t)word_read(bytes + size, 4, big_endian);
    if (entry >= HIGHEST_ADDRESS || llabs(entry - first) > LONGEST_REACH || (entry ^ first) & 1 ||
        (entry & 3) == 2)
      break;
  }
  return size >= FEWEST_ADDRESSES * 4 ? size : 0;
}

// Thumb-1 code may call a helper that jumps through the table at its return address. The test of the index
// before it has 16 bits, which spares ARM's words the search for a name.
static Text helper_name(const InstructionList *list, size_t index) {
  const Instruction *call = &list->items[index];
  bool follows_narrow = index >= 2 && (call[-1].size == 2 || call[-2].size == 2);
  return call->symbol || follows_narrow ? arm_callee_name(list, index) : text_of("");
}

bool arm_calls_switch_helper(const InstructionList *list, size_t index) {
  Text name = helper_name(list, index);
  return text_starts_with(name, "__gnu_thumb1_case_") || text_starts_with(name, "___switch");
}

// The names end in gcc's machine modes: `sqi` and `uqi` for signed and unsigned bytes, `shi` and `uhi`, and
// `si`.
static size_t helpers_table_size(const InstructionList *list, const uint8_t *bytes, size_t available) {
  Text name = helper_name(list, list->count - 1);
  bool big_endian = list->target->big_endian;
  if (!text_starts_with(name, "__gnu_thumb1_case_")) return 0;
  if (!text_ends_with(name, "_si"))
    return halved_table_size(bytes, available, text_ends_with(name, "qi") ? 1 : 2, 0,
                             text_contains(name, "_case_s"), big_endian);
  size_t padding = list->items[list->count - 1].address & 2;
  return available < padding
             ? 0
             : padding + relative_table_size(bytes + padding, available - padding, big_endian);
}

size_t arm_inline_table_size(const InstructionList *list, const uint8_t *bytes, size_t available) {
  const Instruction *jump = &list->items[list->count - 1];
  bool big_endian = list->target->big_endian;
  if (jump->operation->flow == FLOW_CALL) return helpers_table_size(list, bytes, available);
  int kind = arm_form_kind(jump->operation);
  // gcc's `ldrls pc, [pc, r0, lsl #2]` has the jump to the default case between it and its table.
  if (jump->operation->flow == FLOW_JUMP && jump->size == 4)
    return absolute_table_size(bytes, available, big_endian);
  if (!kind || jump->operation->flags & OPERATION_CONDITIONAL) return 0;
  if (kind == FORM_BYTE_TABLE) return halved_table_size(bytes, available, 1, 0, false, big_endian);
  if (kind == FORM_HALFWORD_TABLE) return halved_table_size(bytes, available, 2, 0, false, big_endian);
  bool adds_to_pc = kind == FORM_WORD_TABLE && jump->size == 2 && jump->operation->via == NO_REGISTER;
  if (adds_to_pc && jump->address & 2) return imitated_table_size(bytes, available, big_endian);
  size_t padding = (jump->address + jump->size) & 2;
  if (kind != FORM_WORD_TABLE || available < padding) return 0;
  size_t size = relative_table_size(bytes + padding, available - padding, big_endian);
  if (size < FEWEST_WORDS * 4) size = absolute_table_size(bytes + padding, available - padding, big_endian);
  return size ? padding + size : 0;
}
