// What becomes of one function: kept, skipped, described, checked or explained.
#include "check/check.h"
#include "cli/job.h"

#include <fnmatch.h>

typedef struct {
  Problem problem;
  const char *text;
} DeclineMessage;

static const DeclineMessage decline_messages[] = {
    [DECLINE_NO_CALLER] = {{SEVERITY_WARNING, "no-caller", NULL}, "it starts a thread or switches stacks"},
    [DECLINE_MAYBE_DATA] = {{SEVERITY_WARNING, "maybe-data", NULL}, "some of its words may be data"},
    [DECLINE_STACK_POINTER] =
        {{SEVERITY_WARNING, "unknown-stack-pointer",
          "Keep the old stack pointer in a register or in a stack slot, as a frame pointer does."},
         "the stack pointer moves by an unknown amount, and nothing else leads to the caller"},
    [DECLINE_CONFLICT] =
        {{SEVERITY_WARNING, "conflicting-frames",
          "Balance the paths or set up a frame pointer; if a call never returns, name it with --noreturn."},
         "paths with different frames meet"},
    [DECLINE_RETURN_ADDRESS] = {{SEVERITY_WARNING, "lost-return-address",
                                 "Save the return address on the stack or in a preserved register."},
                                "the return address is overwritten and kept nowhere"},
    [DECLINE_UNREACHED] = {{SEVERITY_WARNING, "unreached-code",
                            "Give this code a function label, or write the function's directives by hand."},
                           "nothing is seen to lead here, and nothing shows the frame"},
    [DECLINE_UNREADABLE] = {{SEVERITY_WARNING, "unreadable-code",
                             "Write the instruction as a mnemonic, outside any conditional on addresses."},
                            "what this does to the frame is unknown"},
    [DECLINE_CONDITION] = {{SEVERITY_WARNING, "conditional-frame",
                            "Branch to an unconditional prologue or epilogue."},
                           "after this conditional instruction, the frame depends on the flags"},
};

const char *decline_name(Decline decline) { return decline_messages[decline].problem.name; }
const char *decline_text(Decline decline) { return decline_messages[decline].text; }

static bool matches(const Function *function, const char *glob) {
  return function->symbol && fnmatch(glob, function->symbol->name.start, 0) == 0;
}

static bool is_skipped(const Options *options, const Function *function) {
  VECTOR_EACH (glob, options->skipped)
    if (matches(function, *glob) || (function->parent && matches(function->parent, *glob))) return true;
  return false;
}

// A signal frame's rules describe what the kernel built, which no analysis of the code can see.
static bool is_signal_frame(const Function *function) {
  for (uint32_t i = function->region_start; function->has_own_tables && i < function->region_end; i++) {
    const Item *item = &function->section->items.items[i];
    if (item->kind == ITEM_UNWIND && item->unwind.role == UNWIND_SIGNAL_FRAME) return true;
  }
  return false;
}

static bool keeps_family(const Options *options, const Function *function, UnwindFamily family) {
  if (options->existing == EXISTING_KEEP && function->under_blanket) return true;
  if (!(function->own_families >> family & 1)) return false;
  return options->existing != EXISTING_REPLACE || function->has_written_table || is_signal_frame(function);
}

static bool keeps_all(const Options *options, const Function *function) {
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

static bool lacks_labels(const Options *options, const Function *function) {
  uint32_t wanted = options->target.format == FORMAT_ELF ? SYMBOL_TYPED | SYMBOL_SIZED : SYMBOL_TYPED;
  uint32_t index = function->first_item;
  for (const Symbol *symbol = NULL; options->backend.label && (symbol = next_name(function, &index));)
    if ((symbol->flags & wanted) != wanted) return true;
  return false;
}

static void count_rows(const Procedure *procedure, Result *result) {
  result->instruction_count = (uint32_t)(procedure->end - procedure->first);
  for (size_t i = procedure->first; i < procedure->end; i++) {
    Decline decline = procedure->rows[i]->decline;
    if (!decline || decline == DECLINE_MAYBE_DATA) continue;
    result->declined_count++;
    if (result->decline <= DECLINE_NO_CALLER) result->decline = decline;
  }
  result->status = !result->declined_count                              ? STATUS_EXACT
                   : result->declined_count < result->instruction_count ? STATUS_PARTIAL
                                                                        : STATUS_DECLINED;
  if (!procedure->analysis) result->status = STATUS_DECLARED;
}

static void warn_of_declines(Splicer *splicer, const Procedure *procedure) {
  unsigned told = 1 << DECLINE_NONE | 1 << DECLINE_NO_CALLER | 1 << DECLINE_MAYBE_DATA;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    Decline decline = procedure->rows[i]->decline;
    if (told >> decline & 1) continue;
    told |= 1U << decline;
    splice_warn(splicer, &decline_messages[decline].problem,
                procedure_offset(procedure, procedure_cause(procedure, i)),
                "part of %.*s cannot be unwound: %s", TEXT_FORMAT(function_name(procedure->function)),
                decline_text(decline));
  }
}

