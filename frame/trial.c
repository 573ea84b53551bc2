// Tests a supposed state against the code: returns, joins with solved blocks, and the ABI's habits.
#include "frame/solver.h"

enum { ENOUGH_BLOCKS = 6, MOST_BLOCKS = 200, MOST_CASES = 8 };

typedef struct {
  Analysis *analysis;
  Evidence evidence;
  RegisterSet losses; // those that the supposed state starts with
  RegisterSet saves;  // and the preserved registers that it has saved
  int visited, cases;
} Trial;

static void refute(Trial *trial, const State *state, int64_t shortfall) {
  trial->evidence.may_be_pops = !trial->evidence.refuted && shortfall > 0 &&
                                state->last_call != NO_INSTRUCTION &&
                                trial->analysis->machine.convention->callees_may_pop;
  trial->evidence.refuted = true;
}

static bool loses_more(const Trial *trial, const State *state) {
  return state_losses(&trial->analysis->machine, state) & ~trial->losses;
}

static bool is_at_other_depth(const Trial *trial, const State *known, const State *state) {
  Value theirs = machine_stack_pointer(&trial->analysis->machine, known);
  Value ours = machine_stack_pointer(&trial->analysis->machine, state);
  return theirs.base == ours.base && !values_equal(theirs, ours);
}

static void judge_join(Trial *trial, const Block *block, const State *state, bool is_weak) {
  State known;
  state_unpack(&known, block->in);
  if (state_losses(&trial->analysis->machine, &known) == trial->analysis->machine.followed) return;
  int64_t depth = 0;
  Fit fit = solve_fit(trial->analysis, &known, state, &depth);
  if (is_weak || block->provisional != NO_INSTRUCTION) {
    trial->evidence.agrees |= fit == FIT_SAME;
  } else if (fit == FIT_NOT) {
    refute(trial, state, depth);
  } else {
    trial->evidence.confirmed = true;
    trial->evidence.doubts += !states_save_alike(&known, state) || is_at_other_depth(trial, &known, state);
  }
}

static bool has_restored_all(const Analysis *analysis, const State *state) {
  return !(analysis->machine.followed & ~REGISTER_BIT(analysis->machine.convention->return_address) &
           ~state->intact);
}

// A jump to where solved code also jumps with a frame should bring that frame. Any other should be a tail
// call.
static bool is_fit_to_leave(const Trial *trial, const Instruction *jump, const State *state) {
  const Analysis *analysis = trial->analysis;
  bool is_shared = false;
  VECTOR_EACH (candidate, analysis->candidates) {
    if (!candidate->exit || !have_one_target(candidate->exit, jump)) continue;
    State known;
    int64_t depth = 0;
    state_unpack(&known, candidate->state);
    if (solve_fit(analysis, &known, state, &depth) == FIT_SAME) return true;
    is_shared = true;
  }
  int64_t excess = 0;
  return !is_shared && stack_excess(analysis, state, &excess) && !excess && !loses_more(trial, state);
}

static void judge_ending(Trial *trial, const Block *block, const Outcome *outcome) {
  const Analysis *analysis = trial->analysis;
  const Convention *convention = analysis->machine.convention;
  const State *state = outcome->taken;
  int64_t excess = 0;
  bool is_measured = stack_excess(analysis, state, &excess);
  if (outcome->ending == ENDS_IN_RETURN) {
    if (outcome->is_balanced) trial->evidence.confirmed = true;
    else if (is_measured || state->trouble == DECLINE_NO_CALLER)
      refute(trial, state, is_measured ? -excess : 0);
    trial->evidence.doubts += !has_restored_all(analysis, state);
  } else if (is_measured && excess > (convention->pushes_return_address ? convention->entry_offset : 0)) {
    refute(trial, state, 0);
  } else if (outcome->ending == ENDS_IN_INDIRECT_JUMP && analysis->overdraws_at_jump) {
    trial->evidence.confirmed |= is_measured && !excess;
  } else if (outcome->ending == ENDS_IN_JUMP_AWAY && !analysis->habits.standard_frame) {
    // Where there is a standard frame, code may well jump away with it.
    if (is_fit_to_leave(trial, &analysis->instructions[block->end - 1], state)) trial->evidence.agrees = true;
    else trial->evidence.doubts++;
  }
  trial->evidence.doubts += loses_more(trial, state);
  // A save that the code never takes back was probably never made.
  bool is_exit =
      outcome->ending == ENDS_IN_RETURN || (outcome->ending == ENDS_IN_JUMP_AWAY && is_measured && !excess);
  if (is_exit && state->saved & trial->saves) trial->evidence.has_idle_save = true;
}

bool stack_is_misaligned(const Analysis *analysis, const State *state) {
  const Convention *convention = analysis->machine.convention;
  Value stack = machine_stack_pointer(&analysis->machine, state);
  return convention->call_alignment && stack.base == BASE_CFA && stack.offset % convention->call_alignment;
}

static void explore(Trial *trial, int32_t index, const State *start, bool is_weak);

// What follows a jump through a table, and has no predecessor, is most often one of its cases. As it need not
// be, it can speak only for the supposed state.
static void explore_first_case(Trial *trial, int32_t jump, const State *state) {
  const Analysis *analysis = trial->analysis;
  const Block *end = analysis->blocks.items + analysis->blocks.count;
  const Block *next = &analysis->blocks.items[jump + 1];
  while (next < end && next->is_padding && !next->predecessors) next++;
  if (next == end || next->predecessors || next->is_entry || trial->cases++ >= MOST_CASES) return;
  Evidence before = trial->evidence;
  explore(trial, (int32_t)(next - analysis->blocks.items), state, false);
  if (trial->evidence.refuted) trial->evidence = before, trial->evidence.doubts++;
}

static void explore(Trial *trial, int32_t index, const State *start, bool is_weak) {
  Analysis *analysis = trial->analysis;
  Block *block = &analysis->blocks.items[index];
  if (block->trial == analysis->trial || trial->evidence.refuted) return;
  if (block->in && trial->visited) {
    judge_join(trial, block, start, is_weak);
    return;
  }
  if (trial->visited >=
      (trial->evidence.confirmed && analysis->indirect_jumps < 2 ? ENOUGH_BLOCKS : MOST_BLOCKS))
    return;
  // What lies past a call that may not return speaks neither for nor against.
  if (is_weak && block->predecessors > 1) return;
  trial->visited++;
  State state;
  Outcome outcome;
  block_try(analysis, block, start, &state, &outcome);
  judge_ending(trial, block, &outcome);
  trial->evidence.doubts +=
      block->call != NO_INSTRUCTION && !analysis->ignores_alignment && stack_is_misaligned(analysis, &state);
  if (outcome.ending == ENDS_IN_INDIRECT_JUMP && !trial->evidence.refuted)
    explore_first_case(trial, index, outcome.taken);
  if (block->taken != NO_BLOCK) explore(trial, block->taken, outcome.taken, false);
  if (block->next != NO_BLOCK) explore(trial, block->next, outcome.next, block->call != NO_INSTRUCTION);
}

Evidence trial_run(Analysis *analysis, int32_t block, const State *state) {
  Trial trial = {.analysis = analysis, .losses = state_losses(&analysis->machine, state)};
  trial.saves = state->saved & analysis->machine.convention->preserved &
                ~REGISTER_BIT(analysis->machine.convention->return_address);
  analysis->trial++;
  explore(&trial, block, state, false);
  return trial.evidence;
}
