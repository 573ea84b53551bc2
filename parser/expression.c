// Arithmetic on operands, whose terms may be numbers, symbols and registers.
#include "parser/operand_parser.h"

// As in GNU as, a true comparison is -1, and a shift is logical.
static uint64_t compute(uint64_t left, Operator operation, uint64_t right) {
  int64_t signed_left = (int64_t)left;
  int64_t signed_right = (int64_t)right;
  switch (operation) {
  case OPERATOR_ADD: return left + right;
  case OPERATOR_SUBTRACT: return left - right;
  case OPERATOR_MULTIPLY: return left * right;
  case OPERATOR_DIVIDE:
    return signed_right == -1 ? 0 - left : right ? (uint64_t)(signed_left / signed_right) : left;
  case OPERATOR_REMAINDER: return signed_right == -1 || !right ? 0 : (uint64_t)(signed_left % signed_right);
  case OPERATOR_SHIFT_LEFT: return right < 64 ? left << right : 0;
  case OPERATOR_SHIFT_RIGHT: return right < 64 ? left >> right : 0;
  case OPERATOR_OR: return left | right;
  case OPERATOR_AND: return left & right;
  case OPERATOR_XOR: return left ^ right;
  case OPERATOR_OR_NOT: return left | ~right;
  case OPERATOR_NOT: return !right;
  case OPERATOR_EQUAL: return left == right ? UINT64_MAX : 0;
  case OPERATOR_NOT_EQUAL: return left != right ? UINT64_MAX : 0;
  case OPERATOR_LESS: return signed_left < signed_right ? UINT64_MAX : 0;
  case OPERATOR_AT_MOST: return signed_left <= signed_right ? UINT64_MAX : 0;
  case OPERATOR_BOTH: return left && right;
  case OPERATOR_EITHER: return left || right;
  }
  return 0;
}

static void add_register(Operand *operand, Register reg, bool as_index) {
  if (!reg.size) return;
  if (!operand->base.size && !as_index) operand->base = reg;
  else if (!operand->index.size) operand->index = reg;
  else operand->flags |= OPERAND_OPAQUE;
}

static void add_symbol(Operand *operand, Symbol *symbol, bool subtract) {
  Symbol **same = subtract ? &operand->subtracted : &operand->symbol;
  Symbol **opposite = subtract ? &operand->symbol : &operand->subtracted;
  if (!symbol) return;
  if (*opposite == symbol) *opposite = NULL;
  else if (*same) operand->flags |= OPERAND_OPAQUE;
  else *same = symbol;
}

static void add_inner(Operand *operand, int64_t number) {
  if (operand->inner_count < COUNT_OF(operand->inner))
    operand->inner[operand->inner_count++] = (int16_t)number;
}

static RegisterSet registers_of(const Operand *operand) {
  bool counts = operand->base.size && operand->base.number < MAX_REGISTERS;
  return operand->list | (counts ? REGISTER_BIT(operand->base.number) : 0);
}

static void add_terms(Operand *left, const Operand *right, bool subtract) {
  left->constant = (int64_t)compute((uint64_t)left->constant, subtract ? OPERATOR_SUBTRACT : OPERATOR_ADD,
                                    (uint64_t)right->constant);
  add_symbol(left, right->symbol, subtract);
  add_symbol(left, right->subtracted, !subtract);
  add_register(left, right->base, false);
  add_register(left, right->index, true);
  for (size_t i = 0; i < right->inner_count; i++) add_inner(left, right->inner[i]);
  left->flags |= right->flags;
  if (!left->keyword) left->keyword = right->keyword;
}

// `r4-r7` in a list; elsewhere `-r1` is an index that counts down.
static void subtract_register(Operand *left, const Operand *right) {
  if (left->base.size && left->base.number <= right->base.number && right->base.number < MAX_REGISTERS) {
    left->list |= REGISTER_RANGE(left->base.number, right->base.number);
    return;
  }
  left->flags |= OPERAND_NEGATED;
  add_terms(left, right, true);
}

static bool is_plain_number(const Operand *operand) {
  return operand_is_absolute(operand) && !operand->base.size && !operand->index.size;
}

void operand_apply(Operand *left, Operator operation, const Operand *right) {
  if (operation == OPERATOR_SUBTRACT && operand_is_register(right)) {
    subtract_register(left, right);
  } else if (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT) {
    add_terms(left, right, operation == OPERATOR_SUBTRACT);
  } else if (operation == OPERATOR_MULTIPLY && operand_is_register(left) != operand_is_register(right)) {
    // Intel's scaled index.
    int64_t scale = operand_is_register(left) ? right->constant : left->constant;
    *left = (Operand){.index = operand_is_register(left) ? left->base : right->base};
    add_inner(left, scale);
  } else {
    // In `2*8(%rsp)` the brackets bind to the 8, but belong to the product.
    bool numbers = is_plain_number(left) && operand_is_absolute(right) && !operand_is_register(right);
    Operand result = *right;
    result.constant = (int64_t)compute((uint64_t)left->constant, operation, (uint64_t)right->constant);
    result.flags |= left->flags | (numbers ? 0 : OPERAND_OPAQUE);
    if (left->symbol) result.symbol = left->symbol;
    *left = result;
  }
}

void operand_join(Operand *left, const Operand *right) {
  left->list = registers_of(left) | registers_of(right);
  if (right->base.size) {
    if (!left->index.size) left->index = right->base;
    left->flags |= right->flags & OPERAND_NEGATED;
  } else if (right->keyword || (left->index.size && is_plain_number(right))) {
    add_inner(left, right->constant); // a scale or a shift
    if (!left->keyword) left->keyword = right->keyword;
  } else if (!left->base.size && is_plain_number(left) && is_plain_number(right)) {
    if (!left->inner_count) add_inner(left, left->constant);
    add_inner(left, right->constant);
    left->constant = 0;
  } else {
    add_terms(left, right, false);
    left->flags &= (uint16_t)~OPERAND_IMMEDIATE;
  }
}

void operand_attach(Operand *left, const Operand *group) {
  if (operand_is_register(left) && !group->base.size) {
    left->flags |= OPERAND_DECORATED; // `v0.s[1]`, `%st(1)`
  } else if (group->flags & OPERAND_MEMORY) {
    add_terms(left, group, false);
  } else if (is_plain_number(group)) {
    // `8(15)` and `8(1,15)`: registers by number.
    if (!group->inner_count) add_inner(left, group->constant);
    for (size_t i = 0; i < group->inner_count; i++) add_inner(left, group->inner[i]);
    left->flags |= OPERAND_MEMORY;
  } else {
    left->flags |= OPERAND_RELOCATED; // `callee(PLT)`
  }
}

Operand operand_as_list(const Operand *inside) {
  return (Operand){.list = registers_of(inside), .base = inside->base, .flags = OPERAND_LIST};
}
