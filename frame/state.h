// What the analysis knows at one instruction: the value in each register and in the stack slots that matter.
#ifndef FRAME_STATE_H
#define FRAME_STATE_H

#include "frame/procedure.h"

enum {
  BASE_UNKNOWN,
  BASE_CONSTANT,
  BASE_ENTRY, // + register: its value when the function was entered
  BASE_CONTENT =
      BASE_ENTRY + MAX_REGISTERS, // + n: what lay at anchor n + offset, when inferring from a return
  BASE_CFA = BASE_CONTENT + MAX_REGISTERS,
  BASE_ANCHOR, // + n: a stack pointer at an unknown distance from the CFA, after `and` or `alloca`
  BASE_COUNT = 1 << 20,
};

// base + offset + scaled units of EFFECT_SCALE.
typedef struct {
  uint32_t base : 20;
  int32_t scaled : 12;
  int32_t offset;
} Value;

typedef struct {
  Value address, value;
} Slot;

enum { MAX_SLOTS = 48 };

typedef struct {
  RegisterSet known;
  RegisterSet intact; // known to hold their own entry values, which `registers` leaves out
  RegisterSet saved;  // stored and not yet loaded back, so that the slot is the place to name
  int32_t last_call;  // on the way here, or NO_INSTRUCTION
  int32_t cause;      // the instruction at which `trouble` arose
  uint8_t trouble;    // the Decline to give if the caller cannot be found
  bool abandoned;     // it cannot, whatever the values say
  bool return_address_signed;
  uint8_t slot_count;
  Slot slots[MAX_SLOTS]; // oldest first
  Value registers[MAX_REGISTERS];
} State;

static inline Value value_at(uint32_t base, int32_t offset) {
  return (Value){.base = base & (BASE_COUNT - 1), .offset = offset};
}
static inline Value value_of_entry(uint64_t reg) { return value_at(BASE_ENTRY + (uint32_t)reg, 0); }
static inline bool value_is_on_stack(Value value) { return value.base >= BASE_CFA; }
static inline bool values_equal(Value left, Value right) { return memcmp(&left, &right, sizeof left) == 0; }

static inline Value value_plus(Value value, int64_t amount) {
  int64_t sum = value.offset + amount;
  value.offset = (int32_t)sum;
  return value.base != BASE_UNKNOWN && sum == value.offset ? value : (Value){0};
}

static inline Value value_plus_units(Value value, int64_t units) {
  int64_t sum = value.scaled + units;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" // no cast names a bit-field's type
  value.scaled = sum;
#pragma GCC diagnostic pop
  return value.base != BASE_UNKNOWN && sum == value.scaled ? value : (Value){0};
}

// Those whose entries in `registers` count.
static inline RegisterSet state_valued(const State *state) { return state->known & ~state->intact; }

static inline Value state_register(const State *state, uint64_t reg) {
  if (!registers_have(state->known, reg)) return (Value){0};
  return registers_have(state->intact, reg) ? value_of_entry(reg) : state->registers[reg];
}

// What is known to lie at an address.
Value state_load(const State *state, Value address);

// Calls `visit` with the state before and after each instruction of the procedure that has a row, in order.
typedef void StateVisitor(void *context, size_t index, const State *before, const State *after);
void procedure_replay(const Procedure *procedure, StateVisitor *visit, void *context);

#endif