static void inject(Worker *worker, const Procedure *procedure, bool is_left_alone) {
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

static void do_task(Worker *worker, const Procedure *procedure, Result *result, bool is_quiet) {
  const Options *options = worker->job->options;
  const Function *function = procedure->function;
  Splicer *splicer = &worker->splicer;
  bool skipped = is_skipped(options, function);
  bool kept = keeps_all(options, function);
  if (procedure->first < procedure->end) count_rows(procedure, result);
  if (options->task == TASK_INJECT) inject(worker, procedure, skipped);
  if (is_quiet) splicer->warnings.count = result->warnings.first;
  if (result->status == STATUS_DATA) return;
  if (skipped || (kept && options->task != TASK_CHECK && options->task != TASK_CHECK_FRAME_POINTERS))
    result->status = skipped ? STATUS_SKIPPED : STATUS_KEPT;
  if (options->task == TASK_EXPLAIN) {
    if (options->explained && !matches(function, options->explained)) return;
    result->explanation.first = (uint32_t)splicer->texts.count;
    explain_procedure(&splicer->texts, procedure,
                      skipped ? " (skipped)"
                      : kept  ? " (its own tables are kept)"
                              : "");
    result->explanation.end = (uint32_t)splicer->texts.count;
  }
  if (skipped) return;
  if (options->task == TASK_CHECK) check_tables(splicer, procedure);
  else if (options->task == TASK_CHECK_FRAME_POINTERS)
    check_frame_pointers(splicer, procedure,
                         options->layout ? options->layout : layout_default(&options->target));
  else if (result->declined_count && !is_quiet &&
           !(function->own_families && options->existing != EXISTING_REPLACE) && !kept)
    warn_of_declines(splicer, procedure);
}

static Habits habits_of(const Job *job, const Function *function) {
  const Options *options = job->options;
  Habits habits = {.convention = options->convention ? options->convention : options->target.convention};
  if (job->writer && !options->convention)
    job->writer->adjust(&options->target, function_name(function), &habits);
  return habits;
}

static bool needs_nothing(const Options *options, const Function *function) {
  for (const Function *part = function; part; part = part->next_part)
    if (options->task != TASK_INJECT || !keeps_all(options, part) || lacks_labels(options, part))
      return false;
  return true;
}

void function_process(Worker *worker, const Function *function, const Arrival *arrivals) {
  Job *job = worker->job;
  const Function *functions = job->program->functions.items;
  Splicer *splicer = &worker->splicer;
  if (needs_nothing(job->options, function)) {
    for (const Function *part = function; part; part = part->next_part)
      job->results[part - functions].status = STATUS_KEPT;
    return;
  }
  Habits habits = habits_of(job, function);
  analysis_run(worker->analysis, function, &habits, arrivals, job->fixed_row);
  Procedure procedure;
  splicer->procedure = &procedure;
  for (size_t part = 0; analysis_procedure(worker->analysis, part, &procedure); part++) {
    Result *result = &job->results[procedure.function - functions];
    *result = (Result){worker,
                       {(uint32_t)splicer->edits.count, 0},
                       {(uint32_t)splicer->warnings.count, 0},
                       .revisits = result->revisits,
                       .sources = result->sources};
    do_task(worker, &procedure, result, habits.switches_frames);
    splicer_flush(splicer);
    result->edits.end = (uint32_t)splicer->edits.count;
    result->warnings.end = (uint32_t)splicer->warnings.count;
  }
  splicer->procedure = NULL;
  job->results[function - functions].departures = analysis_departures(worker->analysis, &worker->arena);
}
