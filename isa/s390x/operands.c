// s390x's operands, in which registers may be plain numbers.
#include "isa/s390x/s390x.h"

const Operand *s390x_operand(const S390xStatement *statement, size_t index) {
  static const Operand missing = {.flags = OPERAND_OPAQUE};
  return index < statement->operands.count ? &statement->operands.items[index] : &missing;
}

uint8_t s390x_register(const S390xStatement *statement, size_t index, uint8_t bank) {
  const Operand *operand = s390x_operand(statement, index);
  if (operand_is_register(operand)) return operand->base.number;
  return operand_is_number(operand) && (uint64_t)operand->constant < 16 ? (uint8_t)(bank + operand->constant)
                                                                        : NO_REGISTER;
}

S390xAddress s390x_address(const S390xStatement *statement, size_t index, bool has_index) {
  const Operand *operand = s390x_operand(statement, index);
  int parts[4], count = 0;
  for (size_t i = 0; i < operand->inner_count; i++) parts[count++] = operand->inner[i];
  if (operand->base.size) parts[count++] = operand->base.number;
  if (operand->index.size) parts[count++] = operand->index.number;
  S390xAddress address = {NO_REGISTER, NO_REGISTER, operand_is_absolute(operand), operand->constant};
  for (int i = count - 1; i >= 0 && (has_index || i == count - 1); i--)
    if (parts[i] >= R1 && parts[i] <= R15)
      *(address.base == NO_REGISTER ? &address.base : &address.index) = (uint8_t)parts[i];
  return address;
}

void s390x_take_target(const S390xStatement *statement) {
  const Operand *target = s390x_operand(statement, statement->operands.count - 1);
  if (target->subtracted || (target->flags & OPERAND_OPAQUE)) return;
  statement->description->symbol = target->symbol;
  statement->description->operand = (int32_t)target->constant;
  if (!target->symbol) statement->description->operation.flags |= OPERATION_RELATIVE;
}
