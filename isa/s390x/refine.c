// What only an s390x instruction's neighbours reveal.
#include "isa/computed_jump.h"
#include "isa/s390x/s390x.h"

// The target of `exrl` stands out of line and leads nowhere. It takes the row of the first that runs it.
static void refine_execute(InstructionList *list, Instruction *execute) {
  static const Operation visit = {.flow = FLOW_BRANCH, .via = NO_REGISTER};
  static const Operation out_of_line = {.flow = FLOW_TRAP, .via = NO_REGISTER};
  Instruction *target = execute->target > 0 ? &list->items[execute->target] : NULL;
  const Operation *before = target ? target[-1].operation : NULL;
  if (target && target != execute && target->operation != &out_of_line &&
      (!operation_goes_on(before) || (before->flags & OPERATION_PADDING))) {
    target->operation = &out_of_line;
    target->target = NO_INSTRUCTION;
    execute->operation = &visit;
  } else {
    execute->target = NO_INSTRUCTION;
  }
}

// Where the instruction loads or stores r15 at a displacement from `base`, gives that.
static bool moves_stack_pointer(const Instruction *instruction, EffectKind kind, uint8_t base,
                                int64_t *offset) {
  const Operation *operation = instruction->operation;
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    if (effect->kind != kind || effect->reg != R15 || effect->base != base || effect->other != NO_REGISTER)
      continue;
    *offset = effect->offset + (int64_t)effect->operand_scale * instruction->operand;
    return true;
  }
  return false;
}

// Where the function saves r15, from the value that r15 has at entry.
static bool find_stack_pointer_slot(const InstructionList *list, int64_t *slot) {
  for (size_t i = 0; i < list->count && !operation_writes(list->items[i].operation, R15); i++)
    if (moves_stack_pointer(&list->items[i], EFFECT_STORE, R15, slot)) return true;
  return false;
}

// gcc takes a very large frame down by adding its size from a literal pool, which may be out of our sight.
// The `lmg` that follows reads the slot in which r15 was saved, and that shows what the sum was.
static void refine_sum(InstructionList *list, size_t index, uint8_t reg, int64_t slot) {
  enum { LOOK_AHEAD = 32 };
  for (size_t i = index + 1; i < list->count && i < index + LOOK_AHEAD; i++) {
    const Instruction *next = &list->items[i];
    int64_t offset = 0;
    if (moves_stack_pointer(next, EFFECT_LOAD, reg, &offset)) {
      Description description;
      description_start(&description);
      effect_add(&description, EFFECT_FROM_CFA, reg, NO_REGISTER,
                 slot - offset - list->target->convention->entry_offset);
      list->items[index].operation = description_keep(&description, list->arena);
      return;
    }
    if (next->operation->flow != FLOW_NEXT || operation_writes(next->operation, reg)) return;
  }
}

void s390x_refine(InstructionList *list) {
  int64_t slot = 0;
  bool has_slot = find_stack_pointer_slot(list, &slot);
  for (size_t i = 0; i < list->count; i++) {
    const Operation *operation = list->items[i].operation;
    if (operation->flow == FLOW_RETURN) refine_computed_jump(list, i);
    if (operation->flags & OPERATION_EXECUTES) refine_execute(list, &list->items[i]);
    if (operation->form == FORM_SUM_WITH_MEMORY && has_slot)
      refine_sum(list, i, (uint8_t)__builtin_ctzll(operation->clobbers), slot);
  }
}
