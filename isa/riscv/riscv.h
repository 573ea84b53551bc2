// What the parts of the RISC-V back end share.
#ifndef ISA_RISCV_RISCV_H
#define ISA_RISCV_RISCV_H

#include "isa/isa.h"

enum { ZERO, RA, SP, GP, T0 = 5, T1, S0 = 8, S1, A0, A1, A7 = 17, S2, S11 = 27, F0 = 32 };

#define RISCV_S_REGISTERS (REGISTER_RANGE(S0, S1) | REGISTER_RANGE(S2, S11))
#define RISCV_PRESERVED (RISCV_S_REGISTERS | RISCV_S_REGISTERS << F0)
#define RISCV_SCRATCH (~RISCV_PRESERVED & ~REGISTER_RANGE(ZERO, T0 - 1))

enum {
  MODE_EMBEDDED = 1 << 0, // RV32E, whose frames are aligned to a word
  MODE_PUSH_POP = 1 << 1, // Zcmp, which takes over the encodings of `c.fsdsp`
};

enum { CSR_VLENB = 0xc22 };

enum { FORM_SIDE_CALL = 1 }; // a call that links through another register than ra

typedef enum {
  ACTION_NONE,
  ACTION_NOP,
  ACTION_WRITE,      // rd = unknown
  ACTION_WRITE_PAIR, // and rs1 too
  ACTION_UNKNOWN,    // an encoding of no standard extension

  ACTION_ADDI, // from here to ACTION_STORE, the first effect takes the immediate
  ACTION_ADDIW,
  ACTION_ORI,
  ACTION_SLLI,
  ACTION_LOAD,
  ACTION_STORE,

  ACTION_ADD,
  ACTION_SUB,
  ACTION_MUL,
  ACTION_SHIFT_ADD, // Zba; `size` is the shift
  ACTION_SET_BIT,   // Zbs; `size` is the bit
  ACTION_VECTOR_LENGTH,

  ACTION_BEQ, // from here to ACTION_JAL, there is a target
  ACTION_BNE,
  ACTION_BRANCH,
  ACTION_JAL, // rs1 is the register that a far jump destroys

  ACTION_JALR,
  ACTION_ECALL,
  ACTION_EBREAK,
  ACTION_UNIMP,
  ACTION_TRAP_RETURN,
  ACTION_PUSH, // rs1 counts the s registers; the immediate is the size of the frame
  ACTION_POP,
  ACTION_POP_RETURN,
} Action;

// An instruction, from text or from bits, with its aliases and compressed forms undone. Unused registers are
// ZERO.
typedef struct {
  uint8_t action, rd, rs1, rs2, size;
  int64_t immediate;
} Fields;

static inline bool riscv_has_target(const Fields *fields) {
  return fields->action >= ACTION_BEQ && fields->action <= ACTION_JAL;
}

// The first takes an encoding of either length.
Fields riscv_read_bits(uint32_t word, uint8_t word_size, Mode mode);
Fields riscv_read_compressed(uint32_t word, uint8_t word_size, Mode mode);

void riscv_act(const Fields *fields, uint8_t word_size, Description *description);

// The effects of __riscv_save_N or __riscv_restore_N, where N is `count`.
void riscv_act_as_millicode(bool restores, unsigned count, uint8_t word_size, Mode mode,
                            Description *description);

// Does the same for a routine's name; false for any other name.
bool riscv_describe_millicode(Text name, uint8_t word_size, Mode mode, Description *description);

// How many s registers, from s0 up, it takes to cover those in the set.
unsigned riscv_saved_count(RegisterSet registers);

void riscv_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                    Description *description);
bool riscv_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                  Instruction *instruction);
void riscv_refine_millicode(InstructionList *list);

#endif
