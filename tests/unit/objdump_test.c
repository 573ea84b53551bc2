// For RISC-V, MIPS and s390x: an encoding must do what its text does, as objdump spells it.
#include "isa/word_decoder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

// Each encoding has a cell of its own, which no-ops fill up.
enum { CELL = 8, RANDOM_CELLS = 150000, SHORT_CELLS = 1 << 16, FAULTS_SHOWN = 20 };

typedef struct {
  const char *triple, *objdump;
  size_t (*size_of)(const uint8_t *bytes);
  uint8_t filler[2];
  bool has_short_forms;
  bool is_partly_known; // to Capstone, so that we may miss a write; we must not invent one
} Subject;

static size_t riscv_size(const uint8_t *bytes) { return (bytes[0] & 3) == 3 ? 4 : 2; }
static size_t s390x_size(const uint8_t *bytes) { return bytes[0] < 0x40 ? 2 : bytes[0] < 0xc0 ? 4 : 6; }
static size_t mips_size(const uint8_t *bytes) { return (void)bytes, 4; }

static uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 32);
}

// Many encodings need fields that are zero, so some digits are cleared.
static void fill_cell(const Subject *subject, size_t index, uint64_t *state, uint8_t *cell) {
  for (size_t i = 0; i < CELL; i++) {
    uint32_t random = next_random(state);
    cell[i] = (uint8_t)(index % 2 ? random
                                  : random & (random & 0x300 ? 0xff : 0x0f) & (random & 0xc00 ? 0xff : 0xf0));
  }
  if (subject->has_short_forms && index < SHORT_CELLS) {
    cell[0] = (uint8_t)index;
    cell[1] = (uint8_t)(index >> 8);
  } else if (subject->size_of == riscv_size) {
    cell[0] |= 3;
  }
  if (subject->size_of == riscv_size && (cell[0] & 0x1f) == 0x1f) cell[0] ^= 4; // longer than 32 bits
  for (size_t i = subject->size_of(cell); i < CELL; i++) cell[i] = subject->filler[i % 2];
}

// What an instruction does, in a form that can be compared and printed.
static void summarize(const Operation *operation, int32_t operand, RegisterSet compared, char *text,
                      size_t room) {
  RegisterSet written = operation->clobbers;
  size_t length = (size_t)snprintf(text, room, "flow %d via %d", operation->flow, operation->via);
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    int64_t offset = effect->offset + (int64_t)effect->operand_scale * operand;
    if (effect->reg == NO_REGISTER && effect->kind != EFFECT_STORE) continue;
    if (effect->kind == EFFECT_FORGET || offset != (int32_t)offset) written |= REGISTER_BIT(effect->reg);
    else
      length += (size_t)snprintf(text + length, room - length, ", %d(%d %d %d %d %d)", effect->kind,
                                 effect->reg, effect->base, effect->other, effect->size, (int)offset);
  }
  snprintf(text + length, room - length, ", writes %llx", (unsigned long long)(written & compared));
}

typedef struct {
  const Subject *subject;
  Decoder decoder;
  const uint8_t *cells;
  size_t compared, faults;
} Comparison;

static void compare(Comparison *comparison, size_t address, Text mnemonic, Text arguments) {
  Decoder *decoder = &comparison->decoder;
  const Target *target = decoder->target;
  Instruction instruction = {0};
  Mode mode = target->mode;
  assert_true(target->isa->decode(decoder, comparison->cells + address, CELL, &mode, &instruction));
  assert_int_equal(instruction.size, comparison->subject->size_of(comparison->cells + address));
  const Operation *decoded = instruction.operation;
  Description described;
  description_start(&described);
  target->isa->describe(target, decoder->parser, mnemonic, arguments, mode, &described);
  described.operation.effects = described.effects;
  // An encoding that the decoder does not know, and takes to write many registers, must be nothing that the
  // analysis follows.
  bool is_unknown = (decoded->flags & OPERATION_IMPLAUSIBLE) || __builtin_popcountll(decoded->clobbers) > 12;
  if (is_unknown && described.operation.flow == FLOW_NEXT && !described.operation.effect_count) return;

  RegisterSet compared = comparison->subject->is_partly_known ? decoded->clobbers : ~(RegisterSet)0;
  char from_bits[1024], from_text[1024];
  summarize(decoded, instruction.operand, compared, from_bits, sizeof from_bits);
  summarize(&described.operation, 0, compared, from_text, sizeof from_text);
  const char *comma = memrchr(arguments.start, ',', arguments.length);
  uint32_t destination = (uint32_t)strtoull(comma ? comma + 1 : arguments.start, NULL, 16);
  bool misses = (decoded->flags & OPERATION_RELATIVE) &&
                destination != (uint32_t)address + (uint32_t)instruction.operand;
  comparison->compared++;
  if ((misses || strcmp(from_bits, from_text) != 0) && comparison->faults++ < FAULTS_SHOWN)
    print_error("%.*s %.*s\n  bits: %s; operand %d\n  text: %s\n", TEXT_FORMAT(mnemonic),
                TEXT_FORMAT(arguments), from_bits, instruction.operand, from_text);
}

