#include "check/returns.h"
#include "check/finding.h"
#include "check/rules.h"

static const Problem unbalanced_stack = {SEVERITY_WARNING, "unbalanced-stack",
                                         "undo every push and allocation on each path to this return"};
static const Problem register_not_restored = {
    SEVERITY_WARNING, "register-not-restored",
    "save and restore it, or use a scratch register; for another calling convention, use --abi or --skip"};

typedef struct {
  Splicer *splicer;
  const Procedure *procedure;
  RegisterSet reported;
} Walk;

static void report_unbalanced(const Walk *walk, size_t index, int64_t excess) {
  Buffer text = {0};
  buffer_format(
      &text, "the stack is unbalanced at this return: %s is %lld bytes %s its value at entry",
      walk->procedure->program->target->isa->register_names[walk->procedure->convention->stack_pointer],
      llabs(excess), excess < 0 ? "below" : "above");
  report_finding(walk->splicer, walk->procedure, index, &unbalanced_stack, buffer_text(&text));
  VECTOR_FREE(text);
}

static void check_registers(Walk *walk, size_t index, const State *state) {
  const Convention *convention = walk->procedure->convention;
  const Isa *isa = walk->procedure->program->target->isa;
  RegisterSet exempt = REGISTER_BIT(convention->stack_pointer) | REGISTER_BIT(convention->return_address);
  REGISTERS_EACH (reg, convention->preserved & ~exempt & ~walk->reported) {
    Value value = state_register(state, reg);
    // Handing back the return address is a PC thunk's whole purpose.
    if (values_equal(value, value_of_entry(reg)) ||
        values_equal(value, value_of_entry(convention->return_address)))
      continue;
    Buffer text = {0};
    buffer_format(&text, "callee-saved %s is not restored at this return", isa->register_names[reg]);
    if (value.base >= BASE_ENTRY && value.base < BASE_CONTENT && !value.offset)
      buffer_format(&text, ": it holds the caller's %s", isa->register_names[value.base - BASE_ENTRY]);
    report_finding(walk->splicer, walk->procedure, index, &register_not_restored, buffer_text(&text));
    VECTOR_FREE(text);
    walk->reported |= REGISTER_BIT(reg);
  }
}

static void visit(void *context, size_t index, const State *before, const State *after) {
  (void)before;
  Walk *walk = context;
  const Procedure *procedure = walk->procedure;
  const Convention *convention = procedure->convention;
  if (procedure->instructions[index].operation->flow != FLOW_RETURN || procedure->rows[index]->decline)
    return;
  Value stack_pointer = state_register(after, convention->stack_pointer);
  int64_t excess = (int64_t)stack_pointer.offset + convention->entry_offset;
  if (stack_pointer.base == BASE_CFA && excess) report_unbalanced(walk, index, excess);
  else check_registers(walk, index, after);
}

void check_returns(Splicer *splicer, const Procedure *procedure) {
  Walk walk = {.splicer = splicer, .procedure = procedure};
  procedure_replay(procedure, visit, &walk);
}
