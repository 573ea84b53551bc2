// Dart on MIPS, which it supported until 2017. The frame pointer designates the old one, under the return
// address.
#include "isa/mips/mips.h"
#include "writers/dart.h"

static const Convention convention = {
    .name = "dart",
    .stack_pointer = SP,
    .return_address = RA,
    .frame_pointers = REGISTER_BIT(FP),
    .preserved = REGISTER_BIT(FP),
    .scratch = (MIPS_SCRATCH | MIPS_PRESERVED) & ~REGISTER_BIT(FP),
    .call_alignment = 4,
};

const DartPort dart_mips = {"mips", &convention, NULL, {FP, 8, 0, 4}, NULL};
