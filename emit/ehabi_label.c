// Symbol types and sizes on ARM ELF.
#include "emit/ehabi.h"

// A type changes what refers to the label: its address gains the Thumb bit, `bl` may become `blx`, and
// relocations name it in place of its section. So a label that is referred to gets a typed alias.
void arm_label(Splicer *splicer, const Procedure *procedure, const Symbol *symbol) {
  if (symbol->flags & SYMBOL_TYPED || !(symbol->flags & SYMBOL_MENTIONED)) {
    elf_label(splicer, procedure, symbol);
    return;
  }
  Buffer name = {0};
  buffer_append(&name, symbol->name);
  buffer_string(&name, ".code");
  Symbol alias = {.name = buffer_text(&name), .flags = symbol->flags & SYMBOL_QUOTED};
  if (!symbols_find(&procedure->program->symbols, alias.name)) {
    Buffer *text = splice_before_item(splicer, &symbol->section->items.items[symbol->item]);
    buffer_symbol(text, &alias);
    buffer_string(text, ":");
    elf_label(splicer, procedure, &alias);
  }
  VECTOR_FREE(name);
}
