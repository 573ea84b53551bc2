// From bytes to operations. Capstone spells each shape of instruction once; its immediate is read here.
#include "isa/arm/shape.h"

#include <capstone/capstone.h>

enum { SWITCH_TO_ARM = 0x4778 }; // bx pc

// A 32-bit Thumb instruction has its first halfword in the upper half of `bits`.
typedef struct {
  uint32_t bits;
  uint8_t size;
  bool thumb;
  uint8_t condition;      // from an IT block
  bool expects_condition; // in an IT block or, in ARM code, once the flags are set
} Encoding;

static inline Shape shape_of(Encoding encoding) {
  if (!encoding.thumb) return arm_shape(encoding.bits);
  return encoding.size == 2 ? narrow_shape(encoding.bits) : wide_shape(encoding.bits);
}

static bool is_if_then(Encoding encoding) {
  return encoding.size == 2 && (encoding.bits & 0xff00) == 0xbf00 && (encoding.bits & 0xf);
}

// Each profile of the architecture has instructions that the others lack.
static bool spell(Decoder *decoder, Encoding encoding, Disassembly *disassembly) {
  static const int profiles[] = {0, CS_MODE_V8, CS_MODE_MCLASS};
  uint32_t bits = encoding.bits;
  if (encoding.thumb && encoding.size == 4) bits = bits << 16 | bits >> 16;
  const uint8_t bytes[] = {(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16), (uint8_t)(bits >> 24)};
  for (size_t i = 0; i < COUNT_OF(profiles); i++) {
    int mode = profiles[i] | (encoding.thumb ? CS_MODE_THUMB : CS_MODE_ARM);
    if (word_disassemble(decoder, CS_ARCH_ARM, mode, bytes, encoding.size, disassembly)) return true;
  }
  return false;
}

// Newer extensions keep the destination where the older instructions have it, and leave sp alone.
static void describe_unknown(Encoding encoding, Description *description) {
  uint32_t bits = encoding.bits;
  description->operation.flags = OPERATION_IMPLAUSIBLE;
  if (encoding.size == 2) return;
  bool vector = word_field(bits, 27, 26) == 3 || (!encoding.thumb && word_field(bits, 31, 25) == 0x79);
  uint32_t reg = encoding.thumb ? word_field(bits, 11, 8) : word_field(bits, 15, 12);
  if (vector) {
    reg = ARM_D0 + (word_field(bits, 22, 22) << 4 | word_field(bits, 15, 12));
    description->operation.clobbers = REGISTER_BIT(reg) | REGISTER_BIT(reg | 1);
  } else if (reg < ARM_SP) {
    effect_clobber(description, (uint8_t)reg);
  }
}

// Small numbers and addresses read as `andeq` and its neighbours, with no test before; or as Thumb's
// `movs r0, r0`.
static bool looks_like_data(Encoding encoding) {
  return encoding.thumb ? encoding.bits == 0
                        : !encoding.expects_condition && word_field(encoding.bits, 31, 24) == 0;
}

// Inside an IT block, the only 16-bit instructions that set the flags are cmp, cmn and tst.
static bool is_narrow_comparison(uint32_t bits) {
  return (bits & 0xf800) == 0x2800 || (bits & 0xff00) == 0x4500 ||
         ((bits & 0xff00) == 0x4200 && (bits & 0xc0) != 0x40);
}

static void describe_encoding(Decoder *decoder, Encoding encoding, Description *description) {
  description_start(description);
  // Capstone would remember an IT, and apply it to whatever it is shown next.
  if (is_if_then(encoding)) return;
  Disassembly text;
  if (!spell(decoder, encoding, &text)) {
    describe_unknown(encoding, description);
    return;
  }
  arm_describe(decoder->target, decoder->parser, text.mnemonic, text.arguments,
               encoding.thumb ? MODE_THUMB : 0, description);
  Operation *operation = &description->operation;
  bool direct = operation->flow == FLOW_BRANCH || operation->flow == FLOW_JUMP ||
                (operation->flow == FLOW_CALL && operation->via == NO_REGISTER);
  if (direct) operation->flags |= OPERATION_RELATIVE;
  if (looks_like_data(encoding)) operation->flags |= OPERATION_IMPLAUSIBLE;
  if (encoding.expects_condition && encoding.size == 2 && operation->flow == FLOW_NEXT &&
      !is_narrow_comparison(encoding.bits))
    operation->form &= (uint8_t)~FORM_SETS_FLAGS;
  arm_make_conditional(description, encoding.condition);
}

