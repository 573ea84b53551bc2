#include "cli/options.h"

#include <err.h>
#include <getopt.h>

const char options_help[] =
    "Usage: cfinject [OPTIONS] [FILE]\n"
    "Adds exact unwind directives, and symbol types and sizes, to GNU-as text.\n"
    "With no FILE, or with -, it reads standard input.\n"
    "\n"
    "  -o FILE                 write to FILE, whole or not at all; it may be the input\n"
    "  --target TRIPLE         such as aarch64-linux-gnu (default: " CFINJECT_HOST ")\n"
    "  --abi NAME              sysv or win64; or a writer's own: dart, ocaml, ghc\n"
    "  --existing MODE         the input's own tables: auto (default), keep or replace\n"
    "  --frame-layout NAME     no analysis: declare generic, arm-gcc, arm-clang, thumb,\n"
    "                          apcs, riscv, mips or s390x-backchain\n"
    "  --skip GLOB             leave these functions alone\n"
    "  --noreturn NAME         this callee never returns\n"
    "  -I DIR, --defsym N=V    as for the assembler\n"
    "  --strict                fail on any warning\n"
    "  --check                 write no assembly: report missing and wrong tables\n"
    "  --check=frame-pointers  report the functions that a frame-pointer walk gets wrong\n"
    "  --explain[=GLOB]        write no assembly: list each instruction beside its rule\n"
    "  --report FILE           write each function's status as JSON\n"
    "  --depfile FILE          write a Make rule: the -o file depends on what is included\n"
    "  --print-as-dir          print the folder to give gcc -B\n"
    "  --wrap ASSEMBLER ARGS   run the assembler on filtered input (first option only)\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done; 1 errors in the input, or findings of --check or --strict;\n"
    "2 bad usage, or a failure to read or write.\n"
    "\n"
    "Example: cfinject snapshot.s | as -o snapshot.o\n";

enum {
  TARGET = 256,
  ABI,
  EXISTING,
  LAYOUT,
  SKIP,
  NO_RETURN,
  DEFINE,
  STRICT,
  CHECK,
  EXPLAIN,
  REPORT,
  DEPFILE,
  PRINT_AS_DIRECTORY,
  VERSION
};

static const struct option long_options[] = {
    {"target", required_argument, NULL, TARGET},
    {"abi", required_argument, NULL, ABI},
    {"existing", required_argument, NULL, EXISTING},
    {"frame-layout", required_argument, NULL, LAYOUT},
    {"skip", required_argument, NULL, SKIP},
    {"noreturn", required_argument, NULL, NO_RETURN},
    {"defsym", required_argument, NULL, DEFINE},
    {"strict", no_argument, NULL, STRICT},
    {"check", optional_argument, NULL, CHECK},
    {"explain", optional_argument, NULL, EXPLAIN},
    {"report", required_argument, NULL, REPORT},
    {"depfile", required_argument, NULL, DEPFILE},
    {"print-as-dir", no_argument, NULL, PRINT_AS_DIRECTORY},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vwarnx(format, arguments);
  va_end(arguments);
  return false;
}

// The names that are looked up once the target is known.
typedef struct {
  const char *triple, *abi, *layout;
} Names;

static bool set_task(Options *options, Task task) {
  if (options->task != TASK_INJECT && options->task != task && task < TASK_HELP && options->task < TASK_HELP)
    return refuse("give only one of --check, --check=frame-pointers and --explain");
  if (task > options->task) options->task = task;
  return true;
}

static bool set_existing(Options *options, const char *name) {
  static const char *const names[] = {"auto", "keep", "replace"};
  for (options->existing = 0; options->existing < COUNT_OF(names); options->existing++)
    if (strcmp(name, names[options->existing]) == 0) return true;
  return refuse("--existing takes auto, keep or replace, not '%s'", name);
}

