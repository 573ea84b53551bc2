// Decodes RISC-V machine code, and reads its 32-bit encodings as Fields.
#include "isa/riscv/riscv.h"
#include "isa/word_decoder.h"

// Bits 6 to 2.
enum {
  OPCODE_LOAD,
  OPCODE_LOAD_FLOAT,
  OPCODE_FENCE = 3,
  OPCODE_IMMEDIATE,
  OPCODE_AUIPC,
  OPCODE_IMMEDIATE_WORD,
  OPCODE_STORE = 8,
  OPCODE_STORE_FLOAT,
  OPCODE_ATOMIC = 11,
  OPCODE_REGISTER,
  OPCODE_LUI,
  OPCODE_REGISTER_WORD,
  OPCODE_FMADD = 16,
  OPCODE_FMSUB,
  OPCODE_FNMSUB,
  OPCODE_FNMADD,
  OPCODE_FLOAT,
  OPCODE_VECTOR,
  OPCODE_BRANCH = 24,
  OPCODE_JALR,
  OPCODE_JAL = 27,
  OPCODE_SYSTEM,
  OPCODE_VECTOR_CRYPTO,
  OPCODE_COUNT = 32,
};

enum { WORD_NOP = 0x13, WORD_ECALL = 0x73, WORD_EBREAK = 0x00100073 };
#define WORD_UNIMP 0xc0001073U

typedef enum { FORMAT_R, FORMAT_I, FORMAT_S, FORMAT_B, FORMAT_U, FORMAT_J } Format;

// Where an opcode keeps an immediate that has no bearing on what kind of instruction it is.
static const uint8_t formats[OPCODE_COUNT] = {[OPCODE_LOAD] = FORMAT_I,
                                              [OPCODE_LOAD_FLOAT] = FORMAT_I,
                                              [OPCODE_IMMEDIATE] = FORMAT_I,
                                              [OPCODE_JALR] = FORMAT_I,
                                              [OPCODE_IMMEDIATE_WORD] = FORMAT_I,
                                              [OPCODE_STORE] = FORMAT_S,
                                              [OPCODE_STORE_FLOAT] = FORMAT_S,
                                              [OPCODE_BRANCH] = FORMAT_B,
                                              [OPCODE_AUIPC] = FORMAT_U,
                                              [OPCODE_LUI] = FORMAT_U,
                                              [OPCODE_JAL] = FORMAT_J};

static const uint32_t immediate_bits[] = {0, 0xfff00000, 0xfe000f80, 0xfe000f80, 0xfffff000, 0xfffff000};

static unsigned opcode_of(uint32_t word) { return word_field(word, 6, 2); }
static unsigned function_of(uint32_t word) { return word_field(word, 14, 12); }
static uint8_t rd_of(uint32_t word) { return (uint8_t)word_field(word, 11, 7); }
static uint8_t rs1_of(uint32_t word) { return (uint8_t)word_field(word, 19, 15); }
static uint8_t rs2_of(uint32_t word) { return (uint8_t)word_field(word, 24, 20); }

// Works out every format's immediate, as that is faster than a branch that cannot be predicted.
static int32_t immediate_of(uint32_t word, Format format) {
  uint32_t sign = (uint32_t)word_signed_field(word, 31, 31);
  uint32_t wide = (uint32_t)word_signed_field(word, 31, 20), split = (wide & ~31U) | rd_of(word);
  const uint32_t immediates[] = {
      [FORMAT_I] = wide,
      [FORMAT_S] = split,
      [FORMAT_B] = (split & ~0x801U) | (split & 1) << 11,
      [FORMAT_U] = word & ~0xfffU,
      [FORMAT_J] = sign << 20 | (word & 0xff000) | (wide & 1) << 11 | (wide & 0x7fe),
  };
  return (int32_t)immediates[format];
}

static Fields writes(unsigned reg) { return (Fields){ACTION_WRITE, .rd = (uint8_t)reg}; }
static Fields only(Action action) { return (Fields){.action = (uint8_t)action}; }

static Fields read_access(uint32_t word) {
  unsigned width = function_of(word), bank = opcode_of(word) & 1 ? F0 : 0;
  if (bank && (width == 0 || width > 4)) return only(ACTION_NONE); // a vector
  Fields fields = {ACTION_STORE, .rs1 = rs1_of(word), .size = (uint8_t)(1U << width)};
  if (opcode_of(word) >= OPCODE_STORE) {
    fields.rs2 = (uint8_t)(bank + rs2_of(word));
    return bank || width < 4 ? fields : only(ACTION_UNKNOWN);
  }
  fields.action = ACTION_LOAD;
  if (!bank) fields.size = (uint8_t)(1U << (width & 3));
  fields.rd = (uint8_t)(bank + rd_of(word));
  return fields;
}

