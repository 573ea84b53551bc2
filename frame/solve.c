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
  if (states_save_alike(&known, state) && !known.abandoned) join(analysis, NULL, index, state);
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

static void drop_small_constants(State *state) {
  REGISTERS_EACH (reg, state_valued(state)) {
    Value value = state->registers[reg];
    if (value.base == BASE_CONSTANT && value.offset > -LEAST_CARRIED_CONSTANT &&
        value.offset < LEAST_CARRIED_CONSTANT && !value.scaled)
      state->known &= ~REGISTER_BIT(reg);
  }
}

static void visit(Analysis *analysis, Block *block) {
  State state;
  Outcome outcome;
  block->recovered = 0;
  const Row *row = block_solve(analysis, block, &state, &outcome);
  if (block->taken == NO_BLOCK || block->next == NO_BLOCK || row->decline)
    ending_review(analysis, block, &state, row, &outcome);
  if (!analysis->keeps_constants) drop_small_constants(&state);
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
