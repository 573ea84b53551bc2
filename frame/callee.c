// What a callee in this file does for its caller: whether it returns, and what it pops.
#include "frame/solver.h"

enum { LONGEST_TAIL_CHAIN = 4 };

static const CalleeSummary unknown_callee = {.returns = true};

static bool is_start_of(Destination destination) {
  const Function *function = destination.function;
  return function && function->section->items.items[function->first_item].address == destination.address;
}

// Compilers keep values in scratch registers across a PC thunk, and people do so across any helper.
static void note_writes(const Analysis *analysis, const Listing *listing, CalleeSummary *summary) {
  const Instruction *code = listing->instructions.items;
  RegisterSet stack_pointer = REGISTER_BIT(analysis->machine.convention->stack_pointer);
  summary->is_thunk =
      listing->instructions.count > 1 && code[0].operation->flow == FLOW_NEXT &&
      code[1].operation->flow == FLOW_RETURN &&
      !((operation_written(code[0].operation) | operation_written(code[1].operation)) & stack_pointer) &&
      !(code[0].operation->flags & OPERATION_UNKNOWABLE) && !code[1].operation->pops;
  summary->is_leaf = true;
  for (size_t i = 0; i < (summary->is_thunk ? 2 : listing->instructions.count); i++) {
    const Operation *operation = code[i].operation;
    bool stays = operation->flow == FLOW_NEXT || operation->flow >= FLOW_RETURN ||
                 (operation->flow != FLOW_CALL && code[i].target != NO_INSTRUCTION);
    summary->is_leaf &= stays && !(operation->flags & OPERATION_UNKNOWABLE);
    summary->writes |= operation_written(operation) & ~stack_pointer;
  }
}

// Sets `tail` to a function that it jumps to, whose way of returning is its own.
static CalleeSummary summarise(Analysis *analysis, const Function *function, const Function **tail) {
  Listing *listing = &analysis->callee_listing;
  listing_build(listing, function, &analysis->arena);
  CalleeSummary summary = {.is_known = true};
  const Operation *last = NULL;
  for (size_t i = 0; i < listing->instructions.count; i++) {
    const Instruction *instruction = &listing->instructions.items[i];
    const Operation *operation = instruction->operation;
    if (!(operation->flags & OPERATION_PADDING) && i < listing->parts.items->end) last = operation;
    if (operation->flow == FLOW_RETURN &&
        (!summary.knows_pops || !(instruction->flags & INSTRUCTION_SPECULATIVE)))
      summary.knows_pops = true, summary.pops = operation->pops;
    bool leaves = (operation->flow == FLOW_JUMP || operation->flow == FLOW_BRANCH) &&
                  instruction->target == NO_INSTRUCTION;
    Destination destination = leaves ? listing_destination(listing, i) : (Destination){0};
    if (is_start_of(destination)) *tail = destination.function;
    summary.returns |= leaves || operation->flow == FLOW_RETURN || operation->flow == FLOW_INDIRECT ||
                       operation->flags & OPERATION_UNKNOWABLE;
  }
  summary.returns |= !last || (operation_goes_on(last) && last->flow != FLOW_CALL);
  note_writes(analysis, listing, &summary);
  summary.is_leaf &= last && !operation_goes_on(last);
  return summary;
}

static CalleeSummary summary_of(Analysis *analysis, const Function *function, int depth) {
  const Program *program = analysis->program;
  if (!analysis->summaries)
    analysis->summaries = memory_zeroed(program->functions.count * sizeof *analysis->summaries);
  CalleeSummary *summary = &analysis->summaries[function - program->functions.items];
  if (summary->is_known) return *summary;
  const Function *tail = NULL;
  CalleeSummary own = summarise(analysis, function, &tail);
  if (!own.knows_pops && tail && depth < LONGEST_TAIL_CHAIN) {
    CalleeSummary other = summary_of(analysis, tail, depth + 1);
    own.knows_pops = other.knows_pops;
    own.pops = other.pops;
  }
  // Only a whole chain is remembered, so that the order of the questions cannot change the answers.
  if (!depth) *summary = own;
  return own;
}

CalleeSummary callee_summary(Analysis *analysis, size_t call) {
  const Instruction *instruction = &analysis->instructions[call];
  uint16_t declared = instruction->operation->pops;
  if (declared || instruction->operation->flags & OPERATION_PRESERVING)
    return (CalleeSummary){true, true, true, .pops = declared};
  Destination destination = listing_destination(&analysis->listing, call);
  return is_start_of(destination) && !destination.function->parent
             ? summary_of(analysis, destination.function, 0)
             : unknown_callee;
}

// Where the next instruction may be entered unseen, it matters whether the call leads there.
static bool may_hide_entry(const Analysis *analysis, size_t call) {
  if (call + 1 == analysis->count || !analysis->indirect_jumps || analysis->habits.standard_frame)
    return false;
  return analysis->instructions[call + 1].flags &
         (INSTRUCTION_LABELLED | INSTRUCTION_WORDS | INSTRUCTION_FILL);
}

static bool precedes_landing_pad(const Analysis *analysis, size_t call) {
  size_t next = call + 1;
  while (next < analysis->count && analysis->instructions[next].flags & INSTRUCTION_FILL) next++;
  const Symbol *label = next < analysis->count ? graph_listed_label(analysis, next) : NULL;
  return label && label->call_site;
}

static void narrow_call(Analysis *analysis, Instruction *call, RegisterSet writes) {
  Operation *narrow = arena_copy(&analysis->arena, call->operation, sizeof *narrow);
  narrow->flags |= OPERATION_PRESERVING;
  narrow->clobbers |= writes | REGISTER_BIT(analysis->machine.convention->return_address);
  call->operation = narrow;
}

void callees_apply(Analysis *analysis) {
  bool may_pop = analysis->machine.convention->callees_may_pop;
  for (size_t i = 0; i < analysis->count; i++) {
    Instruction *call = &analysis->instructions[i];
    if (call->operation->flow != FLOW_CALL) continue;
    CalleeSummary summary =
        may_pop || may_hide_entry(analysis, i) ? callee_summary(analysis, i) : unknown_callee;
    if (may_pop) call->pops = summary.pops;
    if (may_pop && summary.is_thunk) narrow_call(analysis, call, summary.writes);
    if (!summary.returns || (call->symbol && call->symbol->flags & SYMBOL_NO_RETURN) ||
        precedes_landing_pad(analysis, i))
      call->flags |= INSTRUCTION_NO_RETURN;
  }
}

bool callees_narrow(Analysis *analysis) {
  bool narrowed = false;
  for (size_t i = 0; i < analysis->count; i++) {
    Instruction *call = &analysis->instructions[i];
    if (call->operation->flow != FLOW_CALL || call->operation->flags & OPERATION_PRESERVING) continue;
    const Function *callee = listing_destination(&analysis->listing, i).function;
    CalleeSummary summary = callee && !callee->parent ? summary_of(analysis, callee, 0) : unknown_callee;
    if (!summary.is_leaf || !summary.returns) continue;
    narrow_call(analysis, call, summary.writes & analysis->machine.convention->scratch);
    narrowed = true;
  }
  return narrowed;
}
