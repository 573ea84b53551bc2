#include "lexer/diagnostic.h"

enum { SHOWN_BEFORE = 60, SHOWN_WIDTH = 120, REPEATS_IN_FULL = 20 };

// The input's control characters must not reach a terminal.
static void append_printable(Buffer *message, Text text) {
  for (size_t i = 0; i < text.length; i++) {
    unsigned char byte = (unsigned char)text.start[i];
    bool control = byte < ' ' || byte == 0x7f;
    VECTOR_PUSH(*message, (char)(!control ? byte : is_blank((char)byte) ? ' ' : '?'));
  }
}

static void paint(const Diagnostics *diagnostics, Buffer *message, const char *attributes) {
  if (diagnostics->coloured) buffer_format(message, "\033[%sm", attributes);
}

static void append_excerpt(const Diagnostics *diagnostics, Buffer *message, uint32_t offset) {
  Text line = source_line(diagnostics->source, offset);
  size_t column = (size_t)(source_text(diagnostics->source, offset, offset).start - line.start);
  if (column > SHOWN_BEFORE) {
    line = text_skip(line, column - SHOWN_BEFORE);
    column = SHOWN_BEFORE;
  }
  if (line.length > SHOWN_WIDTH) line.length = SHOWN_WIDTH;
  buffer_string(message, "    ");
  append_printable(message, line);
  buffer_format(message, "\n    %*s", (int)column, "");
  paint(diagnostics, message, "1;32");
  buffer_string(message, "^");
  paint(diagnostics, message, "0");
  buffer_string(message, "\n");
}

static void print(Diagnostics *diagnostics, const Problem *problem, uint32_t offset, Text text) {
  bool is_error = problem->severity == SEVERITY_ERROR;
  Location location = source_locate(diagnostics->source, offset);
  Buffer message = {0};
  paint(diagnostics, &message, "1");
  append_printable(&message, location.file);
  buffer_format(&message, ":%u:%u: ", location.line, location.column);
  paint(diagnostics, &message, is_error ? "1;31" : "1;35");
  buffer_string(&message, is_error ? "error: " : "warning: ");
  paint(diagnostics, &message, "0");
  append_printable(&message, text);
  buffer_format(&message, " [%s]\n", problem->name);
  // A blanket rule draws a finding for each of thousands of functions; a line apiece is enough.
  diagnostics->repeats = problem == diagnostics->last ? diagnostics->repeats + 1 : 0;
  diagnostics->last = problem;
  if (diagnostics->repeats < REPEATS_IN_FULL) {
    append_excerpt(diagnostics, &message, offset);
    if (problem->cure) buffer_format(&message, "    %s\n", problem->cure);
  }
  (void)fwrite(message.items, 1, message.count, diagnostics->stream);
  VECTOR_FREE(message);
}

void diagnose_list(Diagnostics *diagnostics, const Problem *problem, uint32_t offset, const char *format,
                   va_list arguments) {
  if (problem->severity == SEVERITY_ERROR) diagnostics->error_count++;
  else diagnostics->warning_count++;
  if (!diagnostics->stream) return;
  Buffer text = {0};
  buffer_format_list(&text, format, arguments);
  print(diagnostics, problem, offset, buffer_text(&text));
  VECTOR_FREE(text);
}

void diagnose(Diagnostics *diagnostics, const Problem *problem, uint32_t offset, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnose_list(diagnostics, problem, offset, format, arguments);
  va_end(arguments);
}
