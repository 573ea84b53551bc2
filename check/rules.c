#include "check/rules.h"

Formula formula_plus(Formula formula, int64_t amount) {
  int32_t *last = &formula.offsets[formula.loads];
  return __builtin_add_overflow(*last, amount, last) ? formula_at(FORMULA_UNREADABLE, 0) : formula;
}

Formula formula_load(Formula address) {
  if (address.loads == MAX_LOADS) return formula_at(FORMULA_UNREADABLE, 0);
  address.offsets[++address.loads] = 0;
  return address;
}

static Value base_value(uint8_t base, const State *state, RegisterSet lost, Value cfa) {
  if (base == FORMULA_CFA) return cfa;
  if (base == FORMULA_CONSTANT) return value_at(BASE_CONSTANT, 0);
  return registers_have(lost, base) ? (Value){0} : state_register(state, base);
}

Value formula_evaluate(Formula formula, const State *state, RegisterSet lost, Value cfa) {
  Value value = base_value(formula.base, state, lost, cfa);
  value = value_plus_units(value, formula.scaled);
  value = value_plus(value, formula.offsets[0]);
  for (size_t i = 1; i <= formula.loads; i++)
    value = value_plus(state_load(state, value), formula.offsets[i]);
  return value;
}

void buffer_formula(Buffer *buffer, Formula formula, const Isa *isa) {
  static const char *const bases[] = {"CFA", "0", "undefined", "unreadable"};
  for (size_t i = 0; i < formula.loads; i++) buffer_string(buffer, "[");
  bool is_register = formula.base < MAX_REGISTERS;
  buffer_string(buffer, is_register ? isa->register_names[formula.base] : bases[formula.base - FORMULA_CFA]);
  if (formula.scaled) buffer_format(buffer, "%+d*VG", formula.scaled);
  for (size_t i = 0; i <= formula.loads; i++) {
    if (i) buffer_string(buffer, "]");
    if (formula.offsets[i]) buffer_format(buffer, "%+d", formula.offsets[i]);
  }
}

void rules_at_entry(Rules *rules, const Target *target) {
  // The assembler knows only the ISA's own stack pointer, whatever convention the code follows.
  const Convention *native = target->isa->conventions[0];
  *rules = (Rules){.cfa = formula_at(native->stack_pointer, native->entry_offset),
                   .return_column = native->return_address};
  for (size_t reg = 0; reg < MAX_REGISTERS; reg++) rules->registers[reg] = formula_at((uint8_t)reg, 0);
  if (native->pushes_return_address)
    rules->registers[native->return_address] = formula_load(formula_at(FORMULA_CFA, -target->isa->word_size));
}