// A line reads `address:<tab>mnemonic<tab>arguments # comment`.
static void compare_listing(Comparison *comparison, FILE *listing) {
  char line[256];
  while (fgets(line, sizeof line, listing)) {
    char *rest = NULL;
    size_t address = strtoul(line, &rest, 16);
    if (strncmp(rest, ":\t", 2) != 0 || address % CELL || rest[2] == '.') continue;
    if (strstr(rest, " or ")) continue; // objdump's doubts
    rest += 2;
    Text mnemonic = {rest, strcspn(rest, "\t\n")};
    compare(comparison, address, mnemonic,
            text_trim(text_between(text_end(mnemonic), rest + strcspn(rest, "#\n"))));
  }
}

static void agrees_with_objdump(void **state) {
  const Subject *subject = *state;
  size_t count = RANDOM_CELLS + (subject->has_short_forms ? SHORT_CELLS : 0);
  uint8_t *cells = memory_zeroed(count * CELL + 16);
  uint64_t seed = 1;
  for (size_t i = 0; i < count; i++) fill_cell(subject, i, &seed, cells + i * CELL);
  FILE *file = tmpfile();
  assert_int_equal(fwrite(cells, CELL, count, file), count);
  assert_int_equal(fflush(file), 0);

  Target target;
  assert_true(target_from_triple(subject->triple, &target));
  Comparison comparison = {
      subject, {&target, .parser = operand_parser_create(&target, NULL)}, .cells = cells};
  char command[256];
  snprintf(command, sizeof command, "%s -Dz -b binary --no-show-raw-insn /dev/fd/%d", subject->objdump,
           fileno(file));
  FILE *listing = popen(command, "r");
  compare_listing(&comparison, listing);
  int status = pclose(listing);

  if (comparison.decoder.cache) target.isa->free_cache(comparison.decoder.cache);
  operand_parser_free(comparison.decoder.parser);
  arena_free(&comparison.decoder.arena);
  fclose(file);
  free(cells);
  if (status != 0 && !getenv("CI")) skip();
  assert_int_equal(comparison.faults, 0);
  assert_true(comparison.compared > count / 4);
}

#define MIPS_OBJDUMP                                                                                         \
  "mips-linux-gnu-objdump -m mips:isa32r2 -M gpr-names=numeric,cp0-names=numeric,hwr-names=numeric"

static Subject subjects[] = {
    {"riscv64-linux-gnu", "riscv64-linux-gnu-objdump -m riscv:rv64", riscv_size, {1, 0}, true, false},
    {"riscv32-linux-gnu", "riscv64-linux-gnu-objdump -m riscv:rv32", riscv_size, {1, 0}, true, false},
    {"mips-linux-gnu", MIPS_OBJDUMP " -EB", mips_size, {0, 0}, false, false},
    {"mipsel-linux-gnu", MIPS_OBJDUMP " -EL", mips_size, {0, 0}, false, false},
    {"s390x-linux-gnu", "s390x-linux-gnu-objdump -m s390:64-bit", s390x_size, {7, 7}, false, true},
};

int main(void) {
  struct CMUnitTest tests[COUNT_OF(subjects)];
  for (size_t i = 0; i < COUNT_OF(subjects); i++)
    tests[i] = (struct CMUnitTest){subjects[i].triple, agrees_with_objdump, .initial_state = &subjects[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
