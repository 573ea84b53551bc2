// The `.if` family. A test that only the assembler can decide, such as one on a distance between labels,
// leaves all of its branches in place; the consumer then distrusts any code in them.
#include "lexer/expander.h"

static const Problem unbalanced = {SEVERITY_ERROR, "unbalanced-conditional", "Give each .if one .endif."};

enum { NEGATIVE = 1, ZERO = 2, POSITIVE = 4, NOT_ZERO = NEGATIVE | POSITIVE };

typedef struct {
  const char *name;
  enum { OPEN, ELSE_IF, ELSE, CLOSE } role;
  enum { TEST_VALUE, TEST_DEFINED, TEST_BLANK, TEST_SAME } test; // the last three give 1 or 0
  unsigned passing;
} ConditionalDirective;

static const ConditionalDirective directives[] = {
    {".if", OPEN, TEST_VALUE, NOT_ZERO},
    {".ifne", OPEN, TEST_VALUE, NOT_ZERO},
    {".ifeq", OPEN, TEST_VALUE, ZERO},
    {".ifge", OPEN, TEST_VALUE, ZERO | POSITIVE},
    {".ifgt", OPEN, TEST_VALUE, POSITIVE},
    {".ifle", OPEN, TEST_VALUE, ZERO | NEGATIVE},
    {".iflt", OPEN, TEST_VALUE, NEGATIVE},
    {".ifdef", OPEN, TEST_DEFINED, NOT_ZERO},
    {".ifndef", OPEN, TEST_DEFINED, ZERO},
    {".ifnotdef", OPEN, TEST_DEFINED, ZERO},
    {".ifb", OPEN, TEST_BLANK, NOT_ZERO},
    {".ifnb", OPEN, TEST_BLANK, ZERO},
    {".ifc", OPEN, TEST_SAME, NOT_ZERO},
    {".ifnc", OPEN, TEST_SAME, ZERO},
    {".ifeqs", OPEN, TEST_SAME, NOT_ZERO},
    {".ifnes", OPEN, TEST_SAME, ZERO},
    {".elseif", ELSE_IF, TEST_VALUE, NOT_ZERO},
    {".else", ELSE, TEST_VALUE, 0},
    {".elsec", ELSE, TEST_VALUE, 0},
    {".endif", CLOSE, TEST_VALUE, 0},
    {".endc", CLOSE, TEST_VALUE, 0},
};

static NameTable directive_table = NAME_TABLE(directives);

static bool are_same(const Reader *reader, Text arguments) {
  Arena arena = {0};
  Text right = squeeze_blanks(reader->syntax->extra_name_characters, arguments, &arena);
  size_t skipped = text_starts_with(right, "\"") ? text_string_length(right) : 0;
  const char *comma = memchr(right.start + skipped, ',', right.length - skipped);
  bool same =
      comma && text_equals(text_between(right.start, comma), text_between(comma + 1, text_end(right)));
  arena_free(&arena);
  return same;
}

static unsigned decide(Reader *reader, const ConditionalDirective *directive, const Statement *statement) {
  const Consumer *consumer = &reader->consumer;
  Text arguments = statement->arguments;
  int64_t value = 0;
  switch (directive->test) {
  case TEST_VALUE:
    if (!consumer->evaluate(consumer->context, arguments, reader_outermost_offset(reader, statement), &value))
      return BRANCH_UNKNOWN;
    break;
  case TEST_DEFINED: value = consumer->is_defined(consumer->context, text_unquote(arguments)); break;
  case TEST_BLANK: value = !arguments.length; break;
  case TEST_SAME: value = are_same(reader, arguments); break;
  }
  unsigned sign = value < 0 ? NEGATIVE : value == 0 ? ZERO : POSITIVE;
  return directive->passing & sign ? BRANCH_TAKEN : BRANCH_WAITING;
}

static void set_state(Reader *reader, Conditional *conditional, unsigned state) {
  reader->false_conditionals -= conditional->state == BRANCH_WAITING || conditional->state == BRANCH_DONE;
  reader->unknown_conditionals -= conditional->state == BRANCH_UNKNOWN;
  conditional->state = state;
  reader->false_conditionals += state == BRANCH_WAITING || state == BRANCH_DONE;
  reader->unknown_conditionals += state == BRANCH_UNKNOWN;
}

static void pop(Reader *reader) {
  set_state(reader, &VECTOR_LAST(reader->conditionals), BRANCH_TAKEN);
  reader->conditionals.count--;
}

static void open_conditional(Reader *reader, const ConditionalDirective *directive, Statement *statement) {
  unsigned state = reader->false_conditionals ? BRANCH_DONE : decide(reader, directive, statement);
  VECTOR_PUSH(reader->conditionals, (Conditional){BRANCH_TAKEN, reader_outermost_offset(reader, statement)});
  set_state(reader, &VECTOR_LAST(reader->conditionals), state);
  if (state == BRANCH_UNKNOWN) flat_deliver(reader, statement);
}

static void continue_conditional(Reader *reader, const ConditionalDirective *directive,
                                 Statement *statement) {
  Conditional *conditional = &VECTOR_LAST(reader->conditionals);
  if (conditional->state == BRANCH_UNKNOWN) flat_deliver(reader, statement);
  if (directive->role == CLOSE) {
    pop(reader);
  } else if (conditional->state == BRANCH_TAKEN) {
    set_state(reader, conditional, BRANCH_DONE);
  } else if (conditional->state == BRANCH_WAITING) {
    set_state(reader, conditional,
              directive->role == ELSE ? BRANCH_TAKEN : decide(reader, directive, statement));
    if (conditional->state != BRANCH_UNKNOWN) return;
    // The false branches before this one were not written down.
    flat_write_lines(reader, text_of(".if 0"), input_locate(reader->input, statement->word.start));
    flat_deliver(reader, statement);
  }
}

bool conditional_take(Reader *reader, Text name, Statement *statement) {
  const ConditionalDirective *directive = name_table_find(&directive_table, name);
  if (!directive) return false;
  if (directive->role == OPEN) open_conditional(reader, directive, statement);
  else if (reader->conditionals.count) continue_conditional(reader, directive, statement);
  else
    reader_fail(reader, &unbalanced, reader_blame(reader, statement->word), "%s has no .if", directive->name);
  return true;
}

void conditional_check_closed(Reader *reader, size_t outer_count) {
  if (reader->conditionals.count > outer_count && !reader->leaving)
    reader_fail(reader, &unbalanced, VECTOR_LAST(reader->conditionals).offset,
                "a conditional here has no .endif");
  while (reader->conditionals.count > outer_count) pop(reader);
}
