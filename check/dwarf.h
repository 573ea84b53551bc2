// The machine that `.cfi_*` directives and the bytes of `.cfi_escape` both drive.
#ifndef CHECK_DWARF_H
#define CHECK_DWARF_H

#include "check/rules.h"

// DW_CFA_* opcodes, by their numbers in the DWARF standard.
typedef enum {
  CFA_NOP = 0x00,
  CFA_OFFSET = 0x05,
  CFA_RESTORE = 0x06,
  CFA_UNDEFINED = 0x07,
  CFA_SAME_VALUE = 0x08,
  CFA_REGISTER = 0x09,
  CFA_REMEMBER_STATE = 0x0a,
  CFA_RESTORE_STATE = 0x0b,
  CFA_DEFINE = 0x0c,
  CFA_DEFINE_REGISTER = 0x0d,
  CFA_DEFINE_OFFSET = 0x0e,
  CFA_DEFINE_EXPRESSION = 0x0f,
  CFA_EXPRESSION = 0x10,
  CFA_VALUE_OFFSET = 0x14,
  CFA_VALUE_EXPRESSION = 0x16,
  CFA_NEGATE_SIGNING = 0x2d,
  CFA_ADVANCE_ONE = 0x41,
  CFA_UNREADABLE = 0x100,
} CfaOpcode;

typedef struct {
  CfaOpcode opcode;
  uint8_t reg, other; // NO_REGISTER for one that the analysis does not follow
  int64_t offset;     // in bytes
  Formula expression;
} CfaStep;

typedef struct {
  const uint8_t *next, *end;
  bool overrun;
} ByteStream;

// Decodes one instruction of a call frame program.
CfaStep dwarf_decode_step(ByteStream *bytes, const Target *target);

// NO_REGISTER for a number that means none of the registers that the analysis follows.
uint8_t dwarf_register(const Isa *isa, int64_t number);

// The unit of the offsets in an escape, as GNU as sets it.
int dwarf_data_alignment(const Isa *isa);

#endif
