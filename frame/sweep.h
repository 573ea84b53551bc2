// One pass over a function's items, which lists its instructions and tells its code from its data.
#ifndef FRAME_SWEEP_H
#define FRAME_SWEEP_H

#include "frame/listing.h"

typedef struct {
  Listing *listing;
  const Part *part;
  const Item *items;
  const Isa *isa;
  Mode mode;
  uint8_t flags; // for the next instruction
  bool flowing;  // control comes from the instruction before
  bool certain;  // and that one surely runs
  bool after_call;
  const Operation *delayed; // the instruction before, if this is its delay slot
  bool in_data;             // under a label that is read as data
  size_t run_start;         // the first instruction that is a guess
  int32_t run_position;
  bool run_follows_call; // the run is sure only if that call returns
} Sweep;

// sweep.c. An instruction is begun, filled in, and then committed at its position.
void sweep_stop(Sweep *sweep);
void sweep_leave_gap(Sweep *sweep);
void sweep_mark_data(Listing *listing, int32_t position, size_t size);
Instruction *sweep_begin(Sweep *sweep, uint32_t item, uint64_t address);
void sweep_commit(Sweep *sweep, Instruction *instruction, int32_t position);
void sweep_take_stand_in(Sweep *sweep, const Operation *operation, uint32_t item, uint64_t address,
                         int32_t position);
void sweep_take_label(Sweep *sweep, const Symbol *label, int32_t position);

// stretch.c: takes the words from an item on, and returns the item after them.
uint32_t sweep_take_stretch(Sweep *sweep, uint32_t first);

#endif
