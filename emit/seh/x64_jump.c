// The unwinder reads the code as well as the tables. It takes a `jmp` for the end of an epilogue unless that
// leads into the same function, past its start. Entries are of the same function if they are chained to
// primary entries with the same start. No assembler's directives chain them properly.
#include "emit/seh/x64.h"

static bool is_local(const Procedure *procedure, size_t index) {
  return index >= procedure->first && index < procedure->end;
}

// Whether it would be wrong to unwind from an instruction, of any part, as from a `ret`.
static bool carries_frame(Saves *saves, size_t index) {
  const Row *row = saves->procedure->rows[index];
  // A declared layout has the same row everywhere, also where the frame is down.
  if (!saves->procedure->analysis || !x64_is_expressible(row)) return false;
  if (row->stack_offset != X64_WORD) return true;
  for (const Place *place = row->places; place < row->places + row->place_count; place++) {
    if (place->reg == X86_RETURN_ADDRESS || !place_is_slot(place)) continue;
    if (!is_local(saves->procedure, index) || !saves_intact(saves, index, place->reg)) return true;
  }
  return false;
}

static const X64Range *range_at(const X64Plan *plan, size_t index) {
  for (size_t low = 0, high = plan->ranges.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    const X64Range *range = &plan->ranges.items[middle];
    if (index < range->first) high = middle;
    else if (index >= range->end) low = middle + 1;
    else return range;
  }
  return NULL;
}

// Whether an instruction may have the same address as the start of its range.
static bool may_start_range(const Procedure *procedure, const X64Range *range, size_t index) {
  while (index > range->first && (procedure->instructions[index - 1].flags & INSTRUCTION_FILL)) index--;
  return index == range->first;
}

// Whether the unwinder would think that a jump leaves the function, were the entries not chained.
static bool seems_to_leave(const Procedure *procedure, const X64Plan *plan, size_t jump, size_t target) {
  const X64Range *from = range_at(plan, jump), *to = range_at(plan, target);
  if (to && may_start_range(procedure, to, target)) return true;
  if (from == to) return false;
  if (from && to) return true;
  // The other parts are chained to the start of their parent.
  return procedure->function->parent || (from ? from : to)->first != procedure->first;
}

// The unwinder also sees a jump from the pops before it, and judges it by the range that they are in.
static size_t start_of_apparent_epilogue(const Procedure *procedure, size_t index) {
  const Instruction *instructions = procedure->instructions;
  while (index && instructions[index - 1].operation->form == X86_FORM_POP) index--;
  uint8_t form = index ? instructions[index - 1].operation->form : X86_FORM_OTHER;
  return index - (form == X86_FORM_ADD_TO_STACK || form == X86_FORM_LEA_TO_STACK);
}

// Whether a direct jump leads to the function's own start, or to another whose tables we write.
static bool can_join_target(const Procedure *procedure, size_t index) {
  const Instruction *jump = &procedure->instructions[index];
  if (jump->operation->flow != FLOW_JUMP) return false;
  const Function *destination = procedure_destination(procedure, index);
  return jump->target == 0 || (destination && !destination->has_own_tables);
}

bool x64_is_false_epilogue(Saves *saves, size_t index) {
  return x64_looks_like_exit(saves->procedure, index) && carries_frame(saves, index) &&
         !can_join_target(saves->procedure, index);
}

static bool crosses_ranges(const Procedure *procedure, const X64Plan *plan, size_t jump) {
  size_t start = start_of_apparent_epilogue(procedure, jump),
         target = (size_t)procedure->instructions[jump].target;
  return seems_to_leave(procedure, plan, jump, target) ||
         (start < jump && seems_to_leave(procedure, plan, start, target));
}

X64Chaining x64_choose_chaining(Saves *saves, const X64Plan *plan) {
  const Procedure *procedure = saves->procedure;
  if (procedure_is_jumped_into(procedure)) return X64_CHAINED_TO_IMAGE;
  bool crosses = false;
  for (size_t i = 0; i < procedure->count; i++) {
    if (procedure->instructions[i].operation->flow != FLOW_JUMP) continue;
    if (!x64_looks_like_exit(procedure, i))
      crosses = crosses || (crosses_ranges(procedure, plan, i) && carries_frame(saves, i));
    else if (carries_frame(saves, i) && can_join_target(procedure, i)) return X64_CHAINED_TO_IMAGE;
  }
  return crosses ? X64_CHAINED_TO_FUNCTION : X64_UNCHAINED;
}
