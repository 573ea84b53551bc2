#include "support/text.h"

#include <strings.h>

#define CLASS(c)                                                                                             \
  ((c) == ' ' || (c) == '\t' || (c) == '\r' || (c) == '\f' ? CLASS_BLANK                                     \
   : (((c) | 0x20) >= 'a' && ((c) | 0x20) <= 'z') || ((c) >= '0' && (c) <= '9') || (c) == '_' ||             \
           (c) == '.' || (c) == '$' || (c) >= 0x80                                                           \
       ? CLASS_NAME                                                                                          \
       : 0)
#define CLASSES_4(c) CLASS(c), CLASS((c) + 1), CLASS((c) + 2), CLASS((c) + 3)
#define CLASSES_16(c) CLASSES_4(c), CLASSES_4((c) + 4), CLASSES_4((c) + 8), CLASSES_4((c) + 12)
#define CLASSES_64(c) CLASSES_16(c), CLASSES_16((c) + 16), CLASSES_16((c) + 32), CLASSES_16((c) + 48)

const unsigned char character_classes[256] = {CLASSES_64(0), CLASSES_64(64), CLASSES_64(128),
                                              CLASSES_64(192)};

bool text_contains(Text text, const char *part) {
  return text.length && memmem(text.start, text.length, part, strlen(part));
}

bool names_contain(const char *const *names, Text name) {
  for (; names && *names; names++)
    if (text_is(name, *names)) return true;
  return false;
}

bool text_is_folded(Text text, const char *lower_case) {
  return text.length == strlen(lower_case) && strncasecmp(text.start, lower_case, text.length) == 0;
}

Text text_fold(Text text, char *room, size_t room_size) {
  size_t length = 0;
  for (; text.length < room_size && length < text.length && length + 1 < room_size; length++) {
    char character = text.start[length];
    room[length] = (char)(character >= 'A' && character <= 'Z' ? character | 0x20 : character);
  }
  room[length] = '\0';
  return (Text){room, length};
}

Text text_take_word(Text *rest) {
  Text text = text_trim(*rest);
  size_t length = 0;
  while (length < text.length && is_name_character(text.start[length])) length++;
  *rest = text_trim(text_skip(text, length));
  return (Text){text.start, length};
}

size_t text_string_length(Text text) {
  for (size_t i = 1; i < text.length; i++) {
    if (text.start[i] == '"') return i + 1;
    if (text.start[i] == '\\') i++;
  }
  return text.length;
}

// `'c`, `'\c`, and either with a closing quote.
static size_t character_constant_length(Text text) {
  size_t length = text.length > 1 && text.start[1] == '\\' ? 3 : 2;
  if (length < text.length && text.start[length] == '\'') length++;
  return length < text.length ? length : text.length;
}

Text text_take_field(Text *rest) {
  size_t length = 0;
  for (int depth = 0; length < rest->length;) {
    char character = rest->start[length];
    if (is_name_character(character)) {
      length++;
      continue;
    }
    if (character == ',' && depth <= 0) break;
    depth += (character == '(' || character == '[' || character == '{') -
             (character == ')' || character == ']' || character == '}');
    if (character == '"') length += text_string_length(text_skip(*rest, length));
    else if (character == '\'') length += character_constant_length(text_skip(*rest, length));
    else length++;
  }
  Text field = text_trim((Text){rest->start, length});
  *rest = text_trim(text_skip(*rest, length + (length < rest->length)));
  return field;
}

Text text_unquote(Text text) {
  if (text.length < 2 || text.start[0] != '"' || text.start[text.length - 1] != '"') return text;
  return (Text){text.start + 1, text.length - 2};
}
