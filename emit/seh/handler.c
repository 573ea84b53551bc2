#include "emit/seh/handler.h"

static const Problem tables_kept = {
    SEVERITY_WARNING, "seh-handler",
    "build the whole frame in one prologue, and leave only through Windows' standard epilogue"};

// Parts of the names of the routines that take an entry's start for the function's.
static const char *const one_entry_routines[] = {"personality", "GCC_specific", "CxxFrameHandler",
                                                 "GSHandlerCheck"};

static void read_directive(Text statement, Handler *handler) {
  text_take_word(&statement);
  handler->routine = text_trim(text_take_field(&statement));
  while (statement.length) {
    Text kind = text_trim(text_take_field(&statement));
    if (!kind.length) continue;
    handler->on_exception |= text_is_folded(text_skip(kind, 1), "except");
    handler->on_unwind |= text_is_folded(text_skip(kind, 1), "unwind");
  }
  for (size_t i = 0; i < COUNT_OF(one_entry_routines); i++)
    handler->needs_one_entry |= text_contains(handler->routine, one_entry_routines[i]);
}

bool handler_find(Splicer *splicer, const Procedure *procedure, Handler *handler) {
  const Function *function = procedure->function;
  *handler = (Handler){0};
  size_t counts[UNWIND_SIGNAL_FRAME + 1] = {0};
  bool is_shared = false;
  for (uint32_t i = function->region_start; i < function->region_end; i++) {
    const Item *item = &function->section->items.items[i];
    is_shared |= item_is_content(item) && (i < function->first_item || i >= function->end_item);
    if (item->kind != ITEM_UNWIND || item->unwind.family != UNWIND_SEH) continue;
    counts[item->unwind.role]++;
    if (item->unwind.role == UNWIND_HANDLER) handler->directive = item;
    if (item->unwind.role == UNWIND_HANDLER_DATA) handler->data = item;
    if (item->unwind.role == UNWIND_CLOSE) handler->close = item;
    Text statement = item_text(procedure->program, item);
    handler->had_frame_register |= text_is_folded(text_take_word(&statement), ".seh_setframe");
  }

  // A handler belongs to the range that it came with, so that must be just the function.
  bool is_whole = !is_shared && counts[UNWIND_OPEN] == 1 && counts[UNWIND_CLOSE] == 1 &&
                  counts[UNWIND_HANDLER] <= 1 && counts[UNWIND_HANDLER_DATA] <= 1;
  if ((handler->directive || handler->data) && !is_whole) {
    splice_cancel_removals(splicer);
    return false;
  }
  if (handler->directive) read_directive(item_text(procedure->program, handler->directive), handler);
  return true;
}

bool handler_data_follows(const Handler *handler, const Procedure *procedure, size_t index) {
  const Item *items = procedure->function->section->items.items;
  return !handler->data || handler->data > &items[procedure->instructions[index].item];
}

void handler_keep_tables(Splicer *splicer, const Procedure *procedure, const Handler *handler) {
  splice_cancel_removals(splicer);
  splice_warn(splicer, &tables_kept, handler->directive->start,
              "'%.*s' keeps its own directives: its handler needs one table entry, and no one entry is exact",
              TEXT_FORMAT(function_name(procedure->function)));
}
