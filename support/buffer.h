// Text under construction.
#ifndef SUPPORT_BUFFER_H
#define SUPPORT_BUFFER_H

#include "support/memory.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdint.h>

typedef VECTOR(char) Buffer;

static inline void buffer_append(Buffer *buffer, Text text) {
  VECTOR_RESERVE(*buffer, buffer->count + text.length + 1);
  if (!buffer->items) __builtin_unreachable();
  if (text.length) memcpy(buffer->items + buffer->count, text.start, text.length);
  buffer->count += text.length;
}

static inline void buffer_string(Buffer *buffer, const char *string) {
  buffer_append(buffer, text_of(string));
}
static inline Text buffer_text(const Buffer *buffer) {
  return (Text){buffer->items ? buffer->items : "", buffer->count};
}

// In decimal; several times faster than buffer_format.
void buffer_integer(Buffer *buffer, int64_t value);

__attribute__((format(printf, 2, 3))) void buffer_format(Buffer *buffer, const char *format, ...);

__attribute__((format(printf, 2, 0))) void buffer_format_list(Buffer *buffer, const char *format,
                                                              va_list arguments);

// As an assembler's string literal, whatever bytes `text` holds.
void buffer_quoted(Buffer *buffer, Text text);

#endif
