// What ties conditional instructions to their neighbours: IT blocks, and runs that test the same flags.
#include "isa/arm/arm.h"

enum { LONGEST_PAUSE = 8, IT_LENGTH = 4 };

// The operand holds the condition, above a bit for each `e` and a closing one.
void arm_describe_if_then(Statement *statement) {
  if (!statement->thumb) return;
  statement->description->operation.form = FORM_IF_THEN;
  statement->description->operand =
      arm_read_condition(statement->arguments) << IT_LENGTH | statement->mnemonic->detail;
}

// Mnemonics spell their own conditions. Words take theirs from the `it` before them.
void arm_refine_if_then(InstructionList *list, size_t index) {
  unsigned block = (unsigned)list->items[index].operand;
  size_t length = IT_LENGTH - (size_t)__builtin_ctz(block);
  for (size_t i = 0; i < length && index + 1 + i < list->count; i++) {
    Instruction *instruction = &list->items[index + 1 + i];
    if (!(instruction->flags & INSTRUCTION_WORDS) || instruction->operation->form & FORM_CONDITION) continue;
    unsigned is_else = i ? block >> (IT_LENGTH - i) & 1 : 0;
    Description description;
    description_from(&description, instruction->operation);
    arm_make_conditional(&description, (uint8_t)(block >> IT_LENGTH ^ is_else));
    instruction->operation = description_keep(&description, list->arena);
  }
}

static bool bears_on_frame(const Operation *operation) {
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    if (effect->reg == ARM_SP || effect->base == ARM_SP) return true;
    if ((effect->kind == EFFECT_STORE ? effect->reg : effect->base) == ARM_LR) return true;
  }
  return false;
}

static RunRole role_in_run(const Operation *operation, int opening_condition) {
  int condition = operation->form & FORM_CONDITION;
  if (!condition) return operation->flow == FLOW_NEXT ? RUN_UNCONDITIONAL : RUN_NONE;
  if (condition == opening_condition) return RUN_SAME;
  return (condition ^ 1) == opening_condition ? RUN_OPPOSITE : RUN_NONE;
}

// `pushne {lr}; blne f; popne {lr}` works only if `f` keeps the flags, so a call does not end a run.
static bool ends_run(const Operation *operation) {
  return operation->flow > FLOW_CALL || (operation->flow == FLOW_NEXT && operation->form & FORM_SETS_FLAGS);
}

// Returns the run's last instruction.
static size_t mark_run(InstructionList *list, size_t first) {
  int condition = list->items[first].operation->form & FORM_CONDITION;
  size_t last = first;
  for (size_t i = first + 1; i < list->count && i - last <= LONGEST_PAUSE; i++) {
    RunRole role = role_in_run(list->items[i].operation, condition);
    if (!role || ends_run(list->items[i - 1].operation)) break;
    if (role != RUN_UNCONDITIONAL) last = i;
  }
  for (size_t i = first; last > first && i <= last; i++) {
    Operation *operation = arm_vary(list, i, list->items[i].operation->flow);
    operation->run_role = (uint8_t)(i == first ? RUN_OPENS : role_in_run(operation, condition));
  }
  return last;
}

void arm_mark_runs(InstructionList *list) {
  for (size_t i = 0; i < list->count; i++) {
    const Operation *operation = list->items[i].operation;
    if (operation->form & FORM_CONDITION && bears_on_frame(operation)) i = mark_run(list, i);
  }
}
