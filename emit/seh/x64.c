// Win64's tables, exact at every instruction.
//
// The unwinder reads the code as well as the tables. It takes a `jmp` for the end of an epilogue unless that
// leads into the same function, past its start. So where a jump carries a frame from one range to another,
// the entries must be chained to one primary entry. No assembler's directives do that properly, and they are
// then written as data.
#include "emit/seh/x64.h"

#include "emit/seh/seh.h"

static const Problem false_epilogue = {
    SEVERITY_WARNING, "seh-jump",
    "take the frame down first, or jump through a register with a plain `jmp` that has no REX.W prefix"};

static const Problem stray_return_address = {SEVERITY_WARNING, "seh-last-call",
                                             "put an `int3` or a `nop` after the call"};

static bool is_local(const Procedure *procedure, size_t index) {
  return index >= procedure->first && index < procedure->end;
}

// Whether it would be wrong to unwind from an instruction, of any part, as from a `ret`.
static bool carries_frame(Saves *saves, size_t index) {
  const Row *row = saves->procedure->rows[index];
  if (!x64_is_expressible(row)) return false;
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

static bool needs_chaining(Saves *saves, const X64Plan *plan) {
  const Procedure *procedure = saves->procedure;
  for (size_t i = 0; i < procedure->count; i++) {
    const Instruction *jump = &procedure->instructions[i];
    if (jump->operation->flow != FLOW_JUMP || x64_looks_like_exit(procedure, i)) continue;
    size_t start = start_of_apparent_epilogue(procedure, i), target = (size_t)jump->target;
    bool leaves = seems_to_leave(procedure, plan, i, target) ||
                  (start < i && seems_to_leave(procedure, plan, start, target));
    if (leaves && carries_frame(saves, i)) return true;
  }
  return false;
}

// Only the far forms take an offset that is no multiple of the register's size, and clang's assembler does
// not choose them for it.
static bool has_unaligned_save(const X64Plan *plan) {
  VECTOR_EACH (code, plan->codes) {
    if (code->kind == X64_SAVE && code->operand % x64_save_size(code->reg)) return true;
  }
  return false;
}

static bool is_false_epilogue(Saves *saves, size_t index) {
  const Procedure *procedure = saves->procedure;
  return x64_looks_like_exit(procedure, index) && carries_frame(saves, index);
}

// One warning of each kind is enough for a function.
static void warn_of_limits(Saves *saves) {
  const Procedure *procedure = saves->procedure;
  Text name = function_name(procedure->function);
  bool saw_jump = false, saw_call = false;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    if (procedure->instructions[i].operation->flow == FLOW_NEXT || !row_is_known(procedure->rows[i]))
      continue;
    if (!saw_jump && (saw_jump = is_false_epilogue(saves, i)))
      splice_warn(saves->splicer, &false_epilogue, procedure_offset(procedure, i),
                  "Windows takes this for the end of an epilogue, but '%.*s' still has a frame",
                  TEXT_FORMAT(name));
    if (!saw_call && (saw_call = x64_return_address_strays(procedure, i)))
      splice_warn(saves->splicer, &stray_return_address, procedure_offset(procedure, i),
                  "Windows cannot unwind '%.*s' from this call if other code starts at its return address",
                  TEXT_FORMAT(name));
  }
  warn_of_inexpressible_rows(saves, x64_is_expressible, x64_can_locate);
}

static bool is_one_entry(const Procedure *procedure, const X64Plan *plan) {
  return plan->ranges.count == 1 && plan->ranges.items[0].first == procedure->first &&
         plan->ranges.items[0].end == procedure->end;
}

// A handler is best served by one entry, even at some cost. False if it needs one and none is exact.
static bool make_plan(X64Plan *plan, Saves *saves, const Handler *handler) {
  if (handler->directive) {
    X64Options options = {
        .trusts_tail_calls = true, .prefers_frame = handler->had_frame_register, .has_handler = true};
    for (int attempt = 0; attempt < 2; attempt++, options.prefers_frame = !options.prefers_frame) {
      x64_plan(plan, saves, options);
      if (is_one_entry(saves->procedure, plan)) return true;
    }
    if (handler->needs_one_entry) return false;
  }
  x64_plan(plan, saves, (X64Options){.prefers_frame = handler->directive && handler->had_frame_register});
  return plan->ranges.count || !handler->directive;
}

static void write_plan(Saves *saves, const X64Plan *plan, const Handler *handler) {
  const Procedure *procedure = saves->procedure;
  EntryWriter writer = {.splicer = saves->splicer,
                        .procedure = procedure,
                        .handler = handler,
                        .end = x64_padded_end(procedure)};
  bool chained = needs_chaining(saves, plan), unaligned = has_unaligned_save(plan);
  if (handler->directive)
    chained |= unaligned || !is_one_entry(procedure, plan) ||
               !handler_data_follows(handler, procedure, x64_prologue_end(plan, plan->ranges.items));
  if (chained || unaligned) x64_write_data(&writer, plan, chained);
  else x64_write_directives(&writer, plan);
}

static void emit_x64(Splicer *splicer, const Procedure *analysed) {
  Procedure padded = x64_claim_padding(analysed, splicer_arena(splicer));
  const Procedure *procedure = &padded;
  Handler handler;
  if (!handler_find(splicer, procedure, &handler)) return;
  Saves saves = {.procedure = procedure, .splicer = splicer};
  X64Plan plan = {0};
  bool needs_entry = handler.directive || !procedure_is_leaf(procedure);
  if (needs_entry && !make_plan(&plan, &saves, &handler)) {
    handler_keep_tables(splicer, procedure, &handler);
  } else {
    write_plan(&saves, &plan, &handler);
    warn_of_limits(&saves);
  }
  VECTOR_FREE(plan.ranges);
  VECTOR_FREE(plan.codes);
}

const Emitter seh_x64_emitter = {.family = UNWIND_SEH, .emit = emit_x64};
