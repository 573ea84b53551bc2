// What each generic effect does to a state.
#include "frame/machine.h"

// Programs keep many addresses of locals on the stack; saves must always find room.
enum { MAX_POINTER_SLOTS = 10 };

static const Value unknown = {0};

static bool is_entry_value(Value value) { return value.base >= BASE_ENTRY && value.base < BASE_CONTENT; }
static bool is_save(Value value) { return is_entry_value(value) && !value.offset && !value.scaled; }
static bool is_constant(Value value) { return value.base == BASE_CONSTANT && !value.scaled; }

static Value constant(int64_t number) { return value_plus(value_at(BASE_CONSTANT, 0), number); }

static bool is_below(Value address, Value limit) {
  return address.base == limit.base && address.scaled <= limit.scaled && address.offset < limit.offset;
}

bool state_holds(const State *state, Value value) {
  if (is_save(value) && registers_have(state->intact, value.base - BASE_ENTRY)) return true;
  REGISTERS_EACH (reg, state_valued(state))
    if (values_equal(state->registers[reg], value)) return true;
  return false;
}

static void remove_slot(Machine *machine, State *state, size_t index) {
  machine->touched |= is_save(state->slots[index].value) ? TOUCHED_FRAME : TOUCHED_POINTER;
  state->slot_count--;
  for (size_t i = index; i < state->slot_count; i++) state->slots[i] = state->slots[i + 1];
}

// A popped slot is dead, unless it is the last copy of a save: the code may fetch that from the red zone.
static void release_slots(Machine *machine, State *state, Value from, Value to) {
  for (size_t i = state->slot_count; i--;) {
    Slot slot = state->slots[i];
    bool is_popped = is_below(slot.address, to) && !is_below(slot.address, from);
    if (is_popped && (!is_save(slot.value) || state_holds(state, slot.value))) remove_slot(machine, state, i);
  }
}

static void lose_stack_pointer(const Machine *machine, State *state, Decline why, size_t index) {
  // While the CFA is lost, the first cause is the one to tell.
  if (state->trouble && state_losses(machine, state) == machine->followed) return;
  state->trouble = (uint8_t)why;
  state->cause = (int32_t)index;
}

// `why` is what a stack pointer that is set to an unknown value means.
static void write_register(Machine *machine, State *state, uint8_t reg, Value value, Decline why,
                           size_t index) {
  if (reg >= MAX_REGISTERS) return;
  Value old = state_register(state, reg);
  if (reg == machine->convention->stack_pointer) {
    if (!value_is_on_stack(value) || value.base == anchor_after(index))
      lose_stack_pointer(machine, state, why, index);
    if (!value_is_on_stack(value)) value = value_at(anchor_after(index), 0);
    machine->compared = NO_REGISTER;
    if (!machine->probing && !machine->keeps_popped && !is_below(value, old))
      release_slots(machine, state, old, value);
  }
  if (registers_have(machine->pointers, reg) || is_entry_value(old) || is_entry_value(value))
    machine->touched |= TOUCHED_FRAME;
  else if (value_is_on_stack(old) || value_is_on_stack(value)) machine->touched |= TOUCHED_POINTER;
  state_set(state, reg, value);
}

static int saved_size(const Machine *machine, Value value) {
  bool is_wide =
      is_entry_value(value) && registers_have(machine->isa->wide_registers, value.base - BASE_ENTRY);
  return is_wide ? machine->isa->wide_size : machine->isa->word_size;
}

static Value add_values(Value left, Value right, int sign) {
  if (right.base == BASE_CONSTANT || (sign < 0 && right.base == left.base && value_is_on_stack(left))) {
    if (right.base != BASE_CONSTANT) left.base = BASE_CONSTANT;
    return value_plus(value_plus_units(left, sign * right.scaled), sign * (int64_t)right.offset);
  }
  return left.base == BASE_CONSTANT && sign > 0 && right.base ? add_values(right, left, 1) : unknown;
}

static Value address_of(const State *state, const Effect *effect, int64_t offset) {
  Value address = value_plus(state_register(state, effect->base), offset);
  return effect->other == NO_REGISTER ? address
                                      : add_values(address, state_register(state, effect->other), 1);
}

static Value load(const Machine *machine, const State *state, Value address, int size) {
  for (size_t i = 0; i < state->slot_count; i++) {
    const Slot *slot = &state->slots[i];
    if (values_equal(slot->address, address))
      return size >= saved_size(machine, slot->value) ? slot->value : unknown;
  }
  bool is_untouched =
      machine->probing && (address.base == ANCHOR_OF_STACK || address.base == ANCHOR_OF_FRAME);
  return is_untouched && !address.scaled
             ? value_at(BASE_CONTENT + address.base - ANCHOR_OF_STACK, address.offset)
             : unknown;
}

