// AArch64's branches, calls, traps and signing of the return address.
#include "isa/aarch64/statement.h"

void aarch64_take_target(Statement *statement) {
  Text rest = statement->arguments, label = text_take_field(&rest);
  while (rest.length) label = text_take_field(&rest);
  if (text_starts_with(label, "#")) label = text_skip(label, 1);
  Operand target = parse_expression(statement->parser, label);
  Description *description = statement->description;
  if (target.subtracted || (target.flags & OPERAND_OPAQUE) || target.constant != (int32_t)target.constant)
    return;
  description->symbol = target.symbol;
  description->operand = (int32_t)target.constant;
  if (!target.symbol) description->operation.flags |= OPERATION_RELATIVE;
}

void aarch64_read_branch(Statement *statement) {
  statement->description->operation.flow = FLOW_BRANCH;
  statement->description->operation.condition = (uint8_t)statement->variant;
  aarch64_take_target(statement);
}

// `b`, `bl`, and `b.COND`, whose conditions include two that always hold and SVE's names for the others.
void aarch64_read_direct(Statement *statement) {
  Operation *operation = &statement->description->operation;
  Text condition = statement->suffix;
  if (!condition.length) operation->flow = (uint8_t)statement->variant;
  else operation->flow = text_is(condition, ".al") || text_is(condition, ".nv") ? FLOW_JUMP : FLOW_BRANCH;
  if (text_is(condition, ".eq") || text_is(condition, ".none")) operation->condition = CONDITION_EQUAL;
  if (text_is(condition, ".ne") || text_is(condition, ".any")) operation->condition = CONDITION_NOT_EQUAL;
  aarch64_take_target(statement);
}

void aarch64_read_indirect(Statement *statement) {
  const Operand *via = &statement->operands.items[0];
  statement->description->operation.flow = (uint8_t)statement->variant;
  if (is_pointer(via)) statement->description->operation.via = via->base.number;
}

// Through any register but x30, `ret` is a jump with a hint for the branch predictor.
void aarch64_read_return(Statement *statement) {
  const Operand *via = &statement->operands.items[0];
  Operation *operation = &statement->description->operation;
  operation->via = is_pointer(via) ? via->base.number : AARCH64_LR;
  operation->flow = operation->via == AARCH64_LR ? FLOW_RETURN : FLOW_INDIRECT;
}

// Linkers and image writers fill gaps with `udf #0` and `brk #0`.
void aarch64_read_trap(Statement *statement) {
  const Operand *code = &statement->operands.items[0];
  Operation *operation = &statement->description->operation;
  operation->flow = FLOW_TRAP;
  operation->flags |= (uint16_t)statement->variant;
  if (operand_is_number(code) && code->constant == 0) operation->flags |= OPERATION_PADDING;
}

void aarch64_read_system_call(Statement *statement) {
  enum { LINUX_CALL_NUMBER = 8, LINUX_CLONE = 220, LINUX_CLONE3 = 435 };
  Description *description = statement->description;
  effect_clobber(description, 0);
  if (statement->target->format != FORMAT_ELF) {
    effect_clobber(description, 1);
    return;
  }
  effect_add(description, EFFECT_NEW_STACK, LINUX_CALL_NUMBER, NO_REGISTER, LINUX_CLONE);
  effect_add(description, EFFECT_NEW_STACK, LINUX_CALL_NUMBER, NO_REGISTER, LINUX_CLONE3);
}

void aarch64_read_signing(Statement *statement) {
  effect_add(statement->description, EFFECT_SIGN, NO_REGISTER, NO_REGISTER, statement->variant);
}

void aarch64_read_explicit_signing(Statement *statement) {
  const Operand *pointer = &statement->operands.items[0];
  if (is_pointer(pointer) && pointer->base.number == AARCH64_LR) aarch64_read_signing(statement);
  else aarch64_clobber_operand(statement, pointer);
}

// Compilers write the newer hints by number, for the sake of old assemblers.
void aarch64_read_hint(Statement *statement) {
  enum {
    NOP = 0,
    PACIA1716 = 8,
    AUTIB1716 = 14,
    PACIAZ = 24,
    PACIBZ = 26,
    AUTIAZ = 28,
    AUTIBSP = 31,
    PACM = 39
  };
  Description *description = statement->description;
  if (!operand_is_number(&statement->operands.items[0])) return;
  int64_t number = statement->operands.items[0].constant;
  if (number == NOP) description->operation.flags |= OPERATION_PADDING;
  if (number == PACM) description->operation.flags |= OPERATION_UNKNOWABLE;
  if (number >= PACIA1716 && number <= AUTIB1716) effect_clobber(description, AARCH64_IP1);
  if (number < PACIAZ || number > AUTIBSP) return;
  if (number >= AUTIAZ) statement->variant = SIGNING_NONE;
  else statement->variant = number >= PACIBZ ? SIGNING_KEY_B : SIGNING_KEY_A;
  aarch64_read_signing(statement);
}
