// For ISAs whose registers are simply numbered.
#ifndef ISA_NUMBERING_H
#define ISA_NUMBERING_H

#include "isa/isa.h"

// For Isa.dwarf_numbers, where DWARF counts as the analysis does.
extern const uint16_t dwarf_numbers_in_order[MAX_REGISTERS];

// The value of one or two decimal digits; -1 for other text, and from `count` up.
int register_number(Text digits, int count);

#endif
