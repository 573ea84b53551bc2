// What the parts of the s390x back end share.
#ifndef ISA_S390X_S390X_H
#define ISA_S390X_S390X_H

#include "isa/isa.h"

enum { R0, R1, R2, R5 = 5, R6, R11 = 11, R13 = 13, R14, R15, F0 };

#define S390X_PRESERVED (REGISTER_RANGE(R6, R13) | REGISTER_RANGE(F0 + 8, F0 + 15))
#define S390X_SCRATCH (REGISTER_RANGE(R0, R5) | REGISTER_RANGE(F0, F0 + 7))

enum {
  FORM_SUM_WITH_MEMORY = 1, // adds to r11 or r15
};

// One statement, as the functions that read it see it.
typedef struct {
  OperandParser *parser;
  Text arguments;
  Operands operands;
  int detail; // from the mnemonic's row
  Description *description;
} S390xStatement;

typedef struct {
  uint8_t base, index; // NO_REGISTER for r0, which adds nothing to an address
  bool is_absolute;
  int64_t displacement;
  int64_t length; // where it has one in place of an index

} S390xAddress;

// An opaque operand where there is none.
const Operand *s390x_operand(const S390xStatement *statement, size_t index);

// A register may be a plain number, which counts from `bank`. NO_REGISTER for one that we do not follow.
uint8_t s390x_register(const S390xStatement *statement, size_t index, uint8_t bank);

// What stands before the base, as in `0(8,%r1)`, is an index or, for some instructions, a length.
S390xAddress s390x_address(const S390xStatement *statement, size_t index, bool has_index);

// Each takes a mnemonic in lower case. The first two return false for one that is not theirs.
bool s390x_read_transfer(Text name, S390xStatement *statement);
bool s390x_read_followed(Text name, S390xStatement *statement);
void s390x_read_other(Text name, const S390xStatement *statement);

// Notes that the last operand is the place to which the instruction refers.
void s390x_take_target(const S390xStatement *statement);

void s390x_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                    Description *description);
bool s390x_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                  Instruction *instruction);

void s390x_refine(InstructionList *list);

#endif
