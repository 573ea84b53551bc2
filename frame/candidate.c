// The states that a block with no visible predecessor might be entered in.
#include "frame/solver.h"

enum { MAX_HARVESTED = MAX_CANDIDATES - 16 };

void state_of_linked_frame(const Machine *machine, const LinkedFrame *frame, State *state) {
  const Convention *convention = machine->convention;
  Value pointer = value_at(BASE_CFA, -frame->cfa);
  state_clear(state);
  REGISTERS_EACH (reg, machine->followed & ~REGISTER_BIT(convention->return_address))
    state_set(state, reg, value_of_entry(reg));
  state_set(state, convention->stack_pointer, value_at(ANCHOR_OF_STACK, 0));
  state_set(state, frame->frame_pointer, pointer);
  state_add_save(state, convention->return_address, value_plus(pointer, frame->return_address));
  state_add_save(state, frame->frame_pointer, value_plus(pointer, frame->saved_frame_pointer));
}

// States with one frame and one depth are one candidate.
static void harvest(Analysis *analysis, CandidateSource source, const State *state, const Instruction *exit) {
  const Machine *machine = &analysis->machine;
  if (state->abandoned) return;
  VECTOR_EACH (candidate, analysis->candidates) {
    if (candidate->source != source || (exit && !have_one_target(candidate->exit, exit))) continue;
    State known;
    int64_t depth = 0;
    state_unpack(&known, candidate->state);
    if (!values_equal(machine_stack_pointer(machine, &known), machine_stack_pointer(machine, state)) ||
        !states_save_alike(&known, state) || solve_fit(analysis, &known, state, &depth) != FIT_SAME)
      continue;
    state_meet(machine, &known, state, 0);
    state_pack(&known, candidate->state);
    return;
  }
  size_t room =
      source == SOURCE_FRAMED_JUMP || source == SOURCE_FRAMELESS_JUMP ? MAX_HARVESTED : MAX_HARVESTED - 8;
  if (analysis->candidates.count < room)
    VECTOR_PUSH(analysis->candidates, (Candidate){source, state_keep(state, &analysis->arena), exit});
}

// Code resumes in the writer's standard frame, never in a second one that was built for a foreign call.
static bool is_standard_frame(const Analysis *analysis, const State *state) {
  const LinkedFrame *frame = analysis->habits.standard_frame;
  return frame && values_equal(state_register(state, frame->frame_pointer), value_at(BASE_CFA, -frame->cfa));
}

// Code that is jumped to with a frame belongs to this function, and may jump back: a cold part, or a thunk
// with no name. Where there is a standard frame, that says more.
static bool is_framed_exit(const Analysis *analysis, size_t index, const State *state) {
  int64_t excess = 0;
  return operation_at(analysis, index)->flow == FLOW_JUMP &&
         analysis->instructions[index].target == NO_INSTRUCTION && !analysis->habits.standard_frame &&
         (!stack_excess(analysis, state, &excess) || excess < 0);
}

static void harvest_instruction(void *context, size_t index, const State *before, const State *after) {
  Analysis *analysis = context;
  const Operation *operation = operation_at(analysis, index);
  if (operation->flow == FLOW_CALL && !(operation->flags & OPERATION_PRESERVING)) {
    analysis->ignores_alignment |= stack_is_misaligned(analysis, before);
    if (state_losses(&analysis->machine, after) != analysis->machine.followed)
      harvest(analysis, is_standard_frame(analysis, after) ? SOURCE_RESUMED_CALL : SOURCE_CALL, after, NULL);
  } else if (operation->flow == FLOW_INDIRECT &&
             !values_equal(state_register(after, operation->via),
                           value_of_entry(analysis->machine.convention->return_address))) {
    RowRoom room;
    bool is_frameless = rows_agree(row_derive(&analysis->machine, after, &room), analysis->entry_row);
    harvest(analysis, is_frameless ? SOURCE_FRAMELESS_JUMP : SOURCE_FRAMED_JUMP, after, NULL);
  } else if (is_framed_exit(analysis, index, after)) {
    harvest(analysis, SOURCE_EXIT, after, &analysis->instructions[index]);
  }
}

