// Where an ISA's DWARF goes beyond Isa.dwarf_numbers.
#include "check/dwarf.h"

typedef struct {
  const char *isa;
  int data_alignment;
  // Numbers for the halves of wide registers. The first half's place is the whole register's.
  int first_half, half_count, first_whole;
} Dialect;

static const Dialect dialects[] = {
    {.isa = "arm", .data_alignment = -4, .first_half = 64, .half_count = 32, .first_whole = 256},
    {.isa = "riscv64", .data_alignment = -4},
};

static Dialect dialect_of(const Isa *isa) {
  for (size_t i = 0; i < COUNT_OF(dialects); i++)
    if (strcmp(dialects[i].isa, isa->name) == 0) return dialects[i];
  return (Dialect){.data_alignment = -isa->word_size};
}

int dwarf_data_alignment(const Isa *isa) { return dialect_of(isa).data_alignment; }

uint8_t dwarf_register(const Isa *isa, int64_t number) {
  Dialect dialect = dialect_of(isa);
  int64_t half = number - dialect.first_half;
  if (half >= 0 && half < dialect.half_count && half % 2 == 0) number = dialect.first_whole + half / 2;
  for (uint8_t reg = 0; reg < isa->register_count; reg++)
    if (isa->dwarf_numbers[reg] == number) return reg;
  return NO_REGISTER;
}
