// Hands on what the functions came to: their warnings and their edits.
#include "cli/job.h"

static Change change_of(const Result *result, uint32_t index, uint32_t order) {
  const Edit *edit = &result->edits[index];
  return (Change){edit->offset, edit->removed, edit->length, order, result->texts + edit->text};
}

void job_diagnose(const Job *job, Diagnostics *diagnostics) {
  for (const Result *result = job->results; result < job->results + job->program->functions.count; result++) {
    for (uint32_t i = 0; i < result->warning_count; i++) {
      const Warning *warning = &result->warnings[i];
      diagnose(diagnostics, warning->problem, warning->offset, "%.*s", (int)warning->length,
               result->texts + warning->text);
    }
  }
}

static uint32_t first_offset(const Result *result) { return result->edits->offset; }

static int by_first_offset(const void *left, const void *right) {
  uint32_t left_offset = first_offset(*(const Result *const *)left);
  uint32_t right_offset = first_offset(*(const Result *const *)right);
  return (left_offset > right_offset) - (left_offset < right_offset);
}

// Functions come by section; put in the text's order, their edits seldom need sorting.
void job_collect_changes(const Job *job, Changes *changes) {
  VECTOR(const Result *) results = {0};
  size_t total = 0;
  bool in_order = true;
  for (const Result *result = job->results; result < job->results + job->program->functions.count; result++) {
    if (!result->edit_count) continue;
    in_order &= !results.count || first_offset(VECTOR_LAST(results)) < first_offset(result);
    VECTOR_PUSH(results, result);
    total += result->edit_count;
  }
  if (!in_order) qsort((void *)results.items, results.count, sizeof(Result *), by_first_offset);
  VECTOR_RESERVE(*changes, total);
  VECTOR_EACH (result, results)
    for (uint32_t i = 0; i < (*result)->edit_count; i++)
      VECTOR_PUSH(*changes, change_of(*result, i, (uint32_t)changes->count + 1));
  free((void *)results.items);
}

bool job_is_in_text_order(const Job *job, bool *has_edits) {
  uint32_t next = 0;
  for (const Result *result = job->results; result < job->results + job->program->functions.count; result++) {
    if (!result->edit_count) continue;
    *has_edits = true;
    const Edit *last = &result->edits[result->edit_count - 1];
    if (first_offset(result) < next || last->offset > job->program->source->length) return false;
    for (const Edit *edit = result->edits; edit < last; edit++)
      if (edit->offset + (edit->removed > 0) > edit[1].offset) return false;
    next = last->offset + 1;
  }
  return true;
}

void results_write(const Result *first, const Result *end, Output *output) {
  for (const Result *result = first; result < end; result++)
    for (uint32_t i = 0; i < result->edit_count; i++) {
      Change change = change_of(result, i, 0);
      output_change(output, &change);
    }
}