// Saves count only on the stack, as those of `setjmp` are no part of a frame. A stack address counts
// anywhere.
static bool is_worth_keeping(const Machine *machine, const State *state, Value address, Value value,
                             uint8_t reg) {
  if (state->slot_count == MAX_SLOTS) return false;
  if (machine->probing || is_save(value)) return value_is_on_stack(address);
  if (!value_is_on_stack(value)) return false;
  size_t pointers = 0;
  for (size_t i = 0; i < state->slot_count; i++) pointers += !is_save(state->slots[i].value);
  return pointers < (registers_have(machine->pointers, reg) ? 2U : 1U) * MAX_POINTER_SLOTS;
}

static bool overlaps(const Machine *machine, const Slot *slot, Value address, int size) {
  int64_t distance = (int64_t)slot->address.offset - address.offset;
  return slot->address.base == address.base && slot->address.scaled == address.scaled && distance < size &&
         -distance < saved_size(machine, slot->value);
}

// The first of the slots that hold a value.
static const Slot *find_holder(const State *state, Value value) {
  for (size_t i = 0; i < state->slot_count; i++)
    if (values_equal(state->slots[i].value, value)) return &state->slots[i];
  return NULL;
}

// A pointer into a local array may seem to run on into the saves, along a path that is never taken.
static bool strays_into_save(const Machine *machine, const State *state, const Effect *effect,
                             Value address) {
  if (machine->probing || (registers_have(machine->pointers, effect->base) && effect->other == NO_REGISTER))
    return false;
  for (size_t i = 0; i < state->slot_count; i++) {
    const Slot *slot = &state->slots[i];
    if (is_save(slot->value) && overlaps(machine, slot, address, effect->size)) return true;
  }
  return false;
}

static void store(Machine *machine, State *state, Value address, uint8_t reg, int size) {
  if (address.base <= BASE_CONSTANT) return;
  Value value = state_register(state, reg);
  if (value.base && size < saved_size(machine, value)) value = unknown;
  for (size_t i = state->slot_count; i--;) {
    const Slot *slot = &state->slots[i];
    if (!overlaps(machine, slot, address, size)) continue;
    if (slot->address.offset == address.offset && values_equal(slot->value, value)) {
      if (is_save(value))
        state->saved |= REGISTER_BIT(value.base - BASE_ENTRY), machine->touched |= TOUCHED_FRAME;
      return;
    }
    remove_slot(machine, state, i);
  }
  if ((!value.base && !machine->probing) || !is_worth_keeping(machine, state, address, value, reg)) return;
  state->slots[state->slot_count++] = (Slot){address, value};
  if (is_save(value)) state->saved |= REGISTER_BIT(value.base - BASE_ENTRY);
  machine->touched |= is_save(value) ? TOUCHED_FRAME : TOUCHED_POINTER;
}

static Value multiply(Value value, int64_t factor) {
  if (value.base != BASE_CONSTANT) return unknown;
  return value_plus_units(constant(value.offset * factor), value.scaled * factor);
}

static Value compute_constant(const State *state, const Effect *effect, int64_t offset) {
  Value source = state_register(state, effect->kind == EFFECT_INSERT ? effect->reg : effect->base);
  uint64_t number = (uint64_t)(int64_t)source.offset;
  if (!is_constant(source)) return unknown;
  if (effect->kind == EFFECT_OR) return constant((int64_t)(number | (uint64_t)offset));
  if (effect->size >= 64 || effect->other >= 64) return unknown;
  uint64_t mask = (((uint64_t)1 << effect->size) - 1) << effect->other;
  return constant((int64_t)((number & ~mask) | ((uint64_t)offset << effect->other & mask)));
}

// The value that an arithmetic effect gives its register.
static Value compute(const Machine *machine, const State *state, const Effect *effect, int64_t offset,
                     size_t index) {
  Value base = effect->base == NO_REGISTER && effect->kind != EFFECT_ALIGN
                   ? constant(0)
                   : state_register(state, effect->base);
  if (machine->probing && base.base >= BASE_CONTENT && base.base < BASE_CFA &&
      (offset || effect->kind != EFFECT_SET))
    return unknown;
  Value fresh = value_is_on_stack(base) ? value_at(anchor_after(index), 0) : unknown;
  Value other = effect->other == NO_REGISTER ? constant(0) : state_register(state, effect->other);
  switch (effect->kind) {
  case EFFECT_SET: return value_plus(base, offset);
  case EFFECT_ADD: return value_plus(add_values(base, other, 1), offset);
  case EFFECT_SUBTRACT: return other.base ? add_values(base, other, -1) : fresh;
  case EFFECT_ALIGN: return fresh;
  case EFFECT_SCALE: return value_plus_units(base, offset);
  case EFFECT_SHIFT: return offset >= 0 && offset < 32 ? multiply(base, (int64_t)1 << offset) : unknown;
  case EFFECT_MULTIPLY: return is_constant(other) ? multiply(base, other.offset) : unknown;
  case EFFECT_FROM_CFA: return machine->probing ? unknown : value_plus(value_at(BASE_CFA, 0), offset);
  case EFFECT_FORGET: return unknown;
  default: return compute_constant(state, effect, offset);
  }
}