static Fields read_immediate_arithmetic(uint32_t word) {
  static const uint8_t actions[8] = {ACTION_ADDI,  ACTION_SLLI,  ACTION_WRITE, ACTION_WRITE,
                                     ACTION_WRITE, ACTION_WRITE, ACTION_ORI,   ACTION_WRITE};
  if (word == WORD_NOP) return only(ACTION_NOP);
  if (function_of(word) == 1 && word >> 26 == 0x0a)
    return (Fields){ACTION_SET_BIT, rd_of(word), rs1_of(word), .size = (uint8_t)word_field(word, 25, 20)};
  if (function_of(word) == 1 && word >> 26) return writes(rd_of(word));
  return (Fields){actions[function_of(word)], rd_of(word), .rs1 = rs1_of(word)};
}

static Fields read_register_arithmetic(uint32_t word) {
  Fields fields = {ACTION_WRITE, rd_of(word), rs1_of(word), rs2_of(word),
                   .size = (uint8_t)(function_of(word) / 2)};
  switch (word >> 25 << 4 | function_of(word)) {
  case 0x000: fields.action = ACTION_ADD; break;
  case 0x010: fields.action = ACTION_MUL; break;
  case 0x102:
  case 0x104:
  case 0x106: fields.action = ACTION_SHIFT_ADD; break;
  case 0x200: fields.action = ACTION_SUB; break;
  default: break;
  }
  return fields;
}

static Fields read_float(uint32_t word) {
  enum { SIGN = 0x04, COMPARE = 0x14, TO_INTEGER = 0x18, MOVE_OUT = 0x1c, MOVE_IN = 0x1e, DOUBLE = 1 };
  unsigned kind = word >> 27;
  uint8_t rd = (uint8_t)(rd_of(word) + (kind == COMPARE || kind == TO_INTEGER || kind == MOVE_OUT ? 0 : F0));
  bool moves = kind == SIGN ? rs1_of(word) == rs2_of(word) : (kind | 2) == MOVE_IN && rs2_of(word) == 0;
  if (!moves || function_of(word) || word_field(word, 26, 25) != DOUBLE) return writes(rd);
  return (Fields){ACTION_ADDI, rd, .rs1 = (uint8_t)(rs1_of(word) + (kind == MOVE_IN ? 0 : F0))};
}

static Fields read_vector(uint32_t word) {
  enum { FLOAT = 1, MASK = 2, CONFIGURE = 7, TO_SCALAR = 0x10 };
  unsigned kind = function_of(word);
  if (kind == CONFIGURE || (kind == MASK && word >> 26 == TO_SCALAR)) return writes(rd_of(word));
  return kind == FLOAT && word >> 26 == TO_SCALAR ? writes(F0 + rd_of(word)) : only(ACTION_NONE);
}

static Fields read_branch(uint32_t word) {
  static const uint8_t actions[8] = {ACTION_BEQ,    ACTION_BNE,    ACTION_UNKNOWN, ACTION_UNKNOWN,
                                     ACTION_BRANCH, ACTION_BRANCH, ACTION_BRANCH,  ACTION_BRANCH};
  return (Fields){actions[function_of(word)], .rs1 = rs1_of(word), .rs2 = rs2_of(word)};
}

static Fields read_system(uint32_t word) {
  if (word == WORD_ECALL) return only(ACTION_ECALL);
  if (word == WORD_EBREAK) return only(ACTION_EBREAK);
  if (word == WORD_UNIMP) return only(ACTION_UNIMP);
  if ((word & 0x05ffffff) == 0x00200073 || word == 0x7b200073) return only(ACTION_TRAP_RETURN);
  if (word >> 20 == CSR_VLENB && function_of(word) == 2)
    return (Fields){ACTION_VECTOR_LENGTH, .rd = rd_of(word)};
  return writes(rd_of(word));
}

