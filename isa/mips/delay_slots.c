// Rewrites each branch and its delay slot as two instructions that run one after the other, so that the rows
// fall where unwinders look for them. The slot's row also serves a call in progress, as the return address
// is just past it.
#include "isa/computed_jump.h"
#include "isa/mips/mips.h"
#include "isa/neighbours.h"

static const Operation nothing = {.via = NO_REGISTER};
static const Operation link_only = {.via = NO_REGISTER, .clobbers = REGISTER_BIT(RA)};

static bool is_delayed(const Instruction *instruction) {
  return instruction->operation->flags & OPERATION_DELAYED;
}

static bool has_slot(const InstructionList *list, size_t index) {
  if (index + 1 >= list->count) return false;
  const Instruction *slot = &list->items[index + 1];
  return !(slot->flags & INSTRUCTION_AFTER_GAP) && !is_delayed(slot);
}

// The branch, with the effects of its slot before it leaves. `slot` may be NULL.
static const Operation *merge(InstructionList *list, const Operation *branch, const Instruction *slot,
                              bool only_if_taken) {
  Description description;
  description_from(&description, branch);
  Operation *merged = &description.operation;
  merged->flags &= (uint16_t)~OPERATION_DELAYED;
  if (!slot) return description_keep(&description, list->arena);
  for (size_t i = 0; i < slot->operation->effect_count; i++) {
    Effect effect = slot->operation->effects[i];
    effect.offset += effect.operand_scale * slot->operand;
    effect.operand_scale = 0;
    *effect_set(&description, NO_REGISTER, NO_REGISTER, 0) = effect;
    // A restore here may be meant for one way only; on the other, the register still counts as saved.
    if (branch->flow == FLOW_BRANCH && effect.kind == EFFECT_LOAD && effect.base == SP && effect.reg != SP)
      effect_store(&description, effect.reg, SP, effect.offset, effect.size);
  }
  merged->clobbers |= slot->operation->clobbers;
  merged->flags |= slot->operation->flags & OPERATION_UNKNOWABLE;
  if (branch->via != NO_REGISTER && operation_writes(slot->operation, branch->via)) merged->via = NO_REGISTER;
  if (only_if_taken && merged->flow == FLOW_BRANCH) {
    merged->flow = FLOW_JUMP;
    merged->flags |= OPERATION_CONDITIONAL;
  }
  return description_keep(&description, list->arena);
}

// Gives `place` what another instruction does, and keeps where it stands.
static void take_over(Instruction *place, const Instruction *other, const Operation *operation) {
  const unsigned moving = INSTRUCTION_NO_RETURN | INSTRUCTION_SYMBOLIC;
  place->flags = (uint8_t)((place->flags & ~moving) | (other->flags & moving));
  place->operation = operation;
  place->symbol = other->symbol;
  place->target = other->target;
  place->operand = other->operand;
  if (operation->flags & OPERATION_RELATIVE) place->operand += (int32_t)(other->address - place->address);
}

// The transfer moves to the slot. A callee sees the slot's work done, so where that moves the stack pointer
// it must come first; after any other work the old row still holds.
static void resolve_pair(InstructionList *list, Instruction *first) {
  const Instruction branch = first[0], slot = first[1];
  const Operation *operation = branch.operation;
  bool work_first = operation->flow == FLOW_CALL && operation_writes(slot.operation, SP);
  bool links = operation_writes(operation, RA) ||
               (operation->flow == FLOW_CALL && !(operation->flags & OPERATION_PRESERVING));
  take_over(&first[1], &branch,
            merge(list, operation, work_first ? NULL : &slot, operation->form == FORM_LIKELY));
  take_over(first, &slot, work_first ? slot.operation : links ? &link_only : &nothing);
}

// Where code jumps into a slot, that must stay as it is; the branch takes a copy for when it is taken.
static void resolve_shared_slot(InstructionList *list, Instruction *branch) {
  bool calls = branch->operation->flow == FLOW_CALL;
  branch->operation = merge(list, branch->operation, calls ? NULL : branch + 1, true);
}

static void replace(InstructionList *list, Instruction *instruction, const Description *description) {
  instruction->operation = description_keep(description, list->arena);
}

// `bal` to the very next instruction only reads the program counter.
static void refine_call(InstructionList *list, size_t index) {
  Instruction *call = &list->items[index];
  if (call->target != (int32_t)index + 1 + is_delayed(call)) return;
  Description description;
  description_from(&description, call->operation);
  description.operation.flow = FLOW_JUMP;
  description.operation.flags &= (uint16_t)~OPERATION_CONDITIONAL;
  effect_clobber(&description, RA);
  replace(list, call, &description);
}

// The profiler's `_mcount` is called with the return address in $at and two more words of stack. It puts back
// the one and pops the other.
static void refine_profiler_call(InstructionList *list, size_t index) {
  enum { LOOK_BACK = 6 };
  Instruction *call = &list->items[index];
  bool has_copy = false, has_room = is_delayed(call) && has_slot(list, index) &&
                                    instruction_does_only(call + 1, EFFECT_SET, SP, SP, -8);
  for (size_t i = index;
       i-- && index - i <= LOOK_BACK && list->items[i].operation->flow == FLOW_NEXT && !has_copy;) {
    has_copy = instruction_does_only(&list->items[i], EFFECT_SET, AT, RA, 0);
    has_room |= instruction_does_only(&list->items[i], EFFECT_SET, SP, SP, -8);
  }
  if (!has_copy || !has_room) return;
  Description description;
  description_from(&description, call->operation);
  description.operation.flags |= OPERATION_PRESERVING;
  effect_set(&description, RA, AT, 0);
  effect_set(&description, SP, SP, 8);
  replace(list, call, &description);
}

// Gives each call through $25 the name that was loaded there in the same straight run of code.
static void name_callees(InstructionList *list) {
  Symbol *callee = NULL;
  for (size_t i = 0; i < list->count; i++) {
    Instruction *instruction = &list->items[i];
    const Operation *operation = instruction->operation;
    if (operation->flow == FLOW_CALL) {
      if (operation->via == T9) instruction->symbol = callee;
      refine_profiler_call(list, i);
      refine_call(list, i);
    }
    if (operation->form == FORM_CALLEE) callee = instruction->symbol;
    else if (callee && (operation->flow != FLOW_NEXT || operation_writes(operation, T9))) callee = NULL;
  }
}

void mips_refine(InstructionList *list) {
  name_callees(list);
  for (size_t i = 0; i < list->count; i++) {
    int32_t target = list->items[i].target;
    if (target > 0 && is_delayed(&list->items[target - 1]) && has_slot(list, (size_t)target - 1))
      resolve_shared_slot(list, &list->items[target - 1]);
  }
  for (size_t i = 0; i < list->count; i++) {
    Instruction *branch = &list->items[i];
    if (branch->operation->flow == FLOW_RETURN) refine_computed_jump(list, i);
    if (!is_delayed(branch)) continue;
    if (has_slot(list, i)) resolve_pair(list, branch);
    else branch->operation = merge(list, branch->operation, NULL, false);
  }
}
