// Calls and jumps that are not what they seem.
#include "isa/arm/arm.h"
#include "parser/program.h"

enum { LONGEST_WALK = 2048 };

static Operation *variant(InstructionList *list, size_t index, Flow flow) {
  Instruction *instruction = &list->items[index];
  Operation *operation = arena_copy(list->arena, instruction->operation, sizeof *operation);
  operation->flow = (uint8_t)flow;
  instruction->operation = operation;
  return operation;
}

typedef enum { LINK_UNTOUCHED, LINK_READ, LINK_OVERWRITTEN } LinkUse;

static LinkUse use_of_link(const Operation *operation) {
  bool overwritten = registers_have(operation->clobbers, ARM_LR) || operation->flow == FLOW_CALL;
  for (size_t i = 0; i < operation->effect_count; i++) {
    const Effect *effect = &operation->effects[i];
    bool names_link = effect->reg == ARM_LR;
    if (effect->base == ARM_LR || (names_link && effect->kind == EFFECT_STORE)) return LINK_READ;
    overwritten |= names_link;
  }
  if (operation->via == ARM_LR) return LINK_READ;
  if (operation->flags & OPERATION_CONDITIONAL) return LINK_UNTOUCHED;
  return overwritten || operation->flow > FLOW_JUMP ? LINK_OVERWRITTEN : LINK_UNTOUCHED;
}

// Follows one path, as all must agree on whether lr holds a return address.
static bool ignores_link(const InstructionList *list, size_t index) {
  for (int steps = 0; steps < LONGEST_WALK && index < list->count; steps++) {
    const Instruction *instruction = &list->items[index];
    LinkUse use = use_of_link(instruction->operation);
    if (use != LINK_UNTOUCHED) return use == LINK_OVERWRITTEN;
    index = instruction->operation->flow == FLOW_JUMP ? (size_t)instruction->target : index + 1;
  }
  return false;
}

// `bl 1f; 1:` reads pc. Thumb-1 has no long jump, so it uses `bl` and ignores lr.
static void refine_inner_call(InstructionList *list, size_t index) {
  size_t target = (size_t)list->items[index].target;
  if (!target || list->items[target].flags & INSTRUCTION_NAMED) return;
  if (target != index + 1 && !ignores_link(list, target)) return;
  variant(list, index, FLOW_JUMP)->clobbers |= REGISTER_BIT(ARM_LR);
}

// Helpers with conventions of their own.
static void refine_named_call(InstructionList *list, size_t index) {
  static const Effect pop_link[] = {
      {.kind = EFFECT_LOAD, .reg = ARM_LR, .base = ARM_SP, .other = NO_REGISTER, .size = 4},
      {.kind = EFFECT_SET, .reg = ARM_SP, .base = ARM_SP, .other = NO_REGISTER, .offset = 4},
  };
  Text name = list->items[index].symbol->name;
  if (text_starts_with(name, "__gnu_thumb1_case_") || text_starts_with(name, "___switch")) {
    variant(list, index, FLOW_INDIRECT)->clobbers |= REGISTER_BIT(ARM_LR);
    list->items[index].target = NO_INSTRUCTION;
  } else if (text_is(name, "__gnu_mcount_nc")) {
    Operation *operation = variant(list, index, FLOW_CALL);
    operation->flags |= OPERATION_PRESERVING;
    operation->clobbers |= REGISTER_BIT(ARM_IP);
    operation->effects = pop_link;
    operation->effect_count = COUNT_OF(pop_link);
  }
}

static bool links_past_next(const InstructionList *list, size_t index) {
  const Instruction *instruction = &list->items[index];
  if (arm_form_kind(instruction->operation) == FORM_LINKS) return true;
  if (index + 2 >= list->count || !instruction->symbol) return false;
  const Symbol *label = symbol_resolve(instruction->symbol);
  return label->section && label->item > instruction[1].item && label->item < instruction[2].item &&
         label->section->items.items[label->item].address == instruction[2].address;
}

// Before `blx`, a call through a register was `mov lr, pc` and then a jump.
static void refine_linked_jump(InstructionList *list, size_t index) {
  if (index + 1 == list->count || !links_past_next(list, index)) return;
  const Operation *jump = list->items[index + 1].operation;
  if (jump->flow < FLOW_BRANCH || jump->flow > FLOW_INDIRECT) return;
  Operation *call = variant(list, index + 1, FLOW_CALL);
  call->form = (jump->form & FORM_CONDITION) | FORM_SETS_FLAGS;
  if (jump->flow == FLOW_BRANCH) call->flags |= OPERATION_CONDITIONAL;
}

void arm_refine(InstructionList *list) {
  for (size_t i = 0; i < list->count; i++) {
    const Instruction *instruction = &list->items[i];
    int kind = arm_form_kind(instruction->operation);
    if (kind == FORM_LINKS || kind == FORM_ADDRESS) refine_linked_jump(list, i);
    if (instruction->operation->flow != FLOW_CALL) continue;
    if (instruction->target != NO_INSTRUCTION) refine_inner_call(list, i);
    else if (instruction->symbol) refine_named_call(list, i);
  }
}
