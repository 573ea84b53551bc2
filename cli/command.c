#include "cli/command.h"

#include "cli/file.h"
#include "cli/filter.h"
#include "cli/wrapper.h"
#include "lexer/file_text.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE_INPUT = 512 << 10 };

// Without `pipefail`, `cfinject | as` would make an empty object and succeed.
static void poison_output(void) {
  if (!isatty(STDOUT_FILENO)) (void)dprintf(STDOUT_FILENO, "\n.error \"cfinject failed; see its message\"\n");
}

static bool is_same_file(int descriptor, const char *path) {
  struct stat input;
  struct stat output;
  return path && !fstat(descriptor, &input) && !stat(path, &output) && input.st_dev == output.st_dev &&
         input.st_ino == output.st_ino;
}

static int read_source(Filter *filter, FileText *file, const Options *options) {
  const char *name = options->input ? options->input : "{standard input}";
  int descriptor = options->input ? open(options->input, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  bool done = descriptor >= 0 && file_text_read(file, descriptor, MAX_INPUT_SIZE);
  int error = errno;
  filter->source =
      (Source){.name = text_of(name), .text = file->text.start, .length = (uint32_t)file->text.length};
  filter->names_source = done && options->input && !is_same_file(descriptor, options->output);
  if (options->input && descriptor >= 0) close(descriptor);
  if (done) return 0;
  if (error == EFBIG) warnx("%s: the input is over the limit of %d MiB", name, MAX_INPUT_SIZE >> 20);
  else warnx("cannot read %s: %s", name, strerror(error));
  return error == EFBIG ? EXIT_FINDINGS : EXIT_TROUBLE;
}

static void write_report(void *job, FILE *stream) { report_write(job, stream); }
static void write_depfile(void *job, FILE *stream) { depfile_write(job, stream); }
static void write_explanation(void *job, FILE *stream) { explain_write(job, stream); }
static void write_string(void *string, FILE *stream) { (void)fputs(string, stream); }

static int write_results(Filter *filter, const Options *options) {
  Job *job = &filter->job;
  if (options->report &&
      !file_write(strcmp(options->report, "-") != 0 ? options->report : NULL, write_report, job))
    return EXIT_TROUBLE;
  bool is_check = options->task == TASK_CHECK || options->task == TASK_CHECK_FRAME_POINTERS;
  bool has_findings = filter->diagnostics.warning_count && (options->strict || is_check);
  if (options->task == TASK_EXPLAIN && !file_write(options->output, write_explanation, job))
    return EXIT_TROUBLE;
  if (has_findings || options->task != TASK_INJECT) return has_findings ? EXIT_FINDINGS : 0;
  if (options->depfile && !file_write(options->depfile, write_depfile, job)) return EXIT_TROUBLE;
  return file_write(options->output, filter_write, filter) ? 0 : EXIT_TROUBLE;
}

static bool wants_colour(void) {
  const char *refusal = getenv("NO_COLOR");
  const char *terminal = getenv("TERM");
  return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) && isatty(STDERR_FILENO);
}

static int run(const Options *options) {
  if (options->task == TASK_PRINT_AS_DIRECTORY) return wrapper_print_directory();
  if (options->task >= TASK_HELP)
    return file_write(NULL, write_string,
                      (char *)(options->task == TASK_HELP ? options_help : "cfinject " CFINJECT_VERSION "\n"))
               ? 0
               : EXIT_TROUBLE;
  Filter filter = {.diagnostics = {.stream = stderr, .coloured = wants_colour()}};
  FileText file = {0};
  int status = read_source(&filter, &file, options);
  if (file.text.length >= LARGE_INPUT) memory_prepare_heap();
  if (!status) status = filter_run(&filter, options) ? write_results(&filter, options) : EXIT_FINDINGS;
  filter_free(&filter);
  file_text_free(&file);
  return status;
}

int command_run(int argc, char **argv) {
  // A closed pipe or a size limit should end in a message, and leave no temporary file.
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  memory_on_exhaustion = poison_output;
  Options options;
  int status = options_parse(&options, argc, argv) ? run(&options) : EXIT_TROUBLE;
  if (status && options.task == TASK_INJECT) poison_output();
  options_free(&options);
  return status;
}
