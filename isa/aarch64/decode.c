// AArch64 code written as data words. Capstone spells each shape of word once, for aarch64_describe to read.
#include "isa/aarch64/statement.h"
#include "isa/word_decoder.h"

#include <capstone/capstone.h>

typedef enum {
  FIELD_NONE,
  FIELD_UNSIGNED,
  FIELD_SIGNED,
  FIELD_DISTANCE, // in instructions, to a target or literal
  FIELD_IGNORED,  // nothing that we follow depends on it
} FieldKind;

// The bits that vary most within a class of instructions. They are left out of the cache's key.
typedef struct {
  uint32_t mask, value;
  uint8_t high, low, kind;
} Field;

static const Field immediate_fields[] = {
    {0x1fc00000, 0x11000000, 21, 10, FIELD_UNSIGNED}, // add, sub
    {0x7fe00000, 0x52800000, 20, 5, FIELD_UNSIGNED},  // movz, unshifted
    {0x7f800000, 0x72800000, 20, 5, FIELD_UNSIGNED},  // movk
    {0x1f000000, 0x10000000, 23, 5, FIELD_IGNORED},   // adr, adrp
    {0},
};

static const Field branch_fields[] = {
    {0x7c000000, 0x14000000, 25, 0, FIELD_DISTANCE}, // b, bl
    {0xff000000, 0x54000000, 23, 5, FIELD_DISTANCE}, // b.COND
    {0x7e000000, 0x34000000, 23, 5, FIELD_DISTANCE}, // cbz, cbnz
    {0x7e000000, 0x36000000, 18, 5, FIELD_DISTANCE}, // tbz, tbnz
    {0},
};

static const Field transfer_fields[] = {
    {0x3b000000, 0x39000000, 21, 10, FIELD_UNSIGNED}, // ldr, str
    {0x3b200000, 0x38000000, 20, 12, FIELD_SIGNED},   // ldur, stur, and with writeback
    {0x3a000000, 0x28000000, 21, 15, FIELD_SIGNED},   // ldp, stp
    {0x3b000000, 0x18000000, 23, 5, FIELD_DISTANCE},  // ldr of a literal
    {0},
};

static const Field no_fields[] = {{0}};

// By bits 28 to 25 of the word. The last field of each list matches any word.
static const Field *const fields_by_group[16] = {
    no_fields,       no_fields, no_fields,        no_fields,        transfer_fields, no_fields,
    transfer_fields, no_fields, immediate_fields, immediate_fields, branch_fields,   branch_fields,
    transfer_fields, no_fields, transfer_fields,  no_fields,
};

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

static const Operation *operation_of(Decoder *decoder, uint32_t shape, const Field *field) {
  Description description;
  describe_word(decoder, shape, &description);
  if (description.operation.effect_count && (field->kind == FIELD_UNSIGNED || field->kind == FIELD_SIGNED))
    measure_field(decoder, shape | 1U << field->low, &description);
  return description_keep(&description, &decoder->arena);
}

bool aarch64_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                    Instruction *instruction) {
  (void)mode;
  if (available < AARCH64_INSTRUCTION_SIZE) return false;
  uint32_t word = (uint32_t)word_read(bytes, AARCH64_INSTRUCTION_SIZE, false), shape = word;
  const Field *field = fields_by_group[word_field(word, 28, 25)];
  while ((word & field->mask) != field->value) field++;
  int32_t operand = 0;
  if (field->kind != FIELD_NONE) {
    uint32_t bits = word_field(word, field->high, field->low);
    shape ^= bits << field->low;
    operand =
        field->kind == FIELD_UNSIGNED ? (int32_t)bits : word_signed_field(word, field->high, field->low);
    if (field->kind == FIELD_DISTANCE) operand *= AARCH64_INSTRUCTION_SIZE;
  }
  CachedWord *cached = word_cache_entry(decoder, shape);
  if (!cached->operation) cached->operation = operation_of(decoder, shape, field);
  instruction->operation = cached->operation;
  instruction->operand = operand;
  instruction->size = AARCH64_INSTRUCTION_SIZE;
  return true;
}
