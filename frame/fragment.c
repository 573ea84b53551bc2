// LLVM's outliner moves any run of instructions into a function, even part of a prologue, and counts on what
// that function does and leaves alone. So a call to one takes on its effects.
#include "frame/solver.h"

bool fragments_exist(const Program *program) {
  VECTOR_EACH (function, program->functions)
    if (function_is_fragment(function)) return true;
  return false;
}

// Clobbers come after all effects, so one that a later effect depends on must be put in its turn.
static void settle(Description *sum, uint8_t reg) {
  if (!registers_have(sum->operation.clobbers, reg)) return;
  sum->operation.clobbers &= ~REGISTER_BIT(reg);
  effect_add(sum, EFFECT_FORGET, reg, NO_REGISTER, 0);
}

static void append(Description *sum, const Instruction *instruction, const Convention *convention) {
  const Operation *operation = instruction->operation;
  for (size_t i = 0; i < operation->effect_count; i++) {
    Effect effect = operation->effects[i];
    settle(sum, effect.reg), settle(sum, effect.base), settle(sum, effect.other);
    Effect *copy = effect_add(sum, effect.kind, effect.reg, effect.base,
                              effect.offset + (int64_t)effect.operand_scale * instruction->operand);
    copy->other = effect.other;
    copy->size = effect.size;
  }
  sum->operation.clobbers |= operation->clobbers;
  if (operation->flow == FLOW_CALL) sum->operation.clobbers |= convention->scratch;
  if (operation->flags & (OPERATION_CONDITIONAL | OPERATION_UNKNOWABLE))
    sum->operation.flags |= OPERATION_UNKNOWABLE;
}

// A fragment runs straight to a return, or to a jump that makes it a call of another function.
static void absorb(Analysis *analysis, Instruction *call, const Function *fragment) {
  const Convention *convention = analysis->machine.convention;
  Listing *listing = &analysis->callee_listing;
  listing_build(listing, fragment, &analysis->arena);
  Description sum;
  description_from(&sum, call->operation);
  sum.operation.clobbers = 0;
  VECTOR_EACH (instruction, listing->instructions) {
    uint8_t flow = instruction->operation->flow;
    append(&sum, instruction, convention);
    if (flow == FLOW_BRANCH || sum.operation.flags & OPERATION_UNKNOWABLE) return;
    if (flow <= FLOW_CALL) continue;
    uint8_t link = (listing->convention ? listing->convention : convention)->return_address;
    if (flow == FLOW_RETURN) sum.operation.flags |= OPERATION_PRESERVING;
    sum.operation.clobbers |= flow == FLOW_RETURN ? REGISTER_BIT(link) : call->operation->clobbers;
    call->operation = description_keep(&sum, &analysis->arena);
    return;
  }
}

void fragments_apply(Analysis *analysis) {
  // Where calls push, the outliner keeps clear of the stack.
  if (analysis->machine.convention->pushes_return_address) return;
  for (size_t i = 0; i < analysis->count; i++) {
    if (operation_at(analysis, i)->flow != FLOW_CALL) continue;
    const Function *callee = listing_destination(&analysis->listing, i).function;
    if (function_is_fragment(callee)) absorb(analysis, &analysis->instructions[i], callee);
  }
}
