// AArch64's registers, as the analysis numbers them.
#ifndef ISA_AARCH64_AARCH64_H
#define ISA_AARCH64_AARCH64_H

#include "isa/isa.h"

// x0 to x30 are 0 to 30. Of a vector register, only the low 64 bits are followed.
enum {
  AARCH64_IP0 = 16,
  AARCH64_IP1 = 17,
  AARCH64_X18 = 18, // the platform's
  AARCH64_FP = 29,
  AARCH64_LR = 30,
  AARCH64_SP = 31,
  AARCH64_V0 = 32,
  AARCH64_REGISTER_COUNT = 64,
};

enum { AARCH64_INSTRUCTION_SIZE = 4 };

#define AARCH64_VECTORS REGISTER_RANGE(AARCH64_V0, AARCH64_V0 + 31)
#define AARCH64_SAVED_VECTORS REGISTER_RANGE(AARCH64_V0 + 8, AARCH64_V0 + 15)
#define AARCH64_PRESERVED (REGISTER_RANGE(19, AARCH64_FP) | AARCH64_SAVED_VECTORS)
#define AARCH64_SCRATCH (~(AARCH64_PRESERVED | REGISTER_BIT(AARCH64_SP)))

extern const Isa isa_aarch64;

#endif
