// The forward fixed point.
#include "frame/solver.h"

// Smaller constants are too common to carry from block to block, and size no frame from afar.
enum { LEAST_CARRIED_CONSTANT = 2000 };

static void enqueue(Analysis *analysis, int32_t block) {
  if (analysis->blocks.items[block].queued) return;
  analysis->blocks.items[block].queued = true;
  VECTOR_PUSH(analysis->queue, block);
  int32_t *heap = analysis->queue.items;
  size_t at = analysis->queue.count - 1;
  for (; at && heap[(at - 1) / 2] > block; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = block;
}

static int32_t dequeue(Analysis *analysis) {
  int32_t *heap = analysis->queue.items;
  int32_t first = heap[0];
  size_t count = --analysis->queue.count;
  size_t at = 0;
  for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += child + 1 < count && heap[child + 1] < heap[child];
    if (heap[child] >= heap[count]) break;
    heap[at] = heap[child];
  }
  heap[at] = heap[count];
  analysis->blocks.items[first].queued = false;
  return first;
}

void solve_seed(Analysis *analysis, int32_t index, const State *state) {
  Block *block = &analysis->blocks.items[index];
  if (!block->in) VECTOR_PUSH(analysis->solved, index), block->root = index;
  block->in = state_keep(state, &analysis->arena);
  block->row = NULL;
  enqueue(analysis, index);
}

Fit solve_fit(const Analysis *analysis, const State *known, const State *state, int64_t *depth) {
  const Machine *machine = &analysis->machine;
  int64_t ours = 0;
  int64_t theirs = 0;
  *depth = stack_excess(analysis, known, &ours) && stack_excess(analysis, state, &theirs) ? ours - theirs : 0;
  State met;
  state_copy(&met, known);
  if (state_meet(machine, &met, state, 0) && state_losses(machine, &met) & ~state_losses(machine, known))
    return FIT_NOT;
  return *depth ? FIT_OTHER_DEPTH : FIT_SAME;
}

// Whether a block may have got its state by way of a provisional one.
static bool descends_from(const Analysis *analysis, const Block *block, const Block *ancestor) {
  const Block *root = &analysis->blocks.items[block->root];
  for (; root != ancestor && root->provisional != NO_INSTRUCTION;
       root = &analysis->blocks.items[block->root]) {
    block = &analysis->blocks.items[graph_block_holding(analysis, (size_t)root->provisional)];
    if (block->first < ancestor->first) return false;
  }
  return root == ancestor;
}

// Two paths disagree; perhaps one of them came through a call that does not come back as we thought.
static bool find_culprit(Analysis *analysis, const Block *from, const Block *block, const State *known,
                         const State *state) {
  int64_t depth = 0;
  if (analysis->patience < 0) return false;
  // A loop's own back edge got its state from the weak edge, and cannot speak against it.
  if (block->provisional != NO_INSTRUCTION && solve_fit(analysis, state, known, &depth) != FIT_SAME &&
      !descends_from(analysis, from, block)) {
    analysis->instructions[block->provisional].flags |= INSTRUCTION_NO_RETURN;
    return analysis->must_restart = true;
  }
  if (solve_fit(analysis, known, state, &depth) != FIT_NOT || !depth) return false;
  const State *lower = depth > 0 ? state : known;
  const State *higher = depth > 0 ? known : state;
  return blame_call(analysis, lower->last_call, higher->last_call, depth > 0 ? depth : -depth, block->first);
}

// `from` is NULL for a weak edge.
static void join(Analysis *analysis, const Block *from, int32_t index, const State *state) {
  Block *block = &analysis->blocks.items[index];
  State known;
  state_unpack(&known, block->in);
  // Code that is given up on says nothing of the frame where it joins other code.
  if (state->abandoned || known.abandoned) {
    if (!state->abandoned && known.trouble != DECLINE_CONFLICT) solve_seed(analysis, index, state);
    return;
  }
  State met;
  state_copy(&met, &known);
  if (!state_meet(&analysis->machine, &met, state, block->first)) return;
  int64_t depth = 0;
  if (!from && solve_fit(analysis, &known, state, &depth) != FIT_SAME) return;
  if (from && find_culprit(analysis, from, block, &known, state)) return;
  state_pack(&met, block->in);
  block->row = NULL;
  enqueue(analysis, index);
}

void solve_weaken(Analysis *analysis, int32_t index, const State *state) {
  State known;
  state_unpack(&known, analysis->blocks.items[index].in);
  // A jump with other saves leads to other cases. A case that is given up on stays so, or this would never
  // end.
  if (known.saved == state->saved && !known.abandoned) join(analysis, NULL, index, state);
}

// After clone, the way that returns is the parent's.
static const State *on_own_stack(Analysis *analysis, const Block *from, int32_t to, const State *state,
                                 State *room) {
  if (!state->abandoned || state->trouble != DECLINE_NO_CALLER || state->cause < (int32_t)from->first ||
      state->cause >= (int32_t)from->end)
    return state;
  state_copy(room, state);
  room->abandoned = false;
  room->trouble = DECLINE_NONE;
  Evidence evidence = trial_run(analysis, to, room);
  return evidence.confirmed && !evidence.refuted ? room : state;
}

