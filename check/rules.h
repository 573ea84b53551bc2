// What a table declares at one instruction, in a form that every unwind format reduces to.
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "frame/state.h"
#include "support/buffer.h"

// A formula's base is a register or one of these.
enum {
  FORMULA_CFA = MAX_REGISTERS,
  FORMULA_CONSTANT,
  FORMULA_UNDEFINED,  // the table says that there is no such value
  FORMULA_UNREADABLE, // the table says something that we cannot follow
};

enum { MAX_LOADS = 2 };

// base + offsets[0] + scaled units; then, for each load, the word at that address plus the next offset.
typedef struct {
  uint8_t base, loads;
  int16_t scaled;
  int32_t offsets[MAX_LOADS + 1];
} Formula;

typedef struct {
  Formula cfa;
  Formula registers[MAX_REGISTERS]; // the caller's values
  uint8_t return_column;            // which of them is the return address
  bool return_address_signed;
  bool exempt; // it claims no ordinary caller: a signal frame, `.cantunwind`
} Rules;

static inline Formula formula_at(uint8_t base, int32_t offset) {
  return (Formula){.base = base, .offsets = {offset}};
}

static inline bool formula_is_plain(Formula formula, uint8_t base) {
  return formula.base == base && !formula.loads && !formula.scaled && !formula.offsets[0];
}

Formula formula_plus(Formula formula, int64_t amount);
Formula formula_load(Formula address);

// `lost` are registers whose values in `state` no unwinder will see.
Value formula_evaluate(Formula formula, const State *state, RegisterSet lost, Value cfa);

// As `rsp+16` or `[CFA-8]`.
void buffer_formula(Buffer *buffer, Formula formula, const Isa *isa);

// The rules of a function that has not touched its frame.
void rules_at_entry(Rules *rules, const Target *target);

// How far the CFA lies above the stack pointer that the caller gets back.
static inline int32_t cfa_bias(const Convention *convention) {
  return convention->pushes_return_address ? 0 : convention->entry_offset;
}

// What a preserved register must hold for the caller.
static inline Value value_for_caller(const Convention *convention, uint64_t reg) {
  return reg == convention->stack_pointer ? value_at(BASE_CFA, -cfa_bias(convention)) : value_of_entry(reg);
}

#endif
