// Runs one block. The solver, the trials and the replays all go through here.
#include "frame/solver.h"

static bool is_conditional(const Operation *operation) {
  return operation->flags & OPERATION_CONDITIONAL || operation->run_role;
}

// Once the stack pointer is loaded from the caller's frame pointer, the caller's frame is ours.
static void take_over_frame(Analysis *analysis, State *state, const Operation *operation) {
  const LinkedFrame *frame = analysis->habits.standard_frame;
  const Effect *effect = operation->effects;
  if (operation->effect_count == 1 && effect->kind == EFFECT_SET &&
      effect->reg == analysis->machine.convention->stack_pointer &&
      values_equal(state_register(state, effect->base), value_of_entry(frame->frame_pointer)))
    state_of_linked_frame(&analysis->machine, frame, state);
}

void block_step(Analysis *analysis, State *state, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  if (analysis->habits.entry == ENTRY_SUSPENDING) take_over_frame(analysis, state, instruction->operation);
  if (is_conditional(instruction->operation)) condition_step(analysis, state, index);
  else machine_execute(&analysis->machine, state, instruction, index);
}

bool stack_excess(const Analysis *analysis, const State *state, int64_t *excess) {
  Value stack = machine_stack_pointer(&analysis->machine, state);
  *excess = (int64_t)stack.offset - machine_entry_stack(&analysis->machine).offset;
  return stack.base == BASE_CFA && !stack.scaled;
}

static void recover(const Analysis *analysis, const Block *block, State *state) {
  if (machine_stack_pointer(&analysis->machine, state).base == block->recovered)
    state_rebase(state, block->recovered, value_at(BASE_CFA, block->recovered_offset));
}

// A probe loop ends when the stack pointer equals another register. On the first time round the two may be
// known to differ, but then that way is not taken.
static void learn_from_equality(Analysis *analysis, const Operation *branch, Outcome *outcome) {
  Machine *machine = &analysis->machine;
  Value other = state_register(outcome->next, machine->compared);
  if (other.base != BASE_CFA) return;
  state_copy(&outcome->room, outcome->next);
  state_set(&outcome->room, machine->convention->stack_pointer, other);
  *(branch->condition == CONDITION_EQUAL ? &outcome->taken : &outcome->next) = &outcome->room;
}

static void classify_ending(const Analysis *analysis, const Block *block, Outcome *outcome) {
  const Convention *convention = analysis->machine.convention;
  const Operation *operation = operation_at(analysis, block->end - 1);
  bool is_via_return_address =
      operation->flow == FLOW_INDIRECT && values_equal(state_register(outcome->taken, operation->via),
                                                       value_of_entry(convention->return_address));
  if (operation->flow == FLOW_RETURN || is_via_return_address) {
    int64_t excess = 0;
    outcome->ending = ENDS_IN_RETURN;
    outcome->is_balanced =
        stack_excess(analysis, outcome->taken, &excess) && (!excess || (is_via_return_address && excess > 0));
  } else if (operation->flow == FLOW_INDIRECT) {
    outcome->ending = ENDS_IN_INDIRECT_JUMP;
  } else if ((operation->flow == FLOW_JUMP || operation->flow == FLOW_BRANCH) && block->taken == NO_BLOCK) {
    outcome->ending = ENDS_IN_JUMP_AWAY;
  }
}

static void finish(Analysis *analysis, const Block *block, State *state, Outcome *outcome) {
  size_t last = block->end - 1;
  const Operation *operation = operation_at(analysis, last);
  outcome->ending = ENDS_INSIDE;
  outcome->taken = outcome->next = state;
  outcome->runs_off =
      block->next == NO_BLOCK && block->call == NO_INSTRUCTION && graph_goes_on(analysis, last);
  if (is_conditional(operation) && ends_block(operation)) {
    outcome->taken = &outcome->room;
    state_copy(outcome->taken, state);
    condition_take(analysis, outcome->taken, last);
  } else if (operation->condition && analysis->machine.compared != NO_REGISTER) {
    learn_from_equality(analysis, operation, outcome);
  }
  if (block->taken == NO_BLOCK) classify_ending(analysis, block, outcome);
}