// Leaves the immediate out.
static Fields read_word(uint32_t word) {
  switch (opcode_of(word)) {
  case OPCODE_LOAD:
  case OPCODE_LOAD_FLOAT:
  case OPCODE_STORE:
  case OPCODE_STORE_FLOAT: return read_access(word);
  case OPCODE_IMMEDIATE: return read_immediate_arithmetic(word);
  case OPCODE_IMMEDIATE_WORD:
    return (Fields){function_of(word) ? ACTION_WRITE : ACTION_ADDIW, rd_of(word), .rs1 = rs1_of(word)};
  case OPCODE_REGISTER: return read_register_arithmetic(word);
  case OPCODE_LUI: return (Fields){ACTION_ADDI, .rd = rd_of(word)};
  case OPCODE_AUIPC:
  case OPCODE_ATOMIC:
  case OPCODE_REGISTER_WORD: return writes(rd_of(word));
  case OPCODE_FMADD:
  case OPCODE_FMSUB:
  case OPCODE_FNMSUB:
  case OPCODE_FNMADD: return writes(F0 + rd_of(word));
  case OPCODE_FLOAT: return read_float(word);
  case OPCODE_VECTOR: return read_vector(word);
  case OPCODE_FENCE:
  case OPCODE_VECTOR_CRYPTO: return only(ACTION_NONE);
  case OPCODE_BRANCH: return read_branch(word);
  case OPCODE_JAL: return (Fields){ACTION_JAL, .rd = rd_of(word)};
  case OPCODE_JALR: return (Fields){ACTION_JALR, rd_of(word), .rs1 = rs1_of(word)};
  case OPCODE_SYSTEM: return read_system(word);
  default: return (Fields){ACTION_UNKNOWN, .rd = rd_of(word)};
  }
}

Fields riscv_read_bits(uint32_t word, uint8_t word_size, Mode mode) {
  if ((word & 3) != 3) return riscv_read_compressed(word & 0xffff, word_size, mode);
  Fields fields = read_word(word);
  fields.immediate = immediate_of(word, formats[opcode_of(word)]);
  return fields;
}

// Makes the operation for all instructions that differ from these fields only in Instruction.operand.
static void remember(Decoder *decoder, Fields fields, CachedWord *cached) {
  Description description;
  description_start(&description);
  if (fields.action < ACTION_PUSH) {
    cached->operand = (int32_t)fields.immediate;
    fields.immediate = 0;
  }
  riscv_act(&fields, decoder->target->isa->word_size, &description);
  if (fields.action >= ACTION_ADDI && fields.action <= ACTION_STORE && description.operation.effect_count)
    description.effects[0].operand_scale = 1;
  if (riscv_has_target(&fields)) description.operation.flags |= OPERATION_RELATIVE;
  cached->operation = description_keep(&description, &decoder->arena);
}

// `auipc` and a `jalr` through its result are one instruction, as `call` and `tail` are.
static bool decode_far_jump(Decoder *decoder, uint32_t first, uint32_t second, Instruction *instruction) {
  if ((second & 0x707f) != (OPCODE_JALR << 2 | 3) || rs1_of(second) != rd_of(first)) return false;
  CachedWord *cached = word_cache_entry(decoder, (uint64_t)1 << 32 | (second & ~immediate_bits[FORMAT_I]));
  if (!cached->operation)
    remember(decoder, (Fields){ACTION_JAL, rd_of(second), .rs1 = rs1_of(second)}, cached);
  instruction->operation = cached->operation;
  instruction->operand =
      (int32_t)((uint32_t)immediate_of(first, FORMAT_U) + (uint32_t)immediate_of(second, FORMAT_I));
  instruction->size = 8;
  return true;
}

bool riscv_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                  Instruction *instruction) {
  uint32_t word = (uint32_t)word_read(bytes, 4, false);
  if ((word & 3) != 3) {
    word &= 0xffff;
    CachedWord *cached = word_cache_entry(decoder, (uint64_t)*mode << 16 | word);
    if (!cached->operation)
      remember(decoder, riscv_read_compressed(word, decoder->target->isa->word_size, *mode), cached);
    instruction->operation = cached->operation;
    instruction->operand = cached->operand;
    instruction->size = 2;
    return available >= 2;
  }
  if ((word & 0x7f) == 0x7f) return false;
  if (opcode_of(word) == OPCODE_AUIPC && available >= 8 &&
      decode_far_jump(decoder, word, (uint32_t)word_read(bytes + 4, 4, false), instruction))
    return true;

  Format format = formats[opcode_of(word)];
  uint32_t key = word & ~immediate_bits[format];
  // The immediate tells `nop` from other sums, and `slli` from the instructions on single bits.
  if (key == WORD_NOP || ((word & 0x707f) == 0x1013 && word >> 26)) key = word;
  CachedWord *cached = word_cache_entry(decoder, key);
  if (!cached->operation) remember(decoder, read_word(key), cached);
  instruction->operation = cached->operation;
  instruction->operand = immediate_of(word, format);
  instruction->size = (word & 0x1f) != 0x1f ? 4 : word & 0x20 ? 8 : 6;
  return available >= instruction->size;
}
