// A slice of someone else's characters. It need not end in NUL.
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const char *start;
  size_t length;
} Text;

// The arguments for a "%.*s" conversion.
#define TEXT_FORMAT(text) (int)(text).length, (text).start

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }
static inline Text text_between(const char *start, const char *end) {
  return (Text){start, (size_t)(end - start)};
}
static inline const char *text_end(Text text) { return text.length ? text.start + text.length : text.start; }
static inline Text text_skip(Text text, size_t count) {
  return (Text){text.start + count, text.length - count};
}

static inline bool text_equals(Text left, Text right) {
  return left.length == right.length && memcmp(left.start, right.start, left.length) == 0;
}

static inline bool text_is(Text text, const char *string) { return text_equals(text, text_of(string)); }

static inline bool text_starts_with(Text text, const char *prefix) {
  return text.length >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends_with(Text text, const char *suffix) {
  return text.length >= strlen(suffix) && text_is(text_skip(text, text.length - strlen(suffix)), suffix);
}

// Eight characters as one number, the first lowest.
static inline uint64_t load_word(const char *text) {
  uint64_t word = 0;
  memcpy(&word, text, sizeof word);
  return word;
}

enum { CLASS_BLANK = 1, CLASS_NAME = 2 };
extern const unsigned char character_classes[256];

static inline bool is_blank(char character) {
  return character_classes[(unsigned char)character] & CLASS_BLANK;
}

static inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

static inline bool is_name_character(char character) {
  return character_classes[(unsigned char)character] & CLASS_NAME;
}

// The text must end in something else.
static inline const char *skip_blanks(const char *text) {
  while (is_blank(*text)) text++;
  return text;
}

static inline Text text_trim(Text text) {
  while (text.length && is_blank(text.start[0])) text = text_skip(text, 1);
  while (text.length && is_blank(text.start[text.length - 1])) text.length--;
  return text;
}

bool text_contains(Text text, const char *part);

// `names` ends with NULL, or is NULL.
bool names_contain(const char *const *names, Text name);

// Compares without regard to the case of `text`.
bool text_is_folded(Text text, const char *lower_case);

// Copies `text` in lower case, with a final NUL. Text that does not fit comes back empty.
Text text_fold(Text text, char *room, size_t room_size);

// Cuts the leading run of name characters, and the blanks around it, off `rest`.
Text text_take_word(Text *rest);

// Cuts the first field, and its comma, off `rest`. Commas in strings and brackets separate nothing.
Text text_take_field(Text *rest);

// The length of the string literal that opens `text`, quotes included.
size_t text_string_length(Text text);

// What stands between the quotes, or all of `text` where there are none.
Text text_unquote(Text text);

#endif
