// `.macro`, `.rept`, `.irp` and `.irpc`: finding their ends, and expanding them.
#include "lexer/expander.h"

enum { LONGEST_MACRO_NAME = 256 };

static const Problem unclosed_block = {
    SEVERITY_ERROR, "unclosed-block",
    "End each .macro with .endm, and each .rept, .irp or .irpc with .endr."};
static const Problem bad_call = {
    SEVERITY_ERROR, "macro-arguments",
    "Compare the call with the macro's parameters; quote an argument that has blanks."};

typedef struct {
  Binding standard; // its name and default value
  bool required, takes_rest;
} Parameter;

struct Macro {
  Text body;
  Parameter *parameters;
  size_t parameter_count;
};

static Text keep(Reader *reader, Text text) {
  return (Text){arena_string(&reader->arena, text.start, text.length), text.length};
}

static BlockKind block_kind(Text name) {
  if (text_is(name, ".macro")) return BLOCK_MACRO;
  if (text_is(name, ".rept") || text_is(name, ".rep")) return BLOCK_REPT;
  if (text_is(name, ".irp") || text_is(name, ".irep")) return BLOCK_IRP;
  return text_is(name, ".irpc") || text_is(name, ".irepc") ? BLOCK_IRPC : BLOCK_NONE;
}

static Text skip_comma(Text text) { return text_trim(text_skip(text, text_starts_with(text, ","))); }

static Parameter take_parameter(Reader *reader, Text *rest) {
  Parameter parameter = {.standard = {text_take_word(rest), text_of("")}};
  if (text_starts_with(*rest, ":")) {
    *rest = text_skip(*rest, 1);
    Text qualifier = text_take_word(rest);
    parameter.required = text_is(qualifier, "req");
    parameter.takes_rest = text_is(qualifier, "vararg");
  }
  if (text_starts_with(*rest, "=")) {
    *rest = text_skip(*rest, 1);
    parameter.standard.value = take_argument(reader, rest, &reader->arena);
  } else {
    *rest = skip_comma(*rest);
  }
  return parameter;
}

static void define(Reader *reader, Text header, Text body) {
  Text rest = squeeze_blanks(reader->syntax->extra_name_characters, header, &reader->arena);
  char room[LONGEST_MACRO_NAME];
  Text name = keep(reader, text_fold(text_take_word(&rest), room, sizeof room));
  VECTOR(Parameter) parameters = {0};
  for (rest = skip_comma(rest); rest.length && is_name_character(rest.start[0]);)
    VECTOR_PUSH(parameters, take_parameter(reader, &rest));
  Macro macro = {keep(reader, body),
                 arena_copy(&reader->arena, parameters.items, parameters.count * sizeof(Parameter)),
                 parameters.count};
  VECTOR_FREE(parameters);
  if (name.length)
    table_enter(&reader->macros, name)->value = arena_copy(&reader->arena, &macro, sizeof macro);
  reader->macro_definitions++;
  reader->has_dotted_macro |= text_starts_with(name, ".");
}

const Macro *macro_find(const Reader *reader, Text name) {
  char room[LONGEST_MACRO_NAME];
  return table_find(&reader->macros, text_fold(name, room, sizeof room));
}

static void purge(Reader *reader, Text names) {
  while (names.length) {
    char room[LONGEST_MACRO_NAME];
    Text name = text_fold(text_take_field(&names), room, sizeof room);
    if (table_find(&reader->macros, name)) table_enter(&reader->macros, name)->value = NULL;
  }
}

// The parameter that `name=` at the start of `rest` picks, or else `position`.
static size_t take_keyword(const Macro *macro, Text *rest, size_t position) {
  Text after = *rest;
  Text name = text_take_word(&after);
  if (!text_starts_with(after, "=")) return position;
  for (size_t i = 0; i < macro->parameter_count; i++) {
    if (!text_equals(macro->parameters[i].standard.name, name)) continue;
    *rest = text_skip(after, 1);
    return i;
  }
  return position;
}

