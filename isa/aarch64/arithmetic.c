// AArch64's moves and sums: all that can carry a frame's size or address from one register to another.
#include "isa/aarch64/statement.h"

void aarch64_clobber_operand(Statement *statement, const Operand *operand) {
  if (operand->flags & OPERAND_LIST)
    statement->description->operation.clobbers |= operand->list & AARCH64_VECTORS;
  else if (operand_is_register(operand)) effect_clobber(statement->description, operand->base.number);
}

static void forget_result(Statement *statement) {
  aarch64_clobber_operand(statement, &statement->operands.items[0]);
}

void aarch64_read_other(Statement *statement) {
  forget_result(statement);
  bool names_register = false;
  for (size_t i = 0; i < statement->operands.count; i++) {
    const Operand *operand = &statement->operands.items[i];
    names_register |= operand->base.size || operand->list;
    if ((operand->flags & OPERAND_WRITEBACK) && operand->base.size)
      effect_clobber(statement->description, operand->base.number);
  }
  if (!names_register) statement->description->origin = ODD;
}

static bool is_general(const Operand *operand) {
  return operand_is_register(operand) && operand->base.family == FAMILY_GENERAL;
}

static bool is_zero(const Operand *operand) {
  return operand_is_register(operand) && operand->base.family == FAMILY_ZERO;
}

static void set_constant(Statement *statement, uint64_t value) {
  const Operand *result = &statement->operands.items[0];
  if (!is_general(result)) forget_result(statement);
  else
    effect_set(statement->description, result->base.number, NO_REGISTER,
               (int64_t)(result->base.size == 4 ? (uint32_t)value : value));
}

// The count of the `lsl #n` that may follow the other operands, or -1 for any other modifier.
static int shift_at(const Statement *statement, size_t index) {
  const Operand *shift = &statement->operands.items[index];
  if (index >= statement->operands.count) return 0;
  bool left = shift->keyword == KEYWORD_LSL || shift->keyword == KEYWORD_WHOLE_EXTEND;
  return left && operand_is_number(shift) && (uint64_t)shift->constant < 64 ? (int)shift->constant : -1;
}

typedef enum { PART_OTHER, PART_LOW, PART_HIGH } Part;

// Which 64 bits of its register an operand of a move names, if it covers them all.
static Part part_named(const Statement *statement, size_t index) {
  const Operand *operand = &statement->operands.items[index];
  if (!operand_is_register(operand) || operand->base.number == NO_REGISTER) return PART_OTHER;
  if (!(operand->flags & OPERAND_DECORATED)) return operand->base.size >= 8 ? PART_LOW : PART_OTHER;
  Text rest = statement->arguments, field = text_take_field(&rest);
  if (index) field = text_take_field(&rest);
  Text name = text_take_word(&field);
  Text lanes = statement->suffix.length ? statement->suffix : name;
  if (!lanes.length || (text_end(lanes)[-1] | 0x20) != 'd') return PART_OTHER;
  if (text_is(field, "[0]")) return PART_LOW;
  return text_is(field, "[1]") ? PART_HIGH : PART_OTHER;
}

static void copy_register(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *source = result + 1;
  Operation *operation = &statement->description->operation;
  Part written = part_named(statement, 0);
  if (written == PART_HIGH) return;
  if (written != PART_LOW || part_named(statement, 1) != PART_LOW) {
    forget_result(statement);
    return;
  }
  effect_set(statement->description, result->base.number, source->base.number, 0);
  if (source->base.number == AARCH64_LR && result->base.number < AARCH64_X18)
    operation->form = FORM_PARKS_LINK;
  else if (result->base.number == AARCH64_LR) operation->form = FORM_RECALLS_LINK;
}

void aarch64_read_move(Statement *statement) {
  const Operand *source = &statement->operands.items[1];
  if (statement->operands.count != 2) forget_result(statement);
  else if (operand_is_number(source)) set_constant(statement, (uint64_t)source->constant);
  else if (is_zero(source) && is_general(source - 1)) set_constant(statement, 0);
  else copy_register(statement);
}

// The variant is the mask that inverts the result of `movn`.
void aarch64_read_wide_move(Statement *statement) {
  const Operand *value = &statement->operands.items[1];
  int shift = shift_at(statement, 2);
  if (!operand_is_number(value) || shift < 0) forget_result(statement);
  else set_constant(statement, (uint64_t)value->constant << shift ^ (uint64_t)statement->variant);
}

void aarch64_read_insertion(Statement *statement) {
  enum { WIDTH = 16 };
  const Operand *result = &statement->operands.items[0], *value = result + 1;
  int shift = shift_at(statement, 2);
  if (!is_general(result) || !operand_is_number(value) || shift < 0 || shift > 64 - WIDTH) {
    forget_result(statement);
    return;
  }
  uint8_t reg = result->base.number;
  Effect *effect = effect_add(statement->description, EFFECT_INSERT, reg, reg, (uint16_t)value->constant);
  effect->other = (uint8_t)shift;
  effect->size = WIDTH;
}