// Describes an encoding whose immediate is blank. A second one, with the least immediate, shows which effects
// depend on it. The entry's operand is what to add to an instruction's immediate.
static void describe_shape(Decoder *decoder, Encoding blank, uint32_t least, CachedWord *entry) {
  Description description, stepped;
  describe_encoding(decoder, blank, &description);
  int32_t origin = shape_of(blank).value;
  if (least && description.operation.effect_count) {
    blank.bits |= least;
    describe_encoding(decoder, blank, &stepped);
    int32_t unit = shape_of(blank).value - origin;
    for (size_t i = 0; unit && i < description.operation.effect_count && i < stepped.operation.effect_count;
         i++)
      description.effects[i].operand_scale =
          (int8_t)((stepped.effects[i].offset - description.effects[i].offset) / unit);
  }
  entry->operand = arm_wrap((int64_t)description.operand - origin);
  entry->operation = description_keep(&description, &decoder->arena);
}

static Encoding read_arm(const uint8_t *bytes, bool big_endian, Mode mode) {
  uint32_t bits = (uint32_t)word_read(bytes, 4, big_endian);
  return (Encoding){bits, 4, false, WHEN_ALWAYS, word_field(bits, 31, 24) == 0 && mode & MODE_HAS_FLAGS};
}

// Reads one Thumb instruction's bits and condition, and moves the IT state past it.
static Encoding read_thumb(const uint8_t *bytes, bool big_endian, Mode *mode) {
  Encoding encoding = {(uint32_t)word_read(bytes, 2, big_endian), 2, true, WHEN_ALWAYS, false};
  if (encoding.bits >= 0xe800) {
    encoding.bits = encoding.bits << 16 | (uint32_t)word_read(bytes + 2, 2, big_endian);
    encoding.size = 4;
  }
  unsigned block = *mode >> MODE_IT_SHIFT;
  if (block) {
    encoding.expects_condition = true;
    encoding.condition = (uint8_t)(block >> 4);
    block = block & 7 ? (block & 0xe0) | (block << 1 & 0x1f) : 0;
  }
  if (is_if_then(encoding)) block = encoding.bits & 0xff;
  *mode = (Mode)(MODE_THUMB | block << MODE_IT_SHIFT);
  return encoding;
}

// Thumb's literal loads, and its calls to ARM code, count from pc rounded down to a word.
static bool rounds_pc(Encoding encoding, const Operation *operation) {
  return encoding.thumb && (operation->literal_size || (encoding.bits & 0xf800d000) == 0xf000c000);
}

bool arm_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                Instruction *instruction) {
  bool big_endian = decoder->target->big_endian;
  Encoding encoding =
      *mode & MODE_THUMB ? read_thumb(bytes, big_endian, mode) : read_arm(bytes, big_endian, *mode);
  bool is_astray =
      !encoding.thumb && instruction->address & 2 && instruction->flags & INSTRUCTION_SPECULATIVE;
  if (encoding.size > available || is_astray) return false;
  Shape shape = shape_of(encoding);
  encoding.bits = shape.bits;
  uint64_t context =
      (uint64_t)encoding.condition << 2 | (uint64_t)encoding.expects_condition << 1 | encoding.thumb;
  CachedWord *entry = word_cache_entry(decoder, context << 32 | encoding.bits);
  if (!entry->operation) describe_shape(decoder, encoding, shape.least, entry);
  instruction->operation = entry->operation;
  instruction->operand = arm_wrap((int64_t)entry->operand + shape.value);
  if (rounds_pc(encoding, entry->operation)) instruction->operand -= (int32_t)(instruction->address & 2);
  instruction->size = encoding.size;
  if (encoding.thumb && encoding.bits == SWITCH_TO_ARM && available >= 4) {
    instruction->size = 4; // with the padding that it skips
    *mode = 0;
  }
  if (!encoding.thumb && entry->operation->form & FORM_SETS_FLAGS)
    *mode = entry->operation->flow == FLOW_CALL ? 0 : MODE_HAS_FLAGS;
  return true;
}
