// Moves and arithmetic, as far as they can build a frame's size or move a pointer into it.
#include "isa/arm/arm.h"

// destination = left, combined with right.
typedef struct {
  Description *description;
  uint8_t destination; // NO_REGISTER where it is pc or malformed
  uint8_t left, right; // NO_REGISTER where not a plain, followed register
  bool has_constant;   // in place of `right`
  int32_t constant;
} Calculation;

static uint8_t plain_register(const Operand *operand) {
  return operand_is_register(operand) && !operand->keyword ? arm_followed(operand->base) : NO_REGISTER;
}

static bool is_plain_number(const Operand *operand) {
  return operand_is_number(operand) && !operand->keyword;
}

static bool is_pc(const Operand *operand) {
  return operand_is_register(operand) && operand->base.number == ARM_PC;
}

// `most` counts the operands without a shift. With fewer, the destination is also the left operand.
static Calculation read_calculation(const Statement *statement, size_t most) {
  size_t count = statement->operands.count;
  unsigned rotation = 0; // `#1, #24` is 256
  if (count > 2 && is_plain_number(arm_operand(statement, count - 1)) &&
      is_plain_number(arm_operand(statement, count - 2)))
    rotation = arm_operand(statement, --count)->constant & 31;
  Calculation calculation = {.description = statement->description,
                             .destination = plain_register(arm_operand(statement, 0)),
                             .left = NO_REGISTER,
                             .right = NO_REGISTER};
  const Operand *last = arm_operand(statement, count - 1);
  if (count < 2 || count > most || last->keyword || calculation.destination == NO_REGISTER)
    return calculation;
  calculation.left = plain_register(arm_operand(statement, count - 2));
  calculation.right = plain_register(last);
  calculation.has_constant = operand_is_number(last);
  calculation.constant = arm_rotate((uint32_t)last->constant, rotation);
  return calculation;
}

static void write_unknown(Statement *statement) {
  statement->description->operation.clobbers |= arm_operand_storage(arm_operand(statement, 0));
}

static void jump_through(Statement *statement, uint8_t via) {
  Operation *operation = &statement->description->operation;
  operation->via = via;
  operation->flow = via == ARM_LR ? FLOW_RETURN : FLOW_INDIRECT;
  if (via != ARM_LR) operation->form = FORM_WORD_TABLE;
}

void arm_describe_move(Statement *statement) {
  Calculation move = read_calculation(statement, 2);
  const Operand *source = arm_operand(statement, 1), *shift = arm_operand(statement, 2);
  bool shifted = statement->operands.count > 2;
  if (is_pc(arm_operand(statement, 0)) && !shifted) {
    jump_through(statement, plain_register(source));
  } else if (move.has_constant) {
    effect_set(move.description, move.destination, NO_REGISTER, move.constant);
  } else if (move.right == move.destination && move.right != NO_REGISTER) {
    if (!statement->sets_flags) arm_describe_padding(statement);
  } else if (move.right != NO_REGISTER) {
    effect_set(move.description, move.destination, move.right, 0);
  } else if (shift->keyword == KEYWORD_LEFT_SHIFT && operand_is_number(shift) &&
             (uint64_t)shift->constant < 32 && move.destination != NO_REGISTER &&
             plain_register(source) != NO_REGISTER) {
    effect_add(move.description, EFFECT_SHIFT, move.destination, source->base.number, shift->constant);
  } else {
    write_unknown(statement);
    if (move.destination == ARM_LR && is_pc(source)) move.description->operation.form = FORM_LINKS;
  }
}

void arm_describe_move_not(Statement *statement) {
  Calculation move = read_calculation(statement, 2);
  if (move.has_constant) effect_set(move.description, move.destination, NO_REGISTER, ~move.constant);
  else write_unknown(statement);
}

void arm_describe_move_top(Statement *statement) {
  Calculation move = read_calculation(statement, 2);
  if (!move.has_constant) {
    write_unknown(statement);
    return;
  }
  Effect *insert =
      effect_add(move.description, EFFECT_INSERT, move.destination, move.destination, move.constant);
  insert->other = 16;
  insert->size = 16;
}

// Whether this is `add lr, pc, #0`, which in ARM code is another spelling of `mov lr, pc`.
static bool adds_to_link(const Statement *statement, Calculation sum) {
  return !statement->thumb && sum.destination == ARM_LR && is_pc(arm_operand(statement, 1)) &&
         sum.has_constant && sum.constant == 0;
}

