// Finds the state of blocks with no visible predecessor: jump-table targets, landing pads, resume points and
// second entries. Each candidate state is put on trial, and the evidence decides.
#include "frame/solver.h"

typedef struct {
  int score; // 0 where there is no verdict
  CandidateSource source;
  Evidence evidence;
  bool is_torn;       // an equal rival has another frame
  bool has_any_rival; // any candidate that is not refuted has
  State state;
} Verdict;

// Each sign outweighs all those after it.
static int score_of(Evidence evidence, CandidateSource source) {
  enum { SOURCES = 16, MOST_DOUBTS = 7 };
  int doubts = evidence.doubts < MOST_DOUBTS ? evidence.doubts : MOST_DOUBTS;
  // An exception table is better evidence than the code's habits.
  if (source == SOURCE_LANDING) doubts = 0, evidence.agrees = true, evidence.has_idle_save = false;
  int score = evidence.confirmed * (MOST_DOUBTS + 1) + MOST_DOUBTS - doubts;
  score = 2 * (2 * score + evidence.agrees) + !evidence.has_idle_save;
  return score * SOURCES + (int)source + 1;
}

// Calls with arguments on the stack are deeper than the frame that a landing pad is entered in.
static void break_tie(Analysis *analysis, Verdict *verdict, const State *state, size_t first) {
  int64_t depth = 0;
  if (solve_fit(analysis, &verdict->state, state, &depth) != FIT_NOT ||
      (verdict->evidence.confirmed && !depth))
    state_meet(&analysis->machine, &verdict->state, state, first);
  else if (verdict->source != SOURCE_CALL) verdict->is_torn = true;
  else if (depth < 0) state_copy(&verdict->state, state);
}

static void consider(Analysis *analysis, int32_t block, CandidateSource source, State *state,
                     Verdict *verdict) {
  state->last_call = NO_INSTRUCTION;
  Evidence evidence = trial_run(analysis, block, state);
  // A case may call a function that pops its arguments; once the case is solved, blame.c finds that out.
  if (evidence.may_be_pops && source == SOURCE_FRAMED_JUMP)
    evidence = (Evidence){.confirmed = true}, source = SOURCE_FALLEN;
  if (evidence.refuted) return;
  int score = score_of(evidence, source);
  int64_t depth = 0;
  verdict->has_any_rival |= verdict->score && solve_fit(analysis, &verdict->state, state, &depth) == FIT_NOT;
  if (score == verdict->score) break_tie(analysis, verdict, state, analysis->blocks.items[block].first);
  if (score <= verdict->score) return;
  verdict->score = score;
  verdict->source = source;
  verdict->evidence = evidence;
  verdict->is_torn = false;
  state_copy(&verdict->state, state);
}

static void weigh(Analysis *analysis, int32_t block, Verdict *verdict) {
  Candidate candidates[MAX_CANDIDATES];
  size_t count = 0;
  candidates_gather(analysis, block, candidates, &count);
  verdict->score = 0;
  verdict->source = SOURCE_INFERENCE;
  verdict->evidence = (Evidence){0};
  verdict->is_torn = verdict->has_any_rival = false;
  for (size_t i = 0; i < count; i++) {
    State state;
    state_unpack(&state, candidates[i].state);
    consider(analysis, block, candidates[i].source, &state, verdict);
  }
}

// With no candidate that fits, the code's own way out shows its frame.
static void infer(Analysis *analysis, int32_t block, Verdict *verdict) {
  State state;
  if (analysis->habits.standard_frame) {
    state_of_linked_frame(&analysis->machine, analysis->habits.standard_frame, &state);
    if (trial_run(analysis, block, &state).confirmed)
      consider(analysis, block, SOURCE_INFERENCE, &state, verdict);
  }
  if (!verdict->evidence.confirmed && backward_infer(analysis, block, &state)) {
    Evidence evidence = trial_run(analysis, block, &state);
    if (evidence.confirmed) consider(analysis, block, SOURCE_INFERENCE, &state, verdict);
  }
}

static bool follows_unreadable(const Analysis *analysis, size_t index) {
  if (index && operation_at(analysis, index - 1) == &junk_operation) index--;
  return index && operation_at(analysis, index - 1)->flags & OPERATION_UNKNOWABLE;
}

static bool is_convincing(const Analysis *analysis, const Block *block, const Verdict *verdict) {
  if (!verdict->score || verdict->evidence.confirmed) return verdict->score;
  if (verdict->is_torn || follows_unreadable(analysis, block->first)) return false;
  if (verdict->source != SOURCE_ENTRY) return true;
  return verdict->evidence.agrees || !verdict->has_any_rival;
}

static void abandon(Analysis *analysis, int32_t index, Decline why) {
  State state;
  state_at_entry(&analysis->machine, &state);
  state.abandoned = true;
  state.trouble = (uint8_t)why;
  state.cause = (int32_t)analysis->blocks.items[index].first;
  solve_seed(analysis, index, &state);
}

static Decline reason_for(const Analysis *analysis, const Block *block) {
  const Instruction *first = &analysis->instructions[block->first];
  if (follows_unreadable(analysis, block->first)) return DECLINE_UNREADABLE;
  return first->flags & INSTRUCTION_SPECULATIVE || first->operation == &junk_operation ? DECLINE_MAYBE_DATA
                                                                                       : DECLINE_UNREACHED;
}

typedef enum { PASS_BEYOND_DOUBT, PASS_CONFIRMED, PASS_LIKELY, PASS_REST, PASS_COUNT } Pass;

