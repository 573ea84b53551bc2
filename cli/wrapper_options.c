#include "cli/wrapper_options.h"

#include <fnmatch.h>

// Options whose value may be the next word, and so is not an input.
static const char *const options_with_values[] = {
    "-o",
    "-I",
    "-defsym",
    "-MD",
    "-G",
    "-arch",
    "-march",
    "-mabi",
    "-mcpu",
    "-mtune",
    "-mfpu",
    "-mfloat-abi",
    "-meabi",
    "-mimplicit-it",
    "-misa-spec",
    "-mpriv-spec",
    "-mnan",
    "-msyntax",
    "-mmnemonic",
    "-hash-size",
    "-debug-prefix-map",
    "-size-check",
    "-multibyte-handling",
    "-gdwarf-cie-version",
    "-elf-stt-common",
    "-listing-lhs-width",
    "-listing-lhs-width2",
    "-listing-rhs-width",
    "-listing-cont-lines",
};

static const char *const queries[] = {"--version", "--help", "--target-help", "--dump-config"};

// Options that change how the text reads. Options are spelt with one dash, and `=` before a value.
static const struct {
  const char *option, *directive;
} modes[] = {
    {"-alternate", ".altmacro"},
    {"-mthumb", ".thumb"},
    {"-mips16", ".set mips16"},
    {"-mmicromips", ".set micromips"},
};

// Options that pick another member of the assembler's family: what they make of a triple's first field.
static const struct {
  const char *option, *from, *to;
} variants[] = {
    {"-32", "x86_64", "i686"},
    {"-64", "i?86", "x86_64"},
    {"-EB", "mipsel", "mips"},
    {"-EL", "mips", "mipsel"},
    {"-mabi=*64", "mips", "mips64"},
    {"-mabi=n32", "mips", "mips64"},
    {"-mabi=*64", "mipsel", "mips64el"},
    {"-mabi=n32", "mipsel", "mips64el"},
    {"-mabi=32", "mips64", "mips"},
    {"-mabi=32", "mips64el", "mipsel"},
    {"-march=rv32*", "riscv64", "riscv32"},
    {"-march=rv64*", "riscv32", "riscv64"},
    {"-m31", "s390x", "s390"},
    {"-EB", "aarch64", "aarch64_be"},
    {"-EB", "arm*", "armeb"},
};

typedef struct {
  AssemblerOptions options;
  Arena *arena;
  bool intel_syntax, naked_registers;
} Reader;

static void apply_variant(Reader *reader, const char *option) {
  char *triple = reader->options.triple;
  size_t length = strcspn(triple, "-");
  char *architecture = arena_string(reader->arena, triple, length);
  for (size_t i = 0; i < COUNT_OF(variants); i++)
    if (!fnmatch(variants[i].option, option, 0) && !fnmatch(variants[i].from, architecture, 0))
      reader->options.triple = word_format(reader->arena, "%s%s", variants[i].to, triple + length);
}

static void apply_option(Reader *reader, const char *option) {
  for (size_t i = 0; i < COUNT_OF(modes); i++)
    if (!strcmp(option, modes[i].option)) buffer_format(&reader->options.prelude, "%s\n", modes[i].directive);
  if (text_starts_with(text_of(option), "-msyntax="))
    reader->intel_syntax = text_is_folded(text_of(option), "-msyntax=intel");
  reader->naked_registers |= !strcmp(option, "-mnaked-reg");
  apply_variant(reader, option);
}

static void apply_value(Reader *reader, const char *name, char *value) {
  AssemblerOptions *options = &reader->options;
  if (!strcmp(name, "-o")) {
    options->output = value;
  } else if (!strcmp(name, "-I") || !strcmp(name, "-defsym")) {
    VECTOR_PUSH(options->shared, name[2] ? "--defsym" : "-I");
    VECTOR_PUSH(options->shared, value);
  } else {
    apply_option(reader, word_format(reader->arena, "%s=%s", name, value));
  }
}

// Leaves *index at the option's last word.
static void read_option(Reader *reader, const Words *arguments, size_t *index) {
  const char *word = arguments->items[*index];
  for (size_t i = 0; i < COUNT_OF(options_with_values); i++) {
    char *value = words_option(arguments, index, options_with_values[i]);
    if (!value) continue;
    apply_value(reader, options_with_values[i], value);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(queries); i++)
    if (!strcmp(word, queries[i])) reader->options.reads_text = false;
  apply_option(reader, word + (word[1] == '-'));
}

AssemblerOptions assembler_options_parse(const Words *arguments, char *triple, Arena *arena) {
  Reader reader = {.options = {.output = "a.out", .reads_text = true}, .arena = arena};
  AssemblerOptions *options = &reader.options;
  options->triple = triple;
  for (size_t i = 0; i < arguments->count; i++) {
    char *word = arguments->items[i];
    if (!strcmp(word, "-") || !strcmp(word, "--")) {
      VECTOR_PUSH(options->inputs, "-");
    } else if (word[0] != '-') {
      VECTOR_PUSH(options->inputs, word);
    } else {
      size_t first = i;
      read_option(&reader, arguments, &i);
      for (; first <= i; first++) VECTOR_PUSH(options->passed, arguments->items[first]);
    }
  }
  if (!options->inputs.count) VECTOR_PUSH(options->inputs, "-");
  if (reader.intel_syntax || reader.naked_registers)
    buffer_format(&options->prelude, ".%s_syntax %s\n", reader.intel_syntax ? "intel" : "att",
                  reader.naked_registers ? "noprefix" : "prefix");
  return reader.options;
}

void assembler_options_free(AssemblerOptions *options) {
  VECTOR_FREE(options->passed);
  VECTOR_FREE(options->inputs);
  VECTOR_FREE(options->shared);
  VECTOR_FREE(options->prelude);
}
