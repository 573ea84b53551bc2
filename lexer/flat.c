// Writes down what each outermost expansion stands for, in case a rule falls inside it.
#include "lexer/expander.h"

static uint32_t flat_end(const Reader *reader) {
  return source_flat_base(reader->source) + (uint32_t)reader->source->flat.count;
}

static void note_location(Reader *reader, Location location) {
  VECTOR_PUSH(reader->source->flat_markers, (LineMarker){flat_end(reader), location.line, location.file});
  reader->flat_location = location;
}

void flat_open(Reader *reader, const char *start, Location location) {
  if (reader->depth) return;
  buffer_string(&reader->source->flat, "\n"); // keeps neighbours' offsets and excerpts apart
  reader->expansion = (Expansion){.start = (uint32_t)(start - reader->source->text),
                                  .flat_start = flat_end(reader),
                                  .macro_calls = reader->macro_calls};
  note_location(reader, location);
}

static bool is_same_line(Location left, Location right) {
  return left.line == right.line && text_equals(left.file, right.file);
}

static void move_to(Reader *reader, Location location) {
  Buffer *flat = &reader->source->flat;
  buffer_string(flat, "\n");
  reader->flat_location.line++;
  if (!is_same_line(location, reader->flat_location)) {
    size_t before = flat->count;
    buffer_line_marker(flat, location);
    reader_charge(reader, 0, flat->count - before);
    note_location(reader, location);
    reader->expansion.has_markers = true;
  }
}

void flat_close(Reader *reader, const char *end) {
  reader->leaving = false;
  if (reader->depth) return;
  // What follows on the closing line keeps its line number.
  Location location = input_locate(reader->input, end);
  if (!is_same_line(location, reader->flat_location)) move_to(reader, location);
  Expansion *expansion = &reader->expansion;
  expansion->end = (uint32_t)(end - reader->source->text);
  expansion->flat_end = flat_end(reader);
  expansion->macro_calls = reader->macro_calls - expansion->macro_calls;
  VECTOR_PUSH(reader->source->expansions, *expansion);
}

static uint32_t write_at(Reader *reader, Text text, Location location) {
  Buffer *flat = &reader->source->flat;
  if (!is_same_line(location, reader->flat_location)) move_to(reader, location);
  else if (flat_end(reader) > reader->expansion.flat_start)
    buffer_string(flat, VECTOR_LAST(*flat) == ':' ? " " : syntax_separator(reader->syntax));
  uint32_t offset = flat_end(reader);
  buffer_append(flat, text);
  return offset;
}

void flat_write_lines(Reader *reader, Text lines, Location location) {
  if (!reader->depth) return;
  write_at(reader, lines, location);
  reader->flat_location.line += (uint32_t)count_newlines(lines);
}

void flat_place(Reader *reader, Statement *statement) {
  const char *place = statement->word.start;
  if (!reader->depth) {
    statement->offset = (uint32_t)(place - reader->source->text);
    return;
  }
  statement->offset = write_at(reader, statement->text, input_locate(reader->input, place));
  if (statement->kind >= STATEMENT_DATA)
    reader->flat_location.line += (uint32_t)count_newlines(statement->text);
}

void flat_deliver(Reader *reader, Statement *statement) {
  flat_place(reader, statement);
  if (!reader->consumer.accept(reader->consumer.context, statement) || !reader->depth) return;
  if (!reader->expansion.first_material) reader->expansion.first_material = statement->offset;
  reader->expansion.last_material = flat_end(reader);
}
