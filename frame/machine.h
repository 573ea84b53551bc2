// Runs instructions on abstract states.
#ifndef FRAME_MACHINE_H
#define FRAME_MACHINE_H

#include "frame/state.h"

// The first anchors stand for the stack and frame pointers of a state from elsewhere.
enum {
  ANCHOR_OF_STACK = BASE_ANCHOR,
  ANCHOR_OF_FRAME,
  FIRST_OWN_ANCHOR,
  OWN_ANCHORS = BASE_COUNT - FIRST_OWN_ANCHOR
};

static inline uint32_t anchor_after(size_t index) {
  return FIRST_OWN_ANCHOR + (uint32_t)(2 * index % OWN_ANCHORS);
}
static inline uint32_t anchor_before(size_t index) {
  return FIRST_OWN_ANCHOR + (uint32_t)((2 * index + 1) % OWN_ANCHORS);
}

enum { TOUCHED_FRAME = 1, TOUCHED_POINTER = 2 };

typedef struct {
  const Isa *isa;
  const Convention *convention;
  RegisterSet followed; // the preserved registers and the return address
  RegisterSet pointers; // the stack and frame pointers
  unsigned touched;     // since it was last cleared
  uint8_t compared;     // the register that the stack pointer was last compared with
  bool keeps_popped;    // slots outlive their pop, as other people's tables go on naming them
  bool probing;         // loads from untouched stack memory give BASE_CONTENT values
} Machine;

void machine_start(Machine *machine, const Isa *isa, const Convention *convention);

// transfer.c: all that an instruction does, were it not conditional.
void machine_execute(Machine *machine, State *state, const Instruction *instruction, size_t index);

// Whether some register has the value.
bool state_holds(const State *state, Value value);

static inline Value machine_stack_pointer(const Machine *machine, const State *state) {
  return state->registers[machine->convention->stack_pointer];
}

static inline Value machine_entry_stack(const Machine *machine) {
  return value_at(BASE_CFA, -machine->convention->entry_offset);
}

// state.c
void state_clear(State *state);
void state_at_entry(const Machine *machine, State *state);
void state_copy(State *to, const State *from);
void state_add_save(State *state, uint8_t reg, Value address);

static inline void state_set(State *state, uint64_t reg, Value value) {
  state->registers[reg] = value;
  state->intact = values_equal(value, value_of_entry(reg)) ? state->intact | REGISTER_BIT(reg)
                                                           : state->intact & ~REGISTER_BIT(reg);
  state->known = value.base ? state->known | REGISTER_BIT(reg) : state->known & ~REGISTER_BIT(reg);
}

// Keeps what holds on both paths; true if `into` changed. Stack pointers that differ become an anchor.
bool state_meet(const Machine *machine, State *into, const State *other, size_t index);

// Whether the same registers are saved, in the same slots.
bool states_save_alike(const State *left, const State *right);

// Now that an anchor is known to equal `value`.
void state_rebase(State *state, uint32_t anchor, Value value);

// Drops what has meaning only in the function that the state comes from.
void state_export(const Machine *machine, State *state);

// A state in as few bytes as it needs.
typedef struct PackedState PackedState;
size_t state_packed_size(const State *state);
PackedState *state_pack(const State *state, void *room);
void state_unpack(State *state, const PackedState *packed);
bool packed_states_equal(const PackedState *left, const PackedState *right);

static inline PackedState *state_keep(const State *state, Arena *arena) {
  return state_pack(state, arena_allocate(arena, state_packed_size(state)));
}

// row.c
typedef union {
  Row row;
  char bytes[sizeof(Row) + MAX_REGISTERS * sizeof(Place)];
} RowRoom;

const Row *row_derive(const Machine *machine, const State *state, RowRoom *room);

// Returns `recent` if it is the same in every field.
const Row *row_keep(const Row *row, const Row *recent, Arena *arena);

// The followed registers that a state cannot give back; all of them where it is declined.
RegisterSet state_losses(const Machine *machine, const State *state);

// Whether the row can change when a register other than the stack or frame pointer points elsewhere.
bool row_uses_pointers(const Machine *machine, const Row *row);

#endif
