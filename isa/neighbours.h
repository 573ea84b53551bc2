// For Isa.refine, to recognise idioms of several instructions.
#ifndef ISA_NEIGHBOURS_H
#define ISA_NEIGHBOURS_H

#include "isa/instruction.h"

static inline bool instruction_does_only(const Instruction *instruction, EffectKind kind, uint8_t reg,
                                         uint8_t base, int32_t offset) {
  const Effect *effect = instruction->operation->effects;
  return instruction->operation->effect_count == 1 && effect->kind == kind && effect->reg == reg &&
         effect->base == base &&
         effect->offset + (int64_t)effect->operand_scale * instruction->operand == offset;
}

#endif
