// Mach-O takes DWARF's directives, with two twists.
//
// - The assembler boils them down to a compact encoding where it can, and the linker then drops the rest.
// That
//   encoding holds one frame for a whole function, so it is wrong in prologues and epilogues at best. Any
//   escape makes the assembler give up, and refer to the DWARF entry.
// - Every label that reaches the object file, but for an `.alt_entry`, starts a unit for the linker, and no
// region may span two.
#include "emit/emitter.h"

static bool starts_unit(const Procedure *procedure, size_t index) {
  const Item *items = procedure->function->section->items.items;
  for (uint32_t i = procedure->instructions[index - 1].item; i < procedure->instructions[index].item; i++)
    if (items[i].kind == ITEM_LABEL && !(items[i].symbol->flags & (SYMBOL_PRIVATE | SYMBOL_ALTERNATE)))
      return true;
  return false;
}

static void emit_unit(Splicer *splicer, Procedure unit) {
  while (unit.end > unit.first && unit.rows[unit.end - 1]->decline == DECLINE_MAYBE_DATA) unit.end--;
  if (unit.end == unit.first) return;
  dwarf_emitter.emit(splicer, &unit);
  buffer_string(splice_at(splicer, unit.first), ".cfi_escape 0"); // DW_CFA_nop
}

static void emit(Splicer *splicer, const Procedure *procedure) {
  // An exception table counts from the start of the function, so only the first unit carries it over.
  Function without_handlers = *procedure->function;
  without_handlers.region_end = 0;
  for (Procedure unit = *procedure; unit.first < procedure->end; unit.first = unit.end) {
    unit.end = unit.first + 1;
    while (unit.end < procedure->end && !starts_unit(procedure, unit.end)) unit.end++;
    emit_unit(splicer, unit);
    unit.function = &without_handlers;
  }
}

const Emitter macho_emitter = {.family = UNWIND_DWARF, .emit = emit};
