// Mach-O takes DWARF's directives, but its assembler boils them down to a compact encoding where it can, and
// the linker then drops the rest. That encoding holds one frame for a whole function, so it is wrong in
// prologues and epilogues at best. Any escape makes the assembler give up, and refer to the DWARF entry.
#include "emit/emitter.h"

static void emit(Splicer *splicer, const Procedure *procedure) {
  dwarf_emitter.emit(splicer, procedure);
  buffer_string(splice_at(splicer, procedure->first), ".cfi_escape 0"); // DW_CFA_nop
}

const Emitter macho_emitter = {.family = UNWIND_DWARF, .emit = emit};
