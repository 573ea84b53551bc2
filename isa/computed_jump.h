// For ISAs whose return is a jump through the link register.
#ifndef ISA_COMPUTED_JUMP_H
#define ISA_COMPUTED_JUMP_H

#include "isa/isa.h"

// Once the link register is saved, compilers use it like any other, for jump tables too. Turns the return at
// `index` into an indirect jump if its register was computed, and not fetched from the stack or copied.
void refine_computed_jump(InstructionList *list, size_t index);

#endif