// A stack pointer made from the old one has moved; one that comes from elsewhere is another stack's.
static Decline meaning_of_unknown(const State *state, const Effect *effect) {
  bool is_copy = effect->kind == EFFECT_SET && !value_is_on_stack(state_register(state, effect->base));
  return is_copy || effect->kind == EFFECT_LOAD ? DECLINE_NO_CALLER : DECLINE_STACK_POINTER;
}

// A register that also brings an argument may get its first value back from a mere copy.
static bool ends_save(const State *state, const Effect *effect, int64_t offset, Value value) {
  const Slot *save = find_holder(state, value);
  return !save ||
         (effect->kind == EFFECT_LOAD && values_equal(save->address, address_of(state, effect, offset)));
}

static void apply(Machine *machine, State *state, const Effect *effect, const Instruction *instruction,
                  size_t index) {
  uint8_t stack_pointer = machine->convention->stack_pointer;
  int64_t offset = effect->offset + (int64_t)effect->operand_scale * instruction->operand;
  bool is_known = !(effect->operand_scale && instruction->flags & INSTRUCTION_SYMBOLIC);
  Value value = unknown;
  switch (effect->kind) {
  case EFFECT_STORE:
    if (is_known && registers_have(state->known, effect->base)) value = address_of(state, effect, offset);
    if (value.base && !strays_into_save(machine, state, effect, value))
      store(machine, state, value, effect->reg, effect->size);
    return;
  case EFFECT_COMPARE:
    if (effect->reg == stack_pointer || effect->base == stack_pointer)
      machine->compared = effect->reg == stack_pointer ? effect->base : effect->reg;
    return;
  case EFFECT_SIGN:
    state->return_address_signed = offset;
    machine->touched |= TOUCHED_FRAME;
    return;
  case EFFECT_NEW_STACK:
    if (state->abandoned || !values_equal(state_register(state, effect->reg), constant(offset))) return;
    lose_stack_pointer(machine, state, DECLINE_NO_CALLER, index);
    state->abandoned = true;
    machine->touched |= TOUCHED_FRAME;
    return;
  case EFFECT_LOAD:
    if (is_known && registers_have(state->known, effect->base))
      value = load(machine, state, address_of(state, effect, offset), effect->size);
    break;
  default:
    if (is_known) value = compute(machine, state, effect, offset, index);
  }
  if (!value.base && !registers_have(state->known, effect->reg)) return;
  if (effect->reg < MAX_REGISTERS && values_equal(value, value_of_entry(effect->reg)) &&
      ends_save(state, effect, offset, value))
    state->saved &= ~REGISTER_BIT(effect->reg);
  write_register(machine, state, effect->reg, value, meaning_of_unknown(state, effect), index);
}

static void clobber(Machine *machine, State *state, RegisterSet registers, size_t index) {
  REGISTERS_EACH (reg, registers & state->known)
    write_register(machine, state, (uint8_t)reg, unknown, DECLINE_STACK_POINTER, index);
}

static void call(Machine *machine, State *state, const Instruction *instruction, size_t index) {
  const Convention *convention = machine->convention;
  Value stack = machine_stack_pointer(machine, state);
  if (!(instruction->operation->flags & OPERATION_PRESERVING)) {
    RegisterSet lost = convention->scratch | REGISTER_BIT(convention->return_address);
    clobber(machine, state, lost & ~REGISTER_BIT(convention->stack_pointer), index);
    for (size_t i = state->slot_count; i--;)
      if (is_below(state->slots[i].address, stack)) remove_slot(machine, state, i);
  }
  if (!instruction->pops) return;
  Value popped = instruction->pops == UNKNOWN_POPS ? unknown : value_plus(stack, instruction->pops);
  write_register(machine, state, convention->stack_pointer, popped, DECLINE_STACK_POINTER, index);
}

void machine_execute(Machine *machine, State *state, const Instruction *instruction, size_t index) {
  const Operation *operation = instruction->operation;
  for (size_t i = 0; i < operation->effect_count; i++)
    apply(machine, state, &operation->effects[i], instruction, index);
  clobber(machine, state, operation->clobbers, index);
  if (operation->flow == FLOW_CALL) call(machine, state, instruction, index);
}
