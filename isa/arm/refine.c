// What only neighbours reveal: calls and jumps that are not what they seem, runs of conditional instructions,
// and frame sizes in literal pools.
#include "isa/arm/arm.h"
#include "isa/computed_jump.h"
#include "isa/word_decoder.h"
#include "parser/program.h"

enum { MOST_PASSES = 32, LONGEST_PAUSE = 8 };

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

static bool needs_link(const InstructionList *list, const bool *needed, size_t index) {
  const Instruction *instruction = &list->items[index];
  const Operation *operation = instruction->operation;
  LinkUse use = use_of_link(operation);
  if (use != LINK_UNTOUCHED) return use == LINK_READ;
  bool jumps = operation->flow == FLOW_JUMP || operation->flow == FLOW_BRANCH;
  if (jumps && (instruction->target == NO_INSTRUCTION || needed[instruction->target])) return true;
  return operation_goes_on(operation) && (index + 1 == list->count || needed[index + 1]);
}

// For each instruction, whether some path from it uses what lr holds.
static const bool *find_link_needs(const InstructionList *list) {
  bool *needed = arena_zeroed(list->arena, list->count * sizeof *needed);
  bool changed = true;
  for (int pass = 0; changed && pass < MOST_PASSES; pass++) {
    changed = false;
    for (size_t i = list->count; i--;)
      if (!needed[i] && needs_link(list, needed, i)) needed[i] = changed = true;
  }
  return needed;
}

// `bl 1f; 1:` reads pc. Thumb-1 has no long jump, so it uses `bl` and ignores lr.
static void refine_inner_call(InstructionList *list, size_t index, const bool **link_needs) {
  size_t target = (size_t)list->items[index].target;
  if (!target || list->items[target].flags & INSTRUCTION_NAMED) return;
  if (!*link_needs) *link_needs = find_link_needs(list);
  if (target == index + 1 || !(*link_needs)[target])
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
    Operation *operation = variant(list, i, list->items[i].operation->flow);
    operation->run_role = (uint8_t)(i == first ? RUN_OPENS : role_in_run(operation, condition));
  }
  return last;
}

static void read_literals(InstructionList *list) {
  for (size_t i = 0; i < list->count; i++) {
    const Operation *operation = list->items[i].operation;
    RegisterSet loaded = operation->clobbers & REGISTER_RANGE(0, ARM_LR);
    const uint8_t *bytes = operation->literal_size == 4 && loaded ? list->literal_of(list, i) : NULL;
    if (!bytes) continue;
    Description description;
    description_from(&description, operation);
    description.operation.clobbers = 0;
    effect_set(&description, (uint8_t)__builtin_ctzll(loaded), NO_REGISTER,
               arm_wrap((int64_t)word_read(bytes, 4, list->target->big_endian)));
    list->items[i].operation = description_keep(&description, list->arena);
  }
}

static bool moves_stack_by_register(const Operation *operation) {
  const Effect *effect = operation->effects;
  return operation->effect_count && effect->base == ARM_SP &&
         (effect->kind == EFFECT_ADD || effect->kind == EFFECT_SUBTRACT);
}

void arm_refine(InstructionList *list) {
  bool needs_literals = false;
  bool has_runs = false;
  const bool *link_needs = NULL;
  for (size_t i = 0; i < list->count; i++) {
    const Instruction *instruction = &list->items[i];
    const Operation *operation = instruction->operation;
    needs_literals |= moves_stack_by_register(operation) || operation->flags & OPERATION_SYSTEM_CALL;
    if (operation->flow == FLOW_RETURN && operation->via == ARM_LR) refine_computed_jump(list, i);
    if (!operation->form) continue;
    int kind = arm_form_kind(operation);
    has_runs |= operation->flow == FLOW_NEXT && operation->form & FORM_CONDITION && bears_on_frame(operation);
    if (kind == FORM_LINKS || kind == FORM_ADDRESS) refine_linked_jump(list, i);
    if (operation->flow != FLOW_CALL) continue;
    if (instruction->target != NO_INSTRUCTION) refine_inner_call(list, i, &link_needs);
    else if (instruction->symbol) refine_named_call(list, i);
  }
  if (needs_literals) read_literals(list);
  for (size_t i = 0; has_runs && i < list->count; i++) {
    const Operation *operation = list->items[i].operation;
    if (operation->form & FORM_CONDITION && bears_on_frame(operation)) i = mark_run(list, i);
  }
}
