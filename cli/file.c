#include "cli/file.h"

#include "support/buffer.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 128 << 10, PIPE_SIZE = 1 << 20 };

// Closes the descriptor.
static bool write_to(int descriptor, FileWriter *write, void *context) {
  FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  if (!stream) return false;
  char *buffer = memory_resize(NULL, BUFFER_SIZE);
  (void)setvbuf(stream, buffer, _IOFBF, BUFFER_SIZE);
  (void)fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE); // fewer turns between us and the assembler
  write(context, stream);
  bool written = !ferror(stream);
  int error = errno;
  bool closed = fclose(stream) == 0;
  if (!written) errno = error;
  free(buffer);
  return written && closed;
}

static mode_t new_file_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

static bool replace(const char *path, mode_t mode, FileWriter *write, void *context) {
  Buffer temporary = {0};
  const char *slash = strrchr(path, '/');
  buffer_format(&temporary, "%.*s.cfinject-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
  int descriptor = mkstemp(temporary.items);
  bool done =
      write_to(descriptor, write, context) && !chmod(temporary.items, mode) && !rename(temporary.items, path);
  int error = errno;
  if (!done && descriptor >= 0) unlink(temporary.items);
  VECTOR_FREE(temporary);
  errno = error;
  return done;
}

// A link stays a link, and a device or a pipe is simply written to.
static bool write_path(const char *path, FileWriter *write, void *context) {
  struct stat status;
  if (stat(path, &status)) return replace(path, new_file_mode(), write, context);
  if (!S_ISREG(status.st_mode)) return write_to(open(path, O_WRONLY | O_CLOEXEC), write, context);
  char *real = realpath(path, NULL);
  bool done = real && replace(real, status.st_mode & 07777, write, context);
  free(real);
  return done;
}

bool file_write(const char *path, FileWriter *write, void *context) {
  bool done = path ? write_path(path, write, context) : write_to(dup(STDOUT_FILENO), write, context);
  if (!done) warn("cannot write %s", path ? path : "to standard output");
  return done;
}
