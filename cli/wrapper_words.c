#include "cli/wrapper_words.h"

#include "lexer/file_text.h"
#include "lexer/source.h"

#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_RESPONSE_FILES = 2000 };

char *word_format(Arena *arena, const char *format, ...) {
  Buffer buffer = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_format_list(&buffer, format, arguments);
  va_end(arguments);
  char *word = arena_string(arena, buffer.items, buffer.count);
  VECTOR_FREE(buffer);
  return word;
}

// Copies the word at `cursor` without its quotes and backslashes, and returns where it ends.
static const char *unquote_word(const char *cursor, const char *end, Buffer *word) {
  for (char quote = 0; cursor < end && (quote || !isspace((unsigned char)*cursor)); cursor++) {
    if (*cursor == '\\' && cursor + 1 < end) {
      cursor++;
      VECTOR_PUSH(*word, *cursor);
    } else if (quote && *cursor == quote) quote = 0;
    else if (!quote && (*cursor == '\'' || *cursor == '"')) quote = *cursor;
    else VECTOR_PUSH(*word, *cursor);
  }
  return cursor;
}

void words_split(Words *words, Text text, Arena *arena) {
  Buffer word = {0};
  for (const char *cursor = text.start; cursor < text_end(text);) {
    if (isspace((unsigned char)*cursor)) {
      cursor++;
      continue;
    }
    word.count = 0;
    cursor = unquote_word(cursor, text_end(text), &word);
    VECTOR_PUSH(*words, arena_string(arena, word.items, word.count));
  }
  VECTOR_FREE(word);
}

static bool split_file(Words *words, const char *path, Arena *arena) {
  int descriptor = open(path, O_RDONLY);
  if (descriptor < 0) return false;
  Buffer contents = {0};
  bool complete = read_padded(descriptor, MAX_INPUT_SIZE, &contents);
  (void)close(descriptor);
  if (complete) words_split(words, buffer_text(&contents), arena);
  VECTOR_FREE(contents);
  return complete;
}

// As in binutils, an `@FILE` that cannot be read is an ordinary word.
void words_expand(Words *words, char *word, Arena *arena) {
  Words pending = {0}; // a stack: the next word is last
  VECTOR_PUSH(pending, word);
  for (int files = 0; pending.count;) {
    char *next = pending.items[--pending.count];
    Words inner = {0};
    if (next[0] != '@' || !split_file(&inner, next + 1, arena)) VECTOR_PUSH(*words, next);
    else if (++files > MOST_RESPONSE_FILES) errx(2, "%s: response files name each other without end", word);
    for (size_t i = inner.count; i--;) VECTOR_PUSH(pending, inner.items[i]);
    VECTOR_FREE(inner);
  }
  VECTOR_FREE(pending);
}

char **words_terminated(Words *words) {
  VECTOR_PUSH(*words, NULL);
  words->count--;
  return words->items;
}

char *words_option(const Words *words, size_t *index, const char *name) {
  char *word = words->items[*index];
  // GNU as and clang take a long option after one dash or two.
  if (word[0] == '-' && word[1] == '-' && name[2]) word++;
  if (!text_starts_with(text_of(word), name)) return NULL;
  char *rest = word + strlen(name);
  if (!*rest) return *index + 1 < words->count ? words->items[++*index] : NULL;
  if (!name[2]) return rest;
  return *rest == '=' ? rest + 1 : NULL;
}
