// The input's own unwind directives, with their operands read.
#ifndef CHECK_DIRECTIVE_H
#define CHECK_DIRECTIVE_H

#include "frame/procedure.h"

typedef struct {
  Text name; // in lower case, with its dot
  Text arguments;
  const Operand *operands;
  size_t operand_count;
  uint32_t item;
  UnwindRole role;
} Directive;

// One family's directives for one procedure, and how far a reader has come in them.
typedef struct {
  const Procedure *procedure;
  Arena *arena;
  const Directive *next, *end;
} Directives;

Directives directives_of(const Procedure *procedure, UnwindFamily family, Arena *arena);

// Takes the next directive if it stands before instruction `index`; else NULL.
const Directive *directives_take(Directives *directives, size_t index);

// False where the operand is absent, is no number, or passes 32 bits.
bool directive_number(const Directive *directive, size_t position, int32_t *number);

// The register that an operand names, or NO_REGISTER.
uint8_t directive_register(const Directive *directive, size_t position, const Target *target);

#endif
