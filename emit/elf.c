// `perf` attributes samples only to symbols that have a type and a size.
#include "emit/emitter.h"

void elf_label(Splicer *splicer, const Procedure *procedure, const Symbol *symbol) {
  if (!(symbol->flags & SYMBOL_TYPED)) {
    Buffer *text = splice_at(splicer, procedure->end);
    buffer_string(text, ".type ");
    buffer_symbol(text, symbol);
    buffer_string(text, ",%function");
  }
  if (!(symbol->flags & SYMBOL_SIZED)) {
    Buffer *text = splice_at(splicer, procedure->end);
    buffer_string(text, ".size ");
    buffer_symbol(text, symbol);
    buffer_string(text, ",.-");
    buffer_symbol(text, symbol);
  }
}
