// Dart on RISC-V 64. Its frame pointer is the CFA.
#include "isa/riscv/riscv.h"
#include "writers/dart.h"

enum { A3 = 13 };

#define DART_CONVENTION(link, also_preserved)                                                                \
  {                                                                                                          \
    .name = "dart", .stack_pointer = SP, .return_address = (link), .frame_pointers = REGISTER_BIT(S0),       \
    .preserved = REGISTER_BIT(S0) | (also_preserved), .scratch = RISCV_SCRATCH | REGISTER_BIT(RA),           \
    .call_alignment = 8,                                                                                     \
  }

static const Convention convention = DART_CONVENTION(RA, 0);

// Write barriers are called through a3, so that a function with no frame can keep its return address in ra.
static const Convention barrier_convention = DART_CONVENTION(A3, REGISTER_BIT(RA));

static void adjust(const Target *target, Text stub, Habits *habits) {
  (void)target;
  if (text_starts_with(stub, "WriteBarrierWrappers")) habits->convention = &barrier_convention;
}

const DartPort dart_riscv64 = {"riscv64", &convention, NULL, {S0, 0, -16, -8}, adjust};
