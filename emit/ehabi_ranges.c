// Divides a procedure into EHABI entries. Exceptions and backtraces pass through calls, so a new entry starts
// only where a call, or declined code, needs one.
#include "emit/ehabi.h"
#include "isa/arm/arm.h"

typedef struct {
  const Procedure *procedure;
  bool by_stack_pointer; // find the CFA from sp wherever that is possible
  Ranges *ranges;
} Planner;

static bool is_call(const Instruction *instruction) { return instruction->operation->flow == FLOW_CALL; }

// A signal may unwind from a system call, to cancel a thread.
static bool needs_entry(const Instruction *instruction, const Row *row, bool calls_only) {
  if (row->decline == DECLINE_MAYBE_DATA) return false;
  if (is_call(instruction) || instruction->operation->flags & OPERATION_SYSTEM_CALL) return true;
  return row->decline && row->decline != DECLINE_CONDITION && !calls_only;
}

// The call itself overwrites the scratch registers, so its row must not depend on them.
static bool outlasts_call(const Procedure *procedure, const Instruction *call, const Row *row, CfaRule cfa) {
  bool preserving = call->operation->flags & OPERATION_PRESERVING;
  return row_find_place(row, ARM_LR) &&
         (preserving || !registers_have(procedure->convention->scratch, cfa.base));
}

static Range describe(Planner *planner, size_t index) {
  const Procedure *procedure = planner->procedure;
  const Instruction *instruction = &procedure->instructions[index];
  const Row *row = procedure->rows[index];
  Buffer *text = &planner->ranges->text;
  Range range = {.index = index, .start = text->count, .unwindable = !row->decline};
  if (row->decline) return range;

  CfaRule cfa = row->cfa;
  bool fleeting = registers_have(procedure->convention->scratch, cfa.base);
  if ((planner->by_stack_pointer || fleeting) && row->stack_offset != UNKNOWN_OFFSET)
    cfa = (CfaRule){.base = ARM_SP, .offset = row->stack_offset};
  if (is_call(instruction) && !outlasts_call(procedure, instruction, row, cfa)) {
    range.unwindable = false;
  } else if (!ehabi_describe(text, row, cfa)) {
    range.unwindable = false;
    if (is_call(instruction) && !planner->ranges->beyond_format) planner->ranges->beyond_format = instruction;
  }
  if (!range.unwindable) text->count = range.start;
  range.length = text->count - range.start;
  return range;
}

static bool alike(const Planner *planner, const Row *left, const Row *right) {
  if (left == right) return true;
  return rows_agree(left, right) && (!planner->by_stack_pointer || left->stack_offset == right->stack_offset);
}

// An entry starts as soon after instruction `previous` as its row holds, to be right for signals too.
static void add_range(Planner *planner, size_t previous, size_t index) {
  Ranges *ranges = planner->ranges;
  Range range = describe(planner, index);
  if (ranges->list.count && VECTOR_LAST(ranges->list).unwindable == range.unwindable &&
      text_equals(range_directives(ranges, &VECTOR_LAST(ranges->list)), range_directives(ranges, &range))) {
    ranges->text.count = range.start;
    return;
  }
  const Row *const *rows = planner->procedure->rows;
  if (!ranges->list.count) range.index = planner->procedure->first;
  else
    while (range.index > previous + 1 && alike(planner, rows[range.index - 1], rows[index])) range.index--;
  VECTOR_PUSH(ranges->list, range);
}

// A function with no call is described as it is in its body: where it has saved most and stays longest.
static size_t find_body(const Procedure *procedure) {
  size_t best = procedure->first;
  uint64_t best_rank = 0;
  for (size_t start = procedure->first, end; start < procedure->end; start = end) {
    const Row *row = procedure->rows[start];
    for (end = start + 1; end < procedure->end && rows_agree(row, procedure->rows[end]);) end++;
    uint64_t rank = row->decline ? 0 : (uint64_t)row->place_count << 32 | (end - start);
    if (rank <= best_rank) continue;
    best = start;
    best_rank = rank;
  }
  return best;
}

static Ranges divide(const Procedure *procedure, bool calls_only, bool by_stack_pointer) {
  Ranges ranges = {0};
  Planner planner = {procedure, by_stack_pointer, &ranges};
  size_t previous = procedure->first;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    const Instruction *instruction = &procedure->instructions[i];
    if (!needs_entry(instruction, procedure->rows[i], calls_only)) continue;
    if (!ranges.list.count || is_call(instruction) != is_call(&procedure->instructions[previous]) ||
        !alike(&planner, procedure->rows[previous], procedure->rows[i]))
      add_range(&planner, previous, i);
    previous = i;
  }
  if (!ranges.list.count) add_range(&planner, previous, find_body(procedure));
  return ranges;
}

Ranges ehabi_ranges(const Procedure *procedure, bool calls_only) {
  Ranges ranges = divide(procedure, calls_only, false);
  if (ranges.list.count == 1) return ranges;
  // r7 or r11 may only have served as a frame pointer for a while.
  Ranges other = divide(procedure, calls_only, true);
  bool fewer = other.list.count < ranges.list.count;
  ranges_free(fewer ? &ranges : &other);
  return fewer ? other : ranges;
}

void ranges_free(Ranges *ranges) {
  VECTOR_FREE(ranges->list);
  VECTOR_FREE(ranges->text);
}