static const Row *refresh_row(Analysis *analysis, const State *state, const Row *row) {
  Machine *machine = &analysis->machine;
  RowRoom room;
  if (machine->touched & TOUCHED_FRAME || row_uses_pointers(machine, row))
    row = row_keep(row_derive(machine, state, &room), row, &analysis->arena);
  machine->touched = 0;
  return row;
}

// A call's row also serves while the callee runs, when the link register no longer holds our return address.
static const Row *row_of_call(Analysis *analysis, State *state, const Row *row) {
  uint8_t link = analysis->machine.convention->return_address;
  if (!registers_have(state->known, link) || row->decline || row_find_place(row, link)) return row;
  RowRoom room;
  state->known &= ~REGISTER_BIT(link);
  const Row *beneath = row_derive(&analysis->machine, state, &room);
  state->known |= REGISTER_BIT(link);
  // With no other copy, the row is still exact at the call itself: see procedure_loses_caller_beneath().
  return beneath->decline ? row : row_keep(beneath, row, &analysis->arena);
}

const Row *block_run(Analysis *analysis, const Block *block, State *state, const Row *row, Outcome *outcome) {
  Machine *machine = &analysis->machine;
  uint32_t recovered = row ? block->recovered : 0;
  machine->compared = NO_REGISTER;
  machine->touched = 0;
  for (size_t index = block->first; index < block->end; index++) {
    if (recovered) recover(analysis, block, state), machine->touched = TOUCHED_FRAME;
    if (row) analysis->rows[index] = row = machine->touched ? refresh_row(analysis, state, row) : row;
    const Operation *operation = operation_at(analysis, index);
    if (operation->flow == FLOW_CALL) {
      if (row && call_destroys(operation, machine->convention->return_address))
        analysis->rows[index] = row_of_call(analysis, state, row);
      if (row) analysis->previous_call[index] = state->last_call;
      state->last_call = (int32_t)index;
    } else if (!operation->effect_count && !(operation->clobbers & state->known) && !operation->run_role) {
      continue;
    }
    block_step(analysis, state, index);
  }
  if (row && machine->touched) row = refresh_row(analysis, state, row);
  finish(analysis, block, state, outcome);
  return row;
}

void block_replay(Analysis *analysis, const Block *block, StateVisitor *visit, void *context) {
  State before;
  State after;
  state_unpack(&after, block->in);
  for (size_t index = block->first; index < block->end; index++) {
    if (block->recovered) recover(analysis, block, &after);
    state_copy(&before, &after);
    if (ends_block(operation_at(analysis, index))) condition_take(analysis, &after, index);
    else block_step(analysis, &after, index);
    visit(context, index, &before, &after);
  }
}

bool block_state_after(Analysis *analysis, size_t index, State *state) {
  const Block *block = &analysis->blocks.items[graph_block_holding(analysis, index)];
  if (!block->in) return false;
  state_unpack(state, block->in);
  for (size_t i = block->first; i <= index; i++) block_step(analysis, state, i);
  analysis->patience -= (int64_t)(index - block->first);
  return true;
}

const Row *block_solve(Analysis *analysis, Block *block, State *state, Outcome *outcome) {
  RowRoom room;
  state_unpack(state, block->in);
  if (!block->row)
    block->row =
        row_keep(row_derive(&analysis->machine, state, &room), analysis->entry_row, &analysis->arena);
  return block_run(analysis, block, state, block->row, outcome);
}

void block_try(Analysis *analysis, Block *block, const State *start, State *state, Outcome *outcome) {
  block->trial = analysis->trial;
  analysis->patience -= block->end - block->first;
  state_copy(state, start);
  block_run(analysis, block, state, NULL, outcome);
}
