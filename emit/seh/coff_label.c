// Marks a symbol as a function. COFF has no sizes.
#include "emit/seh/seh.h"

void coff_label(Splicer *splicer, const Procedure *procedure, const Symbol *symbol) {
  if (symbol->flags & SYMBOL_TYPED) return;
  // clang's assembler leaves every reference to a function to the linker, and so a type would lengthen jumps.
  bool only_for_gnu = symbol->flags & (SYMBOL_MENTIONED | SYMBOL_CALLED | SYMBOL_JUMPED_TO);
  Buffer *output = splice_at(splicer, procedure->first);
  buffer_string(output, only_for_gnu ? ".ifdef .gasversion.; .def " : ".def ");
  buffer_symbol(output, symbol);
  buffer_string(output, symbol->flags & SYMBOL_GLOBAL ? "; .scl 2" : "; .scl 3");
  buffer_string(output, only_for_gnu ? "; .type 32; .endef; .endif" : "; .type 32; .endef");
}
