#include "lexer/expander.h"
#include "lexer/file_text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// Opening a file costs about as much as this many statements.
enum { COST_OF_A_FILE = 30 };

static const Problem missing_include = {SEVERITY_ERROR, "missing-include",
                                        "Give cfinject the same -I folders as the assembler."};

// As the assembler does: the working directory first, then each -I folder.
static int open_on_path(const Reader *reader, Text name, Buffer *path) {
  buffer_format(path, "%s", name.start);
  int descriptor = open(path->items, O_RDONLY | O_CLOEXEC);
  for (size_t i = 0; descriptor < 0 && i < reader->include_directory_count; i++) {
    path->count = 0;
    buffer_format(path, "%s/%s", reader->include_directories[i], name.start);
    descriptor = open(path->items, O_RDONLY | O_CLOEXEC);
  }
  return descriptor;
}

static Text remember(Source *source, Text path) {
  VECTOR_EACH (known, source->included_files)
    if (text_equals(*known, path)) return *known;
  VECTOR_PUSH(source->included_files,
              (Text){arena_string(&source->arena, path.start, path.length), path.length});
  return VECTOR_LAST(source->included_files);
}

void include_file(Reader *reader, const Statement *statement) {
  Text name = unescape(&reader->arena, text_unquote(statement->arguments));
  const char *end = statement->word.start + statement->text.length;
  Buffer path = {0};
  FileText contents = {0};
  int descriptor = open_on_path(reader, name, &path);
  if (descriptor < 0 || !file_text_read(&contents, descriptor, MAX_EXPANDED_SIZE)) {
    const char *reason = strerror(errno);
    reader_fail(reader, &missing_include, reader_blame(reader, statement->word), "cannot read %s: %s",
                name.start, reason);
  }
  if (descriptor >= 0) close(descriptor);
  if (!reader->stopped) {
    flat_open(reader, statement->word.start, input_locate(reader->input, statement->word.start));
    reader_charge(reader, COST_OF_A_FILE, 0);
    reader_read_nested(reader, contents.text, (Location){remember(reader->source, buffer_text(&path)), 1, 1},
                       false);
    bool leaving = reader->leaving;
    flat_close(reader, end);
    reader->leaving = leaving && reader->depth;
  }
  VECTOR_FREE(path);
  file_text_free(&contents);
}
