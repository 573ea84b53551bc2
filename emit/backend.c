#include "emit/ehabi.h"
#include "isa/arm/arm.h"

bool backend_for(const Target *target, Backend *backend) {
  *backend =
      (Backend){.emitters = {&dwarf_emitter}, .label = target->format == FORMAT_ELF ? elf_label : NULL};
  if (target->isa == &isa_arm && target->format == FORMAT_ELF)
    *backend = (Backend){.emitters = {&ehabi_emitter, &dwarf_emitter}, .label = arm_label};
  return target->format != FORMAT_COFF;
}
