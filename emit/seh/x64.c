// Win64's tables, exact at every instruction: as directives wherever those suffice, and else as data.
#include "emit/seh/x64.h"

#include "emit/seh/seh.h"

static const Problem false_epilogue = {
    SEVERITY_WARNING, "seh-jump",
    "take the frame down first, or jump through a register with a plain `jmp` that has no REX.W prefix"};

static const Problem stray_return_address = {SEVERITY_WARNING, "seh-last-call",
                                             "put an `int3` or a `nop` after the call"};

// Only the far forms take an offset that is no multiple of the register's size, and clang's assembler does
// not choose them for it.
static bool has_unaligned_save(const X64Plan *plan) {
  VECTOR_EACH (code, plan->codes) {
    if (code->kind == X64_SAVE && code->operand % x64_save_size(code->reg)) return true;
  }
  return false;
}

// One warning of each kind is enough for a function.
static void warn_of_limits(Saves *saves) {
  const Procedure *procedure = saves->procedure;
  Text name = function_name(procedure->function);
  bool saw_jump = false, saw_call = false;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    if (procedure->instructions[i].operation->flow == FLOW_NEXT || !row_is_known(procedure->rows[i]))
      continue;
    if (!saw_jump && (saw_jump = x64_is_false_epilogue(saves, i)))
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
  X64Chaining chaining = x64_choose_chaining(saves, plan);
  bool needs_data = has_unaligned_save(plan);
  if (handler->directive && chaining == X64_UNCHAINED &&
      (needs_data || !is_one_entry(procedure, plan) ||
       !handler_data_follows(handler, procedure, x64_prologue_end(plan, plan->ranges.items))))
    chaining = X64_CHAINED_TO_FUNCTION;
  if (plan->ranges.count && (needs_data || chaining != X64_UNCHAINED))
    x64_write_data(&writer, plan, chaining);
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