static void add_or_subtract(Statement *statement, EffectKind kind) {
  Calculation sum = read_calculation(statement, 3);
  if (sum.left != NO_REGISTER && sum.has_constant) {
    int64_t amount = kind == EFFECT_ADD ? sum.constant : -(int64_t)sum.constant;
    effect_set(sum.description, sum.destination, sum.left, arm_wrap(amount));
  } else if (sum.left != NO_REGISTER && sum.right != NO_REGISTER) {
    effect_combine(sum.description, kind, sum.destination, sum.left, sum.right);
  } else if (is_pc(arm_operand(statement, 0)) && plain_register(arm_operand(statement, 1)) == ARM_LR &&
             operand_is_number(arm_operand(statement, 2))) {
    jump_through(statement, ARM_LR); // as an exception handler returns
  } else {
    write_unknown(statement);
    if (adds_to_link(statement, sum)) sum.description->operation.form = FORM_LINKS;
  }
}

void arm_describe_add(Statement *statement) { add_or_subtract(statement, EFFECT_ADD); }
void arm_describe_subtract(Statement *statement) { add_or_subtract(statement, EFFECT_SUBTRACT); }

static void subtract_from_constant(Calculation difference, int32_t constant, uint8_t subtracted) {
  effect_set(difference.description, ARM_PC, NO_REGISTER, constant);
  effect_combine(difference.description, EFFECT_SUBTRACT, difference.destination, ARM_PC, subtracted);
  effect_add(difference.description, EFFECT_FORGET, ARM_PC, NO_REGISTER, 0);
}

void arm_describe_reverse_subtract(Statement *statement) {
  Calculation difference = read_calculation(statement, 3);
  if (difference.left != NO_REGISTER && difference.has_constant)
    subtract_from_constant(difference, difference.constant, difference.left);
  else if (difference.left != NO_REGISTER && difference.right != NO_REGISTER)
    effect_combine(difference.description, EFFECT_SUBTRACT, difference.destination, difference.right,
                   difference.left);
  else write_unknown(statement);
}

void arm_describe_negate(Statement *statement) {
  Calculation negation = read_calculation(statement, 2);
  if (negation.right != NO_REGISTER) subtract_from_constant(negation, 0, negation.right);
  else write_unknown(statement);
}

void arm_describe_or(Statement *statement) {
  Calculation bits = read_calculation(statement, 3);
  if (bits.left != NO_REGISTER && bits.has_constant)
    effect_add(bits.description, EFFECT_OR, bits.destination, bits.left, bits.constant);
  else write_unknown(statement);
}

void arm_describe_shift(Statement *statement) {
  Calculation shift = read_calculation(statement, 3);
  if (shift.left == NO_REGISTER || !shift.has_constant || (uint32_t)shift.constant >= 32)
    write_unknown(statement);
  else if (shift.constant == 0) effect_set(shift.description, shift.destination, shift.left, 0);
  else effect_add(shift.description, EFFECT_SHIFT, shift.destination, shift.left, shift.constant);
}

// bic and bfc can only lower an address.
void arm_describe_clear(Statement *statement) {
  uint8_t destination = plain_register(arm_operand(statement, 0));
  const Operand *second = arm_operand(statement, 1);
  uint8_t source =
      statement->operands.count > 2 && operand_is_register(second) ? plain_register(second) : destination;
  if (destination == NO_REGISTER || source == NO_REGISTER) write_unknown(statement);
  else effect_add(statement->description, EFFECT_ALIGN, destination, source, 0);
}

// The assembler turns `and r4, sp, #-16` into a bic.
void arm_describe_and(Statement *statement) {
  Calculation bits = read_calculation(statement, 3);
  if (bits.has_constant && bits.constant < -1 && bits.constant >= INT16_MIN) arm_describe_clear(statement);
  else write_unknown(statement);
}

void arm_describe_compare(Statement *statement) {
  Calculation test = read_calculation(statement, 2);
  if (test.right != NO_REGISTER && (test.left == ARM_SP || test.right == ARM_SP))
    effect_add(test.description, EFFECT_COMPARE, test.left, test.right, 0);
}

void arm_describe_address(Statement *statement) {
  Description *description = statement->description;
  write_unknown(statement);
  if (statement->mnemonic->detail) description->size = statement->mnemonic->detail;
  if (plain_register(arm_operand(statement, 0)) != ARM_LR) return;
  description->operation.form = FORM_ADDRESS;
  description->symbol = arm_operand(statement, 1)->symbol;
}
