#include "emit/emitter.h"

bool backend_for(const Target *target, Backend *backend) {
  *backend =
      (Backend){.emitters = {&dwarf_emitter}, .label = target->format == FORMAT_ELF ? elf_label : NULL};
  return target->format != FORMAT_COFF;
}
