// Decodes MIPS32 machine code, up to release 5.
#include "isa/mips/mips.h"
#include "isa/word_decoder.h"

#include <capstone/capstone.h>

// The major opcodes, bits 31 to 26, as sets.
#define OPCODES(first, last) REGISTER_RANGE(first, last)
#define JUMPS (OPCODES(0x02, 0x03) | OPCODES(0x1d, 0x1d))
#define BRANCHES (OPCODES(0x01, 0x01) | OPCODES(0x04, 0x07) | OPCODES(0x14, 0x17))
#define FLOAT_BRANCH_FORMATS (OPCODES(0x08, 0x0b) | OPCODES(0x0f, 0x0f) | OPCODES(0x18, 0x1f))
#define EXTENSIONS (OPCODES(0x10, 0x13) | OPCODES(0x1c, 0x1f)) // which Capstone knows only in part
#define WITH_IMMEDIATE (OPCODES(0x08, 0x0e) | OPCODES(0x20, 0x3f))

enum { COPROCESSOR_1 = 0x11, COPROCESSOR_2, BRANCH_FORMAT = 0x08 };

// Coprocessors and MSA have branches of their own.
static bool is_branch(uint32_t word) {
  uint32_t opcode = word >> 26, format = word_field(word, 25, 21);
  if (opcode == COPROCESSOR_1) return FLOAT_BRANCH_FORMATS >> format & 1;
  return opcode == COPROCESSOR_2 ? format == BRANCH_FORMAT : BRANCHES >> opcode & 1;
}

static const Operation *translate(Decoder *decoder, uint32_t word, Mode mode) {
  const uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24)};
  Description description;
  description_start(&description);
  Disassembly text;
  // Capstone lacks MIPS-3D's branches, and takes some newer instructions for MIPS I's coprocessor branches.
  bool known = word_disassemble(decoder, CS_ARCH_MIPS, CS_MODE_MIPS32, bytes, sizeof bytes, &text) &&
               !text_starts_with(text.mnemonic, "bc0") && !text_starts_with(text.mnemonic, "bc3");
  bool is_other_branch = !known && is_branch(word) && word >> 26 == COPROCESSOR_1;
  if (is_other_branch) text = (Disassembly){text_of("bc1t"), text_of("0")};
  if (known || is_other_branch)
    mips_describe(decoder->target, decoder->parser, text.mnemonic, text.arguments, mode, &description);
  else
    description.operation = (Operation){.via = NO_REGISTER,
                                        .flags = EXTENSIONS >> (word >> 26) & 1 ? 0 : OPERATION_IMPLAUSIBLE,
                                        .clobbers = REGISTER_RANGE(AT, S0 - 1)};
  if (is_branch(word) && description.operation.flow != FLOW_NEXT)
    description.operation.flags |= OPERATION_RELATIVE;
  for (size_t i = 0; i < description.operation.effect_count; i++)
    description.effects[i].operand_scale = WITH_IMMEDIATE >> (word >> 26) & 1;
  return description_keep(&description, &decoder->arena);
}

bool mips_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                 Instruction *instruction) {
  if (available < 4 || (*mode & (MODE_MIPS16 | MODE_MICROMIPS | MODE_RELEASE_6))) return false;
  uint32_t word = (uint32_t)word_read(bytes, 4, decoder->target->big_endian), opcode = word >> 26;
  // An immediate's top bit stays in the key, so that the rest adds to it whether it is a sign or not.
  uint32_t cleared = WITH_IMMEDIATE >> opcode & 1 ? 0x7fff : JUMPS >> opcode & 1 ? 0x3ffffff : 0;
  instruction->operand = (int32_t)(word & cleared & 0x7fff);
  if (is_branch(word)) {
    cleared = 0xffff;
    instruction->operand = 4 + 4 * word_signed_field(word, 15, 0);
  }
  Mode relevant = (*mode & MODE_WIDE_FLOATS) | MODE_NOREORDER;
  CachedWord *cached = word_cache_entry(decoder, (uint64_t)relevant << 32 | (word & ~cleared));
  if (!cached->operation) cached->operation = translate(decoder, word & ~cleared, relevant);
  instruction->operation = cached->operation;
  instruction->size = 4;
  return true;
}
