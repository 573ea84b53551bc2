#include "lexer/expander.h"
#include "lexer/line.h"

enum { LONGEST_DIRECTIVE = 16 };

static const Problem too_deep = {SEVERITY_ERROR, "nesting-limit",
                                 "Look for a macro that calls itself, or a file that includes itself."};
static const Problem too_large = {SEVERITY_ERROR, "expansion-limit",
                                  "Check the repeat counts; for plain data, use .fill or .incbin."};

void reader_fail(Reader *reader, const Problem *problem, uint32_t offset, const char *format, ...) {
  if (reader->stopped) return;
  va_list arguments;
  va_start(arguments, format);
  diagnose_list(reader->diagnostics, problem, offset, format, arguments);
  va_end(arguments);
  reader->stopped = true;
}

bool reader_charge(Reader *reader, size_t statements, size_t size) {
  reader->expanded_statements += statements;
  reader->expanded_size += size;
  if (reader->expanded_statements > MAX_EXPANDED_STATEMENTS || reader->expanded_size > MAX_EXPANDED_SIZE)
    reader_fail(reader, &too_large, reader->expansion.start, "this expands past %d statements or %d MiB",
                MAX_EXPANDED_STATEMENTS, MAX_EXPANDED_SIZE >> 20);
  return !reader->stopped;
}

Location input_locate(Input *input, const char *place) {
  // A blanked statement is a copy, and an earlier place is on a line that is already counted.
  if (!input->one_line && place > input->counted && place <= input->text + input->length) {
    input->location.line += (uint32_t)count_newlines(text_between(input->counted, place));
    input->counted = place;
  }
  return input->location;
}

uint32_t reader_blame(Reader *reader, Text text) {
  Statement statement = {.text = text, .word = text};
  flat_place(reader, &statement);
  return statement.offset;
}

uint32_t reader_outermost_offset(const Reader *reader, const Statement *statement) {
  return reader->depth ? reader->expansion.start : (uint32_t)(statement->word.start - reader->source->text);
}

static Text blank_comments(Reader *reader, Text text) {
  reader->blanked.count = 0;
  buffer_append(&reader->blanked, text);
  buffer_pad(&reader->blanked);
  char *copy = reader->blanked.items;
  for (size_t i = 0; i < text.length; i++) {
    if (copy[i] == '"') i += text_string_length(text_skip(text, i)) - 1;
    else if (copy[i] == '\'') i++;
    else if (copy[i] == '/' && copy[i + 1] == '*') {
      const char *close = memmem(copy + i + 2, text.length - i - 2, "*/", 2);
      memset(copy + i, ' ', close ? (size_t)(close + 2 - (copy + i)) : text.length - i);
    }
  }
  return buffer_text(&reader->blanked);
}

// `word` stays in the input, which is how a statement's place is known.
static Statement make_statement(Reader *reader, StatementKind kind, Text word, Span span) {
  Statement statement = {
      .kind = kind, .text = word, .word = word, .lasting = !reader->depth && !span.has_comment};
  if (kind == STATEMENT_LABEL) statement.word = text_trim((Text){word.start, word.length - 1});
  statement.arguments =
      span.start ? text_trim(text_between(span.start, span.end)) : (Text){text_end(word), 0};
  if (!statement.arguments.length) return statement;
  statement.text = text_between(word.start, text_end(statement.arguments));
  if (span.has_comment) {
    statement.text = blank_comments(reader, statement.text);
    statement.arguments = text_trim(text_skip(statement.text, (size_t)(span.start - word.start)));
  }
  return statement;
}

// The second letters of the directives that the reader acts on; most others are spared the look-up.
static bool may_be_for_reader(Text word) {
  return word.length > 2 && word.length < LONGEST_DIRECTIVE && word.start[0] == '.' &&
         strchr("aeimnpr", word.start[1] | 0x20);
}

static bool take_directive(Reader *reader, Text name, Statement *statement) {
  if (reader->block.kind) block_collect(reader, name, statement);
  else if (conditional_take(reader, name, statement) || reader->false_conditionals) return true;
  else if (text_is(name, ".include")) include_file(reader, statement);
  else if (text_is(name, ".end") && !statement->arguments.length && !reader->depth) reader->stopped = true;
  else return macro_take_directive(reader, name, statement);
  return true;
}

static void take(Reader *reader, Statement statement) {
  StatementKind kind = statement.kind;
  Text word = statement.word;
  if (!statement.text.length || reader->stopped || (reader->depth && !reader_charge(reader, 1, 0))) return;
  if (kind == STATEMENT_OPERATION && may_be_for_reader(word)) {
    char room[LONGEST_DIRECTIVE];
    Text name = text_fold(word, room, sizeof room);
    if (take_directive(reader, name, &statement)) return;
  }
  if (reader->block.kind || reader->false_conditionals) return;
  if (reader->cpp.defines.count || reader->cpp.has_include) cpp_check_statement(reader, &statement);
  const Macro *macro = kind == STATEMENT_OPERATION && reader->macros.count ? macro_find(reader, word) : NULL;
  if (macro) macro_call(reader, macro, &statement);
  else flat_deliver(reader, &statement);
}

void reader_take(Input *input, StatementKind kind, Text word, Span arguments) {
  take(input->reader, make_statement(input->reader, kind, word, arguments));
}

