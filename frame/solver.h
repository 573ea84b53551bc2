// The inside of the analysis, shared by the files of this folder.
#ifndef FRAME_SOLVER_H
#define FRAME_SOLVER_H

#include "frame/analysis.h"

enum { NO_BLOCK = -1 };

typedef struct {
  uint32_t first, end;
  int32_t taken, next; // successors, or NO_BLOCK
  int32_t call;        // the call that it ends in, padding aside: the way on is then weak
  uint32_t predecessors;
  PackedState *in;        // NULL until it is solved
  const Row *row;         // of `in`, where that is known
  PackedState *departure; // the state with which it leaves the function, if a frame is built
  int32_t provisional;    // the call whose weak edge alone gave it a state, or NO_INSTRUCTION
  int32_t jump;           // the indirect jump whose table gave it its state, or NO_INSTRUCTION
  int32_t root;           // the seeded block that its state came from
  uint32_t trial;         // the last that visited it
  uint32_t recovered;     // an anchor that its return shows to be CFA + `recovered_offset`, or 0
  int32_t recovered_offset;
  bool queued, is_padding, is_jumped_forward_to, is_entry;
  const Arrival *arrivals;
  bool is_case; // it took its state from an indirect jump
} Block;

typedef struct {
  int32_t block, call;
  const PackedState *state;
} WeakEdge;

// Where a block with no visible predecessor may get its state, from the least likely.
typedef enum {
  SOURCE_INFERENCE,
  SOURCE_ENTRY,
  SOURCE_EXIT,
  SOURCE_CALL,
  SOURCE_FALLEN,
  SOURCE_FRAMELESS_JUMP,
  SOURCE_RESUMED_CALL,
  SOURCE_FRAMED_JUMP,
  SOURCE_NAMED_ENTRY,
  SOURCE_ARRIVAL,
  SOURCE_LANDING,
} CandidateSource;

typedef struct {
  CandidateSource source;
  PackedState *state;
  const Instruction *exit; // the jump that leaves the function in this state, or NULL
} Candidate;

typedef struct {
  bool is_known, returns, knows_pops;
  bool is_leaf;  // it changes no register but those of `writes`
  bool is_thunk; // a leaf so short that it restores none of them
  uint16_t pops;
  RegisterSet writes;
} CalleeSummary;

struct Analysis {
  const Program *program;
  Decoder decoder;
  Listing listing, callee_listing;
  CalleeSummary *summaries; // by function
  bool has_fragments;

  Arena arena; // for one run
  Habits habits;
  const Arrival *arrivals;
  Machine machine;
  Instruction *instructions;
  size_t count;
  const Row **rows;
  const Row *entry_row;
  int32_t *block_at;      // for an instruction that starts a block
  int32_t *previous_call; // for a call: the one before it on the way there
  bool has_arguments_sizes, has_fixed_row, has_return, has_orphans, keeps_constants;

  VECTOR(Block) blocks;
  VECTOR(int32_t) queue; // a heap, so that blocks are visited in layout order
  VECTOR(WeakEdge) weak_edges;
  size_t weak_edges_taken;
  VECTOR(int32_t) solved; // in the order in which they got a state
  VECTOR(Candidate) candidates;
  size_t indirect_jumps;
  size_t harvested; // of `solved`, for candidates
  uint32_t trial;
  State paths[2];         // in a run: where its first condition holds, and where it fails
  int64_t patience;       // instructions that second thoughts may still cost
  bool ignores_alignment; // a call in solved code is misaligned, so others may be
  bool overdraws_at_jump; // so its indirect jumps are tail calls, and show its frame as a return would
  bool has_decline, must_restart, is_overdrawn, has_clean_return;
};

static inline const Operation *operation_at(const Analysis *analysis, size_t index) {
  return analysis->instructions[index].operation;
}

static inline bool is_padding(const Analysis *analysis, size_t index) {
  return operation_at(analysis, index)->flags & OPERATION_PADDING;
}

static inline bool ends_block(const Operation *operation) { return operation->flow > FLOW_CALL; }

// graph.c
void graph_build(Analysis *analysis);
int32_t graph_block_holding(const Analysis *analysis, size_t index);
bool graph_goes_on(const Analysis *analysis, size_t index);
// The label of an instruction that an exception table or a jump table lists, or NULL.
const Symbol *graph_listed_label(const Analysis *analysis, size_t index);

// condition.c
// Steps over a conditional instruction or one in a run. For one that ends a block, that is the way on.
void condition_step(Analysis *analysis, State *state, size_t index);

