// Splits a macro's arguments and puts them into its body, as GNU as does.
#include "lexer/expander.h"

#include <inttypes.h>

static bool keeps_blank(const char *extra, char character) {
  return is_name_character(character) || character == '"' || character == '\'' || character == '\\' ||
         (extra && character && strchr(extra, character));
}

Text squeeze_blanks(const char *extra, Text arguments, Arena *arena) {
  char *squeezed = arena_allocate(arena, arguments.length + 1);
  size_t length = 0;
  for (Text rest = text_trim(arguments); rest.length;) {
    if (is_blank(rest.start[0])) {
      rest = text_trim(rest);
      if (keeps_blank(extra, squeezed[length - 1]) && keeps_blank(extra, rest.start[0]))
        squeezed[length++] = ' ';
      continue;
    }
    size_t count = rest.start[0] == '"'                       ? text_string_length(rest)
                   : rest.start[0] == '\'' && rest.length > 1 ? 2
                                                              : 1;
    memcpy(squeezed + length, rest.start, count);
    length += count;
    rest = text_skip(rest, count);
  }
  return (Text){squeezed, length};
}

// Blanks and commas inside brackets separate nothing.
static Text take_plain(const Reader *reader, Text *rest) {
  size_t length = 0;
  for (int depth = 0; length < rest->length;) {
    char character = rest->start[length];
    if ((character == ',' && !depth) || (character == ' ' && !depth) ||
        (character == '<' && reader->alternate_macros && !depth))
      break;
    depth += character == '(' || character == '[';
    depth -= depth && (character == ')' || character == ']');
    length += character == '"' ? text_string_length(text_skip(*rest, length)) : 1;
  }
  Text argument = {rest->start, length};
  *rest = text_skip(*rest, length);
  return argument;
}

// `<text>`, in which `!` makes the next character plain.
static Text take_angled(Text *rest, Arena *arena) {
  char *inside = arena_allocate(arena, rest->length);
  size_t length = 0;
  size_t i = 1;
  for (int depth = 0; i < rest->length && (rest->start[i] != '>' || depth); i++) {
    if (rest->start[i] == '!' && i + 1 < rest->length) i++;
    else depth += (rest->start[i] == '<') - (rest->start[i] == '>');
    inside[length++] = rest->start[i];
  }
  *rest = text_skip(*rest, i + (i < rest->length));
  return (Text){inside, length};
}

// `%expression` stands for its value.
static Text take_evaluated(Reader *reader, Text *rest, Arena *arena) {
  Text argument = text_take_field(rest);
  int64_t value = 0;
  if (!reader->consumer.evaluate(reader->consumer.context, text_skip(argument, 1), reader->expansion.start,
                                 &value))
    return argument;
  enum { ROOM = 24 };
  char *digits = arena_allocate(arena, ROOM);
  return (Text){digits, (size_t)snprintf(digits, ROOM, "%" PRId64, value)};
}

Text take_argument(Reader *reader, Text *rest, Arena *arena) {
  Text argument;
  if (reader->alternate_macros && text_starts_with(*rest, "%")) return take_evaluated(reader, rest, arena);
  if (reader->alternate_macros && text_starts_with(*rest, "<")) {
    argument = take_angled(rest, arena);
  } else if (text_starts_with(*rest, "\"")) {
    argument = (Text){rest->start, text_string_length(*rest)};
    *rest = text_skip(*rest, argument.length);
    if (!reader->alternate_macros) argument = text_unquote(argument);
  } else {
    argument = take_plain(reader, rest);
  }
  *rest = text_trim(*rest);
  if (text_starts_with(*rest, ",")) *rest = text_skip(*rest, 1);
  return argument;
}

typedef struct {
  Reader *reader;
  const Binding *bindings;
  size_t count;
  VECTOR(Binding) locals;
  Arena arena;
  Buffer *result;
} Substitution;

static Text leading_name(Text text) {
  size_t length = 0;
  while (length < text.length && is_name_character(text.start[length])) length++;
  return (Text){text.start, length};
}

// Replaces the name that opens `rest`, if it is bound.
static bool replace_name(Substitution *substitution, Text *rest) {
  Text name = leading_name(*rest);
  const Binding *found = NULL;
  for (size_t i = 0; i < substitution->count && !found; i++)
    if (text_equals(substitution->bindings[i].name, name)) found = &substitution->bindings[i];
  VECTOR_EACH (local, substitution->locals)
    if (text_equals(local->name, name)) found = local;
  if (!found || !name.length) return false;
  buffer_append(substitution->result, found->value);
  *rest = text_skip(*rest, name.length);
  return true;
}

static Text replace_escape(Substitution *substitution, Text rest) {
  const char *close = text_starts_with(rest, "(") ? memchr(rest.start, ')', rest.length) : NULL;
  if (close) {
    buffer_append(substitution->result, text_between(rest.start + 1, close));
    return text_between(close + 1, text_end(rest));
  }
  if (text_starts_with(rest, "@")) {
    buffer_integer(substitution->result, substitution->reader->macro_calls);
    substitution->reader->source->uses_macro_counter = true;
    return text_skip(rest, 1);
  }
  if (!replace_name(substitution, &rest)) buffer_string(substitution->result, "\\");
  return rest;
}

// `LOCAL a, b` gives each name a spelling of its own in this expansion.
static Text declare_locals(Substitution *substitution, Text rest) {
  for (Text name = text_take_word(&rest); name.length; name = text_take_word(&rest)) {
    enum { ROOM = 32 };
    char *unique = arena_allocate(&substitution->arena, ROOM);
    int length = snprintf(unique, ROOM, ".LLcfinject%x", substitution->reader->local_names++);
    VECTOR_PUSH(substitution->locals, (Binding){name, {unique, (size_t)length}});
    if (text_starts_with(rest, ",")) rest = text_skip(rest, 1);
  }
  return rest;
}

// Under `.altmacro` a parameter needs no backslash, and `&` joins it to its neighbours.
static Text replace_alternate(Substitution *substitution, Text rest) {
  Text name = leading_name(rest);
  if (text_is_folded(name, "local")) return declare_locals(substitution, text_skip(rest, name.length));
  Text after = text_skip(rest, rest.start[0] == '&');
  if (replace_name(substitution, &after)) return text_skip(after, text_starts_with(after, "&"));
  size_t length = name.length ? name.length : 1;
  buffer_append(substitution->result, (Text){rest.start, length});
  return text_skip(rest, length);
}

void substitute(Reader *reader, Text body, const Binding *bindings, size_t count, Buffer *result) {
  Substitution substitution = {.reader = reader, .bindings = bindings, .count = count, .result = result};
  while (body.length && result->count <= MAX_EXPANDED_SIZE) {
    if (body.start[0] == '\\') {
      body = replace_escape(&substitution, text_skip(body, 1));
    } else if (reader->alternate_macros) {
      body = replace_alternate(&substitution, body);
    } else {
      const char *escape = memchr(body.start, '\\', body.length);
      Text plain = escape ? text_between(body.start, escape) : body;
      buffer_append(result, plain);
      body = text_skip(body, plain.length);
    }
  }
  VECTOR_FREE(substitution.locals);
  arena_free(&substitution.arena);
}
