// Finds the ARM64 unwind codes that lead from one row to another, within the range of each code's fields.
#include "emit/seh/arm64.h"

enum {
  WORD = 8,
  STACK_ALIGNMENT = 16,
  MAX_SAVE_OFFSET = 504,
  MAX_SINGLE_GROWTH = 256,
  MAX_PAIR_GROWTH = 512,
  MAX_FRAME_OFFSET = 2040,
  MAX_DEPTH = (1 << 28) - 4096,
};

static const RegisterSet savable = AARCH64_PRESERVED | REGISTER_BIT(AARCH64_LR);
static const Arm64Code no_code = {.kind = ARM64_NOP};

static bool stack_is_usable(const Row *row) {
  return row->stack_offset >= 0 && row->stack_offset <= MAX_DEPTH && row->stack_offset % STACK_ALIGNMENT == 0;
}

static bool frame_pointer_is_usable(const Row *row) {
  return row->frame_pointer == AARCH64_FP && row->frame_offset >= 0 && row->frame_offset <= MAX_DEPTH &&
         row->frame_offset % WORD == 0;
}

static int32_t aligned_down(int32_t depth) { return depth / STACK_ALIGNMENT * STACK_ALIGNMENT; }
static int32_t aligned_up(int32_t depth) { return aligned_down(depth + STACK_ALIGNMENT - 1); }

bool arm64_can_locate(const Row *row, const Place *place) {
  int32_t reach = stack_is_usable(row)           ? row->stack_offset
                  : frame_pointer_is_usable(row) ? aligned_down(row->frame_offset + MAX_FRAME_OFFSET)
                                                 : 0;
  return place_is_slot(place) && registers_have(savable, place->reg) && place->offset % WORD == 0 &&
         place->offset < 0 && place->offset >= -reach;
}

bool arm64_is_expressible(const Row *row) {
  if (!row_is_known(row) || !(stack_is_usable(row) || frame_pointer_is_usable(row))) return false;
  const Place *place = row_find_place(row, AARCH64_LR);
  return !place || arm64_can_locate(row, place);
}

bool arm64_is_exact(const Arm64Frame *frame, const Row *row) {
  if (!arm64_is_expressible(row) || frame->is_signed != row->return_address_signed) return false;
  if (frame->has_frame_pointer &&
      (row->frame_pointer != AARCH64_FP || row->frame_offset != frame->frame_depth))
    return false;
  if ((!frame->has_frame_pointer || frame->saves_from_stack) && row->stack_offset != frame->depth)
    return false;
  RegisterSet saved = 0;
  for (const Place *place = row->places; place < row->places + row->place_count; place++) {
    if (!arm64_can_locate(row, place)) continue;
    if (frame->slots[place->reg] != place->offset) return false;
    saved |= REGISTER_BIT(place->reg);
  }
  return saved == frame->saved;
}

static void note_save(Arm64Frame *frame, uint8_t reg, int32_t offset) {
  frame->saved |= REGISTER_BIT(reg);
  frame->slots[reg] = offset - frame->depth;
  frame->saves_from_stack = frame->has_frame_pointer;
}

void arm64_apply(Arm64Frame *frame, Arm64Code code) {
  frame->depth += code.growth;
  frame->is_signed |= code.kind == ARM64_SIGN;
  if (code.kind == ARM64_SAVE) note_save(frame, code.reg, code.offset);
  if (code.kind == ARM64_SAVE && code.second != NO_REGISTER)
    note_save(frame, code.second, code.offset + WORD);
  if (code.kind != ARM64_SET_FRAME) return;
  frame->has_frame_pointer = true;
  frame->saves_from_stack = false;
  frame->frame_depth = frame->depth - code.offset;
}

Arm64Code arm64_frame_pointer_code(const Arm64Frame *frame, const Row *row) {
  if (!frame_pointer_is_usable(row)) return no_code;
  int32_t offset = frame->depth - row->frame_offset;
  if (offset < 0 || offset > MAX_FRAME_OFFSET) return no_code;
  return (Arm64Code){.kind = ARM64_SET_FRAME, .offset = offset};
}

