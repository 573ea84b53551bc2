// The files that tell other programs about a run: --report and --depfile. docs/report.md has the report's
// shape.
#include "cli/job.h"

enum { REPORT_VERSION = 1 };

// The length of the well-formed UTF-8 sequence that opens the text, or 0.
static size_t sequence_length(Text text) {
  const unsigned char *bytes = (const unsigned char *)text.start;
  size_t length = bytes[0] < 0xc2 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : bytes[0] < 0xf5 ? 4 : 0;
  if (length > text.length || !length) return 0;
  uint32_t code = bytes[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3fU);
  }
  bool is_shortest = code >= (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return is_shortest && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

// A byte that is no UTF-8 is read as Latin-1.
static void write_string(Buffer *json, Text text) {
  buffer_string(json, "\"");
  while (text.length) {
    unsigned char byte = (unsigned char)text.start[0];
    size_t length = byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' ? 1 : sequence_length(text);
    if (length) buffer_append(json, (Text){text.start, length});
    else buffer_format(json, "\\u%04x", byte);
    text = text_skip(text, length ? length : 1);
  }
  buffer_string(json, "\"");
}

static const char *reason_for(const Result *result) {
  static const char *const reasons[] = {[STATUS_EXACT] = "every instruction has an exact rule",
                                        [STATUS_DECLARED] = "--frame-layout declares its frame",
                                        [STATUS_KEPT] = "it has tables of its own",
                                        [STATUS_SKIPPED] = "--skip names it"};
  return reasons[result->status] ? reasons[result->status] : decline_text(result->decline);
}

// In quotes, a backslash makes the next character plain.
static void write_name(Buffer *json, const Symbol *symbol) {
  Buffer name = {0};
  for (size_t i = 0; symbol && i < symbol->name.length; i++) {
    i += symbol->name.start[i] == '\\' && i + 1 < symbol->name.length &&
         strchr("\\\"", symbol->name.start[i + 1]);
    VECTOR_PUSH(name, symbol->name.start[i]);
  }
  if (symbol) write_string(json, buffer_text(&name));
  else buffer_string(json, "null");
  VECTOR_FREE(name);
}

static void write_function(Buffer *json, const Job *job, const Function *function, const Result *result) {
  static const char *const statuses[] = {"data",     "exact", "partial", "declined",
                                         "declared", "kept",  "skipped"};
  const Item *label =
      &function->section->items.items[function->symbol ? function->symbol->item : function->first_item];
  Location location = source_locate(job->program->source, label->start);
  buffer_string(json, "\n    {\"name\": ");
  write_name(json, function->symbol);
  buffer_string(json, ", \"file\": ");
  write_string(json, location.file);
  buffer_format(json, ", \"line\": %u, \"status\": \"%s\", \"reason\": \"%s\"", location.line,
                statuses[result->status], reason_for(result));
  if (result->status == STATUS_PARTIAL || result->status == STATUS_DECLINED)
    buffer_format(json, ", \"cause\": \"%s\"", decline_name(result->decline));
  if (result->status <= STATUS_DECLINED)
    buffer_format(json, ", \"instructions\": %u, \"declined_instructions\": %u", result->instruction_count,
                  result->declined_count);
  buffer_string(json, ", \"warnings\": [");
  for (uint32_t i = 0; i < result->warning_count; i++) {
    const Warning *warning = &result->warnings[i];
    buffer_format(json, "%s{\"name\": \"%s\", \"line\": %u, \"message\": ", i ? ", " : "",
                  warning->problem->name, source_locate(job->program->source, warning->offset).line);
    write_string(json, (Text){result->texts + warning->text, warning->length});
    buffer_string(json, "}");
  }
  buffer_string(json, "]}");
}

static void flush(Buffer *text, FILE *stream) {
  (void)fwrite(text->items, 1, text->count, stream);
  text->count = 0;
}

void report_write(const Job *job, FILE *stream) {
  const Program *program = job->program;
  Buffer json = {0};
  buffer_format(&json, "{\n  \"version\": %d,\n  \"input\": ", REPORT_VERSION);
  write_string(&json, program->source->name);
  buffer_string(&json, ",\n  \"target\": ");
  write_string(&json, text_of(program->target->triple));
  buffer_string(&json, ",\n  \"functions\": [");
  for (size_t i = 0, written = 0; i < program->functions.count; i++) {
    if (job->results[i].status == STATUS_DATA) continue;
    if (written++) buffer_string(&json, ",");
    write_function(&json, job, &program->functions.items[i], &job->results[i]);
    flush(&json, stream);
  }
  buffer_string(&json, "\n  ]\n}\n");
  flush(&json, stream);
  VECTOR_FREE(json);
}

static void write_make_name(Buffer *rule, Text name) {
  for (size_t i = 0; i < name.length; i++) {
    if (strchr(" \t#:", name.start[i])) VECTOR_PUSH(*rule, '\\');
    if (name.start[i] == '$') VECTOR_PUSH(*rule, '$');
    VECTOR_PUSH(*rule, (char)(name.start[i] == '\n' ? '?' : name.start[i]));
  }
}

// Each included file gets an empty rule too, so that deleting it does not stop Make.
void depfile_write(const Job *job, FILE *stream) {
  const Source *source = job->program->source;
  Buffer rule = {0};
  write_make_name(&rule, text_of(job->options->output));
  buffer_string(&rule, ":");
  if (job->options->input) buffer_string(&rule, " "), write_make_name(&rule, source->name);
  VECTOR_EACH (file, source->included_files) buffer_string(&rule, " "), write_make_name(&rule, *file);
  buffer_string(&rule, "\n");
  VECTOR_EACH (file, source->included_files) write_make_name(&rule, *file), buffer_string(&rule, ":\n");
  flush(&rule, stream);
  VECTOR_FREE(rule);
}
