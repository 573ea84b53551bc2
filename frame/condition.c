// Conditional execution. After a lone conditional instruction, only what holds either way is known. Through a
// run of them the two ways are followed apart, and each row is what they have in common.
#include "frame/solver.h"

enum { HOLDS, FAILS };

// A block may start in the middle of a run, which then starts afresh.
static bool continues_run(const Analysis *analysis, size_t index) {
  return index < analysis->count && operation_at(analysis, index)->run_role > RUN_OPENS &&
         analysis->block_at[index] == NO_BLOCK;
}

static int side_of(const Operation *operation) { return operation->run_role == RUN_OPPOSITE ? FAILS : HOLDS; }

// A call that destroys the only copy of the return address is not meant to come back.
static bool is_dead_end(const Analysis *analysis, const State *after, const Instruction *instruction) {
  const Machine *machine = &analysis->machine;
  if (instruction->operation->flow != FLOW_CALL) return false;
  if (instruction->flags & INSTRUCTION_NO_RETURN) return true;
  return !machine->probing && !registers_have(after->saved, machine->convention->return_address) &&
         state_losses(machine, after) == machine->followed;
}

// Where a run ends by leaving, unless the stack protector's alarm follows. The frame on that way is already
// smashed, and no row could be trusted there.
static const Operation *guarded_exit(const Analysis *analysis, size_t index) {
  while (continues_run(analysis, index + 1)) index++;
  if (index + 1 == analysis->count || !ends_block(operation_at(analysis, index))) return NULL;
  const Instruction *next = &analysis->instructions[index + 1];
  bool is_alarm = next->operation->flow == FLOW_CALL && next->symbol &&
                  text_contains(next->symbol->name, "__stack_chk_fail");
  return is_alarm ? operation_at(analysis, index) : NULL;
}

static void step_alone(Analysis *analysis, State *state, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  if (ends_block(instruction->operation)) return;
  State done;
  state_copy(&done, state);
  machine_execute(&analysis->machine, &done, instruction, index);
  if (!is_dead_end(analysis, &done, instruction)) state_meet(&analysis->machine, state, &done, index);
}

void condition_step(Analysis *analysis, State *state, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  const Operation *operation = instruction->operation;
  Machine *machine = &analysis->machine;
  State *paths = analysis->paths;
  if (!operation->run_role) {
    step_alone(analysis, state, index);
    return;
  }
  if (!continues_run(analysis, index)) {
    state_copy(&paths[HOLDS], state);
    state_copy(&paths[FAILS], state);
  }
  machine->touched |= TOUCHED_FRAME;
  int side = side_of(operation);
  if (!ends_block(operation)) machine_execute(machine, &paths[side], instruction, index);
  if (operation->run_role == RUN_UNCONDITIONAL) machine_execute(machine, &paths[!side], instruction, index);
  state_copy(state, &paths[!side]);
  if (ends_block(operation) || is_dead_end(analysis, &paths[side], instruction)) return;
  const Operation *exit = guarded_exit(analysis, index);
  if (exit) {
    state_copy(state, &paths[side_of(exit)]);
    return;
  }
  if (continues_run(analysis, index + 1) && state_losses(machine, state) != machine->followed) {
    state->trouble = DECLINE_CONDITION;
    state->cause = (int32_t)index;
  }
  state_meet(machine, state, &paths[side], index);
}

void condition_take(Analysis *analysis, State *state, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  if (continues_run(analysis, index)) state_copy(state, &analysis->paths[side_of(instruction->operation)]);
  machine_execute(&analysis->machine, state, instruction, index);
}
