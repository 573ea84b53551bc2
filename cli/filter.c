#include "cli/filter.h"

static const Problem wide_text = {SEVERITY_ERROR, "binary-input", "Save the file as UTF-8 or ASCII."};

// A large image is written while it is analysed, so that the assembler works beside us. Its blanket rule
// shows that it is fresh from its writer, which knows by name what is entered with a frame.
static bool can_stream(const Filter *filter, const Options *options) {
  enum { LEAST_STREAMED = 2 << 20 };
  const Program *program = &filter->program;
  if (options->task != TASK_INJECT || options->strict || options->report ||
      options->existing == EXISTING_KEEP || !filter->job.writer || !filter->job.writer->is_data_label ||
      filter->source.length < LEAST_STREAMED || filter->source.expansions.count || !program->functions.count)
    return false;
  VECTOR_EACH (function, program->functions)
    if (!function->under_blanket || function->parent ||
        function->section != program->functions.items->section)
      return false;
  return true;
}

bool filter_run(Filter *filter, const Options *options) {
  Program *program = &filter->program;
  Diagnostics *diagnostics = &filter->diagnostics;
  diagnostics->source = program->source = &filter->source;
  program->target = &options->target;
  program->checks_tables = options->task == TASK_CHECK;
  Text text = {filter->source.text, filter->source.length};
  if (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff"))
    diagnose(diagnostics, &wide_text, 0, "this is UTF-16 text, which no assembler reads");
  else program_parse(program, &options->parse, diagnostics);
  if (diagnostics->error_count) return false;

  const Writer *writer = options->writer ? options->writer : writer_recognise(program);
  if (writer && writer->prepare) writer->prepare(program);
  program_group(program, writer ? writer->is_data_label : NULL);
  filter->job = (Job){.options = options, .program = program, .writer = writer};
  filter->streams = can_stream(filter, options);
  if (filter->streams) return true;
  job_run(&filter->job);
  job_diagnose(&filter->job, diagnostics);
  return !diagnostics->error_count;
}

// The assembler reads a pipe, or another file, and must still name the user's. A compiler's output that we
// leave as it is names its own source.
static bool needs_marker(const Filter *filter, bool is_changed) {
  const Source *source = &filter->source;
  bool opens_with_marker =
      source->markers.count && !memchr(source->text, '\n', source->markers.items[0].offset);
  return filter->names_source && source->length && !opens_with_marker &&
         (is_changed || !filter->program.names_its_source);
}

// Goes before any other change at its offset.
static void add_change(Changes *changes, uint32_t offset, const Buffer *text) {
  size_t index = 0;
  while (index < changes->count && changes->items[index].offset < offset) index++;
  VECTOR_PUSH(*changes, (Change){0});
  memmove(changes->items + index + 1, changes->items + index, (changes->count - 1 - index) * sizeof(Change));
  changes->items[index] = (Change){offset, 0, (uint32_t)text->count, 0, text->items};
}

// What must open the file joins its first line, or the line after a marker, so that no line moves.
static void add_opening(const Filter *filter, Buffer *opening, Changes *changes) {
  const Backend *backend = &filter->job.options->backend;
  const Source *source = &filter->source;
  for (size_t i = 0; i < MAX_EMITTERS && backend->emitters[i]; i++) {
    size_t before = opening->count;
    if (backend->emitters[i]->open_file) backend->emitters[i]->open_file(&filter->program, opening);
    if (opening->count > before) buffer_string(opening, syntax_separator(&filter->program.target->syntax));
  }
  if (!opening->count) return;
  // Only at the start of a line is `#` a comment on every target.
  const char *line = source->text;
  while (line[strspn(line, " \t")] == '#' && strchr(line, '\n')) line = strchr(line, '\n') + 1;
  add_change(changes, (uint32_t)(line - source->text), opening);
}

// After a line marker, GNU as lets `.file "name"` rename the input in its messages. Another marker undoes
// that.
static void add_second_marker(const Filter *filter, Buffer *marker, Changes *changes) {
  const Source *source = &filter->source;
  uint32_t offset = filter->program.renaming_offset;
  if (!offset || (source->markers.count && source->markers.items[0].offset < offset)) return;
  const char *end = memchr(source->text + offset, '\n', source->length - offset);
  if (!end) return;
  Text before = text_between(source->text, end + 1);
  buffer_line_marker(marker, (Location){source->name, (uint32_t)count_newlines(before) + 1, 1});
  add_change(changes, (uint32_t)before.length, marker);
}

void filter_write(void *context, FILE *stream) {
  Filter *filter = context;
  Changes changes = {0};
  Buffer marker = {0};
  Buffer opening = {0};
  Job *job = &filter->job;
  bool is_changed = filter->streams;
  bool is_in_order = filter->streams || job_is_in_text_order(job, &is_changed);
  if (!is_in_order) job_collect_changes(job, &changes);
  if (is_changed) add_opening(filter, &opening, &changes);
  if (needs_marker(filter, is_changed)) {
    buffer_line_marker(&marker, (Location){filter->source.name, 1, 1});
    (void)fwrite(marker.items, 1, marker.count, stream);
    marker.count = 0;
    add_second_marker(filter, &marker, &changes);
  }
  Output output;
  output_start(&output, &filter->program, &changes, stream);
  if (filter->streams) job_stream(job, &output);
  else if (is_in_order) results_write(job->results, job->results + filter->program.functions.count, &output);
  output_finish(&output);
  if (filter->streams) job_diagnose(&filter->job, &filter->diagnostics);
  VECTOR_FREE(changes);
  VECTOR_FREE(marker);
  VECTOR_FREE(opening);
}

void filter_free(Filter *filter) {
  job_free(&filter->job);
  program_free(&filter->program);
  source_free(&filter->source);
}
