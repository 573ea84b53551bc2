#include "check/fault.h"

// The formula for the caller's stack pointer, where that is the CFA. A table may put its own CFA elsewhere
// and make up for it with a rule for the stack pointer.
static Formula declared_cfa(const Rules *rules, const Convention *convention) {
  Formula own_rule = rules->registers[convention->stack_pointer];
  return cfa_bias(convention) || formula_is_plain(own_rule, convention->stack_pointer) ? rules->cfa
                                                                                       : own_rule;
}

static Formula declared_register(const Rules *rules, const Convention *convention, uint64_t reg) {
  return rules->registers[reg == convention->return_address ? rules->return_column : reg];
}

static RegisterSet registers_to_recover(const Convention *convention) {
  RegisterSet stack_pointer = REGISTER_BIT(convention->stack_pointer);
  RegisterSet registers = (convention->preserved | REGISTER_BIT(convention->return_address)) & ~stack_pointer;
  return cfa_bias(convention) ? registers | stack_pointer : registers;
}

static FaultKind fault_of_decline(const Rules *rules, const Moment *moment) {
  Decline decline = moment->row->decline;
  if (decline == DECLINE_NO_CALLER || decline == DECLINE_MAYBE_DATA) return FAULT_NONE;
  if (!rules) return FAULT_MISSING;
  if (decline == DECLINE_UNREACHED || decline == DECLINE_UNREADABLE) return FAULT_UNKNOWN;
  // A table that changes as the stack pointer moves may know the amount, though we do not.
  bool has_changed = memcmp(&rules->cfa, &moment->last_right, sizeof rules->cfa) != 0;
  // So may one that reads memory, where the code can have parked it unseen.
  bool may_know = has_changed || rules->cfa.base == FORMULA_UNREADABLE || rules->cfa.loads;
  return decline == DECLINE_STACK_POINTER && may_know ? FAULT_UNKNOWN : FAULT_UNKNOWABLE;
}

static bool is_lost(const Moment *moment, uint8_t reg) {
  const Place *place = row_find_place(moment->row, reg);
  if (!place) return registers_have(moment->lost, reg);
  return place->kind == PLACE_LOST ||
         (place->kind == PLACE_IN_REGISTER && registers_have(moment->lost, place->base));
}

static Fault fault_in_registers(const Rules *rules, const Moment *moment, Value cfa) {
  const Convention *convention = moment->procedure->convention;
  RegisterSet wrong = 0;
  bool unreadable = false;
  REGISTERS_EACH (reg, registers_to_recover(convention) & ~moment->excused) {
    Formula formula = declared_register(rules, convention, reg);
    if (formula.base == FORMULA_UNDEFINED) continue;
    if (values_equal(formula_evaluate(formula, moment->state, moment->lost, cfa),
                     value_for_caller(convention, reg)))
      continue;
    // No table can recover what the code has not kept; its returns answer for that.
    if (is_lost(moment, (uint8_t)reg)) {
      if (reg == convention->return_address) return (Fault){.kind = FAULT_UNKNOWABLE};
      continue;
    }
    if (formula.base == FORMULA_UNREADABLE) unreadable = true;
    else wrong |= REGISTER_BIT(reg);
  }
  if (wrong) return (Fault){FAULT_REGISTERS, wrong};
  if (rules->return_address_signed != moment->row->return_address_signed)
    return (Fault){.kind = FAULT_SIGNING};
  return (Fault){.kind = unreadable ? FAULT_UNREADABLE : FAULT_NONE};
}

Fault fault_in(const Rules *rules, const Moment *moment) {
  if (rules && (rules->exempt || rules->registers[rules->return_column].base == FORMULA_UNDEFINED))
    return (Fault){.kind = FAULT_NONE};
  if (moment->row->decline) return (Fault){.kind = fault_of_decline(rules, moment)};
  if (!rules) return (Fault){.kind = FAULT_MISSING};

  Formula stack_pointer = declared_cfa(rules, moment->procedure->convention);
  if (rules->cfa.base == FORMULA_UNREADABLE || stack_pointer.base == FORMULA_UNREADABLE)
    return (Fault){.kind = FAULT_UNREADABLE};
  Value cfa = formula_evaluate(rules->cfa, moment->state, moment->lost, (Value){0});
  if (!values_equal(formula_evaluate(stack_pointer, moment->state, moment->lost, cfa), value_at(BASE_CFA, 0)))
    return (Fault){.kind = FAULT_CFA};
  return fault_in_registers(rules, moment, cfa);
}

// In terms of the register that the table chose, if that register leads there.
static Formula true_cfa(const Moment *moment, uint8_t preferred) {
  Value value = formula_evaluate(formula_at(preferred, 0), moment->state, moment->lost, (Value){0});
  if (value.base == BASE_CFA)
    return formula_plus((Formula){.base = preferred, .scaled = (int16_t)-value.scaled},
                        -(int64_t)value.offset);
  CfaRule rule = moment->row->cfa;
  Formula base = {.base = rule.base, .scaled = rule.scaled};
  return formula_plus(rule.indirect ? formula_load(formula_plus(base, rule.slot)) : base, rule.offset);
}

