#include "check/returns.h"
#include "check/finding.h"
#include "check/rules.h"

static const Problem unbalanced_stack = {SEVERITY_WARNING, "unbalanced-stack",
                                         "Undo every push and allocation on each path to this return."};
static const Problem register_not_restored = {
    SEVERITY_WARNING, "register-not-restored",
    "Save and restore it, or use a scratch register; for another calling convention, use --abi or --skip."};

typedef struct {
  Splicer *splicer;
  const Procedure *procedure;
  RegisterSet settled; // already reported, or reloaded from where we cannot see
} Walk;

static void report_unbalanced(const Walk *walk, size_t index, Value stack_pointer) {
  const Convention *convention = walk->procedure->convention;
  int64_t excess = (int64_t)stack_pointer.offset + convention->entry_offset;
  Buffer text = {0};
  buffer_string(&text, "the stack is unbalanced at this return: ");
  if (stack_pointer.base != BASE_CFA) buffer_string(&text, "paths of different depths lead to it");
  else
    buffer_format(&text, "%s is %lld bytes %s its value at entry",
                  walk->procedure->program->target->isa->register_names[convention->stack_pointer],
                  llabs(excess), excess < 0 ? "below" : "above");
  report_finding(walk->splicer, walk->procedure, index, &unbalanced_stack, buffer_text(&text));
  VECTOR_FREE(text);
}

static void check_registers(Walk *walk, size_t index, const State *state, const char *exit) {
  const Convention *convention = walk->procedure->convention;
  const Isa *isa = walk->procedure->program->target->isa;
  RegisterSet exempt = REGISTER_BIT(convention->stack_pointer) | REGISTER_BIT(convention->return_address);
  REGISTERS_EACH (reg, convention->preserved & ~exempt & ~walk->settled) {
    Value value = state_register(state, reg);
    // Handing back the return address is a PC thunk's whole purpose.
    if (values_equal(value, value_of_entry(reg)) ||
        values_equal(value, value_of_entry(convention->return_address)))
      continue;
    Buffer text = {0};
    buffer_format(&text, "callee-saved %s is not restored at this %s", isa->register_names[reg], exit);
    if (value.base >= BASE_ENTRY && value.base < BASE_CONTENT && !value.offset)
      buffer_format(&text, ": it holds the caller's %s", isa->register_names[value.base - BASE_ENTRY]);
    report_finding(walk->splicer, walk->procedure, index, &register_not_restored, buffer_text(&text));
    VECTOR_FREE(text);
    walk->settled |= REGISTER_BIT(reg);
  }
}

// Code in the same file may share a private convention, so only a jump to another file's function counts.
static bool is_tail_call(const Instruction *instruction) {
  const Symbol *callee = instruction->symbol;
  return instruction->operation->flow == FLOW_JUMP && callee && !callee->assignment &&
         !(callee->flags & (SYMBOL_LABEL | SYMBOL_NO_RETURN));
}

// Once the stack pointer has moved by an unknown amount, a pop may well find the right slot.
static void note_blind_reloads(Walk *walk, const Operation *operation, const State *before,
                               const State *after) {
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    if (effect->kind == EFFECT_LOAD && registers_have(before->saved, effect->reg) &&
        state_register(before, effect->base).base >= BASE_ANCHOR &&
        !registers_have(after->known, effect->reg))
      walk->settled |= REGISTER_BIT(effect->reg);
  }
}

// A retpoline puts its target over the word at the top of the stack, and jumps by a return.
static bool is_disguised_jump(const Procedure *procedure, size_t index) {
  if (index == procedure->first || !procedure->convention->pushes_return_address) return false;
  const Instruction *previous = &procedure->instructions[index - 1];
  const Effect *effect = previous->operation->effects;
  return previous->operation->effect_count == 1 && effect->kind == EFFECT_STORE &&
         effect->base == procedure->convention->stack_pointer && effect->other == NO_REGISTER &&
         effect->offset + (int64_t)effect->operand_scale * previous->operand == 0;
}

static void visit(void *context, size_t index, const State *before, const State *after) {
  Walk *walk = context;
  const Convention *convention = walk->procedure->convention;
  const Instruction *instruction = &walk->procedure->instructions[index];
  const Operation *operation = instruction->operation;
  note_blind_reloads(walk, operation, before, after);
  if (operation->flow <= FLOW_BRANCH || before->abandoned) return;
  if (instruction->flags & INSTRUCTION_SPECULATIVE) return; // these words may be data
  Value stack_pointer = state_register(after, convention->stack_pointer);
  Value balanced = value_at(BASE_CFA, -convention->entry_offset);
  bool returns = operation->flow == FLOW_RETURN && !is_disguised_jump(walk->procedure, index);
  if (operation->flow == FLOW_INDIRECT) {
    // Such a jump also serves to pop arguments, so its depth proves nothing.
    if (values_equal(state_register(before, operation->via), value_of_entry(convention->return_address)))
      check_registers(walk, index, after, "return");
  } else if (values_equal(stack_pointer, balanced)) {
    if (returns || is_tail_call(instruction))
      check_registers(walk, index, after, returns ? "return" : "tail call");
  } else if (returns && (stack_pointer.base == BASE_CFA || after->trouble == DECLINE_CONFLICT)) {
    report_unbalanced(walk, index, stack_pointer);
  }
}

void check_returns(Splicer *splicer, const Procedure *procedure) {
  if (function_is_fragment(procedure->function)) return;
  Walk walk = {.splicer = splicer, .procedure = procedure};
  procedure_replay(procedure, visit, &walk);
}
