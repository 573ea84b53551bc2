// A libFuzzer target for the whole filter. The input's first byte picks the target and its second the task.
#include "cli/filter.h"

static const char *const triples[] = {
    "x86_64-linux-gnu",  "i686-linux-gnu",       "x86_64-w64-mingw32", "x86_64-apple-macos",
    "aarch64-linux-gnu", "aarch64-windows-msvc", "arm64-apple-ios",    "arm-linux-gnueabihf",
    "thumbv7-apple-ios", "riscv64-linux-gnu",    "riscv32-elf",        "mips-linux-gnu",
    "mipsel-linux-gnu",  "s390x-linux-gnu",      "i686-w64-mingw32",   "armeb-linux-gnueabi",
};

static const char *const tasks[] = {"--existing=auto",        "--existing=replace", "--check",
                                    "--check=frame-pointers", "--explain",          "--abi=dart",
                                    "--frame-layout=generic", "--skip=f*"};

// Only files of the working directory may be included.
static bool may_include_a_path(Text text) {
  for (size_t i = 0; i + strlen("include") <= text.length; i++)
    if (text_is_folded((Text){text.start + i, strlen("include")}, "include"))
      return text_contains(text, "/") || text_contains(text, "\\");
  return false;
}

static void run(const Options *options, Text text, FILE *sink) {
  Buffer contents = {0};
  buffer_append(&contents, text);
  buffer_pad(&contents);
  Filter filter = {
      .source = {.name = text_of("fuzz.s"), .text = contents.items, .length = (uint32_t)contents.count},
      .diagnostics = {.stream = sink},
      .names_source = true};
  if (filter_run(&filter, options)) {
    filter_write(&filter, sink);
    explain_write(&filter.job, sink);
    report_write(&filter.job, sink);
  }
  filter_free(&filter);
  VECTOR_FREE(contents);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static FILE *sink;
  if (size < 2) return 0;
  Text text = {(const char *)data + 2, size - 2};
  if (may_include_a_path(text)) return 0;
  if (!sink) sink = fopen("/dev/null", "w");
  const char *arguments[] = {"cfinject", "--target", triples[data[0] % COUNT_OF(triples)],
                             tasks[data[1] % COUNT_OF(tasks)]};
  Options options;
  if (options_parse(&options, COUNT_OF(arguments), (char **)arguments)) run(&options, text, sink);
  options_free(&options);
  return 0;
}
