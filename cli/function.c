// What becomes of one function: kept, skipped, described, checked or explained.
#include "check/check.h"
#include "cli/job.h"

#include <fnmatch.h>

static bool matches(const Function *function, const char *glob) {
  if (!function->symbol) return false;
  Buffer name = {0};
  buffer_append(&name, function->symbol->name);
  VECTOR_PUSH(name, '\0');
  bool is_match = fnmatch(glob, name.items, 0) == 0;
  VECTOR_FREE(name);
  return is_match;
}

static bool is_skipped(const Options *options, const Function *function) {
  VECTOR_EACH (glob, options->skipped)
    if (matches(function, *glob) || (function->parent && matches(function->parent, *glob))) return true;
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

static void do_task(Worker *worker, const Procedure *procedure, Result *result, bool is_quiet) {
  const Options *options = worker->job->options;
  const Function *function = procedure->function;
  Splicer *splicer = &worker->splicer;
  bool skipped = is_skipped(options, function);
  bool kept = inject_keeps_all(options, function);
  if (procedure->first < procedure->end) count_rows(procedure, result);
  if (options->task == TASK_INJECT) inject_procedure(worker, procedure, skipped);
  if (is_quiet) splicer->warnings.count = 0;
  if (result->status == STATUS_DATA) return;
  if (skipped || (kept && options->task != TASK_CHECK && options->task != TASK_CHECK_FRAME_POINTERS))
    result->status = skipped ? STATUS_SKIPPED : STATUS_KEPT;
  if (options->task == TASK_EXPLAIN) {
    if (options->explained && !matches(function, options->explained)) return;
    explain_procedure(&splicer->texts, procedure,
                      skipped ? " (skipped)"
                      : kept  ? " (its own tables are kept)"
                              : "");
    result->explanation_length = (uint32_t)splicer->texts.count;
  }
  if (skipped) return;
  if (options->task == TASK_CHECK) check_tables(splicer, procedure);
  else if (options->task == TASK_CHECK_FRAME_POINTERS)
    check_frame_pointers(splicer, procedure,
                         options->layout ? options->layout : layout_default(&options->target));
  else if (result->declined_count && !is_quiet &&
           !(function->own_families && options->existing != EXISTING_REPLACE) && !kept)
    decline_warn(splicer, procedure);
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
    if (options->task != TASK_INJECT || !inject_keeps_all(options, part) ||
        inject_lacks_labels(options, part))
      return false;
  return true;
}

static void keep_result(Worker *worker, Result *result) {
  Splicer *splicer = &worker->splicer;
  splicer_flush(splicer);
  result->texts = arena_copy(&worker->arena, splicer->texts.items, splicer->texts.count);
  result->edits = arena_copy(&worker->arena, splicer->edits.items, splicer->edits.count * sizeof(Edit));
  result->warnings =
      arena_copy(&worker->arena, splicer->warnings.items, splicer->warnings.count * sizeof(Warning));
  result->edit_count = (uint32_t)splicer->edits.count;
  result->warning_count = (uint32_t)splicer->warnings.count;
  splicer->texts.count = splicer->edits.count = splicer->warnings.count = 0;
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
    *result = (Result){.revisits = result->revisits, .notices = result->notices};
    do_task(worker, &procedure, result, habits.switches_frames);
    keep_result(worker, result);
  }
  splicer->procedure = NULL;
  job->results[function - functions].departures = analysis_departures(worker->analysis, &worker->arena);
}
