// s390x's operands, in which registers may be plain numbers.
#include "isa/s390x/s390x.h"

const Operand *s390x_operand(const S390xStatement *statement, size_t index) {
  static const Operand missing = {.flags = OPERAND_OPAQUE};
  return index < statement->operands.count ? &statement->operands.items[index] : &missing;
}

static uint8_t register_of(const Operand *operand, uint8_t bank) {
  if (operand_is_register(operand)) return operand->base.number;
  bool is_number = operand_is_number(operand) && (uint64_t)operand->constant < 16;
  return is_number ? (uint8_t)(bank + operand->constant) : NO_REGISTER;
}

uint8_t s390x_register(const S390xStatement *statement, size_t index, uint8_t bank) {
  return register_of(s390x_operand(statement, index), bank);
}

static void add_register(S390xAddress *address, int reg) {
  if (reg >= R1 && reg <= R15)
    *(address->base == NO_REGISTER ? &address->base : &address->index) = (uint8_t)reg;
}

// Where the last pair of parentheses opens, if it holds a comma.
static const char *find_pair(Text field) {
  bool has_comma = false;
  int depth = 0;
  for (const char *next = text_end(field); next > field.start && text_end(field)[-1] == ')';) {
    next--;
    depth += (*next == ')') - (*next == '(');
    has_comma |= depth == 1 && *next == ',';
    if (!depth) return has_comma ? next : NULL;
  }
  return NULL;
}

// The common grammar would add the 8 of `0(8,%r1)` to the displacement, so such a pair is read in parts.
S390xAddress s390x_address(const S390xStatement *statement, size_t index, bool has_index) {
  Text rest = statement->arguments, field = {0};
  for (size_t i = 0; i <= index && i < statement->operands.count; i++) field = text_take_field(&rest);
  const Operand *whole = s390x_operand(statement, index);
  const char *pair = find_pair(field);
  S390xAddress address = {NO_REGISTER, NO_REGISTER, operand_is_absolute(whole),
                          .displacement = whole->constant};
  if (!pair) {
    add_register(&address, whole->base.size ? whole->base.number : whole->inner_count ? whole->inner[0] : R0);
    return address;
  }
  Operands parts;
  parse_operands(statement->parser, text_between(pair + 1, text_end(field) - 1), 0, &parts);
  address.displacement = parse_expression(statement->parser, text_between(field.start, pair)).constant;
  if (parts.count > 1) add_register(&address, register_of(&parts.items[1], R0));
  if (has_index) add_register(&address, register_of(&parts.items[0], R0));
  else address.length = parts.items[0].constant;
  return address;
}

void s390x_take_target(const S390xStatement *statement) {
  const Operand *target = s390x_operand(statement, statement->operands.count - 1);
  if (target->subtracted || (target->flags & OPERAND_OPAQUE)) return;
  statement->description->symbol = target->symbol;
  statement->description->operand = (int32_t)target->constant;
  if (!target->symbol) statement->description->operation.flags |= OPERATION_RELATIVE;
}