void candidates_refresh_jumps(Analysis *analysis) {
  VECTOR_EACH (block, analysis->blocks)
    if (block->in && operation_at(analysis, block->end - 1)->flow == FLOW_INDIRECT)
      block_replay(analysis, block, harvest_instruction, analysis);
}

// The unwinder pops the arguments that DW_CFA_GNU_args_size declares before it enters a landing pad.
static int32_t arguments_size_at(const Analysis *analysis, size_t call) {
  const Function *function = listing_part_of(&analysis->listing, call)->function;
  const Item *items = function->section->items.items;
  for (uint32_t i = analysis->instructions[call].item; i-- > function->first_item;)
    if (items[i].kind == ITEM_UNWIND && items[i].unwind.role == UNWIND_ARGUMENTS_SIZE)
      return items[i].unwind.arguments_size;
  return 0;
}

static bool find_landing_state(Analysis *analysis, size_t first, State *state) {
  const Symbol *pad = graph_listed_label(analysis, first);
  if (!pad || !pad->call_site) return false;
  const Listing *listing = &analysis->listing;
  int32_t start = listing_index_at(
      listing, listing_target_position(listing, NULL, &(Instruction){.symbol = pad->call_site}));
  if (start == NO_INSTRUCTION) return false;
  size_t call = (size_t)start;
  while (call < analysis->count && operation_at(analysis, call)->flow == FLOW_NEXT) call++;
  if (call == analysis->count || operation_at(analysis, call)->flow != FLOW_CALL ||
      !block_state_after(analysis, call, state))
    return false;
  int64_t popped = (analysis->has_arguments_sizes ? arguments_size_at(analysis, call) : 0) -
                   (int64_t)analysis->instructions[call].pops;
  Value stack = value_plus(machine_stack_pointer(&analysis->machine, state), popped);
  if (stack.base) state_set(state, analysis->machine.convention->stack_pointer, stack);
  return true;
}

// What comes after a call that should not return, a breakpoint or an unreadable instruction may yet follow
// it.
static bool find_fallen_state(Analysis *analysis, size_t first, State *state) {
  size_t previous = first;
  while (previous && is_padding(analysis, previous - 1) &&
         !(operation_at(analysis, previous - 1)->flags & OPERATION_RESUMES))
    previous--;
  if (previous && operation_at(analysis, previous - 1) == &junk_operation) previous--;
  if (!previous || analysis->instructions[previous].flags & INSTRUCTION_AFTER_GAP) return false;
  const Operation *operation = operation_at(analysis, --previous);
  bool may_go_on =
      operation->flow == FLOW_CALL || operation->flags & (OPERATION_RESUMES | OPERATION_UNKNOWABLE);
  return may_go_on && block_state_after(analysis, previous, state);
}

static void add(Analysis *analysis, Candidate *room, size_t *count, CandidateSource source,
                const State *state) {
  if (*count == MAX_CANDIDATES) return;
  PackedState *packed = state_keep(state, &analysis->arena);
  room[(*count)++] = (Candidate){source, packed, NULL};
}

void candidates_gather(Analysis *analysis, int32_t index, Candidate *room, size_t *count) {
  const Block *block = &analysis->blocks.items[index];
  State state;
  *count = 0;
  while (analysis->harvested < analysis->solved.count)
    block_replay(analysis, &analysis->blocks.items[analysis->solved.items[analysis->harvested++]],
                 harvest_instruction, analysis);
  VECTOR_EACH (candidate, analysis->candidates) room[(*count)++] = *candidate;
  if (find_landing_state(analysis, block->first, &state)) add(analysis, room, count, SOURCE_LANDING, &state);
  if (find_fallen_state(analysis, block->first, &state)) add(analysis, room, count, SOURCE_FALLEN, &state);
  state_at_entry(&analysis->machine, &state);
  bool is_named = !index || (analysis->instructions[block->first].flags & INSTRUCTION_NAMED &&
                             listing_part_of(&analysis->listing, block->first)->first != block->first);
  add(analysis, room, count, is_named ? SOURCE_NAMED_ENTRY : SOURCE_ENTRY, &state);
  for (const Arrival *arrival = block->arrivals; arrival; arrival = arrival->next) {
    state_unpack(&state, arrival->state);
    add(analysis, room, count, arrival->is_sure || index ? SOURCE_ARRIVAL : SOURCE_CALL, &state);
  }
}
