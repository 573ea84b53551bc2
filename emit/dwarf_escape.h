// The rules that no `.cfi_` directive spells, as `.cfi_escape`.
#ifndef EMIT_DWARF_ESCAPE_H
#define EMIT_DWARF_ESCAPE_H

#include "frame/row.h"
#include "support/buffer.h"

void escape_cfa(Buffer *text, const Isa *isa, const CfaRule *rule);

// For a place in memory.
void escape_place(Buffer *text, const Isa *isa, const Place *place);

// The caller's value of `reg` is the CFA minus `distance`.
void escape_value_below_cfa(Buffer *text, const Isa *isa, uint8_t reg, int32_t distance);

// From one unit of code further on, `reg` is undefined.
void escape_lost_inside(Buffer *text, const Isa *isa, uint8_t reg);

#endif
