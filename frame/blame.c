// When a path ends with the wrong stack depth, one of its calls did not come back as assumed: it never
// returns, so that what follows is entered some other way, or it popped its own arguments.
#include "frame/solver.h"

enum { LONGEST_CHAIN = 256, NEAR_CALLS = 8, MOST_POPPED = 1024 };

// The calls on one path and not on the other, latest first.
typedef struct {
  int32_t calls[LONGEST_CHAIN];
  size_t count;
} Chain;

static void collect(const Analysis *analysis, int32_t call, Chain *chain) {
  for (chain->count = 0; call != NO_INSTRUCTION && chain->count < LONGEST_CHAIN;
       call = analysis->previous_call[call]) {
    for (size_t i = 0; i < chain->count; i++)
      if (chain->calls[i] == call) return;
    chain->calls[chain->count++] = call;
  }
}

static void drop_shared(Chain *one, Chain *other) {
  for (size_t i = 0; i < one->count; i++)
    for (size_t j = 0; j < other->count; j++)
      if (one->calls[i] == other->calls[j]) {
        one->count = i;
        other->count = j;
        return;
      }
}

// How likely it is that the code after the call has another way in. 0 rules it out.
static int suspicion_of_stopping(Analysis *analysis, size_t call, size_t where) {
  if (call + 1 == analysis->count || analysis->instructions[call].flags & INSTRUCTION_NO_RETURN) return 0;
  const Instruction *next = &analysis->instructions[call + 1];
  CalleeSummary summary = callee_summary(analysis, call);
  bool is_in_loop = call >= where;
  bool is_marked = next->flags & INSTRUCTION_LABELLED || is_padding(analysis, call + 1);
  if (!summary.returns) return 3;
  if (summary.knows_pops || (is_in_loop && !analysis->indirect_jumps)) return 0;
  // A block that other code jumps to is a join, where the weak edge has had its say.
  if (analysis->block_at[call + 1] != NO_BLOCK &&
      analysis->blocks.items[analysis->block_at[call + 1]].predecessors > 1)
    return 0;
  return is_marked ? 2 : next->flags & INSTRUCTION_WORDS && analysis->indirect_jumps;
}

typedef struct {
  int32_t call;
  int suspicion;
} Suspect;

static void find_stopper(Analysis *analysis, const Chain *chain, size_t where, Suspect *best) {
  for (size_t i = 0; i < chain->count && i < NEAR_CALLS; i++) {
    int suspicion = suspicion_of_stopping(analysis, (size_t)chain->calls[i], where);
    if (suspicion > best->suspicion) *best = (Suspect){chain->calls[i], suspicion};
  }
}

static bool may_pop(Analysis *analysis, int32_t call) {
  return !analysis->instructions[call].pops && !callee_summary(analysis, (size_t)call).knows_pops;
}

static bool set_pops(Analysis *analysis, int32_t call, int64_t pops) {
  const Instruction *culprit = &analysis->instructions[call];
  for (size_t i = 0; i < analysis->count; i++)
    if (operation_at(analysis, i)->flow == FLOW_CALL &&
        (pops == UNKNOWN_POPS ? i == (size_t)call : have_one_target(&analysis->instructions[i], culprit)))
      analysis->instructions[i].pops = (uint16_t)pops;
  return analysis->must_restart = true;
}

// The stack pointer's change at an instruction, where it is a plain adjustment.
static int64_t adjustment_at(const Analysis *analysis, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  uint8_t stack_pointer = analysis->machine.convention->stack_pointer;
  int64_t sum = 0;
  for (const Effect *effect = instruction->operation->effects;
       effect && effect < instruction->operation->effects + instruction->operation->effect_count; effect++)
    if (effect->kind == EFFECT_SET && effect->reg == stack_pointer && effect->base == stack_pointer)
      sum += effect->offset + (int64_t)effect->operand_scale * instruction->operand;
  return sum;
}

// The ABI aligns the stack at calls, so the first call that seems off follows the one that popped.
static bool blame_by_alignment(Analysis *analysis, const Chain *chain, int64_t shortfall) {
  int alignment = analysis->machine.convention->call_alignment;
  int32_t aligned = NO_INSTRUCTION;
  for (size_t i = chain->count; i--;) {
    int32_t call = chain->calls[i];
    const Row *row = analysis->rows[call];
    if (callee_summary(analysis, (size_t)call).is_known || row->decline ||
        row->stack_offset == UNKNOWN_OFFSET)
      continue;
    int off = row->stack_offset % alignment;
    if (!off) aligned = call;
    else
      return aligned != NO_INSTRUCTION && off > 0 && off <= shortfall && may_pop(analysis, aligned) &&
             set_pops(analysis, aligned, off);
  }
  // All were aligned, so only the last can have popped an odd amount.
  return aligned != NO_INSTRUCTION && shortfall % alignment && may_pop(analysis, aligned) &&
         set_pops(analysis, aligned, shortfall);
}

// Code that keeps a fixed area for arguments takes the popped bytes straight back.
static bool blame_by_compensation(Analysis *analysis, const Chain *chain, int64_t shortfall) {
  for (size_t i = 0; i < chain->count; i++) {
    size_t call = (size_t)chain->calls[i];
    if (call + 1 == analysis->count || !may_pop(analysis, (int32_t)call) || !analysis->rows[call]) continue;
    int64_t taken = -adjustment_at(analysis, call + 1);
    bool pushed_before = call && adjustment_at(analysis, call - 1) < 0;
    if (taken > 0 && taken <= shortfall && !pushed_before &&
        operation_at(analysis, call + 1)->effect_count == 1)
      return set_pops(analysis, (int32_t)call, taken);
  }
  return false;
}

static bool blame_sole_callee(Analysis *analysis, const Chain *chain, int64_t shortfall) {
  int32_t earliest = NO_INSTRUCTION;
  int64_t count = 0;
  bool is_sole = true;
  for (size_t i = 0; i < chain->count; i++) {
    if (!may_pop(analysis, chain->calls[i])) continue;
    is_sole &= !count++ ||
               have_one_target(&analysis->instructions[earliest], &analysis->instructions[chain->calls[i]]);
    earliest = chain->calls[i];
  }
  if (!count) return false;
  bool divides = is_sole && shortfall % (count * analysis->machine.isa->word_size) == 0;
  return set_pops(analysis, earliest, divides ? shortfall / count : UNKNOWN_POPS);
}

bool blame_call(Analysis *analysis, int32_t last_call, int32_t other_last_call, int64_t shortfall,
                size_t where) {
  Chain chain;
  Chain other;
  collect(analysis, last_call, &chain);
  collect(analysis, other_last_call, &other);
  drop_shared(&chain, &other);
  Suspect stopper = {NO_INSTRUCTION, 0};
  find_stopper(analysis, &chain, where, &stopper);
  find_stopper(analysis, &other, where, &stopper);
  bool could_be_pops =
      analysis->machine.convention->callees_may_pop && shortfall > 0 && shortfall <= MOST_POPPED;
  if (could_be_pops && stopper.suspicion < 3 &&
      (blame_by_compensation(analysis, &chain, shortfall) || blame_by_alignment(analysis, &chain, shortfall)))
    return true;
  if (stopper.suspicion && (!could_be_pops || analysis->indirect_jumps || stopper.suspicion == 3)) {
    analysis->instructions[stopper.call].flags |= INSTRUCTION_NO_RETURN;
    return analysis->must_restart = true;
  }
  return could_be_pops && blame_sole_callee(analysis, &chain, shortfall);
}
