// Which of a function's own tables stay, and which emitters and labels it gets.
#include "cli/job.h"

static bool keeps_family(const Options *options, const Function *function, UnwindFamily family) {
  if (options->existing == EXISTING_KEEP && function->under_blanket) return true;
  if (!(function->own_families >> family & 1)) return false;
  // A signal frame's rules describe what the kernel built, which no analysis of the code can see.
  return options->existing != EXISTING_REPLACE || function->has_written_table ||
         function_declares(function, UNWIND_SIGNAL_FRAME);
}

bool inject_keeps_all(const Options *options, const Function *function) {
  for (size_t i = 0; i < MAX_EMITTERS && options->backend.emitters[i]; i++)
    if (!keeps_family(options, function, options->backend.emitters[i]->family)) return false;
  return true;
}

static bool is_neighbour(const Program *program, const Function *function, ptrdiff_t step) {
  size_t index = (size_t)(function - program->functions.items + step);
  if (index >= program->functions.count) return false;
  const Function *other = &program->functions.items[index];
  return other->section == function->section && other->region_start < function->region_end &&
         function->region_start < other->region_end;
}

// Of a region that spans several functions, each removes its own share.
static void remove_tables(Splicer *splicer, const Function *function, UnwindFamily family) {
  uint32_t first =
      is_neighbour(splicer->program, function, -1) ? function->first_item : function->region_start;
  uint32_t end = is_neighbour(splicer->program, function, 1) ? function[1].first_item : function->region_end;
  for (const Item *item = function->section->items.items + first; item < function->section->items.items + end;
       item++)
    if (item->kind == ITEM_UNWIND && item->unwind.family == family && item->unwind.role <= UNWIND_RULE)
      splice_remove(splicer, item);
}

static bool shares_region(const Program *program, const Function *function) {
  return function->under_blanket || is_neighbour(program, function, -1) || is_neighbour(program, function, 1);
}

// Gives the labels at the function's start that reach the object file, one a call.
static const Symbol *next_name(const Function *function, uint32_t *index) {
  const Item *items = function->section->items.items;
  for (; *index < function->end_item && !item_is_content(&items[*index]); ++*index) {
    const Symbol *symbol = items[*index].symbol;
    if (items[*index].kind != ITEM_LABEL || symbol->flags & (SYMBOL_PRIVATE | SYMBOL_OBJECT)) continue;
    ++*index;
    return symbol;
  }
  return NULL;
}

bool inject_lacks_labels(const Options *options, const Function *function) {
  uint32_t wanted = options->target.format == FORMAT_ELF ? SYMBOL_TYPED | SYMBOL_SIZED : SYMBOL_TYPED;
  uint32_t index = function->first_item;
  for (const Symbol *symbol = NULL; options->backend.label && (symbol = next_name(function, &index));)
    if ((symbol->flags & wanted) != wanted) return true;
  return false;
}

void inject_procedure(Worker *worker, const Procedure *procedure, bool is_left_alone) {
  const Options *options = worker->job->options;
  const Function *function = procedure->function;
  bool has_code = procedure->first < procedure->end;
  for (size_t i = 0; i < MAX_EMITTERS && options->backend.emitters[i]; i++) {
    const Emitter *emitter = options->backend.emitters[i];
    if (keeps_family(options, function, emitter->family)) continue;
    bool replaces = has_code && !is_left_alone && function->own_families >> emitter->family & 1;
    if (replaces && emitter->revise && emitter->revise(&worker->splicer, procedure)) continue;
    bool removes =
        function->region_end && ((has_code && !is_left_alone) || shares_region(procedure->program, function));
    if (removes) remove_tables(&worker->splicer, function, emitter->family);
    if (has_code && !is_left_alone) emitter->emit(&worker->splicer, procedure);
    else if (has_code && emitter->emit_skipped &&
             (removes || !(function->own_families >> emitter->family & 1)))
      emitter->emit_skipped(&worker->splicer, procedure);
  }
  uint32_t index = function->first_item;
  for (const Symbol *symbol = NULL;
       has_code && !is_left_alone && options->backend.label && (symbol = next_name(function, &index));)
    options->backend.label(&worker->splicer, procedure, symbol);
}