// A pair is of neighbours, or of an odd register and the link register.
static bool is_pair(const Place *low, const Place *high, int32_t growth) {
  bool with_link = high->reg == AARCH64_LR && low->reg % 2 == 1 && !growth;
  return high->offset == low->offset + WORD && (high->reg == low->reg + 1 || with_link);
}

static Arm64Code save_code(const Row *row, RegisterSet added, int32_t growth) {
  const Place *low = row_find_place(row, (uint8_t)__builtin_ctzll(added));
  const Place *high = row_find_place(row, (uint8_t)(MAX_REGISTERS - 1 - __builtin_clzll(added)));
  int32_t offset = row->stack_offset + low->offset;
  if (high != low && !is_pair(low, high, growth)) return no_code;
  if (offset > (growth ? 0 : MAX_SAVE_OFFSET) || growth > (high == low ? MAX_SINGLE_GROWTH : MAX_PAIR_GROWTH))
    return no_code;
  return (Arm64Code){ARM64_SAVE, low->reg, high == low ? NO_REGISTER : high->reg, growth, offset};
}

static Arm64Code likely_code(const Arm64Frame *frame, const Row *row) {
  if (row->return_address_signed && !frame->is_signed)
    return frame->saved ? no_code : (Arm64Code){.kind = ARM64_SIGN};
  if (!stack_is_usable(row) || row->stack_offset < frame->depth)
    return arm64_is_exact(frame, row) ? no_code : arm64_frame_pointer_code(frame, row);

  RegisterSet added = 0;
  for (const Place *place = row->places; place < row->places + row->place_count; place++)
    if (arm64_can_locate(row, place)) added |= REGISTER_BIT(place->reg) & ~frame->saved;
  int32_t growth = row->stack_offset - frame->depth;
  if (added) return save_code(row, added, growth);
  return growth ? (Arm64Code){.kind = ARM64_ALLOCATE, .growth = growth} : no_code;
}

bool arm64_leads_to(const Arm64Frame *frame, Arm64Code code, const Row *row) {
  Arm64Frame after = *frame;
  arm64_apply(&after, code);
  return arm64_is_exact(&after, row);
}

Arm64Code arm64_step(const Arm64Frame *frame, const Row *row) {
  Arm64Code code = arm64_is_expressible(row) ? likely_code(frame, row) : no_code;
  return code.kind != ARM64_NOP && arm64_leads_to(frame, code, row) ? code : no_code;
}

// The save with the lowest address, of those that are not `done`.
static const Place *deepest_save(const Row *row, RegisterSet done) {
  const Place *deepest = NULL;
  for (const Place *place = row->places; place < row->places + row->place_count; place++)
    if (arm64_can_locate(row, place) && !registers_have(done, place->reg) &&
        (!deepest || place->offset < deepest->offset))
      deepest = place;
  return deepest;
}

size_t arm64_restate(const Row *row, Arm64Code codes[ARM64_MAX_RESTATED]) {
  size_t count = 0;
  int32_t depth = row->stack_offset;
  const Place *place = deepest_save(row, 0);
  if (frame_pointer_is_usable(row)) {
    int32_t needed =
        aligned_up(place && -place->offset > row->frame_offset ? -place->offset : row->frame_offset);
    if (needed - row->frame_offset <= MAX_FRAME_OFFSET) {
      depth = needed;
      codes[count++] = (Arm64Code){.kind = ARM64_SET_FRAME, .offset = depth - row->frame_offset};
    }
  }
  for (RegisterSet done = 0; place; place = deepest_save(row, done |= REGISTER_BIT(place->reg))) {
    if (depth + place->offset > MAX_SAVE_OFFSET) {
      codes[count++] = (Arm64Code){.kind = ARM64_ALLOCATE, .growth = aligned_down(depth + place->offset)};
      depth -= codes[count - 1].growth;
    }
    codes[count++] = (Arm64Code){ARM64_SAVE, place->reg, NO_REGISTER, 0, depth + place->offset};
  }
  if (depth) codes[count++] = (Arm64Code){.kind = ARM64_ALLOCATE, .growth = depth};
  if (row->return_address_signed) codes[count++] = (Arm64Code){.kind = ARM64_SIGN};
  return count;
}
