#include "cli/wrapper.h"

#include "cli/command.h"
#include "cli/wrapper_options.h"
#include "cli/wrapper_toolchain.h"
#include "lexer/file_text.h"
#include "lexer/source.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Counts the wrappers above this one, so that a script in the assembler's place cannot call us without end.
#define DEPTH_VARIABLE "CFINJECT_WRAPPER_DEPTH"

enum { DEEPEST = 4, SIGNAL_STATUS = 128 };

// With these, the filter writes something other than assembly.
static const char *const inspections[] = {"--ch", "--exp", "--h", "--v", "--print"};

typedef struct {
  AssemblerOptions options;
  char *assembler;
  Words filter; // the command line, but for the input
  bool inspects;
  Arena arena;
} Job;

static bool wraps_a_command(int argc, char **argv) { return argc > 1 && !strcmp(argv[1], "--wrap"); }

bool wrapper_is_invoked(int argc, char **argv) {
  return wraps_a_command(argc, argv) || (argc > 0 && is_assembler_name(argv[0]));
}

_Noreturn static void become(char **command) {
  (void)execvp(command[0], command);
  warn("cannot run %s", command[0]);
  _exit(2);
}

_Noreturn static void become_assembler(char *assembler, const Words *arguments) {
  Words command = {0};
  VECTOR_PUSH(command, assembler);
  VECTOR_EACH (argument, *arguments) VECTOR_PUSH(command, *argument);
  become(words_terminated(&command));
}

// `gcc -wrapper` puts us before each of its programs, but only before the first of a pipeline.
_Noreturn static void become_other_program(char **command, const char *options) {
  if (strstr(options, "'-pipe'") && !strstr(options, "'-E'") && !strstr(options, "'-S'") &&
      text_starts_with(text_of(basename(command[0])), "cc1"))
    errx(2, "under -pipe, gcc's -wrapper does not reach the assembler; drop -pipe");
  become(command);
}

static void compose_filter(Job *job) {
  VECTOR_PUSH(job->filter, "cfinject");
  VECTOR_PUSH(job->filter, word_format(&job->arena, "--target=%s", job->options.triple));
  VECTOR_EACH (word, job->options.shared) VECTOR_PUSH(job->filter, *word);
  size_t first_flag = job->filter.count;
  const char *flags = getenv("CFINJECT_FLAGS");
  if (flags) words_split(&job->filter, text_of(flags), &job->arena);
  for (size_t i = first_flag; i < job->filter.count; i++) {
    Text flag = text_of(job->filter.items[i]);
    if (text_starts_with(flag, "-o"))
      errx(2, "CFINJECT_FLAGS cannot hold -o: the assembler takes the output");
    for (size_t k = 0; k < COUNT_OF(inspections); k++)
      job->inspects |= text_starts_with(flag, inspections[k]);
  }
}

// The assembler reads its inputs as one text, and so must the filter. That text becomes standard input.
static void join_inputs(const AssemblerOptions *options) {
  Buffer text = {0};
  buffer_format(&text, "%.*s", TEXT_FORMAT(buffer_text(&options->prelude)));
  VECTOR_EACH (input, options->inputs) {
    bool is_standard = !strcmp(*input, "-");
    buffer_line_marker(&text, (Location){text_of(is_standard ? "{standard input}" : *input), 1, 1});
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(*input, O_RDONLY);
    FileText contents;
    if (descriptor < 0 || !file_text_read(&contents, descriptor, MAX_INPUT_SIZE))
      err(2, "cannot read %s", *input);
    (void)close(descriptor);
    buffer_append(&text, contents.text);
    file_text_free(&contents);
    if (VECTOR_LAST(text) != '\n') VECTOR_PUSH(text, '\n');
  }
  int joined = memfd_create("input", MFD_CLOEXEC);
  if (joined < 0 || pwrite(joined, text.items, text.count, 0) != (ssize_t)text.count ||
      dup2(joined, STDIN_FILENO) < 0)
    err(2, "cannot join the inputs");
  VECTOR_FREE(text);
}

static pid_t fork_or_fail(void) {
  pid_t child = fork();
  if (child < 0) err(2, "fork");
  return child;
}

static int run_filter(Job *job, char *input) {
  VECTOR_PUSH(job->filter, "--");
  VECTOR_PUSH(job->filter, input);
  return command_run((int)job->filter.count, words_terminated(&job->filter));
}

static pid_t start_filter(Job *job, char *input, const int ends[2]) {
  pid_t child = fork_or_fail();
  if (child) return child;
  (void)close(ends[0]);
  (void)dup2(ends[1], STDOUT_FILENO);
  exit(run_filter(job, input));
}

static pid_t start_assembler(const Job *job, const int ends[2]) {
  pid_t child = fork_or_fail();
  if (child) return child;
  (void)dup2(ends[0], STDIN_FILENO);
  become_assembler(job->assembler, &job->options.passed);
}

static int wait_for(pid_t child, const char *name) {
  int status = 0;
  if (waitpid(child, &status, 0) < 0) err(2, "wait");
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  warnx("%s: %s", name, strsignal(WTERMSIG(status)));
  return SIGNAL_STATUS + WTERMSIG(status);
}