static bool take_option(Options *options, Names *names, int option) {
  switch (option) {
  case 'o': options->output = strcmp(optarg, "-") != 0 ? optarg : NULL; return true;
  case 'I': VECTOR_PUSH(options->parse.include_directories, optarg); return true;
  case TARGET: names->triple = optarg; return true;
  case ABI: names->abi = optarg; return true;
  case LAYOUT: names->layout = optarg; return true;
  case EXISTING: return set_existing(options, optarg);
  case SKIP: VECTOR_PUSH(options->skipped, optarg); return true;
  case NO_RETURN: VECTOR_PUSH(options->parse.no_return_names, optarg); return true;
  case DEFINE:
    VECTOR_PUSH(options->parse.definitions, optarg);
    return (strchr(optarg, '=') && optarg[0] != '=') || refuse("--defsym takes NAME=VALUE, not '%s'", optarg);
  case STRICT: options->strict = true; return true;
  case CHECK:
    if (optarg && strcmp(optarg, "frame-pointers") != 0)
      return refuse("--check takes only =frame-pointers, not '%s'", optarg);
    return set_task(options, optarg ? TASK_CHECK_FRAME_POINTERS : TASK_CHECK);
  case EXPLAIN: options->explained = optarg; return set_task(options, TASK_EXPLAIN);
  case REPORT: options->report = optarg; return true;
  case DEPFILE: options->depfile = optarg; return true;
  case PRINT_AS_DIRECTORY: return set_task(options, TASK_PRINT_AS_DIRECTORY);
  case VERSION: return set_task(options, TASK_VERSION);
  case 'h': return set_task(options, TASK_HELP);
  default: return refuse("see cfinject --help");
  }
}

static bool choose_abi(Options *options, const char *name) {
  const Isa *isa = options->target.isa;
  for (const Convention *const *convention = isa->conventions; *convention; convention++)
    if (strcmp((*convention)->name, name) == 0) options->convention = *convention;
  options->writer = writer_named(name);
  if (options->convention || (options->writer && options->writer->supports(&options->target))) return true;
  Buffer known = {0};
  for (const Convention *const *convention = isa->conventions; *convention; convention++)
    buffer_format(&known, "%s, ", (*convention)->name);
  refuse("--abi %s is not known for %s; try %sor dart", name, isa->name, known.items);
  VECTOR_FREE(known);
  return false;
}

static bool choose_layout(Options *options, const char *name) {
  options->layout = layout_named(name);
  if (!options->layout) return refuse("--frame-layout %s is not known; see cfinject --help", name);
  if (options->task == TASK_CHECK)
    return refuse("--frame-layout goes with --check=frame-pointers, not with --check");
  return layout_fits(options->layout, &options->target) ||
         refuse("--frame-layout %s does not fit --target %s", name, options->target.triple);
}

static bool choose_target(Options *options, const Names *names) {
  if (!target_from_triple(names->triple, &options->target) ||
      !backend_for(&options->target, &options->backend))
    return refuse(
        "--target %s is not supported; the targets are x86_64, i686, aarch64, arm, riscv64, riscv32, mips, "
        "mipsel and s390x for ELF, x86_64, arm64 and armv7 for Apple, and x86_64, i686 and aarch64 for "
        "Windows",
        names->triple);
  return (!names->abi || choose_abi(options, names->abi)) &&
         (!names->layout || choose_layout(options, names->layout));
}

bool options_parse(Options *options, int argc, char **argv) {
  Names names = {.triple = CFINJECT_HOST};
  *options = (Options){0};
  optind = 0;
  for (int option = 0; (option = getopt_long(argc, argv, "o:I:h", long_options, NULL)) != -1;)
    if (!take_option(options, &names, option)) return false;
  if (options->task >= TASK_HELP) return true;
  if (argc - optind > 1) return refuse("give one input file, not %d", argc - optind);
  if (optind < argc && strcmp(argv[optind], "-") != 0) options->input = argv[optind];
  if (options->depfile && !options->output) return refuse("--depfile needs -o");
  if (options->output && options->task != TASK_INJECT && options->task != TASK_EXPLAIN)
    return refuse("--check writes no assembly, so it takes no -o");
  return choose_target(options, &names);
}

void options_free(Options *options) {
  free((void *)options->skipped.items);
  free((void *)options->parse.include_directories.items);
  free((void *)options->parse.definitions.items);
  free((void *)options->parse.no_return_names.items);
}
