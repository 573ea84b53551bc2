#include "isa/isa.h"

extern const Isa isa_x86_64, isa_i386, isa_arm, isa_aarch64, isa_riscv64, isa_riscv32, isa_mips, isa_s390x;

const Isa *const all_isas[] = {
    &isa_x86_64, &isa_i386, &isa_arm, &isa_aarch64, &isa_riscv64, &isa_riscv32, &isa_mips, &isa_s390x, NULL,
};

typedef struct {
  const char *mark;
  ObjectFormat format;
} System;

// The first that the triple mentions decides; any other system is taken to use ELF.
static const System systems[] = {
    {"-elf", FORMAT_ELF},     {"-macho", FORMAT_MACHO}, {"-apple", FORMAT_MACHO}, {"-darwin", FORMAT_MACHO},
    {"-macos", FORMAT_MACHO}, {"-ios", FORMAT_MACHO},   {"-mingw", FORMAT_COFF},  {"-windows", FORMAT_COFF},
    {"-win32", FORMAT_COFF},  {"-cygwin", FORMAT_COFF}, {"-msys", FORMAT_COFF},   {"-uefi", FORMAT_COFF},
};

bool target_from_triple(const char *triple, Target *target) {
  ObjectFormat format = FORMAT_ELF;
  for (size_t i = COUNT_OF(systems); i--;)
    if (strstr(triple, systems[i].mark)) format = systems[i].format;
  Text architecture = {triple, strcspn(triple, "-")};
  for (const Isa *const *isa = all_isas; *isa; isa++) {
    *target = (Target){.triple = triple, .isa = *isa, .format = format};
    if ((*isa)->configure(target, architecture)) return true;
  }
  return false;
}
