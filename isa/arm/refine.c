// What only neighbours reveal: calls and jumps that are not what they seem, and frame sizes in literal
// pools.
#include "isa/arm/arm.h"
#include "isa/computed_jump.h"
#include "isa/word_decoder.h"
#include "parser/program.h"

enum { MOST_PASSES = 32, LONGEST_PROLOGUE = 32 };

Operation *arm_vary(InstructionList *list, size_t index, Flow flow) {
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

// `link_needs` is worked out when first asked for.
static bool is_link_needed(const InstructionList *list, size_t index, const bool **link_needs) {
  if (!*link_needs) *link_needs = find_link_needs(list);
  return (*link_needs)[index];
}

// `bl 1f; 1:` reads pc. Thumb-1 has no long jump, so it uses `bl` and ignores lr.
static void refine_inner_call(InstructionList *list, size_t index, const bool **link_needs) {
  size_t target = (size_t)list->items[index].target;
  if (!target || list->items[target].flags & INSTRUCTION_NAMED) return;
  if (target == index + 1 || !is_link_needed(list, target, link_needs))
    arm_vary(list, index, FLOW_JUMP)->clobbers |= REGISTER_BIT(ARM_LR);
}

static bool stores_link(const Operation *operation) {
  for (size_t i = 0; i < operation->effect_count; i++)
    if (operation->effects[i].kind == EFFECT_STORE && operation->effects[i].reg == ARM_LR) return true;
  return false;
}

static bool pushes_only_link(const Operation *operation) {
  return operation->effect_count == 2 && stores_link(operation) && operation_writes(operation, ARM_SP);
}

// Whether lr is stored, and still unchanged, on the straight way from the entry.
static bool is_link_saved_before(const InstructionList *list, size_t index) {
  bool is_saved = false;
  for (size_t i = 0; i < index; i++) {
    const Operation *operation = list->items[i].operation;
    if (i == LONGEST_PROLOGUE || operation->flow != FLOW_NEXT || operation_writes(operation, ARM_LR))
      return false;
    is_saved |= stores_link(operation);
  }
  return is_saved;
}

Text arm_callee_name(const InstructionList *list, size_t index) {
  const Symbol *callee = list->items[index].symbol;
  return callee ? callee->name : list->callee_of(list, index);
}

// The profiler's hook follows `push {lr}`, and pops it. In words it may have no name; the push is then
// plainly for the callee where lr was saved already, or is used afterwards as though the call had kept it.
static bool calls_profiler(const InstructionList *list, size_t index, const bool **link_needs) {
  const Instruction *call = &list->items[index];
  if (!call->symbol &&
      !(index && call->operation->flags & OPERATION_RELATIVE && pushes_only_link(call[-1].operation)))
    return false;
  Text name = arm_callee_name(list, index);
  if (name.length) return text_is(name, "__gnu_mcount_nc");
  return is_link_saved_before(list, index - 1) ||
         (index + 1 < list->count && is_link_needed(list, index + 1, link_needs));
}

// Helpers with conventions of their own.
static void refine_outer_call(InstructionList *list, size_t index, const bool **link_needs) {
  static const Effect pop_link[] = {
      {.kind = EFFECT_LOAD, .reg = ARM_LR, .base = ARM_SP, .other = NO_REGISTER, .size = 4},
      {.kind = EFFECT_SET, .reg = ARM_SP, .base = ARM_SP, .other = NO_REGISTER, .offset = 4},
  };
  if (arm_calls_switch_helper(list, index)) {
    arm_vary(list, index, FLOW_INDIRECT)->clobbers |= REGISTER_BIT(ARM_LR);
  } else if (calls_profiler(list, index, link_needs)) {
    Operation *operation = arm_vary(list, index, FLOW_CALL);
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
  Operation *call = arm_vary(list, index + 1, FLOW_CALL);
  call->form = (jump->form & FORM_CONDITION) | FORM_SETS_FLAGS;
  if (jump->flow == FLOW_BRANCH) call->flags |= OPERATION_CONDITIONAL;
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
  const bool *link_needs = NULL;
  for (size_t i = 0; i < list->count; i++) {
    const Instruction *instruction = &list->items[i];
    const Operation *operation = instruction->operation;
    needs_literals |= moves_stack_by_register(operation) || operation->flags & OPERATION_SYSTEM_CALL;
    if (operation->flow == FLOW_RETURN && operation->via == ARM_LR) refine_computed_jump(list, i);
    if (!operation->form) continue;
    int kind = arm_form_kind(operation);
    if (kind == FORM_IF_THEN) arm_refine_if_then(list, i);
    if (kind == FORM_LINKS || kind == FORM_ADDRESS) refine_linked_jump(list, i);
    if (operation->flow != FLOW_CALL) continue;
    if (instruction->target != NO_INSTRUCTION) refine_inner_call(list, i, &link_needs);
    else refine_outer_call(list, i, &link_needs);
  }
  if (needs_literals) read_literals(list);
  arm_mark_runs(list);
}
