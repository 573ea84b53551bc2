// A row names one place for each saved register, but for a while both the register and its slot hold the
// caller's value. Windows' tables change too seldom to follow the rows, and rely on that overlap.
#ifndef EMIT_SEH_SAVES_H
#define EMIT_SEH_SAVES_H

#include "emit/splicer.h"

// Start with only `procedure` and `splicer` set. The rest is worked out at the first question, which most
// functions never ask.
typedef struct {
  const Procedure *procedure;
  Splicer *splicer;
  struct Overlaps *overlaps;
} Saves;

// Whether the register still holds the caller's value before an instruction, although it is saved.
bool saves_intact(Saves *saves, size_t index, uint8_t reg);

// Whether the slot at CFA + offset still holds the caller's value, although the register is restored.
bool saves_linger(Saves *saves, size_t index, uint8_t reg, int32_t offset);

static inline bool place_is_slot(const Place *place) {
  return place && place->kind == PLACE_AT_CFA && !place->scaled;
}

static inline bool row_is_known(const Row *row) { return row && row->decline == DECLINE_NONE; }

// What a format's codes can do: lead from a row to the return address, and to a saved register.
typedef bool RowTest(const Row *row);
typedef bool PlaceTest(const Row *row, const Place *place);

// Warns of the first frame that fails one test, and of the first register whose only copy fails the other.
void warn_of_inexpressible_rows(Saves *saves, RowTest *row_passes, PlaceTest *place_passes);

// Whether it makes no call and changes neither the stack pointer nor a preserved register.
bool procedure_is_leaf(const Procedure *procedure);

#endif
