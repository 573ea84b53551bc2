// Walks a procedure with each of its tables, and gathers the instructions that share a fault into one
// finding.
#include "check/check.h"
#include "check/fault.h"
#include "check/finding.h"
#include "check/reader.h"
#include "check/returns.h"

static const Problem missing_table = {SEVERITY_WARNING, "missing-table",
                                      "Run the file through cfinject, which adds the directives."};
static const Problem wrong_table = {
    SEVERITY_WARNING, "wrong-table",
    "Correct the directives, or have cfinject write them with --existing replace."};
static const Problem wrong_blanket = {
    SEVERITY_WARNING, "blanket-table",
    "Run the file through cfinject, which gives each function its own rules."};
static const Problem unverified_table = {SEVERITY_WARNING, "unverified-table",
                                         "Check this rule by hand, and leave the function out with --skip."};

// Instructions with one fault, not yet reported.
typedef struct {
  Fault fault;       // with the registers of all of them
  RegisterSet named; // the register that `text` speaks of
  size_t first, count;
  Buffer text;
} Run;

typedef struct {
  Splicer *splicer;
  const Procedure *procedure;
  const TableFormat *format;
  void *reader;
  Rules leaf;
  Formula last_right;
  Run run;
} Walk;

static const Problem *problem_of(const Walk *walk) {
  FaultKind kind = walk->run.fault.kind;
  if (kind == FAULT_MISSING) return &missing_table;
  if (kind == FAULT_UNREADABLE || kind == FAULT_UNKNOWN) return &unverified_table;
  return walk->procedure->function->under_blanket ? &wrong_blanket : &wrong_table;
}

static void end_run(Walk *walk) {
  Run *run = &walk->run;
  if (!run->count) return;
  bool blanket = walk->procedure->function->under_blanket;
  RegisterSet others = run->fault.registers & ~run->named;
  if (others && !blanket) {
    buffer_string(&run->text, "; it is wrong about ");
    buffer_registers(&run->text, others, walk->procedure->program->target->isa);
    buffer_string(&run->text, " too");
  }
  const char *unit = walk->format->only_at_calls ? "calls" : "instructions";
  if (run->count > 1) buffer_format(&run->text, " (%zu %s%s)", run->count, unit, blanket ? " in all" : "");
  report_finding(walk->splicer, walk->procedure, run->first, problem_of(walk), buffer_text(&run->text));
  run->count = run->text.count = 0;
}

// A blanket rule is one cause, so a function under it gets one finding.
static bool continues_run(const Walk *walk, Fault fault) {
  const Run *run = &walk->run;
  if (!run->count) return false;
  if (walk->procedure->function->under_blanket) return true;
  return fault.kind == run->fault.kind && (!fault.registers || (fault.registers & run->fault.registers));
}

static void note_fault(Walk *walk, size_t index, Fault fault, const Rules *rules, const Moment *moment) {
  Run *run = &walk->run;
  if (!continues_run(walk, fault)) {
    end_run(walk);
    if (!fault.kind) return;
    run->fault = fault;
    run->first = index;
    run->named = fault.registers ? REGISTER_BIT(fault_subject(fault, walk->procedure->convention)) : 0;
    buffer_fault(&run->text, fault, walk->format->title, rules, moment);
  }
  run->fault.registers |= fault.registers;
  run->count += fault.kind != FAULT_NONE;
}

static bool is_delayed(const Procedure *procedure, size_t index) {
  const Item *item = &procedure->function->section->items.items[procedure->instructions[index].item];
  return item->kind == ITEM_INSTRUCTION && item->instruction.operation->flags & OPERATION_DELAYED;
}

// A branch and its delay slot run as one, and gcc declares the slot's save before both.
static RegisterSet saved_in_delay_slot(const Procedure *procedure, size_t index) {
  if (is_delayed(procedure, index)) index++;
  else if (index == procedure->first || !is_delayed(procedure, index - 1)) return 0;
  if (index == procedure->end) return 0;
  const Operation *slot = procedure->instructions[index].operation;
  RegisterSet saved = 0;
  for (size_t i = 0; i < slot->effect_count; i++)
    if (slot->effects[i].kind == EFFECT_STORE && slot->effects[i].reg != NO_REGISTER)
      saved |= REGISTER_BIT(slot->effects[i].reg);
  return saved;
}

