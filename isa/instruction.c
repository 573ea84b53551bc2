#include "isa/instruction.h"

#include <string.h>

const Operation unreadable_operation = {.via = NO_REGISTER, .flags = OPERATION_UNKNOWABLE};

void description_from(Description *description, const Operation *operation) {
  description_start(description);
  description->operation = *operation;
  for (size_t i = 0; i < operation->effect_count; i++) description->effects[i] = operation->effects[i];
}

const Operation *description_keep(const Description *description, Arena *arena) {
  Operation *operation = arena_copy(arena, &description->operation, sizeof *operation);
  operation->effects = arena_copy(arena, description->effects, operation->effect_count * sizeof(Effect));
  return operation;
}

Effect *effect_add(Description *description, EffectKind kind, uint8_t reg, uint8_t base, int64_t offset) {
  Operation *operation = &description->operation;
  if (operation->effect_count == MAX_EFFECTS) {
    operation->flags |= OPERATION_UNKNOWABLE;
    operation->effect_count--;
  }
  if (kind == EFFECT_NEW_STACK) operation->flags |= OPERATION_SYSTEM_CALL;
  Effect *effect = &description->effects[operation->effect_count++];
  *effect = (Effect){
      .kind = (uint8_t)kind, .reg = reg, .base = base, .other = NO_REGISTER, .offset = (int32_t)offset};
  if (offset == effect->offset) return effect;
  effect->kind = EFFECT_FORGET;
  if (kind == EFFECT_STORE) effect->reg = NO_REGISTER;
  return effect;
}

Effect *effect_combine(Description *description, EffectKind kind, uint8_t reg, uint8_t base, uint8_t other) {
  Effect *effect = effect_add(description, kind, reg, base, 0);
  effect->other = other;
  return effect;
}

Effect *effect_load(Description *description, uint8_t reg, uint8_t base, int64_t offset, uint8_t size) {
  Effect *effect = effect_add(description, EFFECT_LOAD, reg, base, offset);
  effect->size = size;
  return effect;
}

Effect *effect_store(Description *description, uint8_t reg, uint8_t base, int64_t offset, uint8_t size) {
  Effect *effect = effect_add(description, EFFECT_STORE, reg, base, offset);
  effect->size = size;
  return effect;
}

RegisterSet operation_written(const Operation *operation) {
  RegisterSet written = operation->clobbers;
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    bool only_reads =
        effect->kind == EFFECT_STORE || effect->kind == EFFECT_COMPARE || effect->kind == EFFECT_NEW_STACK;
    if (effect->reg < MAX_REGISTERS && !only_reads) written |= REGISTER_BIT(effect->reg);
  }
  return written;
}