// Turns the state before an instruction that ends a block into the one on its taken edge.
void condition_take(Analysis *analysis, State *state, size_t index);

// block.c
void block_step(Analysis *analysis, State *state, size_t index);

typedef enum { ENDS_INSIDE, ENDS_IN_RETURN, ENDS_IN_INDIRECT_JUMP, ENDS_IN_JUMP_AWAY } Ending;

// The states with which a block's edges are taken.
typedef struct {
  Ending ending;
  State *taken, *next;
  bool is_balanced; // at a return
  bool runs_off;    // the way on leaves the function
  State room;
} Outcome;

// Runs a block from `state`, which it changes. With a `row`, which must be the state's, it records the rows.
const Row *block_run(Analysis *analysis, const Block *block, State *state, const Row *row, Outcome *outcome);

// The same from the block's own state, which goes into `state`.
const Row *block_solve(Analysis *analysis, Block *block, State *state, Outcome *outcome);

// Calls `visit` for each instruction of a solved block.
void block_replay(Analysis *analysis, const Block *block, StateVisitor *visit, void *context);

// The state just after an instruction; false if its block is not solved.
bool block_state_after(Analysis *analysis, size_t index, State *state);

// How far the stack pointer is above its place at entry; false where that is unknown.
bool stack_excess(const Analysis *analysis, const State *state, int64_t *excess);

// Runs a block from a copy of `start`, for a trial or a probe, whose visit it marks.
void block_try(Analysis *analysis, Block *block, const State *start, State *state, Outcome *outcome);

// entry.c: with `doubts_entry`, the first block's state is put on trial as an orphan's is.
void entry_seed(Analysis *analysis, bool doubts_entry);
void entry_abandon_all(Analysis *analysis, Decline why);
bool entry_is_claimed(const Analysis *analysis);

// ending.c: `state`, `row` and `outcome` are those at the block's end.
void ending_review(Analysis *analysis, Block *block, State *state, const Row *row, Outcome *outcome);

// extent.c: sets the procedure's share, and gives the padding in it rows.
void extent_find(Analysis *analysis, const Part *part, Procedure *procedure);

// solve.c
void solve_seed(Analysis *analysis, int32_t block, const State *state);
void solve_flow(Analysis *analysis);
// Meets a solved block's state with another, if that has the same frame.
void solve_weaken(Analysis *analysis, int32_t index, const State *state);

typedef enum { FIT_SAME, FIT_OTHER_DEPTH, FIT_NOT } Fit;

// Whether a state can join a block's without costing it a rule. `depth` is how much higher the block's stack
// is.
Fit solve_fit(const Analysis *analysis, const State *known, const State *state, int64_t *depth);

// trial.c
typedef struct {
  bool refuted, confirmed, agrees; // the last is a weak sign, such as a tail call with no frame left
  bool has_idle_save;              // weaker than a doubt, as compilers push registers just to align the stack
  int doubts;
  bool may_be_pops; // it is refuted by a stack that is too deep, which a callee on the way may have popped
} Evidence;

bool stack_is_misaligned(const Analysis *analysis, const State *state);

// Follows the code from a block in a supposed state, and sees whether it fits what is known.
Evidence trial_run(Analysis *analysis, int32_t block, const State *state);

// backward.c: the state that makes the code from a block return properly; false if none is found.
bool backward_infer(Analysis *analysis, int32_t block, State *state);

// candidate.c
// Brings the candidates from indirect jumps up to date.
void candidates_refresh_jumps(Analysis *analysis);
void candidates_gather(Analysis *analysis, int32_t block, Candidate *room, size_t *count);
void state_of_linked_frame(const Machine *machine, const LinkedFrame *frame, State *state);
enum { MAX_CANDIDATES = 48 };

// orphan.c
void orphans_solve(Analysis *analysis);
void orphans_seed_entry(Analysis *analysis, int32_t block);

// blame.c: a path's stack is `shortfall` bytes too low; true if a call on it is found to be the cause.
bool blame_call(Analysis *analysis, int32_t last_call, int32_t other_last_call, int64_t shortfall,
                size_t where);

// fragment.c
bool fragments_exist(const Program *program);
void fragments_apply(Analysis *analysis);

// callee.c
CalleeSummary callee_summary(Analysis *analysis, size_t call);
void callees_apply(Analysis *analysis);

// Lets calls of leaves in the file destroy only what those write; true if there are any.
bool callees_narrow(Analysis *analysis);

#endif