// Disassemblers show `mov` of a bit pattern, and of a vector, as the `orr` that it is.
void aarch64_read_or(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *left = result + 1, *right = result + 2;
  bool plain = statement->operands.count == 3 && operand_is_register(left);
  if (plain && is_zero(left) && operand_is_number(right)) set_constant(statement, (uint64_t)right->constant);
  else if (plain && is_pointer(result) && is_zero(left) && is_pointer(right))
    effect_set(statement->description, result->base.number, right->base.number, 0);
  else if (plain && operand_is_register(right) && left->base.number == right->base.number)
    copy_register(statement);
  else forget_result(statement);
}

void aarch64_read_shift(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *left = result + 1, *count = result + 2;
  if (is_pointer(result) && is_pointer(left) && operand_is_number(count) && (uint64_t)count->constant < 64)
    effect_add(statement->description, EFFECT_SHIFT, result->base.number, left->base.number, count->constant);
  else forget_result(statement);
}

void aarch64_read_product(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *left = result + 1, *right = result + 2;
  if (is_pointer(result) && is_pointer(left) && is_pointer(right))
    effect_combine(statement->description, EFFECT_MULTIPLY, result->base.number, left->base.number,
                   right->base.number);
  else forget_result(statement);
}

// The variant inverts the mask of `bic`.
void aarch64_read_and(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *left = result + 1, *mask = result + 2;
  uint64_t cleared = ~(uint64_t)mask->constant ^ (uint64_t)statement->variant;
  if (is_pointer(result) && is_pointer(left) && operand_is_number(mask) && cleared <= INT32_MAX)
    effect_add(statement->description, EFFECT_ALIGN, result->base.number, left->base.number, 0);
  else forget_result(statement);
}

// The variant is the sign of the second term.
void aarch64_read_sum(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *left = result + 1, *right = result + 2;
  Description *description = statement->description;
  int shift = shift_at(statement, 3);
  bool plain = is_pointer(result) && is_pointer(left) && shift >= 0;
  if (plain && operand_is_number(right)) {
    uint64_t amount = ((uint64_t)right->constant << shift) * (uint64_t)statement->variant;
    effect_set(description, result->base.number, left->base.number, (int64_t)amount);
  } else if (plain && is_pointer(right) && (!shift || result->base.number == AARCH64_SP)) {
    // Windows counts a probed frame in sixteens. There is no spare register to shift, so this one is spent.
    uint8_t term = right->base.number;
    if (shift) effect_add(description, EFFECT_SHIFT, term, term, shift);
    effect_combine(description, statement->variant > 0 ? EFFECT_ADD : EFFECT_SUBTRACT, result->base.number,
                   left->base.number, term);
    if (shift) effect_clobber(description, term);
  } else {
    forget_result(statement);
  }
}

void aarch64_read_comparison(Statement *statement) {
  const Operand *left = &statement->operands.items[0], *right = left + 1;
  if (is_pointer(left) && left->base.number == AARCH64_SP && is_pointer(right) && !shift_at(statement, 2))
    effect_add(statement->description, EFFECT_COMPARE, AARCH64_SP, right->base.number, 0);
}

static void add_units(Statement *statement, uint8_t base, int64_t count) {
  const Operand *result = &statement->operands.items[0];
  if (!is_pointer(result) || count != (int8_t)count) forget_result(statement);
  else
    effect_add(statement->description, EFFECT_SCALE, result->base.number, base, count * statement->variant);
}

// `addvl x0, x1, #n`, and `rdvl x0, #n`. The variant is the units in each.
void aarch64_read_scaled_sum(Statement *statement) {
  const Operand *second = &statement->operands.items[1], *third = second + 1;
  if (operand_is_number(second)) add_units(statement, NO_REGISTER, second->constant);
  else if (is_pointer(second) && operand_is_number(third))
    add_units(statement, second->base.number, third->constant);
  else forget_result(statement);
}

// `x0`, `x0, all` and `x0, all, mul #n` count whole vectors; other patterns count some lanes.
static void add_elements(Statement *statement, uint8_t base) {
  const Operand *factor = &statement->operands.items[2];
  Text rest = statement->arguments;
  text_take_field(&rest);
  bool whole = !rest.length || text_is_folded(text_take_field(&rest), "all");
  if (whole && !rest.length) add_units(statement, base, 1);
  else if (whole && operand_is_number(factor)) add_units(statement, base, factor->constant);
  else forget_result(statement);
}

void aarch64_read_count(Statement *statement) { add_elements(statement, NO_REGISTER); }

void aarch64_read_scaled_step(Statement *statement) {
  add_elements(statement, statement->operands.items[0].base.number);
}
