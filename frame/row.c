// Chooses, among all that a state knows, one way to the CFA and to each saved register.
#include "frame/machine.h"

const Place *row_find_place(const Row *row, uint8_t reg) {
  for (size_t i = 0; i < row->place_count; i++)
    if (row->places[i].reg == reg) return &row->places[i];
  return NULL;
}

bool rows_agree(const Row *left, const Row *right) {
  if (left == right) return true;
  if (left->decline || right->decline) return left->decline && right->decline;
  return memcmp(&left->cfa, &right->cfa, sizeof left->cfa) == 0 && left->place_count == right->place_count &&
         left->return_address_signed == right->return_address_signed &&
         memcmp(left->places, right->places, left->place_count * sizeof(Place)) == 0;
}

const Row *row_keep(const Row *row, const Row *recent, Arena *arena) {
  bool is_same = recent && row->stack_offset == recent->stack_offset &&
                 row->frame_offset == recent->frame_offset && row->frame_pointer == recent->frame_pointer &&
                 row->decline == recent->decline && rows_agree(row, recent);
  return is_same ? recent : arena_copy(arena, row, sizeof *row + row->place_count * sizeof(Place));
}

static int32_t distance(Value from, int64_t to) {
  int64_t difference = to - from.offset;
  return difference == (int32_t)difference ? (int32_t)difference : UNKNOWN_OFFSET;
}

// A register whose value has this base: a frame pointer, the stack pointer, a preserved one, or any.
static uint8_t find_holder(const Machine *machine, const State *state, uint32_t base) {
  const Convention *convention = machine->convention;
  RegisterSet holders = 0;
  REGISTERS_EACH (reg, state_valued(state) & ~machine->isa->wide_registers)
    if (state->registers[reg].base == base) holders |= REGISTER_BIT(reg);
  const RegisterSet choices[] = {convention->frame_pointers, machine->pointers, convention->preserved,
                                 holders};
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (holders & choices[i]) return (uint8_t)__builtin_ctzll(holders & choices[i]);
  return NO_REGISTER;
}

// A frame pointer is set up when it points at, or next to, its own saved value, if it has one to save.
static bool is_linked(const Machine *machine, const State *state, uint64_t reg) {
  if (!registers_have(machine->followed | machine->convention->scratch, reg)) return true;
  Value pointer = state->registers[reg];
  for (size_t i = 0; i < state->slot_count; i++) {
    const Slot *slot = &state->slots[i];
    int64_t gap = (int64_t)pointer.offset - slot->address.offset;
    if (values_equal(slot->value, value_of_entry(reg)) && slot->address.base == BASE_CFA)
      return gap == 0 ||
             (!machine->convention->pushes_return_address && gap > 0 && gap <= 3 * machine->isa->word_size);
  }
  return false;
}

// Returns whether the frame pointer is linked.
static bool note_frame_pointer(const Machine *machine, const State *state, Row *row) {
  REGISTERS_EACH (reg, machine->convention->frame_pointers & state_valued(state)) {
    Value pointer = state->registers[reg];
    if (pointer.base != BASE_CFA || pointer.scaled) continue;
    row->frame_pointer = (uint8_t)reg;
    row->frame_offset = distance(pointer, 0);
    if (is_linked(machine, state, reg)) return true;
  }
  return false;
}

static bool find_cfa_in_slot(const Machine *machine, const State *state, CfaRule *rule) {
  for (size_t i = 0; i < state->slot_count; i++) {
    const Slot *slot = &state->slots[i];
    if (slot->value.base != BASE_CFA || slot->value.scaled || slot->address.base < BASE_ANCHOR) continue;
    uint8_t holder = find_holder(machine, state, slot->address.base);
    if (holder == NO_REGISTER || state->registers[holder].scaled != slot->address.scaled) continue;
    *rule = (CfaRule){holder, true, 0, distance(slot->value, 0),
                      distance(state->registers[holder], slot->address.offset)};
    return true;
  }
  return false;
}

static bool find_cfa(const Machine *machine, const State *state, Row *row) {
  Value stack = machine_stack_pointer(machine, state);
  if (stack.base == BASE_CFA && !stack.scaled) row->stack_offset = distance(stack, 0);
  uint8_t base = note_frame_pointer(machine, state, row) ? row->frame_pointer
                 : stack.base == BASE_CFA                ? machine->convention->stack_pointer
                                                         : find_holder(machine, state, BASE_CFA);
  // Beneath a call, a scratch register no longer holds what it did, but a slot does.
  if ((base == NO_REGISTER || registers_have(machine->convention->scratch & ~machine->pointers, base)) &&
      find_cfa_in_slot(machine, state, &row->cfa))
    return true;
  if (base == NO_REGISTER) return false;
  row->cfa =
      (CfaRule){base, false, (int16_t)-state->registers[base].scaled, distance(state->registers[base], 0), 0};
  return row->cfa.offset != UNKNOWN_OFFSET;
}

