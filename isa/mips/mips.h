// What the parts of the MIPS back end share.
#ifndef ISA_MIPS_MIPS_H
#define ISA_MIPS_MIPS_H

#include "isa/isa.h"

enum { ZERO, AT, V0, A0 = 4, A3 = 7, S0 = 16, S7 = 23, T8, T9, GP = 28, SP, FP, RA, F0 };

#define MIPS_PRESERVED (REGISTER_RANGE(S0, S7) | REGISTER_BIT(FP) | REGISTER_RANGE(F0 + 20, F0 + 31))
#define MIPS_SCRATCH (~MIPS_PRESERVED & ~(REGISTER_BIT(ZERO) | REGISTER_BIT(SP) | REGISTER_BIT(RA)))

// The lowest bits are a stack for `.set push`, MODE_PUSHED_BITS a level.
enum {
  MODE_NOREORDER = 1 << 0,
  MODE_MIPS16 = 1 << 1,
  MODE_PUSHED_BITS = 2,
  MODE_STACK = (1 << 13) - 1,
  MODE_MICROMIPS = 1 << 13,
  MODE_RELEASE_6 = 1 << 14,
  MODE_WIDE_FLOATS = 1 << 15, // fp=64: an odd float register is not half of an even one
};

enum {
  FORM_LIKELY = 1, // a branch whose delay slot runs only if it is taken
  FORM_CALLEE,     // loads $25 with the address of Instruction.symbol
};

// One statement, as the functions that read it see it.
typedef struct {
  const Target *target;
  Mode mode;
  Operands operands;
  int detail; // from the mnemonic's row
  Description *description;
} MipsStatement;

typedef struct {
  const char *name;
  void (*read)(const MipsStatement *statement);
  int detail;
} MipsMnemonic;

// An opaque operand where there is none.
const Operand *mips_operand(const MipsStatement *statement, size_t index);

// NO_REGISTER where the operand is not a register that we follow.
uint8_t mips_register(const MipsStatement *statement, size_t index);

// The instructions that change the flow, by their names in lower case; NULL for others.
const MipsMnemonic *mips_find_transfer(Text name);

void mips_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                   Description *description);
bool mips_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                 Instruction *instruction);
void mips_refine(InstructionList *list);

#endif
