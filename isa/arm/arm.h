// What the files of the ARM and Thumb ISA share, with each other and with the EHABI emitter.
#ifndef ISA_ARM_ARM_H
#define ISA_ARM_ARM_H

#include "isa/isa.h"

enum {
  ARM_R7 = 7,
  ARM_R9 = 9,
  ARM_FP = 11,
  ARM_IP = 12,
  ARM_SP = 13,
  ARM_LR = 14,
  ARM_PC = 15, // never holds the program counter: effects use it for a jump's target and as a temporary
  ARM_D0 = 16,
  ARM_REGISTER_COUNT = 48,
};

// Register.family. In an operand sN, dN and qN all have the number ARM_D0 + N, so that lists work for each.
enum { FAMILY_CORE = 1, FAMILY_SINGLE, FAMILY_DOUBLE, FAMILY_QUAD };

enum { KEYWORD_LEFT_SHIFT = 1, KEYWORD_OTHER_SHIFT };

// The others carry over from one decoded instruction to the next.
enum {
  MODE_THUMB = 1,
  MODE_HAS_FLAGS = 2, // ARM code has set the flags, since its last call
  MODE_IT_SHIFT = 8,  // the upper byte holds what is left of an IT block
};

// As in the encoding. Flipping the lowest bit gives the opposite condition.
enum { WHEN_EQUAL = 0, WHEN_NOT_EQUAL = 1, WHEN_ALWAYS = 14 };

// Operation.form holds any condition, counted from FORM_FIRST_CONDITION; one of the kinds below; and a flag.
enum {
  FORM_FIRST_CONDITION = 2,
  FORM_CONDITION = 0x0f,
  FORM_KIND = 0x70,
  FORM_LINKS = 1 << 4,          // points lr at the code after the next instruction
  FORM_ADDRESS = 2 << 4,        // adr lr, ...
  FORM_BYTE_TABLE = 3 << 4,     // tbb [pc, ...]
  FORM_HALFWORD_TABLE = 4 << 4, // tbh [pc, ...]
  FORM_WORD_TABLE = 5 << 4,     // a jump that a table of words may follow
  FORM_IF_THEN = 6 << 4,        // `it`, as a mnemonic
  FORM_SETS_FLAGS = 0x80,
};

static inline int arm_form_kind(const Operation *operation) { return operation->form & FORM_KIND; }

// One statement, as its describer sees it.
typedef struct {
  const struct Mnemonic *mnemonic;
  Operands operands;
  Text arguments;
  OperandParser *parser;
  bool thumb, sets_flags;
  Description *description;
} Statement;

typedef void Describer(Statement *statement);

enum {
  TRAIT_MAY_SET_FLAGS = 1 << 0, // takes the suffix `s`
  TRAIT_SETS_FLAGS = 1 << 1,
  TRAIT_LOADS = 1 << 2,
  TRAIT_DESCENDS = 1 << 3,    // a block transfer goes towards lower addresses
  TRAIT_STEPS_FIRST = 1 << 4, // and moves its address before each register
  TRAIT_ON_STACK = 1 << 5,    // its base is `sp!`, left unwritten
  TRAIT_SPARE_WORD = 1 << 6,  // fstmx and fldmx take one more word than their registers
  TRAIT_OWN_SYNTAX = 1 << 7,  // its describer parses the arguments
};

typedef struct Mnemonic {
  const char *name;
  Describer *describe;
  uint8_t traits;
  uint8_t detail; // the describer's own: a size, a mask of operands or a form
} Mnemonic;

// What a mnemonic's suffixes say.
typedef struct {
  const Mnemonic *mnemonic; // NULL for one that is not in the table
  uint8_t condition;
  uint8_t width; // by `.n` or `.w`; else 0
  bool sets_flags;
} Spelling;

Spelling arm_read_mnemonic(Text mnemonic);
uint8_t arm_read_condition(Text name); // WHEN_ALWAYS for any other name

// The d registers that hold these vector registers; core registers stand for themselves.
RegisterSet arm_storage(RegisterSet numbers, uint8_t family);
RegisterSet arm_operand_storage(const Operand *operand);

// The operand at `index`, or an opaque one where the statement has too few.
const Operand *arm_operand(const Statement *statement, size_t index);

// The number of a core register whose value the analysis follows, so not pc; else NO_REGISTER.
static inline uint8_t arm_followed(Register reg) {
  return reg.family == FAMILY_CORE && reg.number < ARM_PC ? reg.number : NO_REGISTER;
}

// How far ahead of an instruction pc reads.
static inline int arm_pc_bias(bool thumb) { return thumb ? 4 : 8; }

// Registers have 32 bits, so 0xfffffff0 is -16.
static inline int32_t arm_wrap(int64_t value) { return (int32_t)(uint32_t)value; }

static inline int32_t arm_rotate(uint32_t value, unsigned right) {
  return (int32_t)(uint32_t)((uint64_t)value * 0x100000001U >> right);
}

void arm_make_conditional(Description *description, uint8_t condition);

// describe.c
Describer arm_describe_writes, arm_describe_unlisted, arm_describe_padding, arm_describe_trap,
    arm_describe_breakpoint, arm_describe_system_call, arm_describe_branch, arm_describe_test_and_branch,
    arm_describe_call, arm_describe_call_and_exchange, arm_describe_exchange, arm_describe_table_branch,
    arm_describe_exception_return, arm_describe_vector_move, arm_describe_status_read;

// arithmetic.c
Describer arm_describe_move, arm_describe_move_not, arm_describe_move_top, arm_describe_add,
    arm_describe_subtract, arm_describe_reverse_subtract, arm_describe_negate, arm_describe_or,
    arm_describe_shift, arm_describe_clear, arm_describe_and, arm_describe_compare, arm_describe_address;

// memory.c
void arm_write_back(const Statement *statement, size_t position); // of the address at that operand
Describer arm_describe_transfer, arm_describe_block, arm_describe_structure, arm_describe_store_exclusive;

// conditions.c
Describer arm_describe_if_then;
void arm_refine_if_then(InstructionList *list, size_t index);
void arm_mark_runs(InstructionList *list);

// refine.c: gives an instruction an operation of its own, with this flow.
Operation *arm_vary(InstructionList *list, size_t index, Flow flow);

void arm_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                  Description *description);
bool arm_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                Instruction *instruction);
size_t arm_inline_table_size(const InstructionList *list, const uint8_t *bytes, size_t available);
Text arm_callee_name(const InstructionList *list, size_t index);
bool arm_calls_switch_helper(const InstructionList *list, size_t index);
void arm_refine(InstructionList *list);

extern const Isa isa_arm;

#endif
