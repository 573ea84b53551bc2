// A compiler driver tells its assembler neither the target nor which assembler it would otherwise have run.
// So we ask it: `-###` prints both, in gcc and in clang, and runs nothing.
#include "cli/wrapper_toolchain.h"

#include "lexer/file_text.h"
#include "lexer/source.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The driver's options, besides -B, that bear on the answer.
static const struct {
  const char *name, *spelling;
} toolchain_options[] = {
    {"-target", "--target="},
    {"-gcc-toolchain", "--gcc-toolchain="},
    {"-gcc-install-dir", "--gcc-install-dir="},
    {"-sysroot", "--sysroot="},
    {"-config", "--config="},
};

typedef struct {
  char *program;
  Words command; // as it was run
  bool is_clang;
} Driver;

bool is_assembler_name(const char *path) {
  Text name = text_of(basename(path));
  return text_is(name, "as") || text_ends_with(name, "-as");
}

bool is_wrapper(const char *path) {
  char resolved[PATH_MAX];
  struct stat file, self;
  if (stat(path, &file) || !realpath(path, resolved)) return false;
  if (!strcmp(basename(resolved), "cfinject")) return true;
  return !stat("/proc/self/exe", &self) && file.st_dev == self.st_dev && file.st_ino == self.st_ino;
}

static bool holds_wrapper(const char *folder, const char *name, Arena *arena) {
  return is_wrapper(word_format(arena, "%s/%s", *folder ? folder : ".", name));
}

static void hide_wrapper(const char *variable, const char *name, Arena *arena) {
  if (!getenv(variable)) return;
  Buffer kept = {0};
  char *rest = word_format(arena, "%s", getenv(variable));
  for (char *folder; (folder = strsep(&rest, ":"));)
    if (!holds_wrapper(folder, name, arena)) buffer_format(&kept, ":%s", folder);
  if (kept.count) (void)setenv(variable, kept.items + 1, 1);
  else (void)unsetenv(variable);
  VECTOR_FREE(kept);
}

// clang leaves no trace in the environment.
static bool find_clang(Driver *driver, Arena *arena) {
  char program[PATH_MAX];
  if (!realpath(word_format(arena, "/proc/%d/exe", getppid()), program)) return false;
  if (!strstr(basename(program), "clang")) return false;
  int descriptor = open(word_format(arena, "/proc/%d/cmdline", getppid()), O_RDONLY);
  Buffer line = {0};
  if (!read_padded(descriptor, MAX_INPUT_SIZE, &line) || !line.count)
    err(2, "cannot read the command line of %s", program);
  (void)close(descriptor);
  for (size_t start = 0; start < line.count;) {
    size_t length = strnlen(line.items + start, line.count - start);
    words_expand(&driver->command, arena_string(arena, line.items + start, length), arena);
    start += length + 1;
  }
  VECTOR_FREE(line);
  driver->program = word_format(arena, "%s", program);
  driver->is_clang = true;
  return true;
}

static bool find_gcc(Driver *driver, Arena *arena) {
  const char *options = getenv("COLLECT_GCC_OPTIONS");
  driver->program = getenv("COLLECT_GCC");
  if (!driver->program || !options) return false;
  VECTOR_PUSH(driver->command, driver->program);
  words_split(&driver->command, text_of(options), arena);
  return true;
}

static Words compose_question(const Driver *driver, Arena *arena) {
  Words question = {0};
  words_split(&question, text_of("driver -### -c -x assembler /dev/null"), arena);
  if (driver->is_clang) VECTOR_PUSH(question, "-fno-integrated-as");
  for (size_t i = 0; i < driver->command.count; i++) {
    if (i == 0) question.items[0] = driver->command.items[0]; // its name may carry the target
    char *value = words_option(&driver->command, &i, "-B");
    if (value && !holds_wrapper(value, "as", arena)) VECTOR_PUSH(question, word_format(arena, "-B%s", value));
    for (size_t k = 0; !value && k < COUNT_OF(toolchain_options); k++) {
      value = words_option(&driver->command, &i, toolchain_options[k].name);
      if (value) VECTOR_PUSH(question, word_format(arena, "%s%s", toolchain_options[k].spelling, value));
    }
  }
  return question;
}

// What the driver prints on standard error.
static char *ask(const char *program, Words *question, Arena *arena) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) err(2, "pipe");
  pid_t child = fork();
  if (child < 0) err(2, "fork");
  if (child == 0) {
    (void)dup2(ends[1], STDERR_FILENO);
    (void)setenv("LC_ALL", "C", 1);
    (void)execvp(program, words_terminated(question));
    warn("cannot run it");
    _exit(2);
  }
  (void)close(ends[1]);
  Buffer answer = {0};
  (void)read_padded(ends[0], MAX_INPUT_SIZE, &answer);
  (void)close(ends[0]);
  (void)waitpid(child, NULL, 0);
  char *text = arena_string(arena, answer.items, answer.count);
  VECTOR_FREE(answer);
  return text;
}

// The first word of the first line that starts so; `start` has the newline in it.
static char *word_after(const char *text, const char *start, Arena *arena) {
  const char *line = strstr(text, start);
  if (!line) return NULL;
  line += strlen(start);
  Words words = {0};
  words_split(&words, text_between(line, strchrnul(line, '\n')), arena);
  char *first = words.count ? words.items[0] : NULL;
  VECTOR_FREE(words);
  return first;
}

// False where no driver ran us.
static bool ask_driver(Toolchain *toolchain, Arena *arena) {
  Driver driver = {0};
  if (!find_clang(&driver, arena) && !find_gcc(&driver, arena)) return false;
  Words question = compose_question(&driver, arena);
  const char *answer = ask(driver.program, &question, arena);
  VECTOR_FREE(question);
  VECTOR_FREE(driver.command);
  *toolchain = (Toolchain){word_after(answer, "\n ", arena), word_after(answer, "\nTarget: ", arena)};
  if (!toolchain->assembler || !toolchain->triple)
    errx(2, "%s does not name its target and assembler:\n%s", driver.program, answer);
  return true;
}

static char *triple_in_name(const char *assembler, Arena *arena) {
  Text name = text_of(basename(assembler));
  if (!text_ends_with(name, "-as")) return NULL;
  char *prefix = arena_string(arena, name.start, name.length - strlen("-as"));
  return strchr(prefix, '-') ? prefix : NULL;
}

Toolchain toolchain_find(char *name, Arena *arena) {
  hide_wrapper("PATH", name, arena);
  hide_wrapper("COMPILER_PATH", name, arena);
  Toolchain toolchain = {name, triple_in_name(name, arena)};
  if (!toolchain.triple && !ask_driver(&toolchain, arena)) toolchain = (Toolchain){"as", CFINJECT_HOST};
  return toolchain;
}

Toolchain toolchain_of(char *assembler, Arena *arena) {
  Toolchain toolchain = toolchain_find(basename(assembler), arena);
  toolchain.assembler = assembler;
  return toolchain;
}