// Returns what is wrong with the call, or NULL.
static const char *bind(Reader *reader, const Macro *macro, Text rest, Binding *bindings, Arena *arena) {
  for (size_t i = 0; i < macro->parameter_count; i++) bindings[i] = macro->parameters[i].standard;
  for (size_t position = 0; rest.length; position++) {
    size_t index = take_keyword(macro, &rest, position);
    if (index >= macro->parameter_count) return "has too many arguments";
    Text value = rest;
    if (macro->parameters[index].takes_rest) rest.length = 0;
    else value = take_argument(reader, &rest, arena);
    if (value.length) bindings[index].value = value;
  }
  for (size_t i = 0; i < macro->parameter_count; i++)
    if (macro->parameters[i].required && !bindings[i].value.length) return "lacks a required argument";
  return NULL;
}

void macro_call(Reader *reader, const Macro *macro, const Statement *statement) {
  Location location = input_locate(reader->input, statement->word.start);
  const char *end = statement->word.start + statement->text.length;
  size_t outer_conditionals = reader->conditionals.count;
  Arena *arena = &reader->call_arena;
  Buffer body = {0};
  VECTOR_RESERVE(body, 2 * macro->body.length + statement->arguments.length + SOURCE_PADDING);
  flat_open(reader, statement->word.start, location);
  Binding *bindings = arena_allocate(arena, macro->parameter_count * sizeof *bindings);
  Text arguments = squeeze_blanks(reader->syntax->extra_name_characters, statement->arguments, arena);
  const char *fault = bind(reader, macro, arguments, bindings, arena);
  // To clang's assembler, `8 * 2` is one argument on every target.
  if (fault) fault = bind(reader, macro, squeeze_blanks(NULL, statement->arguments, arena), bindings, arena);
  if (fault)
    reader_fail(reader, &bad_call, reader_blame(reader, statement->word), "this call of %.*s %s",
                TEXT_FORMAT(statement->word), fault);
  reader_charge(reader, 0, macro->body.length / 4 + macro->parameter_count);
  substitute(reader, macro->body, bindings, macro->parameter_count, &body);
  arena_reset(arena);
  reader->macro_calls++;
  buffer_pad(&body);
  reader_read_nested(reader, buffer_text(&body), location, true);
  VECTOR_FREE(body);
  conditional_check_closed(reader, outer_conditionals);
  flat_close(reader, end);
}

static void repeat_counted(Reader *reader, const OpenBlock *block, Text body, int64_t count) {
  // A count that is sure to pass the limits is refused before any work.
  if (count > MAX_EXPANDED_STATEMENTS / 2) reader_charge(reader, MAX_EXPANDED_STATEMENTS + 1, 0);
  Buffer copy = {0};
  buffer_append(&copy, body);
  buffer_pad(&copy);
  for (int64_t i = 0; i < count && !reader->stopped && !reader->leaving; i++)
    reader_read_nested(reader, buffer_text(&copy), block->location, reader->input->one_line);
  VECTOR_FREE(copy);
}

static Text take_irpc_value(Text *rest) {
  Text value = {rest->start, rest->length ? 1 : 0};
  *rest = text_skip(*rest, value.length);
  return value;
}

static void repeat_over_values(Reader *reader, const OpenBlock *block, Text body) {
  Arena arena = {0};
  Buffer copy = {0};
  Text rest = squeeze_blanks(reader->syntax->extra_name_characters, block->header, &arena);
  Binding binding = {.name = text_take_word(&rest)};
  rest = skip_comma(rest);
  bool quoted = block->kind == BLOCK_IRPC && text_starts_with(rest, "\"");
  if (quoted) rest = text_unquote(rest);
  do {
    binding.value = block->kind == BLOCK_IRPC ? take_irpc_value(&rest) : take_argument(reader, &rest, &arena);
    if (!quoted) rest = text_trim(rest);
    copy.count = 0;
    reader_charge(reader, 0, body.length / 4);
    substitute(reader, body, &binding, 1, &copy);
    buffer_pad(&copy);
    reader_read_nested(reader, buffer_text(&copy), block->location, reader->input->one_line);
  } while (rest.length && !reader->stopped && !reader->leaving);
  VECTOR_FREE(copy);
  arena_free(&arena);
}