static Formula true_register(const Moment *moment, uint8_t reg) {
  const Convention *convention = moment->procedure->convention;
  const Place *place = row_find_place(moment->row, reg);
  if (!place && reg == convention->stack_pointer) return formula_at(FORMULA_CFA, -cfa_bias(convention));
  if (!place) return formula_at(reg, 0);
  if (place->kind == PLACE_IN_REGISTER) return formula_at(place->base, 0);
  uint8_t base = place->kind == PLACE_AT_CFA ? FORMULA_CFA : place->base;
  return formula_load((Formula){
      .base = base, .scaled = (int16_t)(place->scaled * PLACE_SCALE_STEP), .offsets = {place->offset}});
}

// Without the table's own CFA in it, where that is not the true one.
static Formula in_true_terms(Formula formula, const Rules *rules, const Moment *moment) {
  Value cfa = formula_evaluate(rules->cfa, moment->state, moment->lost, (Value){0});
  if (formula.base != FORMULA_CFA || rules->cfa.loads || values_equal(cfa, value_at(BASE_CFA, 0)))
    return formula;
  if (__builtin_add_overflow(formula.offsets[0], rules->cfa.offsets[0], &formula.offsets[0]))
    return rules->cfa;
  formula.base = rules->cfa.base;
  return formula;
}

static void buffer_rule(Buffer *buffer, Formula formula, uint8_t reg, const Isa *isa) {
  if (formula_is_plain(formula, reg)) buffer_string(buffer, "unchanged");
  else buffer_formula(buffer, formula, isa);
}

uint8_t fault_subject(Fault fault, const Convention *convention) {
  if (registers_have(fault.registers, convention->return_address)) return convention->return_address;
  return (uint8_t)__builtin_ctzll(fault.registers);
}

static void buffer_register_fault(Buffer *buffer, Fault fault, const Rules *rules, const Moment *moment) {
  const Convention *convention = moment->procedure->convention;
  const Isa *isa = moment->procedure->program->target->isa;
  uint8_t reg = fault_subject(fault, convention);
  if (reg == convention->return_address) buffer_string(buffer, "gives the return address as ");
  else buffer_format(buffer, "gives the caller's %s as ", isa->register_names[reg]);
  buffer_rule(buffer, in_true_terms(declared_register(rules, convention, reg), rules, moment), reg, isa);
  buffer_string(buffer, ", but it is ");
  buffer_rule(buffer, true_register(moment, reg), reg, isa);
}

static void buffer_cfa_fault(Buffer *buffer, const Rules *rules, const Moment *moment) {
  const Isa *isa = moment->procedure->program->target->isa;
  Formula declared = in_true_terms(declared_cfa(rules, moment->procedure->convention), rules, moment);
  buffer_string(buffer, "gives the CFA as ");
  buffer_formula(buffer, declared, isa);
  buffer_string(buffer, ", but it is ");
  buffer_formula(buffer, true_cfa(moment, declared.base), isa);
}

static const char *reason_for(Decline decline) {
  switch (decline) {
  case DECLINE_STACK_POINTER: return "the stack pointer has moved by an unknown amount";
  case DECLINE_CONFLICT: return "paths with different frames meet here";
  case DECLINE_CONDITION: return "the frame depends on the flags";
  case DECLINE_UNREACHED: return "nothing shows how this code is reached";
  case DECLINE_RETURN_ADDRESS: return "the return address is overwritten and kept nowhere";
  case DECLINE_NONE: return "the call overwrites the only copy of the return address";
  default: return "the effect of the code before it is unknown";
  }
}

void buffer_fault(Buffer *buffer, Fault fault, const char *title, const Rules *rules, const Moment *moment) {
  const Isa *isa = moment->procedure->program->target->isa;
  const Row *row = moment->row;
  if (fault.kind == FAULT_MISSING) {
    buffer_string(buffer, "no unwind table covers this code");
    if (row->decline) return;
    buffer_string(buffer, ", where the CFA is ");
    buffer_formula(buffer, true_cfa(moment, row->cfa.indirect ? NO_REGISTER : row->cfa.base), isa);
    return;
  }
  buffer_format(buffer, "the %s table ", title);
  switch (fault.kind) {
  case FAULT_UNREADABLE: buffer_string(buffer, "has a rule that cfinject cannot evaluate"); break;
  case FAULT_UNKNOWN: buffer_format(buffer, "cannot be checked: %s", reason_for(row->decline)); break;
  case FAULT_UNKNOWABLE:
    buffer_string(buffer, "names a caller, with the CFA at ");
    buffer_formula(buffer, rules->cfa, isa);
    buffer_format(buffer, ", but %s", reason_for(row->decline));
    break;
  case FAULT_CFA: buffer_cfa_fault(buffer, rules, moment); break;
  case FAULT_REGISTERS: buffer_register_fault(buffer, fault, rules, moment); break;
  default:
    buffer_string(buffer, row->return_address_signed ? "gives the return address as plain, but it is signed"
                                                     : "gives the return address as signed, but it is plain");
  }
}