static void stop(pid_t child) {
  (void)kill(child, SIGKILL);
  (void)waitpid(child, NULL, 0);
}

// We hold both ends of the pipe until one side has ended. So the assembler never takes half a text for the
// whole, and the filter never complains of a closed pipe.
static int run_pipeline(Job *job, char *input) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) err(2, "pipe");
  pid_t assembler = start_assembler(job, ends);
  pid_t filter = start_filter(job, input, ends);
  siginfo_t first = {0};
  if (waitid(P_ALL, 0, &first, WEXITED | WNOWAIT)) err(2, "wait");

  bool filter_first = first.si_pid == filter;
  int status = filter_first ? wait_for(filter, "the filter") : wait_for(assembler, job->assembler);
  if (status) {
    stop(filter_first ? assembler : filter);
    return status;
  }
  (void)close(ends[1]);
  if (filter_first) return wait_for(assembler, job->assembler);
  Buffer unread = {0}; // after `.end`
  (void)read_padded(ends[0], UINT32_MAX, &unread);
  VECTOR_FREE(unread);
  return wait_for(filter, "the filter");
}

// The filter reports, and the assembler gets the text as it was.
static int run_inspection(Job *job) {
  // Under -flto the linker takes standard output for a list of temporary files, and deletes them.
  if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0) err(2, "cannot redirect the listing");
  int status = run_filter(job, "-");
  if (status) return status;
  if (fflush(stdout) || lseek(STDIN_FILENO, 0, SEEK_SET)) err(2, "cannot go on to the assembler");
  become_assembler(job->assembler, &job->options.passed);
}

// Whether the assembler will end without reading any text. It can best say why.
static bool needs_no_filter(const AssemblerOptions *options) {
  struct stat input, output;
  bool has_output = !stat(options->output, &output) && S_ISREG(output.st_mode);
  VECTOR_EACH (path, options->inputs) {
    if (!strcmp(*path, "-")) continue;
    if (stat(*path, &input)) return true;
    if (has_output && input.st_dev == output.st_dev && input.st_ino == output.st_ino) return true;
  }
  return !options->reads_text;
}

static int run_job(Job *job) {
  const AssemblerOptions *options = &job->options;
  compose_filter(job);
  bool joins = job->inspects || options->inputs.count > 1 || options->prelude.count;
  if (joins) join_inputs(options);
  int status =
      job->inspects ? run_inspection(job) : run_pipeline(job, joins ? "-" : options->inputs.items[0]);
  struct stat output;
  if (status && !lstat(options->output, &output) && S_ISREG(output.st_mode)) (void)unlink(options->output);
  return status;
}

static void count_depth(void) {
  const char *above = getenv(DEPTH_VARIABLE);
  long depth = above ? strtol(above, NULL, 10) : 0;
  if (depth < 0 || depth >= DEEPEST)
    errx(2, "the assembler leads back to cfinject; set CFINJECT_AS to a real one");
  (void)setenv(DEPTH_VARIABLE, (char[]){(char)('1' + depth), '\0'}, 1);
}

int wrapper_run(int argc, char **argv) {
  program_invocation_short_name = "cfinject"; // our messages must not pass for the assembler's
  bool is_named = wraps_a_command(argc, argv);
  if (is_named) {
    if (argc < 3) errx(2, "--wrap needs a command, such as: --wrap as -o out.o in.s");
    argc -= 2;
    argv += 2;
    const char *gcc_options = getenv("COLLECT_GCC_OPTIONS");
    if (gcc_options && !is_assembler_name(argv[0])) become_other_program(argv, gcc_options);
  }
  count_depth();
  (void)signal(SIGCHLD, SIG_DFL);

  Job job = {0};
  char *chosen = getenv("CFINJECT_AS");
  Toolchain toolchain = is_named            ? toolchain_of(argv[0], &job.arena)
                        : chosen && *chosen ? toolchain_of(chosen, &job.arena)
                                            : toolchain_find(basename(argv[0]), &job.arena);
  Words arguments = {0};
  for (int i = 1; i < argc; i++) words_expand(&arguments, argv[i], &job.arena);
  job.assembler = toolchain.assembler;
  job.options = assembler_options_parse(&arguments, toolchain.triple, &job.arena);
  if (needs_no_filter(&job.options)) become_assembler(job.assembler, &arguments);
  int status = run_job(&job);
  VECTOR_FREE(arguments);
  VECTOR_FREE(job.filter);
  assembler_options_free(&job.options);
  arena_free(&job.arena);
  return status;
}

int wrapper_print_directory(void) {
  static const char *const folders[] = {CFINJECT_BUILT_AS_DIR, CFINJECT_INSTALLED_AS_DIR};
  char home[PATH_MAX], path[2 * PATH_MAX], folder[PATH_MAX];
  if (!realpath("/proc/self/exe", home)) err(2, "/proc/self/exe");
  *strrchr(home, '/') = '\0';
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    (void)snprintf(path, sizeof path, "%s/%s/as", home, folders[i]);
    if (!is_wrapper(path)) continue;
    *strrchr(path, '/') = '\0';
    if (!realpath(path, folder) || puts(folder) < 0 || fflush(stdout)) err(2, "%s", path);
    return 0;
  }
  warnx("%s is missing; install cfinject with `cmake --install`", path);
  return 2;
}
