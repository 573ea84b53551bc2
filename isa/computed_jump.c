#include "isa/computed_jump.h"

enum { LOOK_BACK = 32 };

static bool restores(const Operation *operation, uint8_t reg, const Convention *convention) {
  RegisterSet pointers = convention->frame_pointers | REGISTER_BIT(convention->stack_pointer);
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    if (effect->reg != reg || effect->other != NO_REGISTER) continue;
    if (effect->kind == EFFECT_SET || (effect->kind == EFFECT_LOAD && registers_have(pointers, effect->base)))
      return true;
  }
  return false;
}

void refine_computed_jump(InstructionList *list, size_t index) {
  const Operation *jump = list->items[index].operation;
  if (jump->via == NO_REGISTER || operation_writes(jump, jump->via)) return;
  for (size_t i = index; i-- && index - i < LOOK_BACK;) {
    const Operation *operation = list->items[i].operation;
    if (operation->flow == FLOW_CALL || !operation_goes_on(operation)) return;
    if (!operation_writes(operation, jump->via)) continue;
    if (restores(operation, jump->via, list->target->convention)) return;
    Description description;
    description_from(&description, jump);
    description.operation.flow = FLOW_INDIRECT;
    list->items[index].operation = description_keep(&description, list->arena);
    return;
  }
}
