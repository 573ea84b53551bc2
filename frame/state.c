#include "frame/machine.h"

static size_t head_size(const State *state) {
  return offsetof(State, slots) + state->slot_count * sizeof(Slot);
}

void machine_start(Machine *machine, const Isa *isa, const Convention *convention) {
  RegisterSet stack_pointer = REGISTER_BIT(convention->stack_pointer);
  *machine = (Machine){.isa = isa,
                       .convention = convention,
                       .followed = (convention->preserved | REGISTER_BIT(convention->return_address)) &
                                   ~stack_pointer,
                       .pointers = convention->frame_pointers | stack_pointer,
                       .compared = NO_REGISTER};
}

void state_clear(State *state) {
  memset(state, 0, offsetof(State, slots));
  state->last_call = state->cause = NO_INSTRUCTION;
}

void state_add_save(State *state, uint8_t reg, Value address) {
  if (state->slot_count == MAX_SLOTS) return;
  state->slots[state->slot_count++] = (Slot){address, value_of_entry(reg)};
  state->saved |= REGISTER_BIT(reg);
}

void state_at_entry(const Machine *machine, State *state) {
  const Convention *convention = machine->convention;
  state_clear(state);
  state->known = state->intact = machine->followed;
  state_set(state, convention->stack_pointer, machine_entry_stack(machine));
  if (!convention->pushes_return_address) return;
  state_set(state, convention->return_address, (Value){0});
  state_add_save(state, convention->return_address, machine_entry_stack(machine));
}

Value state_load(const State *state, Value address) {
  for (size_t i = 0; i < state->slot_count; i++)
    if (values_equal(state->slots[i].address, address)) return state->slots[i].value;
  return (Value){0};
}

// Slots are few, so a loop beats memcpy; the barrier keeps the compiler from making one of the other.
static void copy_head(void *to, const void *from) {
  memcpy(to, from, offsetof(State, slots));
  const char *source = from;
  size_t end = offsetof(State, slots) + (uint8_t)source[offsetof(State, slot_count)] * sizeof(Slot);
  for (size_t at = offsetof(State, slots); at < end; at += sizeof(Slot)) {
    memcpy((char *)to + at, source + at, sizeof(Slot));
    __asm__("");
  }
}

void state_copy(State *to, const State *from) {
  copy_head(to, from);
  REGISTERS_EACH (reg, state_valued(from)) to->registers[reg] = from->registers[reg];
}

size_t state_packed_size(const State *state) {
  size_t size = head_size(state);
  for (RegisterSet rest = state_valued(state); rest; rest &= rest - 1) size += sizeof(Value);
  return size;
}

PackedState *state_pack(const State *state, void *room) {
  copy_head(room, state);
  Value *values = (Value *)((char *)room + head_size(state));
  REGISTERS_EACH (reg, state_valued(state)) *values++ = state->registers[reg];
  return room;
}

void state_unpack(State *state, const PackedState *packed) {
  const char *bytes = (const char *)packed;
  copy_head(state, packed);
  const Value *values = (const Value *)(bytes + head_size(state));
  REGISTERS_EACH (reg, state_valued(state)) state->registers[reg] = *values++;
}

static bool meet_slots(State *into, const State *other) {
  size_t kept = 0;
  for (size_t i = 0; i < into->slot_count; i++) {
    Slot slot = into->slots[i];
    bool is_in_step = i < other->slot_count && memcmp(&slot, &other->slots[i], sizeof slot) == 0;
    if (is_in_step || values_equal(state_load(other, slot.address), slot.value)) into->slots[kept++] = slot;
  }
  bool changed = kept != into->slot_count;
  into->slot_count = (uint8_t)kept;
  return changed;
}

static void note_trouble(State *state, Decline trouble, int32_t cause) {
  if (state->trouble) return;
  state->trouble = (uint8_t)trouble;
  state->cause = cause;
}

bool state_meet(const Machine *machine, State *into, const State *other, size_t index) {
  uint8_t stack_pointer = machine->convention->stack_pointer;
  RegisterSet known = into->known & other->known & ~(into->intact ^ other->intact);
  REGISTERS_EACH (reg, known & ~into->intact)
    if (!values_equal(into->registers[reg], other->registers[reg])) known &= ~REGISTER_BIT(reg);
  bool changed = meet_slots(into, other);
  if (!registers_have(known, stack_pointer)) {
    Value anchor = value_at(anchor_before(index), 0);
    changed |= !values_equal(into->registers[stack_pointer], anchor);
    into->registers[stack_pointer] = anchor;
    known |= REGISTER_BIT(stack_pointer);
    note_trouble(into, other->trouble, other->cause);
    note_trouble(into, DECLINE_CONFLICT, (int32_t)index);
  }
  bool is_torn = into->return_address_signed != other->return_address_signed && !into->abandoned;
  if (is_torn) {
    // Whatever went before: with any other trouble, the next state to join would replace this one.
    into->abandoned = true;
    into->trouble = DECLINE_CONFLICT;
    into->cause = (int32_t)index;
  }
  changed |= is_torn || known != into->known || (other->saved & ~into->saved);
  into->known = known;
  into->intact &= known;
  into->saved |= other->saved;
  return changed;
}

bool states_save_alike(const State *left, const State *right) {
  for (const Slot *slot = left->slots; slot < left->slots + left->slot_count; slot++) {
    bool is_save = registers_have(left->saved, slot->value.base - (uint32_t)BASE_ENTRY);
    if (is_save && slot->address.base == BASE_CFA &&
        !values_equal(state_load(right, slot->address), slot->value))
      return false;
  }
  return left->saved == right->saved;
}

static void rebase(Value *value, uint32_t anchor, Value meaning) {
  if (value->base != anchor) return;
  value->base = meaning.base;
  value->offset = (int32_t)((uint32_t)value->offset + (uint32_t)meaning.offset);
}

void state_rebase(State *state, uint32_t anchor, Value value) {
  REGISTERS_EACH (reg, state_valued(state)) rebase(&state->registers[reg], anchor, value);
  for (size_t i = 0; i < state->slot_count; i++) {
    rebase(&state->slots[i].address, anchor, value);
    rebase(&state->slots[i].value, anchor, value);
  }
}

void state_export(const Machine *machine, State *state) {
  uint32_t anchor = machine_stack_pointer(machine, state).base;
  if (anchor >= BASE_ANCHOR) state_rebase(state, anchor, value_at(ANCHOR_OF_STACK, 0));
  REGISTERS_EACH (reg, state_valued(state))
    if (state->registers[reg].base >= FIRST_OWN_ANCHOR) state_set(state, reg, (Value){0});
  size_t kept = 0;
  for (size_t i = 0; i < state->slot_count; i++)
    if (state->slots[i].address.base < FIRST_OWN_ANCHOR && state->slots[i].value.base < FIRST_OWN_ANCHOR)
      state->slots[kept++] = state->slots[i];
  state->slot_count = (uint8_t)kept;
  state->last_call = state->cause = NO_INSTRUCTION;
}

bool packed_states_equal(const PackedState *left, const PackedState *right) {
  State state;
  State other;
  state_unpack(&state, left);
  state_unpack(&other, right);
  size_t size = state_packed_size(&state);
  size_t fields = offsetof(State, slot_count) + sizeof state.slot_count;
  return size == state_packed_size(&other) && memcmp(left, right, fields) == 0 &&
         memcmp((const char *)left + offsetof(State, slots), (const char *)right + offsetof(State, slots),
                size - offsetof(State, slots)) == 0;
}
