// Which formats each target gets.
#include "emit/ehabi.h"
#include "emit/seh/seh.h"

typedef struct {
  ObjectFormat format;
  const char *isa_name; // NULL for any other
  Backend backend;
} Choice;

static const Choice choices[] = {
    // libgcc reads only EHABI, which is exact only at calls.
    {FORMAT_ELF, "arm", {{&ehabi_emitter, &elf_emitter}, arm_label}},
    {FORMAT_ELF, NULL, {{&elf_emitter}, elf_label}},
    {FORMAT_MACHO, NULL, {{&macho_emitter}, NULL}},
    {FORMAT_COFF, "x86_64", {{&seh_x64_emitter}, coff_label}},
    {FORMAT_COFF, "aarch64", {{&seh_arm64_emitter}, coff_label}},
    // Windows has no tables of its own here, and MinGW uses DWARF.
    {FORMAT_COFF, "i386", {{&dwarf_emitter}, coff_label}},
};

bool backend_for(const Target *target, Backend *backend) {
  for (const Choice *choice = choices; choice < choices + COUNT_OF(choices); choice++) {
    if (choice->format != target->format ||
        (choice->isa_name && strcmp(choice->isa_name, target->isa->name) != 0))
      continue;
    *backend = choice->backend;
    return true;
  }
  return false;
}