static void follow(Analysis *analysis, const Block *from, int32_t to, const State *state, const Row *row,
                   bool is_weak) {
  Block *block = &analysis->blocks.items[to];
  State room;
  if (state->abandoned) state = on_own_stack(analysis, from, to, state, &room), row = NULL;
  if (block->in) {
    bool gives_way = is_weak && block->predecessors + block->is_entry > 1 && block->provisional != from->call;
    join(analysis, gives_way ? NULL : from, to, state);
  } else if (is_weak && block->predecessors > 1) {
    VECTOR_PUSH(analysis->weak_edges, (WeakEdge){to, from->call, state_keep(state, &analysis->arena)});
  } else {
    solve_seed(analysis, to, state);
    block->row = row;
    block->root = from->root;
  }
}

static bool has_declined_row(const Analysis *analysis, const Block *block) {
  for (size_t i = block->first; i < block->end; i++)
    if (analysis->rows[i]->decline) return true;
  return false;
}

static const Row *run_from_start(Analysis *analysis, Block *block, State *state, Outcome *outcome) {
  RowRoom room;
  state_unpack(state, block->in);
  if (!block->row)
    block->row =
        row_keep(row_derive(&analysis->machine, state, &room), analysis->entry_row, &analysis->arena);
  return block_run(analysis, block, state, block->row, outcome);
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
  run_from_start(analysis, block, state, outcome);
  if (outcome->is_balanced && !analysis->rows[block->end - 1]->decline) return;
  block->recovered = 0;
  run_from_start(analysis, block, state, outcome);
}

static void check_return(Analysis *analysis, Block *block, State *state, Outcome *outcome) {
  int64_t excess = 0;
  analysis->has_clean_return |= outcome->is_balanced;
  if (outcome->is_balanced || state->abandoned) return;
  if (!stack_excess(analysis, outcome->taken, &excess)) {
    analysis->is_overdrawn |= outcome->taken->trouble == DECLINE_NO_CALLER;
    recover_from_return(analysis, block, state, outcome);
  } else if (analysis->patience < 0 ||
             !blame_call(analysis, state->last_call, NO_INSTRUCTION, -excess, block->end)) {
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
  if (!analysis->machine.convention->callees_may_pop || analysis->patience < 0) return;
  int64_t shortfall = shortfall_at_jump(analysis, block, outcome);
  if (shortfall > 0) blame_call(analysis, outcome->taken->last_call, NO_INSTRUCTION, shortfall, block->end);
}

static void drop_small_constants(State *state) {
  REGISTERS_EACH (reg, state_valued(state)) {
    Value value = state->registers[reg];
    if (value.base == BASE_CONSTANT && value.offset > -LEAST_CARRIED_CONSTANT &&
        value.offset < LEAST_CARRIED_CONSTANT && !value.scaled)
      state->known &= ~REGISTER_BIT(reg);
  }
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

static void visit(Analysis *analysis, Block *block) {
  State state;
  Outcome outcome;
  block->recovered = 0;
  const Row *row = run_from_start(analysis, block, &state, &outcome);
  if (outcome.ending == ENDS_IN_RETURN) check_return(analysis, block, &state, &outcome);
  else if (outcome.ending != ENDS_INSIDE) check_jump(analysis, block, &outcome);
  if (row->decline == DECLINE_NO_CALLER) widen_stack_switch(analysis, block, row);
  if (!analysis->keeps_constants) drop_small_constants(&state);
  if (outcome.ending == ENDS_IN_JUMP_AWAY || outcome.runs_off) {
    RowRoom room;
    const Row *leaving = outcome.taken == &state ? row : row_derive(&analysis->machine, outcome.taken, &room);
    block->departure =
        is_tail_call(analysis, outcome.taken, leaving) ? NULL : state_keep(outcome.taken, &analysis->arena);
  }
  if (block->taken != NO_BLOCK)
    follow(analysis, block, block->taken, outcome.taken, outcome.taken == &state ? row : NULL, false);
  if (block->next != NO_BLOCK)
    follow(analysis, block, block->next, outcome.next, outcome.next == &state ? row : NULL,
           block->call != NO_INSTRUCTION);
}

// A loop's head may have no way in but the call before it.
static bool is_reached_otherwise(const Analysis *analysis, const Block *block) {
  return analysis->has_orphans || block->is_jumped_forward_to ||
         analysis->machine.convention->callees_may_pop;
}

// The way on from a call waits for the block's other predecessors, as the callee may not return.
static void take_weak_edge(Analysis *analysis, WeakEdge edge) {
  Block *block = &analysis->blocks.items[edge.block];
  State state;
  state_unpack(&state, edge.state);
  if (block->in) {
    join(analysis, block->provisional == edge.call ? block : NULL, edge.block, &state);
  } else if (!is_reached_otherwise(analysis, block) || !trial_run(analysis, edge.block, &state).refuted) {
    block->provisional = edge.call;
    solve_seed(analysis, edge.block, &state);
  }
}

void solve_flow(Analysis *analysis) {
  while (!analysis->must_restart) {
    if (analysis->queue.count) visit(analysis, &analysis->blocks.items[dequeue(analysis)]);
    else if (analysis->weak_edges_taken < analysis->weak_edges.count)
      take_weak_edge(analysis, analysis->weak_edges.items[analysis->weak_edges_taken++]);
    else return;
  }
}