// A function that ends in a call need not save its link register, and no one rule is then right both before
// the call and beneath it.
static RegisterSet given_up(const Procedure *procedure, size_t index) {
  uint8_t link = procedure->convention->return_address;
  const Instruction *instruction = &procedure->instructions[index];
  bool is_final = instruction->flags & INSTRUCTION_NO_RETURN || index + 1 == procedure->end;
  if (instruction->operation->flow != FLOW_CALL || !is_final) return 0;
  return row_find_place(procedure->rows[index], link) ? 0 : REGISTER_BIT(link);
}

static void visit(void *context, size_t index, const State *before, const State *after) {
  (void)after;
  Walk *walk = context;
  const Procedure *procedure = walk->procedure;
  const Convention *convention = procedure->convention;
  const Operation *operation = procedure->instructions[index].operation;
  const Rules *rules = walk->format->rules_at(walk->reader, index);
  bool calls = operation->flow == FLOW_CALL && !(operation->flags & OPERATION_PRESERVING);
  if (rules && !procedure->rows[index]->decline) walk->last_right = rules->cfa;
  if (walk->format->only_at_calls && !calls) return;

  // A call's rule is also the one by which its callee is unwound.
  Moment moment = {.procedure = procedure,
                   .row = procedure->rows[index],
                   .state = before,
                   .excused = saved_in_delay_slot(procedure, index) | given_up(procedure, index),
                   .last_right = walk->last_right};
  if (calls) moment.lost = convention->scratch;
  if (calls || convention->pushes_return_address) moment.lost |= REGISTER_BIT(convention->return_address);
  Fault fault = fault_in(rules, &moment);
  if (!rules && walk->format->leaves_need_no_entry && !fault_in(&walk->leaf, &moment).kind)
    fault.kind = FAULT_NONE;
  note_fault(walk, index, fault, rules, &moment);
}

static void check_table(Splicer *splicer, const TableFormat *format, Directives directives) {
  const Procedure *procedure = directives.procedure;
  Walk walk = {
      .splicer = splicer, .procedure = procedure, .format = format, .reader = format->open(directives)};
  rules_at_entry(&walk.leaf, procedure->program->target);
  procedure_replay(procedure, visit, &walk);
  end_run(&walk);
  VECTOR_FREE(walk.run.text);
}

// NULL where the target has no such format.
static const TableFormat *format_of(UnwindFamily family, const Target *target) {
  static const struct {
    UnwindFamily family;
    const char *isa; // NULL for any
    const TableFormat *format;
  } formats[] = {
      {UNWIND_DWARF, NULL, &dwarf_format},
      {UNWIND_EHABI, "arm", &ehabi_format},
      {UNWIND_SEH, "x86_64", &seh_x64_format},
      {UNWIND_SEH, "aarch64", &seh_arm64_format},
  };
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (formats[i].family == family && (!formats[i].isa || strcmp(formats[i].isa, target->isa->name) == 0))
      return formats[i].format;
  return NULL;
}

// Instructions under no label that lead nowhere are no function: s390x keeps those that `exrl` runs so.
static bool is_loose_code(const Procedure *procedure) {
  if (procedure->function->symbol || procedure->function->region_end) return false;
  for (size_t i = procedure->first; i < procedure->end; i++)
    if (procedure->instructions[i].operation->flow != FLOW_NEXT) return false;
  return true;
}

void check_tables(Splicer *splicer, const Procedure *procedure) {
  const Target *target = procedure->program->target;
  if (is_loose_code(procedure)) return;
  // Windows reads nothing but SEH. Elsewhere a function needs one table, and each that it has must be right.
  bool needs_seh = target->format == FORMAT_COFF && format_of(UNWIND_SEH, target);
  bool covered = procedure->function->has_written_table;
  static const UnwindFamily families[] = {UNWIND_SEH, UNWIND_EHABI, UNWIND_DWARF};
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    const TableFormat *format = format_of(families[i], target);
    if (!format) continue;
    Directives directives = directives_of(procedure, families[i], splicer_arena(splicer));
    bool needed = !covered && families[i] == (needs_seh ? UNWIND_SEH : UNWIND_DWARF);
    if (!needed && directives.next == directives.end) continue;
    check_table(splicer, format, directives);
    covered = true;
  }
  check_returns(splicer, procedure);
}
