// The whole of an input file in memory, without any byte-order mark and followed by SOURCE_PADDING.
#ifndef LEXER_FILE_TEXT_H
#define LEXER_FILE_TEXT_H

#include "support/buffer.h"

typedef struct {
  Text text;
  Buffer copy;
  void *mapping;
  size_t mapping_size;
} FileText;

// False, with errno set, on failure; EFBIG past the limit. Free it either way.
bool file_text_read(FileText *file, int descriptor, size_t limit);
void file_text_free(FileText *file);

// Reads to the end of any descriptor, and fails in the same way.
bool read_padded(int descriptor, size_t limit, Buffer *copy);

#endif
