// AArch64 code written as data words. Capstone spells each shape of word once, for aarch64_describe to read.
#include "isa/aarch64/shape.h"
#include "isa/aarch64/statement.h"

#include <capstone/capstone.h>

static void describe_word(Decoder *decoder, uint32_t word, Description *description) {
  const uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24)};
  Disassembly text;
  char line[MAX_SPELLING];
  description_start(description);
  if (!word_disassemble(decoder, CS_ARCH_ARM64, CS_MODE_ARM, bytes, sizeof bytes, &text)) {
    if (!aarch64_spell_extension(word, line)) description->operation.flags |= OPERATION_IMPLAUSIBLE;
    text.arguments = text_of(line);
    text.mnemonic = text_take_word(&text.arguments);
  }
  aarch64_describe(decoder->target, decoder->parser, text.mnemonic, text.arguments, 0, description);
}

// Offsets grow with a numeric field at an even rate, which two readings show.
static void measure_field(Decoder *decoder, uint32_t word_with_one, Description *description) {
  Description other;
  describe_word(decoder, word_with_one, &other);
  for (size_t i = 0; i < description->operation.effect_count && i < other.operation.effect_count; i++)
    description->effects[i].operand_scale =
        (int8_t)(other.effects[i].offset - description->effects[i].offset);
}

static const Operation *operation_of(Decoder *decoder, uint32_t shape, const WordClass *family) {
  Description description;
  describe_word(decoder, shape, &description);
  if (description.operation.effect_count && (family->kind == FIELD_UNSIGNED || family->kind == FIELD_SIGNED))
    measure_field(decoder, shape | 1U << family->low, &description);
  return description_keep(&description, &decoder->arena);
}

static int32_t immediate_of(uint32_t word, const WordClass *family) {
  if (family->kind == FIELD_NONE) return 0;
  if (family->kind == FIELD_UNSIGNED) return (int32_t)word_field(word, family->high, family->low);
  int32_t value = word_signed_field(word, family->high, family->low);
  return family->kind == FIELD_DISTANCE ? value * AARCH64_INSTRUCTION_SIZE : value;
}

bool aarch64_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                    Instruction *instruction) {
  (void)mode;
  if (available < AARCH64_INSTRUCTION_SIZE) return false;
  uint32_t word = (uint32_t)word_read(bytes, AARCH64_INSTRUCTION_SIZE, false);
  const WordClass *family = word_class(word);
  uint32_t shape = (word & ~family->cleared) | family->filler;
  CachedWord *cached = word_cache_entry(decoder, shape);
  if (!cached->operation) cached->operation = operation_of(decoder, shape, family);
  instruction->operation = cached->operation;
  instruction->operand = immediate_of(word, family);
  instruction->size = AARCH64_INSTRUCTION_SIZE;
  return true;
}
