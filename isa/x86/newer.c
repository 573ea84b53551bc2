// Encodings that are newer than the Zydis in use. Their prefixes still give their length.
#include "isa/x86/semantics.h"

enum { VEX = 0xc4, EVEX = 0x62, MAP_WITH_IMMEDIATE = 3, MAP_OF_APX = 4 };

static size_t addressing_size(const uint8_t *modrm) {
  unsigned mod = *modrm >> 6;
  bool has_sib = mod != 3 && (*modrm & 7) == 4;
  bool is_absolute = !mod && (modrm[has_sib] & 7) == 5;
  return 1U + has_sib + (mod == 1 ? 1 : mod == 2 || is_absolute ? 4 : 0);
}

// APX's forms of the old integer instructions keep their immediates.
static size_t apx_immediate_size(const uint8_t *bytes) {
  uint8_t opcode = bytes[4];
  bool is_test = (opcode | 1) == 0xf7 && (bytes[5] >> 3 & 7) < 2;
  size_t full = (bytes[2] & 0x83) == 1 ? 2 : 4;
  if (opcode == 0x81 || opcode == 0x69 || (is_test && opcode & 1)) return full;
  return is_test || memchr("\x80\x83\x6b\xc0\xc1\x24\x2c", opcode, 7);
}

static X86Operand apx_register(unsigned number) {
  return (X86Operand){X86_REGISTER, (uint8_t)(number < 16 ? number : NO_REGISTER), .size = 8};
}

// False where it may write the stack pointer in a way that we cannot follow.
static bool describe_apx(const uint8_t *bytes, Description *description) {
  unsigned rm = (bytes[5] & 7U) | (~bytes[1] >> 2 & 8) | (bytes[1] << 1 & 16);
  unsigned reg = (bytes[5] >> 3 & 7U) | (~bytes[1] >> 4 & 8) | (~bytes[1] & 16);
  unsigned extra = (~bytes[2] >> 3 & 15U) | (bytes[3] & 8 ? 0 : 16);
  bool is_direct = bytes[5] >> 6 == 3;
  bool has_new_destination = bytes[3] & 16;
  if (is_direct && ((bytes[4] == 0xff && (reg & 7) == 6) || bytes[4] == 0x8f)) {
    X86Instruction pair = {x86_find_mnemonic(text_of(bytes[4] == 0xff ? "push2" : "pop2")), 8, .count = 2,
                           .operands = {apx_register(extra), apx_register(rm)}};
    x86_describe(&pair, description);
    return true;
  }
  bool is_group = bytes[4] >= 0x80 && bytes[4] != 0xaf;
  return has_new_destination ? extra != X86_RSP
                             : !(is_direct && rm == X86_RSP) && (is_group || reg != X86_RSP);
}

size_t x86_describe_newer(const uint8_t *bytes, Description *description) {
  if (bytes[0] != VEX && bytes[0] != EVEX) return 0;
  size_t prefix = bytes[0] == VEX ? 3 : 4;
  unsigned map = bytes[1] & (bytes[0] == VEX ? 31 : 7);
  if (!map || map > 7) return 0;
  bool is_apx = bytes[0] == EVEX && map == MAP_OF_APX;
  // It saved any preserved register before it wrote that.
  description->operation.clobbers = REGISTER_RANGE(X86_RAX, X86_RDX) | REGISTER_RANGE(X86_R8, X86_R11);
  if (is_apx && !describe_apx(bytes, description)) description->operation.flags |= OPERATION_UNKNOWABLE;
  size_t immediate = is_apx ? apx_immediate_size(bytes) : map == 7 ? 4 : map == MAP_WITH_IMMEDIATE;
  return prefix + 1 + addressing_size(bytes + prefix + 1) + immediate;
}