static bool describe_slot(const Machine *machine, const State *state, Value address, Place *place) {
  int8_t steps = (int8_t)(address.scaled / PLACE_SCALE_STEP);
  if (address.base == BASE_CFA && address.scaled == steps * PLACE_SCALE_STEP) {
    *place = (Place){place->reg, PLACE_AT_CFA, 0, steps, address.offset};
    return true;
  }
  uint8_t holder = find_holder(machine, state, address.base);
  if (holder == NO_REGISTER || state->registers[holder].scaled != address.scaled) return false;
  *place =
      (Place){place->reg, PLACE_AT_REGISTER, holder, 0, distance(state->registers[holder], address.offset)};
  return true;
}

static Place find_copy(const Machine *machine, const State *state, uint8_t reg, RegisterSet among) {
  // A narrower register holds only part of a wide one.
  RegisterSet wide = machine->isa->wide_registers;
  bool needs_wide = registers_have(wide, reg) && machine->isa->wide_size > machine->isa->word_size;
  REGISTERS_EACH (other, state_valued(state) & among & (needs_wide ? wide : ~(RegisterSet)0))
    if (values_equal(state->registers[other], value_of_entry(reg)))
      return (Place){reg, PLACE_IN_REGISTER, (uint8_t)other, 0, 0};
  return (Place){reg, PLACE_LOST, 0, 0, 0};
}

// The oldest slot of each register, apart from those beneath the stack pointer, which `perf` does not copy.
typedef struct {
  RegisterSet above, beneath;
  Place places[MAX_REGISTERS];
} Saves;

static void find_saves(const Machine *machine, const State *state, Saves *saves) {
  Value stack = machine_stack_pointer(machine, state);
  saves->above = saves->beneath = 0;
  for (const Slot *slot = state->slots; slot < state->slots + state->slot_count; slot++) {
    uint32_t reg = slot->value.base - (uint32_t)BASE_ENTRY;
    if (!registers_have(machine->followed & ~saves->above, reg) || slot->value.offset) continue;
    bool is_beneath = slot->address.base == stack.base && slot->address.scaled == stack.scaled &&
                      slot->address.offset < stack.offset;
    Place place = {.reg = (uint8_t)reg};
    if ((is_beneath && registers_have(saves->beneath, reg)) ||
        !describe_slot(machine, state, slot->address, &place))
      continue;
    saves->places[reg] = place;
    *(is_beneath ? &saves->beneath : &saves->above) |= REGISTER_BIT(reg);
  }
}

// A save counts from its store to its reload, whatever the register holds in between.
static bool find_places(const Machine *machine, const State *state, Row *row) {
  Saves saves;
  find_saves(machine, state, &saves);
  bool has_return_address = true;
  RegisterSet unsaved = state->known & state->intact & ~(saves.above & state->saved);
  REGISTERS_EACH (reg, machine->followed & ~unsaved) {
    bool is_above = registers_have(saves.above, reg);
    Place place =
        is_above ? saves.places[reg] : find_copy(machine, state, (uint8_t)reg, ~machine->convention->scratch);
    if (place.kind == PLACE_LOST)
      place = find_copy(machine, state, (uint8_t)reg, machine->convention->scratch);
    if (place.kind == PLACE_LOST && registers_have(saves.beneath, reg)) place = saves.places[reg];
    has_return_address &= place.kind != PLACE_LOST || reg != machine->convention->return_address;
    row->places[row->place_count++] = place;
  }
  return has_return_address;
}

const Row *row_derive(const Machine *machine, const State *state, RowRoom *room) {
  static const Row blank = {
      .stack_offset = UNKNOWN_OFFSET, .frame_offset = UNKNOWN_OFFSET, .frame_pointer = NO_REGISTER};
  Row *row = &room->row;
  *row = blank;
  row->return_address_signed = state->return_address_signed;
  uint8_t decline = DECLINE_NONE;
  if (state->abandoned || !find_cfa(machine, state, row))
    decline = state->trouble ? state->trouble : DECLINE_STACK_POINTER;
  else if (!find_places(machine, state, row))
    decline = state->trouble == DECLINE_NO_CALLER || state->trouble == DECLINE_CONDITION
                  ? state->trouble
                  : DECLINE_RETURN_ADDRESS;
  if (decline) *row = blank;
  row->decline = decline;
  return row;
}

const Row *row_at_entry(const Isa *isa, const Convention *convention, Arena *arena) {
  Machine machine;
  State state;
  RowRoom room;
  machine_start(&machine, isa, convention);
  state_at_entry(&machine, &state);
  return row_keep(row_derive(&machine, &state, &room), NULL, arena);
}

RegisterSet state_losses(const Machine *machine, const State *state) {
  RowRoom room;
  const Row *row = row_derive(machine, state, &room);
  RegisterSet losses = row->decline ? machine->followed : 0;
  for (size_t i = 0; i < row->place_count; i++)
    if (row->places[i].kind == PLACE_LOST) losses |= REGISTER_BIT(row->places[i].reg);
  return losses;
}

bool row_uses_pointers(const Machine *machine, const Row *row) {
  bool is_plain = !row->decline && !row->cfa.indirect && registers_have(machine->pointers, row->cfa.base);
  for (size_t i = 0; is_plain && i < row->place_count; i++)
    is_plain = row->places[i].kind == PLACE_AT_CFA || row->places[i].kind == PLACE_IN_REGISTER;
  return !is_plain;
}
