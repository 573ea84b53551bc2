// The decoder takes short cuts around Capstone. Each random word must still mean what Capstone's text of it
// does.
#include "isa/arm/arm.h"
#include "isa/word_decoder.h"

#include <capstone/capstone.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SAMPLES = 100000 };

static uint32_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*seed >> 32);
}

static bool effects_agree(const Instruction *decoded, const Description *read) {
  for (size_t i = 0; i < read->operation.effect_count; i++) {
    Effect ours = decoded->operation->effects[i];
    const Effect *theirs = &read->effects[i];
    if (ours.kind != theirs->kind || ours.reg != theirs->reg || ours.base != theirs->base ||
        ours.other != theirs->other || ours.size != theirs->size ||
        arm_wrap(ours.offset + (int64_t)ours.operand_scale * decoded->operand) != theirs->offset)
      return false;
  }
  return true;
}

static bool agree(const Instruction *decoded, const Description *read) {
  const Operation *ours = decoded->operation;
  const Operation *theirs = &read->operation;
  return ours->flow == theirs->flow && ours->clobbers == theirs->clobbers && ours->via == theirs->via &&
         ours->form == theirs->form && ours->literal_size == theirs->literal_size &&
         ours->effect_count == theirs->effect_count && effects_agree(decoded, read) &&
         (!(ours->flags & OPERATION_RELATIVE) || decoded->operand == read->operand);
}

static void check_random_words(const char *triple) {
  Target target;
  assert_true(target_from_triple(triple, &target));
  Decoder decoder = {.target = &target, .parser = operand_parser_create(&target, NULL)};
  uint64_t seed = 1;
  size_t compared = 0;
  size_t faults = 0;
  for (int i = 0; i < SAMPLES; i++) {
    // Half of the Thumb samples are made wide.
    uint32_t word = next_random(&seed) | (target.mode && i % 2 ? 0xe800 : 0);
    uint8_t bytes[24] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24)};
    Instruction decoded = {0};
    Mode mode = target.mode;
    assert_true(arm_decode(&decoder, bytes, 4, &mode, &decoded));
    Disassembly text;
    if (mode >> MODE_IT_SHIFT ||
        !word_disassemble(&decoder, CS_ARCH_ARM, target.mode ? CS_MODE_THUMB : CS_MODE_ARM, bytes,
                          decoded.size, &text))
      continue;
    Description read;
    description_start(&read);
    arm_describe(&target, decoder.parser, text.mnemonic, text.arguments, target.mode, &read);
    compared++;
    if (!agree(&decoded, &read) && faults++ < 10)
      print_error("%08x: %.*s %.*s\n", word, TEXT_FORMAT(text.mnemonic), TEXT_FORMAT(text.arguments));
  }
  word_cache_free(decoder.cache);
  operand_parser_free(decoder.parser);
  arena_free(&decoder.arena);
  assert_true(compared > SAMPLES / 2);
  assert_int_equal(faults, 0);
}

static void arm_words(void **state) {
  (void)state;
  check_random_words("armv7-linux-gnueabihf");
}

static void thumb_words(void **state) {
  (void)state;
  check_random_words("thumbv7-linux-gnueabihf");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(arm_words), cmocka_unit_test(thumb_words)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
