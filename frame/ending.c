// What a block's way out of the function shows: a return, a tail call, a stack switch.
#include "frame/solver.h"

static bool has_declined_row(const Analysis *analysis, const Block *block) {
  for (size_t i = block->first; i < block->end; i++)
    if (analysis->rows[i]->decline) return true;
  return false;
}

// At a return the stack pointer is where it was at entry, and that places the anchor that it is measured
// from.
static void recover_from_return(Analysis *analysis, Block *block, State *state, Outcome *outcome) {
  Value stack = machine_stack_pointer(&analysis->machine, outcome->taken);
  if (stack.scaled || outcome->taken != state || state->abandoned || state->trouble == DECLINE_NO_CALLER ||
      !has_declined_row(analysis, block))
    return;
  // That paths of different depths reach a return is what a check must find.
  if (analysis->program->checks_tables && state->trouble == DECLINE_CONFLICT) return;
  block->recovered = stack.base;
  block->recovered_offset =
      (int32_t)((uint32_t)machine_entry_stack(&analysis->machine).offset - (uint32_t)stack.offset);
  block_solve(analysis, block, state, outcome);
  if (outcome->is_balanced && !analysis->rows[block->end - 1]->decline) return;
  block->recovered = 0;
  block_solve(analysis, block, state, outcome);
}

static void check_return(Analysis *analysis, Block *block, State *state, Outcome *outcome) {
  int64_t excess = 0;
  analysis->has_clean_return |= outcome->is_balanced;
  if (outcome->is_balanced || state->abandoned) return;
  if (!stack_excess(analysis, outcome->taken, &excess)) {
    analysis->is_overdrawn |= outcome->taken->trouble == DECLINE_NO_CALLER;
    recover_from_return(analysis, block, state, outcome);
  } else if (!blame_call(analysis, state->last_call, NO_INSTRUCTION, -excess, block->end)) {
    analysis->is_overdrawn |= excess > 0;
  }
}

// By how much a jump's stack is too deep: for a tail call, whose epilogue has then lost registers, or for a
// case that dispatches again, against the frame that it was entered in.
static int64_t shortfall_at_jump(const Analysis *analysis, const Block *block, const Outcome *outcome) {
  int64_t excess = 0;
  int64_t wanted = 0;
  if (outcome->taken->abandoned || !stack_excess(analysis, outcome->taken, &excess)) return 0;
  if (state_losses(&analysis->machine, outcome->taken)) return -excess;
  const Block *root = &analysis->blocks.items[block->root];
  if (outcome->ending != ENDS_IN_INDIRECT_JUMP || !root->is_case) return 0;
  State entered;
  state_unpack(&entered, root->in);
  return stack_excess(analysis, &entered, &wanted) && wanted ? wanted - excess : 0;
}

static void check_jump(Analysis *analysis, const Block *block, const Outcome *outcome) {
  if (!analysis->machine.convention->callees_may_pop) return;
  int64_t shortfall = shortfall_at_jump(analysis, block, outcome);
  if (shortfall > 0) blame_call(analysis, outcome->taken->last_call, NO_INSTRUCTION, shortfall, block->end);
}

// A stack switch begins where it loads the first preserved register for the other stack.
static void widen_stack_switch(Analysis *analysis, const Block *block, const Row *declined) {
  for (size_t i = block->first; i < block->end; i++) {
    if (analysis->rows[i]->decline == DECLINE_RETURN_ADDRESS) analysis->rows[i] = declined;
    for (size_t j = 0; j < analysis->rows[i]->place_count; j++)
      if (analysis->rows[i]->places[j].kind == PLACE_LOST) analysis->rows[i] = declined;
  }
}

// With the frame gone, whatever we have lost track of is back in its place, unless a register is seen to hold
// it.
static bool is_tail_call(const Analysis *analysis, const State *state, const Row *row) {
  int64_t excess = 0;
  if (state->abandoned || !stack_excess(analysis, state, &excess) || excess) return false;
  const Place *place = row_find_place(row, analysis->machine.convention->return_address);
  return !place || place->kind != PLACE_IN_REGISTER;
}

// A jump that drops more than the return address, and keeps no copy of it, drops what its caller pushed as
// well: a lazy binder does so with the PLT's words.
static bool overdraws_at_jump(const Analysis *analysis, const Outcome *outcome) {
  const Convention *convention = analysis->machine.convention;
  const State *state = outcome->taken;
  int64_t excess = 0;
  if (outcome->ending != ENDS_IN_INDIRECT_JUMP || analysis->has_return || state->abandoned ||
      !stack_excess(analysis, state, &excess) ||
      excess <= (convention->pushes_return_address ? convention->entry_offset : 0))
    return false;
  Value caller = value_of_entry(convention->return_address);
  return !state_holds(state, caller) &&
         !values_equal(state_load(state, machine_stack_pointer(&analysis->machine, state)), caller);
}

void ending_review(Analysis *analysis, Block *block, State *state, const Row *row, Outcome *outcome) {
  if (outcome->ending == ENDS_IN_RETURN) check_return(analysis, block, state, outcome);
  else if (outcome->ending != ENDS_INSIDE) check_jump(analysis, block, outcome);
  if (overdraws_at_jump(analysis, outcome)) analysis->is_overdrawn = analysis->overdraws_at_jump = true;
  analysis->has_decline |= row->decline != DECLINE_NONE;
  if (row->decline == DECLINE_NO_CALLER) widen_stack_switch(analysis, block, row);
  const Instruction *last = &analysis->instructions[block->end - 1];
  bool enters_thunk = last->symbol && operation_names_thunk(last->operation);
  if (outcome->ending != ENDS_IN_JUMP_AWAY && !outcome->runs_off && !enters_thunk) return;
  RowRoom room;
  const Row *leaving = outcome->taken == state ? row : row_derive(&analysis->machine, outcome->taken, &room);
  block->departure =
      is_tail_call(analysis, outcome->taken, leaving) ? NULL : state_keep(outcome->taken, &analysis->arena);
}
