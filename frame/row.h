// A row: how to find the caller from one instruction. It is what the analysis hands to every format.
#ifndef FRAME_ROW_H
#define FRAME_ROW_H

#include "isa/isa.h"

typedef enum {
  DECLINE_NONE,
  DECLINE_NO_CALLER,      // by its nature: a thread's start, a stack switch. Draws no warning.
  DECLINE_MAYBE_DATA,     // words that nothing is seen to reach. Draws no warning.
  DECLINE_STACK_POINTER,  // changed by an unknown amount, with no other way to the CFA
  DECLINE_CONFLICT,       // paths with different frames meet
  DECLINE_RETURN_ADDRESS, // overwritten, and kept nowhere
  DECLINE_UNREACHED,      // no predecessor, and nothing shows its frame
  DECLINE_UNREADABLE,     // follows bytes or statements whose effect we cannot know
  DECLINE_CONDITION,      // it depends on the flags, which no table can read
} Decline;

typedef enum {
  PLACE_AT_CFA,      // in memory at CFA + offset
  PLACE_AT_REGISTER, // in memory at base + offset, where the stack was realigned
  PLACE_IN_REGISTER, // in base
  PLACE_LOST,
} PlaceKind;

enum { PLACE_SCALE_STEP = 8 };

// Where the caller's value of `reg` is.
typedef struct {
  uint8_t reg, kind, base;
  int8_t scaled; // of PLACE_AT_CFA: further units of EFFECT_SCALE, in steps of PLACE_SCALE_STEP
  int32_t offset;
} Place;

// The CFA is base + offset + scaled units or, if indirect, the word at base + slot, plus offset.
typedef struct {
  uint8_t base;
  bool indirect;
  int16_t scaled;
  int32_t offset, slot;
} CfaRule;

enum { UNKNOWN_OFFSET = INT32_MIN };

typedef struct {
  CfaRule cfa;
  int32_t stack_offset;  // the CFA minus the stack pointer, or UNKNOWN_OFFSET
  int32_t frame_offset;  // the CFA minus `frame_pointer`, or UNKNOWN_OFFSET
  uint8_t frame_pointer; // a frame pointer register that points into the frame, or NO_REGISTER
  uint8_t decline;       // unless DECLINE_NONE, the other fields mean nothing
  bool return_address_signed;
  uint8_t place_count;
  Place places[]; // by register number; a preserved register with no place still holds its own value
} Row;

// NULL where the register holds its own value.
const Place *row_find_place(const Row *row, uint8_t reg);

// Whether they unwind alike; `stack_offset` and the frame pointer's fields are not compared.
bool rows_agree(const Row *left, const Row *right);

// The row at a function's first instruction.
const Row *row_at_entry(const Isa *isa, const Convention *convention, Arena *arena);

#endif
