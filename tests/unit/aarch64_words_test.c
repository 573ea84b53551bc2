// A word must mean what objdump's spelling of it means, whether Capstone knows the word or not.
#include "isa/aarch64/aarch64.h"
#include "isa/word_decoder.h"
#include "support/buffer.h"

#include <setjmp.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { RANDOM_WORDS = 200000, MOST_SHOWN = 20, COMMAND_NOT_FOUND = 127 };

typedef VECTOR(uint32_t) Words;

static uint32_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*seed >> 32);
}

// Many encodings need a register field of all zeros or all ones, and frames are about the last registers.
static uint32_t random_word(uint64_t *seed) {
  static const unsigned fields[] = {0, 5, 10, 16};
  static const uint32_t likely[] = {0, 30, 31, 31};
  uint32_t word = next_random(seed);
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    uint32_t choice = next_random(seed) % (3 * COUNT_OF(likely));
    if (choice < COUNT_OF(likely)) word = (word & ~(31U << fields[i])) | likely[choice] << fields[i];
  }
  return word;
}

// All that the analysis would take from an operation at `address`, as text.
static void summarise(Buffer *text, const Operation *operation, int32_t operand, int32_t address) {
  RegisterSet clobbers = operation->clobbers;
  buffer_format(text, "flow %d if %d via %d literal %d", operation->flow, operation->condition,
                operation->via, operation->literal_size);
  if (operation->flags & OPERATION_RELATIVE) buffer_format(text, " to %d", address + operand);
  for (const Effect *effect = operation->effects; effect < operation->effects + operation->effect_count;
       effect++) {
    if (effect->kind == EFFECT_FORGET) clobbers |= REGISTER_BIT(effect->reg);
    else
      buffer_format(text, " (%d: %d %d %d %d %d)", effect->kind, effect->reg, effect->base, effect->other,
                    effect->size, effect->offset + effect->operand_scale * operand);
  }
  buffer_format(text, " clobbers %#llx", (unsigned long long)clobbers);
}

// Of a load or store, this has no defined result, though objdump spells it.
static bool repeats_a_register(uint32_t word) {
  uint32_t first = word_field(word, 4, 0), base = word_field(word, 9, 5), second = word_field(word, 14, 10);
  return (word & 0x0a000000) == 0x08000000 && (first == base || first == second || second == base);
}

static bool agrees(Decoder *decoder, uint32_t word, int32_t address, Text spelling, bool show) {
  uint8_t bytes[20] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24)};
  Mode mode = 0;
  Instruction instruction;
  assert_true(isa_aarch64.decode(decoder, bytes, AARCH64_INSTRUCTION_SIZE, &mode, &instruction));
  if ((instruction.operation->flags & OPERATION_IMPLAUSIBLE) && repeats_a_register(word)) return true;
  Description description;
  description_start(&description);
  Text arguments = spelling, mnemonic = text_take_word(&arguments);
  isa_aarch64.describe(decoder->target, decoder->parser, mnemonic, arguments, mode, &description);
  description.operation.effects = description.effects;

  Buffer decoded = {0}, read = {0};
  summarise(&decoded, instruction.operation, instruction.operand, address);
  summarise(&read, &description.operation, description.operand, 0);
  bool same = text_equals(buffer_text(&decoded), buffer_text(&read));
  if (!same && show)
    print_error("%08x %.*s\n  word: %.*s\n  text: %.*s\n", word, TEXT_FORMAT(spelling),
                TEXT_FORMAT(buffer_text(&decoded)), TEXT_FORMAT(buffer_text(&read)));
  VECTOR_FREE(decoded);
  VECTOR_FREE(read);
  return same;
}

// Returns how many of the listing's lines are instructions.
static size_t compare_listing(FILE *listing, const Words *words, size_t *differences) {
  Target target = {.isa = &isa_aarch64, .format = FORMAT_ELF};
  assert_true(isa_aarch64.configure(&target, text_of("aarch64")));
  Decoder decoder = {.target = &target, .parser = operand_parser_create(&target, NULL)};
  size_t compared = 0;
  for (char line[256]; fgets(line, sizeof line, listing);) {
    char *rest = NULL;
    size_t address = strtoul(line, &rest, 16);
    if (strncmp(rest, ":\t", 2) != 0 || strstr(rest, ".inst")) continue;
    const char *comment = strstr(rest, "//");
    Text spelling = text_trim(text_between(rest + 2, comment ? comment : strchrnul(rest, '\n')));
    uint32_t word = words->items[address / AARCH64_INSTRUCTION_SIZE];
    *differences += !agrees(&decoder, word, (int32_t)address, spelling, *differences < MOST_SHOWN);
    compared++;
  }
  if (decoder.cache) isa_aarch64.free_cache(decoder.cache);
  arena_free(&decoder.arena);
  operand_parser_free(decoder.parser);
  return compared;
}

static void compare_with_objdump(Words *words, size_t least_compared) {
  char path[] = "/tmp/cfinject-words-XXXXXX", command[128];
  FILE *file = fdopen(mkstemp(path), "w");
  assert_int_equal(fwrite(words->items, sizeof *words->items, words->count, file), words->count);
  assert_int_equal(fclose(file), 0);
  snprintf(command, sizeof command,
           "aarch64-linux-gnu-objdump -Dz --no-show-raw-insn -b binary -m aarch64 %s", path);
  FILE *listing = popen(command, "r");
  size_t differences = 0, compared = compare_listing(listing, words, &differences);
  int status = pclose(listing);
  unlink(path);
  VECTOR_FREE(*words);
  if (WEXITSTATUS(status) == COMMAND_NOT_FOUND && !getenv("CI")) skip();
  assert_int_equal(differences, 0);
  assert_true(compared >= least_compared);
}

static void random_words(void **state) {
  (void)state;
  Words words = {0};
  uint64_t seed = 1;
  while (words.count < RANDOM_WORDS) VECTOR_PUSH(words, random_word(&seed));
  compare_with_objdump(&words, RANDOM_WORDS / 4);
}

// Chance would seldom hit these.
static void sparse_encodings(void **state) {
  static const struct {
    uint32_t first, varying;
  } groups[] = {
      {0xd503201f, 0x00000fe0}, // hints
      {0xd61f03c0, 0x01e00c3f}, // branches to a register
      {0xdac103c0, 0x0000fc3f}, // pointer authentication
      {0x041f501f, 0x00e00fe0}, // addvl, rdvl
      {0x0420e3d3, 0x00df1c20}, // cnt, inc, dec
      {0x1e000033, 0x80fffc00}, // conversions
  };
  (void)state;
  Words words = {0};
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    uint32_t bits = 0;
    do VECTOR_PUSH(words, groups[i].first ^ bits);
    while ((bits = (bits - groups[i].varying) & groups[i].varying));
  }
  compare_with_objdump(&words, words.count / 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_words), cmocka_unit_test(sparse_encodings)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