static bool is_jump(CandidateSource source) {
  return source == SOURCE_FRAMED_JUMP || source == SOURCE_FRAMELESS_JUMP;
}

// True if the block's table has settled it, or will once its jump is solved.
static bool take_from_table(Analysis *analysis, int32_t index, Pass pass) {
  Block *block = &analysis->blocks.items[index];
  const Symbol *label = graph_listed_label(analysis, block->first);
  if (!label || !label->jump) return false;
  const Section *section = label->jump->section;
  const Listing *listing = &analysis->listing;
  int32_t jump = listing_index_at(
      listing, listing_position_of(listing, section, section->items.items[label->jump->item].address));
  if (jump == NO_INSTRUCTION) return false;
  State state;
  if (!block_state_after(analysis, (size_t)jump, &state)) return pass < PASS_REST;
  Evidence evidence = trial_run(analysis, index, &state);
  if (state.abandoned || (evidence.refuted && !evidence.may_be_pops)) return false;
  block->jump = jump;
  block->is_case = true;
  solve_seed(analysis, index, &state);
  return true;
}

static void solve_orphan(Analysis *analysis, int32_t index, Pass pass) {
  Block *block = &analysis->blocks.items[index];
  Verdict verdict;
  if (operation_at(analysis, block->first) == &junk_operation) {
    abandon(analysis, index, reason_for(analysis, block));
    return;
  }
  if (take_from_table(analysis, index, pass)) return;
  weigh(analysis, index, &verdict);
  if (pass == PASS_REST && !verdict.evidence.confirmed) infer(analysis, index, &verdict);
  bool is_sure = verdict.evidence.confirmed &&
                 (pass > PASS_BEYOND_DOUBT || !(verdict.evidence.doubts || verdict.evidence.has_idle_save));
  bool is_likely = pass >= PASS_LIKELY && is_convincing(analysis, block, &verdict) &&
                   (pass == PASS_REST || verdict.source >= SOURCE_FALLEN);
  block->is_case = (is_sure || is_likely) && is_jump(verdict.source);
  if (is_sure || is_likely) solve_seed(analysis, index, &verdict.state);
  else if (pass == PASS_REST) abandon(analysis, index, reason_for(analysis, block));
}

// Returns how many blocks got a state. With `takes_one`, it stops at the first orphan that does.
static size_t run_pass(Analysis *analysis, int pass, bool takes_one) {
  size_t before = analysis->solved.count;
  for (size_t index = 0; index < analysis->blocks.count && !analysis->must_restart; index++) {
    const Block *block = &analysis->blocks.items[index];
    // Loops that nothing leads into come last.
    if (block->in || block->is_padding || (block->predecessors && !block->arrivals && pass < PASS_COUNT))
      continue;
    solve_orphan(analysis, (int32_t)index, pass < PASS_COUNT ? pass : PASS_REST);
    solve_flow(analysis);
    if (takes_one && block->in) break;
  }
  return analysis->solved.count - before;
}

// Each block that is solved brings more candidates and more evidence, so after any progress the surest pass
// has its turn again; but only so often.
static void solve_in_passes(Analysis *analysis) {
  enum { MOST_RETURNS = 12 };
  int returns = analysis->indirect_jumps ? 0 : MOST_RETURNS;
  for (int pass = 0; pass <= PASS_COUNT && analysis->solved.count < analysis->blocks.count; pass++) {
    bool may_return = returns < MOST_RETURNS;
    if (run_pass(analysis, pass, may_return && pass > PASS_BEYOND_DOUBT) && may_return) pass = -1, returns++;
  }
}

// A case that loops back to its jump changes what the registers hold there, and so in every case.
static bool revisit_cases(Analysis *analysis) {
  candidates_refresh_jumps(analysis);
  VECTOR_EACH (candidate, analysis->candidates) {
    if (!is_jump(candidate->source)) continue;
    State state;
    state_unpack(&state, candidate->state);
    for (size_t index = 0; index < analysis->blocks.count; index++)
      if (analysis->blocks.items[index].is_case && analysis->blocks.items[index].jump == NO_INSTRUCTION)
        solve_weaken(analysis, (int32_t)index, &state);
  }
  VECTOR_EACH (block, analysis->blocks) {
    State state;
    if (block->jump != NO_INSTRUCTION && block_state_after(analysis, (size_t)block->jump, &state))
      solve_weaken(analysis, (int32_t)(block - analysis->blocks.items), &state);
  }
  bool changed = analysis->queue.count;
  solve_flow(analysis);
  return changed;
}

void orphans_solve(Analysis *analysis) {
  solve_in_passes(analysis);
  bool may_change = analysis->indirect_jumps && analysis->has_orphans;
  while (may_change && !analysis->must_restart) may_change = revisit_cases(analysis);
}

// Other functions jump here with a frame, or the code takes down one that it never built.
void orphans_seed_entry(Analysis *analysis, int32_t block) {
  const Symbol *symbol = analysis->listing.parts.items->function->symbol;
  bool is_called = symbol && symbol->flags & SYMBOL_CALLED;
  Verdict verdict;
  weigh(analysis, block, &verdict);
  if (!verdict.evidence.confirmed && !is_called) infer(analysis, block, &verdict);
  if (!verdict.score) state_at_entry(&analysis->machine, &verdict.state);
  bool is_ambiguous =
      verdict.is_torn || (is_called && verdict.has_any_rival && verdict.source == SOURCE_ARRIVAL);
  if (is_ambiguous && !verdict.evidence.confirmed) abandon(analysis, block, DECLINE_CONFLICT);
  else solve_seed(analysis, block, &verdict.state);
}
