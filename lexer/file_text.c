#include "lexer/file_text.h"

#include "lexer/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_READ = 64 << 10, LEAST_MAPPED = 256 << 10, PIPE_SIZE = 1 << 20 };

// Copying a large image would take a quarter of the run. The file lies over zeros, which are the padding.
static bool map(FileText *file, int descriptor, size_t size) {
  void *zeros = mmap(NULL, size + SOURCE_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) return false;
  *file = (FileText){{zeros, size}, .mapping = zeros, .mapping_size = size + SOURCE_PADDING};
  return mmap(zeros, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, descriptor, 0) != MAP_FAILED;
}

bool read_padded(int descriptor, size_t limit, Buffer *copy) {
  (void)fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE); // fewer turns between the writer and us
  for (ssize_t count = 1; count; copy->count += (size_t)count) {
    VECTOR_RESERVE(*copy, copy->count + LEAST_READ);
    count = read(descriptor, copy->items + copy->count, copy->capacity - copy->count);
    if (count < 0) return false;
    if (copy->count > limit) return errno = EFBIG, false;
  }
  buffer_pad(copy);
  return true;
}

bool file_text_read(FileText *file, int descriptor, size_t limit) {
  static const char mark[] = "\xef\xbb\xbf";
  struct stat status;
  *file = (FileText){0};
  if (fstat(descriptor, &status)) return false;
  size_t size = (size_t)status.st_size;
  if (size > limit) return errno = EFBIG, false;
  bool is_large_file = S_ISREG(status.st_mode) && size >= LEAST_MAPPED && lseek(descriptor, 0, SEEK_CUR) == 0;
  if (!(is_large_file ? map(file, descriptor, size) : read_padded(descriptor, limit, &file->copy)))
    return false;
  if (!is_large_file) file->text = buffer_text(&file->copy);
  if (text_starts_with(file->text, mark)) file->text = text_skip(file->text, strlen(mark));
  return true;
}

void file_text_free(FileText *file) {
  if (file->mapping) munmap(file->mapping, file->mapping_size);
  VECTOR_FREE(file->copy);
}
