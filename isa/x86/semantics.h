// An x86 instruction with its spelling taken away, and what it does.
#ifndef ISA_X86_SEMANTICS_H
#define ISA_X86_SEMANTICS_H

#include "isa/x86/x86.h"

enum { X86_MODE_INTEL = 1, X86_MODE_BARE_REGISTERS = 2, X86_MODE_OTHER_WIDTH = 4, X86_MODE_WIDE = 8 };

typedef enum {
  X86_WRITES_FIRST, // any mnemonic that is not listed
  X86_READS,
  X86_WRITES_TWO,
  X86_IMPLICIT, // reads its operands, and writes the registers in its row
  X86_STRING,   // the same; but with a register operand `movsd` and `movsb` are plain moves
  X86_MULTIPLY,
  X86_MOVE,
  X86_EXCHANGE,
  X86_LOAD_ADDRESS,
  X86_ADD,
  X86_SUBTRACT,
  X86_INCREMENT,
  X86_DECREMENT,
  X86_AND,
  X86_XOR,
  X86_IDLE_WITH_ZERO, // or, shl: fences and stack probes use them on live slots
  X86_COMPARE,
  X86_PUSH,
  X86_POP,
  X86_PUSH_ALL,
  X86_POP_ALL,
  X86_ENTER,
  X86_LEAVE,
  X86_CALL,
  X86_JUMP,
  X86_BRANCH,
  X86_BRANCH_EQUAL,
  X86_BRANCH_NOT_EQUAL,
  X86_RETURN,
  X86_TRAP,
  X86_BREAKPOINT,
  X86_INTERRUPT,
  X86_SYSTEM_CALL,
  X86_NOP,
  X86_PREFIX,
} X86Kind;

typedef struct {
  const char *name;
  X86Kind kind;
  RegisterSet implicit;
  uint8_t size; // of what it moves, where the name alone says so
} X86Mnemonic;

// NULL for a mnemonic that is not listed. `name` is in lower case, with no size suffix.
const X86Mnemonic *x86_find_mnemonic(Text name);

typedef struct {
  enum { X86_REGISTER, X86_MEMORY, X86_IMMEDIATE } kind;
  uint8_t reg;   // or the base; NO_REGISTER where there is none that we follow
  uint8_t size;  // 0 where the operand does not say
  bool is_known; // `value` is the immediate, or the whole distance from the base
  bool varies;   // Instruction.operand stands for `value`
  bool is_high_byte, is_rip_relative;
  int64_t value;
} X86Operand;

enum { X86_MAX_OPERANDS = 5 };

typedef struct {
  const X86Mnemonic *mnemonic; // may be NULL
  uint8_t word_size;
  uint8_t size; // by a suffix or a prefix; 0 where there is none
  bool has_rex_w;
  size_t count;
  X86Operand operands[X86_MAX_OPERANDS]; // destination first; a direct target is an immediate
} X86Instruction;

void x86_describe(const X86Instruction *instruction, Description *description);

// text.c
NameMeaning x86_classify_name(Text name, Mode mode);
void x86_describe_text(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                       Description *description);

// bytes.c
bool x86_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                Instruction *instruction);
void x86_free_cache(void *cache);

// newer.c: for 64-bit code; returns the length, or 0.
size_t x86_describe_newer(const uint8_t *bytes, Description *description);

// idioms.c
void x86_refine(InstructionList *list);
void x86_apply_helper(Text name, uint8_t word_size, Description *description);

#endif
