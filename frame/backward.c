// Infers a frame from the way in which the code takes it down. The code runs to a return with its stack and
// frame pointers as unknowns; where they and each preserved register end up shows where they stood.
#include "frame/solver.h"

enum { MOST_BLOCKS = 200 };

typedef struct {
  Analysis *analysis;
  int visited;
  State at_return;
  uint8_t via;
} Probe;

static bool find_return(Probe *probe, int32_t index, const State *start) {
  Analysis *analysis = probe->analysis;
  Block *block = &analysis->blocks.items[index];
  if (block->trial == analysis->trial || probe->visited++ >= MOST_BLOCKS) return false;
  State state;
  Outcome outcome;
  block_try(analysis, block, start, &state, &outcome);
  const Operation *last = operation_at(analysis, block->end - 1);
  bool returns = last->flow == FLOW_RETURN || outcome.ending == ENDS_IN_RETURN;
  if (returns || (last->flow == FLOW_INDIRECT && analysis->overdraws_at_jump)) {
    state_copy(&probe->at_return, outcome.taken);
    probe->via = returns ? last->via : NO_REGISTER;
    return true;
  }
  bool may_stop = block->call != NO_INSTRUCTION && block->next != NO_BLOCK &&
                  analysis->blocks.items[block->next].predecessors > 1;
  return (block->taken != NO_BLOCK && find_return(probe, block->taken, outcome.taken)) ||
         (block->next != NO_BLOCK && !may_stop && find_return(probe, block->next, outcome.next));
}

// `value` is what the register holds at the return, in terms of the start.
static void place_register(State *state, uint8_t reg, Value value, uint8_t frame_pointer) {
  if (value.base == BASE_CONTENT || value.base == BASE_CONTENT + 1)
    state_add_save(state, reg, value_at(ANCHOR_OF_STACK + value.base - BASE_CONTENT, value.offset));
  else if (values_equal(value, value_at(ANCHOR_OF_FRAME, 0)))
    state_set(state, frame_pointer, value_of_entry(reg));
  else if (value.base >= BASE_ENTRY && value.base < BASE_CONTENT && !value.offset)
    state_set(state, value.base - BASE_ENTRY, value_of_entry(reg));
}

static Value return_address_at(const Machine *machine, const Probe *probe) {
  const State *end = &probe->at_return;
  if (probe->via != NO_REGISTER) return state_register(end, probe->via);
  if (!machine->convention->pushes_return_address)
    return state_register(end, machine->convention->return_address);
  Value stack = machine_stack_pointer(machine, end);
  for (size_t i = 0; i < end->slot_count; i++)
    if (values_equal(end->slots[i].address, stack)) return end->slots[i].value;
  return value_at(BASE_CONTENT + stack.base - ANCHOR_OF_STACK, stack.offset);
}

static void start_unknown(const Machine *machine, uint8_t frame_pointer, bool has_frame, State *state) {
  state_clear(state);
  state_set(state, machine->convention->stack_pointer, value_at(ANCHOR_OF_STACK, 0));
  if (has_frame) state_set(state, frame_pointer, value_at(ANCHOR_OF_FRAME, 0));
}

static bool infer_with(Analysis *analysis, int32_t block, uint8_t frame_pointer, State *state) {
  Machine *machine = &analysis->machine;
  const Convention *convention = machine->convention;
  Probe probe = {.analysis = analysis};
  start_unknown(machine, frame_pointer, true, state);
  REGISTERS_EACH (reg, machine->followed & ~state->known) state_set(state, reg, value_of_entry(reg));
  analysis->trial++;
  machine->probing = true;
  bool found = find_return(&probe, block, state);
  machine->probing = false;
  Value stack = found ? machine_stack_pointer(machine, &probe.at_return) : (Value){0};
  if ((stack.base != ANCHOR_OF_STACK && stack.base != ANCHOR_OF_FRAME) || stack.scaled) return false;

  start_unknown(machine, frame_pointer, stack.base == ANCHOR_OF_FRAME, state);
  REGISTERS_EACH (reg, machine->followed) {
    Value value = reg == convention->return_address ? return_address_at(machine, &probe)
                                                    : state_register(&probe.at_return, reg);
    place_register(state, (uint8_t)reg, value, frame_pointer);
  }
  state_rebase(state, stack.base, value_plus(machine_entry_stack(machine), -(int64_t)stack.offset));
  int64_t excess = 0;
  return state_losses(machine, state) != machine->followed &&
         (!stack_excess(analysis, state, &excess) || excess <= 0);
}

bool backward_infer(Analysis *analysis, int32_t block, State *state) {
  REGISTERS_EACH (reg, analysis->machine.convention->frame_pointers)
    if (infer_with(analysis, block, (uint8_t)reg, state)) return true;
  return false;
}
