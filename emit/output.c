#include "emit/output.h"

static void put(const Output *output, Text text) {
  if (!ferror_unlocked(output->stream)) (void)fwrite_unlocked(text.start, 1, text.length, output->stream);
}

static void copy_up_to(const Output *output, uint32_t *done, uint32_t offset) {
  if (offset <= *done) return;
  put(output, source_text(output->source, *done, offset));
  *done = offset;
}

static void apply(const Output *output, uint32_t *done, const Change *change) {
  copy_up_to(output, done, change->offset);
  put(output, (Text){change->text, change->length});
  if (change->offset + change->removed > *done) *done = change->offset + change->removed;
}

static void apply_up_to(Output *output, uint32_t offset) {
  for (; output->next < output->end && output->next->offset <= offset; output->next++)
    apply(output, &output->done, output->next);
}

// The calls that are written out no longer advance `\@`, so an empty macro does it for them.
static void advance_macro_counter(const Output *output, uint32_t calls) {
  const char *next = syntax_separator(output->syntax);
  (void)fprintf(output->stream,
                "%s.macro cfinject_count%s.endm%s.rept %u%scfinject_count%s.endr%s.purgem cfinject_count",
                next, next, next, calls, next, next, next);
}

static void write_flat(Output *output, const Expansion *expansion, const Change *first, const Change *end) {
  uint32_t done = expansion->flat_start;
  for (const Change *change = first; change < end; change++) apply(output, &done, change);
  copy_up_to(output, &done, expansion->flat_end);
  if (output->source->uses_macro_counter && expansion->macro_calls)
    advance_macro_counter(output, expansion->macro_calls);
  output->done = expansion->end;
}

// Changes before an expansion's first bytes, or after its last, can stand beside the call.
static void write_expansion(Output *output, const Expansion *expansion) {
  const Change *first = output->next_flat;
  const Change *end = first;
  bool falls_inside = false;
  for (; end < output->flat_end && end->offset <= expansion->flat_end; end++)
    falls_inside |=
        end->removed || (end->offset != expansion->first_material && end->offset != expansion->last_material);
  output->next_flat = end;
  if (first == end) return;
  apply_up_to(output, expansion->start);
  copy_up_to(output, &output->done, expansion->start);
  if (falls_inside) {
    write_flat(output, expansion, first, end);
    return;
  }
  for (const Change *change = first; change < end; change++) {
    if (change->offset == expansion->last_material) copy_up_to(output, &output->done, expansion->end);
    put(output, (Text){change->text, change->length});
  }
}

// At one offset, what is inserted goes before what replaces text.
static int by_offset(const void *left_pointer, const void *right_pointer) {
  const Change *left = left_pointer;
  const Change *right = right_pointer;
  if (left->offset != right->offset) return left->offset < right->offset ? -1 : 1;
  if (!left->removed != !right->removed) return left->removed ? 1 : -1;
  return (left->order > right->order) - (left->order < right->order);
}

static void sort(Changes *changes) {
  for (size_t i = 1; i < changes->count; i++) {
    if (by_offset(&changes->items[i - 1], &changes->items[i]) <= 0) continue;
    qsort(changes->items, changes->count, sizeof *changes->items, by_offset);
    return;
  }
}

void output_start(Output *output, const Program *program, Changes *changes, FILE *stream) {
  const Source *source = program->source;
  VECTOR_RESERVE(*changes, 1U);
  sort(changes);
  const Change *end = changes->items + changes->count;
  const Change *flat = end;
  while (flat > changes->items && flat[-1].offset > source->length) flat--;
  *output = (Output){source, &program->target->syntax, stream, changes->items, flat, flat, end, 0};
}

void output_change(Output *output, const Change *change) {
  apply_up_to(output, change->offset);
  apply(output, &output->done, change);
}

void output_finish(Output *output) {
  VECTOR_EACH (expansion, output->source->expansions) write_expansion(output, expansion);
  apply_up_to(output, output->source->length);
  copy_up_to(output, &output->done, output->source->length);
}
