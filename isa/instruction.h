// The boundary between the ISAs and the analysis: what an instruction does, in a few generic effects.
#ifndef ISA_INSTRUCTION_H
#define ISA_INSTRUCTION_H

#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Symbol Symbol;

// Each ISA numbers the registers that matter from 0, densely.
enum { MAX_REGISTERS = 64, NO_REGISTER = 255 };
typedef uint64_t RegisterSet;

#define REGISTER_BIT(number) ((RegisterSet)1 << (number))
#define REGISTER_RANGE(first, last) ((~(RegisterSet)0 >> (63 - (last))) & (~(RegisterSet)0 << (first)))
#define REGISTERS_EACH(number, set)                                                                          \
  for (RegisterSet number##_rest = (set), number = 0;                                                        \
       number##_rest && ((number) = (RegisterSet)__builtin_ctzll(number##_rest), true);                      \
       number##_rest &= number##_rest - 1)

static inline bool registers_have(RegisterSet set, uint64_t number) {
  return number < MAX_REGISTERS && (set >> number & 1);
}

// The assembler's state that changes how text or bytes are read (Intel syntax, Thumb). Its bits are the
// ISA's.
typedef uint16_t Mode;

// An effect whose `reg` is NO_REGISTER writes no register; a STORE of it stores an unknown value.
typedef enum {
  EFFECT_SET,       // reg = base + offset; just offset where base is NO_REGISTER
  EFFECT_ADD,       // reg = base + other + offset
  EFFECT_SUBTRACT,  // reg = base - other
  EFFECT_OR,        // reg = base | offset, for constants
  EFFECT_SHIFT,     // reg = base << offset, for constants
  EFFECT_MULTIPLY,  // reg = base * other, for constants
  EFFECT_INSERT,    // `size` bits of reg, from bit `other` up, become offset; for constants
  EFFECT_ALIGN,     // reg = base, rounded down by an unknown amount
  EFFECT_FROM_CFA,  // reg = the CFA + offset; for Isa.refine, where the code around shows it
  EFFECT_FORGET,    // reg = unknown, in order with the other effects
  EFFECT_LOAD,      // reg = the `size` bytes at base + other + offset; `other` may be NO_REGISTER
  EFFECT_STORE,     // the `size` bytes at base + other + offset = reg
  EFFECT_SCALE,     // reg = base + offset * the ISA's run-time unit (SVE's vector granule)
  EFFECT_COMPARE,   // the block's branch tests reg against base; only needed where one is a stack pointer
  EFFECT_SIGN,      // the return address becomes as the Signing in offset says
  EFFECT_NEW_STACK, // where reg holds the constant offset, execution may go on with another stack (clone)
} EffectKind;

typedef enum { SIGNING_NONE, SIGNING_KEY_A, SIGNING_KEY_B } Signing;

typedef struct {
  uint8_t kind, reg, base, other, size;
  int8_t operand_scale; // offset grows by this times Instruction.operand, so that one Operation fits many
  int32_t offset;
} Effect;

typedef enum {
  FLOW_NEXT,
  FLOW_CALL,     // clobbers the convention's scratch registers and its link register, then goes on
  FLOW_BRANCH,   // to its target, or on
  FLOW_JUMP,     // to its target
  FLOW_INDIRECT, // a jump table, a tail call, or a return if `via` holds the return address
  FLOW_RETURN,   // after its effects the stack pointer is as at entry; x86's `ret` has no effects
  FLOW_TRAP,     // goes nowhere
} Flow;

typedef enum { CONDITION_OTHER, CONDITION_EQUAL, CONDITION_NOT_EQUAL } Condition;

enum {
  OPERATION_PADDING = 1 << 0,     // fills gaps between code: nop, int3
  OPERATION_CONDITIONAL = 1 << 1, // its effects and its flow happen together or not at all
  OPERATION_RELATIVE = 1 << 2,    // its target or literal is Instruction.operand bytes from its own start
  OPERATION_DELAYED = 1 << 3,     // the next instruction is its delay slot; Isa.refine must resolve that
  OPERATION_PRESERVING = 1 << 4,  // a call that changes only what its effects and clobbers say
  OPERATION_IMPLAUSIBLE = 1 << 5, // valid, but in words of unknown purpose a sign of data
  OPERATION_UNKNOWABLE = 1 << 6,  // anything may have happened to the frame
  OPERATION_RESUMES = 1 << 7,     // a trap that a debugger may step over, so it can also go on
  OPERATION_PREFIX = 1 << 8,      // part of the next instruction
  OPERATION_SYSTEM_CALL = 1 << 9, // has an EFFECT_NEW_STACK; set by effect_add()
  OPERATION_EXECUTES = 1 << 15, // runs its target in its own place; Isa.refine must clear Instruction.target
};

// Instructions that test the same flags form a run, in which one may finish what another began. Isa.refine
// marks the runs that matter. A run's last instruction may be a branch.
typedef enum { RUN_NONE, RUN_OPENS, RUN_SAME, RUN_OPPOSITE, RUN_UNCONDITIONAL } RunRole;

// The effects happen in order, then the clobbers, then the flow. Equal instructions share one Operation.
typedef struct {
  RegisterSet clobbers;
  const Effect *effects;
  uint8_t effect_count, flow, condition;
  uint8_t via;          // the register that an indirect jump or a return goes through, or NO_REGISTER
  uint8_t literal_size; // the target is not code but this many bytes of data that the instruction reads
  uint8_t form;         // the ISA's own mark, for Isa.refine and for formats that are tied to one ISA
  uint8_t run_role;
  uint16_t flags;
  uint16_t pops; // argument bytes that a return removes, or that a callee is known to
} Operation;

// Stands for whatever has an effect that we cannot know.
extern const Operation unreadable_operation;

enum { NO_INSTRUCTION = -1, UNKNOWN_POPS = UINT16_MAX };

enum {
  INSTRUCTION_LABELLED = 1 << 0,    // a label stands before it
  INSTRUCTION_WORDS = 1 << 1,       // it was written as data
  INSTRUCTION_SPECULATIVE = 1 << 2, // no known code leads to these words, so they may be data
  INSTRUCTION_AFTER_GAP = 1 << 3,   // data, or the start of a function, lies between it and the one before
  INSTRUCTION_SYMBOLIC = 1 << 4,    // `operand` is only known at link time
  INSTRUCTION_NO_RETURN = 1 << 5,   // a call that does not come back
  INSTRUCTION_FILL = 1 << 6,        // an alignment directive that stands for its no-ops
  INSTRUCTION_NAMED = 1 << 7,       // its label is one that other code may call
};

// One instruction at one place, whether it was spelled as a mnemonic or as data words.
typedef struct {
  const Operation *operation;
  Symbol *symbol;   // the target or literal, where it has a name; `operand` is then the addend
  uint64_t address; // see Item.address
  int32_t operand;
  int32_t target; // the index of the instruction that it leads to, or NO_INSTRUCTION if that is elsewhere
  uint32_t item;  // the item of its section in which it starts
  uint16_t pops;  // argument bytes that the callee removes
  uint8_t size;   // 0 where only the assembler knows
  uint8_t flags;
} Instruction;

enum { MAX_EFFECTS = 40 };

// An Operation being built. Start with description_start(); `operation.effects` is set when it is kept.
typedef struct {
  Operation operation;
  Symbol *symbol;
  int32_t operand;
  uint8_t size;
  enum { NATIVE, ODD, FOREIGN } origin; // ODD: could be another ISA's text. FOREIGN: certainly is.
  Effect effects[MAX_EFFECTS];
} Description;

static inline void description_start(Description *description) {
  description->operation = (Operation){.via = NO_REGISTER};
  description->symbol = NULL;
  description->operand = 0;
  description->size = 0;
  description->origin = NATIVE;
}

// Reopens a kept operation, to make a variant of it.
void description_from(Description *description, const Operation *operation);
const Operation *description_keep(const Description *description, Arena *arena);

// Each returns its effect, for the caller to adjust. An offset past 32 bits makes the result unknown.
Effect *effect_add(Description *description, EffectKind kind, uint8_t reg, uint8_t base, int64_t offset);
Effect *effect_combine(Description *description, EffectKind kind, uint8_t reg, uint8_t base, uint8_t other);
Effect *effect_load(Description *description, uint8_t reg, uint8_t base, int64_t offset, uint8_t size);
Effect *effect_store(Description *description, uint8_t reg, uint8_t base, int64_t offset, uint8_t size);

static inline Effect *effect_set(Description *description, uint8_t reg, uint8_t base, int64_t offset) {
  return effect_add(description, EFFECT_SET, reg, base, offset);
}

static inline void effect_clobber(Description *description, uint8_t reg) {
  if (reg < MAX_REGISTERS) description->operation.clobbers |= REGISTER_BIT(reg);
}

// By its effects or clobbers; what a call destroys does not count.
RegisterSet operation_written(const Operation *operation);

static inline bool operation_writes(const Operation *operation, uint8_t reg) {
  return registers_have(operation_written(operation), reg);
}

static inline bool call_destroys(const Operation *operation, uint8_t link) {
  return operation->flow == FLOW_CALL &&
         (!(operation->flags & OPERATION_PRESERVING) || operation_writes(operation, link));
}

// An indirect jump with a symbol goes by way of that thunk, which calls from any file share.
static inline bool operation_names_thunk(const Operation *operation) {
  return operation->flow == FLOW_INDIRECT && !operation->literal_size;
}

static inline bool operation_goes_on(const Operation *operation) {
  return operation->flow <= FLOW_BRANCH || (operation->flags & OPERATION_CONDITIONAL);
}

#endif