void reader_take_line(Input *input, Text line) {
  Text word = text_take_word(&line);
  take(input->reader, (Statement){STATEMENT_OPERATION, text_between(word.start, text_end(line)), word, line,
                                  .lasting = !input->reader->depth});
}

const char *reader_take_known_lines(Input *input) {
  Reader *reader = input->reader;
  const char *line = input->scanned;
  // To seek the line's end from each of its statements would take quadratic time.
  bool is_inside_line = line != input->text && line[-1] != '\n';
  if (is_inside_line || reader->depth || reader->block.kind || reader->false_conditionals ||
      reader->cpp.defines.count || reader->cpp.has_include)
    return line;
  if (reader->runs == RUNS_SKIP_WITH_NAMES) return reader_skip_data(reader, line);
  if (reader->runs != RUNS_CONVERT) return line;
  for (Statement statement = {0}; !reader->stopped;) {
    const char *start = skip_blanks(line);
    if (*start == '\n') {
      line = start + 1;
      continue;
    }
    const char *next = line_take(start, reader->syntax, &statement.text);
    statement.offset = (uint32_t)(start - input->text);
    // A run of data lines is known by its indentation; a comment's is only slow to scan.
    if (!next || !reader->consumer.recall(reader->consumer.context, &statement))
      return *start == '#' ? start : line;
    line = next;
  }
  return line;
}

const char *reader_skip_data(const Reader *reader, const char *line) {
  if (reader->runs < RUNS_SKIP || reader->has_dotted_macro || reader->cpp.defines.count) return line;
  char separator = reader->syntax->comments == COMMENTS_SEMICOLON ? '%' : ';';
  return data_run_skip(line, separator, reader->runs == RUNS_SKIP_WITH_NAMES, reader->reads_mentions);
}

const char *reader_find_run(Input *input, Text opening, uint8_t width) {
  Reader *reader = input->reader;
  reader->run.byte_count = 0;
  if (reader->runs == RUNS_NONE || reader->block.kind || reader->false_conditionals ||
      reader->unknown_conditionals || input->one_line)
    return opening.start;
  if (reader->runs == RUNS_CONVERT)
    return width ? data_run_convert(opening, width, reader->big_endian, reader->code_bytes, &reader->run)
                 : opening.start;
  return reader_skip_data(reader, opening.start);
}

void reader_take_run(Input *input, Text text) {
  Reader *reader = input->reader;
  text = reader->run.byte_count ? reader->run.text : text_trim((Text){text.start, text.length - 1});
  Statement statement = {.kind = STATEMENT_DATA, .text = text, .word = text, .run = &reader->run};
  if (!reader->depth || reader_charge(reader, 1, 0)) flat_deliver(reader, &statement);
}

// `# 12 "file" flags`, as cpp writes it.
static bool take_line_marker(Input *input, Text comment) {
  Reader *reader = input->reader;
  Text rest = text_skip(comment, 1);
  Text digits = text_take_word(&rest);
  if (!digits.length || !is_digit(digits.start[0]) || !text_starts_with(rest, "\"")) return false;
  if (input->one_line || (comment.start > input->text && comment.start[-1] != '\n')) return true;
  Text file = text_unquote((Text){rest.start, text_string_length(rest)});
  Location location = input_locate(input, comment.start);
  if (!text_equals(file, location.file)) location.file = unescape(&reader->source->arena, file);
  if (!location.file.length) location.file = reader->source->name;
  location.line = (uint32_t)strtoul(digits.start, NULL, 10) - 1;
  input->location = location;
  if (!reader->depth)
    VECTOR_PUSH(reader->source->markers,
                (LineMarker){(uint32_t)(text_end(comment) - input->text), location.line, location.file});
  return true;
}

void reader_take_line_comment(Input *input, Text comment) {
  if (!take_line_marker(input, comment) && !input->one_line) cpp_check_comment(input->reader, comment);
}

static void read_input(Reader *reader, Input *input) {
  Input *outer = reader->input;
  reader->input = input;
  input->counted = input->text;
  if (reader->scanners.count == reader->depth) VECTOR_PUSH(reader->scanners, NULL);
  void *scanner = reader->scanners.items[reader->depth];
  scan_statements(input, &scanner);
  reader->scanners.items[reader->depth] = scanner;
  block_check_closed(reader);
  reader->input = outer;
}

void reader_read_nested(Reader *reader, Text contents, Location location, bool one_line) {
  if (reader->depth == MAX_NESTING)
    reader_fail(reader, &too_deep, reader->expansion.start, "macros and includes nest over %d deep",
                MAX_NESTING);
  if (!reader_charge(reader, 1, contents.length)) return;
  Input input = {reader, contents.start, contents.length, .location = location, .one_line = one_line};
  reader->depth++;
  read_input(reader, &input);
  reader->depth--;
}

void reader_run(Reader *reader) {
  Source *source = reader->source;
  Input input = {reader, source->text, source->length, .location = {source->name, 1, 1}};
  read_input(reader, &input);
  conditional_check_closed(reader, 0);
  if (source->flat.count) buffer_pad(&source->flat);
}

void reader_free(Reader *reader) {
  VECTOR_EACH (scanner, reader->scanners) scanner_free(*scanner);
  VECTOR_FREE(reader->scanners);
  VECTOR_FREE(reader->blanked);
  VECTOR_FREE(reader->conditionals);
  table_free(&reader->macros);
  table_free(&reader->cpp.defines);
  arena_free(&reader->call_arena);
  arena_free(&reader->arena);
}
