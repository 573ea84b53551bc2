// To the assembler, cpp's directives are comments, so it would silently take both sides of an `#if`. Prose
// such as `# if the count is zero` must not be mistaken for one.
#include "lexer/expander.h"

#include <ctype.h>

static const Problem needs_cpp = {SEVERITY_ERROR, "needs-cpp",
                                  "Run the preprocessor first: cc -E -x assembler-with-cpp FILE | cfinject"};

// Inside an expansion, blaming the comment itself would write it into the flat text.
static uint32_t offset_of(const Reader *reader, Text comment) {
  return reader_outermost_offset(reader, &(Statement){.word = comment});
}

static void note_define(Reader *reader, Text rest, bool tight) {
  Text name = text_take_word(&rest);
  // `# define the table` is prose; `# define SIZE 8` is not.
  if (!name.length || (!tight && !isupper((unsigned char)name.start[0]))) return;
  Text kept = {arena_string(&reader->arena, name.start, name.length), name.length};
  table_enter(&reader->cpp.defines, kept)->value = reader;
}

void cpp_check_comment(Reader *reader, Text comment) {
  Text rest = text_skip(comment, 1);
  bool tight = rest.length && !is_blank(rest.start[0]);
  Text word = text_take_word(&rest);
  if (text_is(word, "if") || text_is(word, "ifdef") || text_is(word, "ifndef")) {
    if (!reader->cpp.has_tight_if) reader->cpp.if_offset = offset_of(reader, comment);
    reader->cpp.has_if = true;
    reader->cpp.has_tight_if |= tight;
  } else if (text_is(word, "endif") && reader->cpp.has_if && (tight || reader->cpp.has_tight_if)) {
    reader_fail(reader, &needs_cpp, reader->cpp.if_offset, "this #if still needs the C preprocessor (cpp)");
  } else if (text_is(word, "define")) {
    note_define(reader, rest, tight);
  } else if (text_is(word, "include") && tight && rest.length && strchr("<\"", rest.start[0])) {
    reader->cpp.has_include = true;
    reader->cpp.include_offset = offset_of(reader, comment);
  }
}

static Text find_defined_name(const Reader *reader, Text rest) {
  while (rest.length) {
    if (rest.start[0] == '"') rest = text_skip(rest, text_string_length(rest));
    else if (!is_name_character(rest.start[0]) || rest.start[0] == '$') rest = text_skip(rest, 1);
    else {
      Text name = text_take_word(&rest);
      if (table_find(&reader->cpp.defines, name)) return name;
    }
  }
  return rest;
}

// `ENTRY(name)`, where no assembler macro has that name.
static bool calls_a_header_macro(const Reader *reader, const Statement *statement) {
  return statement->kind == STATEMENT_OPERATION && statement->word.length &&
         isupper((unsigned char)statement->word.start[0]) && *text_end(statement->word) == '(' &&
         !macro_find(reader, statement->word);
}

void cpp_check_statement(Reader *reader, const Statement *statement) {
  Text name = find_defined_name(reader, statement->text);
  if (name.length)
    reader_fail(reader, &needs_cpp, reader_blame(reader, statement->word),
                "%.*s is a #define, so this still needs the C preprocessor (cpp)", TEXT_FORMAT(name));
  else if (reader->cpp.has_include && calls_a_header_macro(reader, statement))
    reader_fail(reader, &needs_cpp, reader->cpp.include_offset,
                "this #include still needs the C preprocessor (cpp)");
}
