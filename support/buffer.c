#include "support/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_integer(Buffer *buffer, int64_t value) {
  char digits[24];
  char *first = digits + sizeof digits;
  uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  do {
    *--first = (char)('0' + magnitude % 10);
    magnitude /= 10;
  } while (magnitude);
  if (value < 0) *--first = '-';
  buffer_append(buffer, text_between(first, digits + sizeof digits));
}

void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)vsnprintf(NULL, 0, format, again);
  va_end(again);
  VECTOR_RESERVE(*buffer, buffer->count + length + 1);
  (void)vsnprintf(buffer->items + buffer->count, length + 1, format, arguments);
  buffer->count += length;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  buffer_format_list(buffer, format, arguments);
  va_end(arguments);
}

void buffer_quoted(Buffer *buffer, Text text) {
  VECTOR_PUSH(*buffer, '"');
  for (size_t i = 0; i < text.length; i++) {
    unsigned char byte = (unsigned char)text.start[i];
    if (byte < ' ' || byte == '"' || byte == '\\' || byte == 0x7f) buffer_format(buffer, "\\%03o", byte);
    else VECTOR_PUSH(*buffer, (char)byte);
  }
  VECTOR_PUSH(*buffer, '"');
}