static bool is_only_data(const Reader *reader, Text body) {
  const char *rest = reader_skip_data(reader, body.start);
  return rest >= text_end(body) || !text_trim(text_between(rest, text_end(body))).length;
}

// Where the count does not matter, or only the assembler can work it out, the block is one statement.
static void deliver_whole(Reader *reader, Text whole) {
  Statement statement = {.kind = STATEMENT_UNEXPANDED, .text = whole, .word = whole};
  flat_deliver(reader, &statement);
}

static void close_block(Reader *reader, const Statement *statement) {
  OpenBlock block = reader->block;
  reader->block.kind = BLOCK_NONE;
  Text body = text_between(block.body, statement->word.start);
  Text whole = text_between(block.start, text_end(statement->word));
  int64_t count = 0;
  if (block.kind == BLOCK_MACRO) {
    define(reader, block.header, body);
    flat_write_lines(reader, whole, block.start_location);
  } else if (block.kind == BLOCK_REPT &&
             (is_only_data(reader, body) ||
              !reader->consumer.evaluate(reader->consumer.context, block.header, block.offset, &count))) {
    deliver_whole(reader, whole);
  } else {
    size_t outer_conditionals = reader->conditionals.count;
    flat_open(reader, block.start, block.start_location);
    if (block.kind == BLOCK_REPT) repeat_counted(reader, &block, body, count);
    else repeat_over_values(reader, &block, body);
    if (reader->leaving) conditional_check_closed(reader, outer_conditionals);
    flat_close(reader, text_end(whole));
  }
}

void block_collect(Reader *reader, Text name, const Statement *statement) {
  OpenBlock *block = &reader->block;
  bool in_macro = block->kind == BLOCK_MACRO;
  BlockKind opened = block_kind(name);
  if (opened && (opened == BLOCK_MACRO) == in_macro) block->depth++;
  bool closes = in_macro ? text_is(name, ".endm") || text_is(name, ".endmacro") : text_is(name, ".endr");
  if (closes && !block->depth--) close_block(reader, statement);
}

static void open_block(Reader *reader, BlockKind kind, const Statement *statement) {
  Input *input = reader->input;
  OpenBlock block = {.kind = kind, .start = statement->word.start, .body = input->resume};
  block.header =
      statement->text.start == block.start ? statement->arguments : keep(reader, statement->arguments);
  block.offset = reader_outermost_offset(reader, statement);
  block.start_location = input_locate(input, block.start);
  block.location = input_locate(input, block.body);
  reader->block = block;
}

void block_check_closed(Reader *reader) {
  const OpenBlock *block = &reader->block;
  if (!block->kind || reader->stopped) return;
  reader->input->location = block->start_location;
  Text start = {block->start, 1};
  reader_fail(reader, &unclosed_block, reader_blame(reader, start), "this %s",
              block->kind == BLOCK_MACRO ? "macro has no .endm" : "repetition has no .endr");
}

bool macro_take_directive(Reader *reader, Text name, Statement *statement) {
  BlockKind kind = block_kind(name);
  if (kind) {
    open_block(reader, kind, statement);
  } else if (text_is(name, ".exitm")) {
    reader->leaving = reader->depth > 0;
  } else {
    if (text_is(name, ".purgem")) purge(reader, statement->arguments);
    else if (text_is(name, ".altmacro")) reader->alternate_macros = true;
    else if (text_is(name, ".noaltmacro")) reader->alternate_macros = false;
    else return false;
    flat_deliver(reader, statement);
  }
  return true;
}
