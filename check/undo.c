#include "check/undo.h"

void undo_start(Rules *rules, const Target *target) {
  rules_at_entry(rules, target);
  rules->cfa = formula_at(rules->cfa.base, 0);
}

static Formula current_value(const Rules *rules, const Target *target, uint8_t reg) {
  if (reg == NO_REGISTER) return formula_at(FORMULA_UNREADABLE, 0);
  return reg == target->isa->conventions[0]->stack_pointer ? rules->cfa : rules->registers[reg];
}

void undo_step(Rules *rules, const Target *target, Undo undo) {
  switch (undo.kind) {
  case UNDO_ALLOCATION: rules->cfa = formula_plus(rules->cfa, undo.offset); break;
  case UNDO_PUSH:
    if (undo.reg != NO_REGISTER) rules->registers[undo.reg] = formula_load(rules->cfa);
    rules->cfa = formula_plus(rules->cfa, undo.offset);
    break;
  case UNDO_SAVE:
    if (undo.reg != NO_REGISTER)
      rules->registers[undo.reg] = formula_load(formula_plus(rules->cfa, undo.offset));
    break;
  case UNDO_FRAME: rules->cfa = formula_plus(current_value(rules, target, undo.reg), undo.offset); break;
  default: rules->return_address_signed = true;
  }
}
