// Dart's calling convention on each ISA.
#ifndef WRITERS_DART_H
#define WRITERS_DART_H

#include "writers/writer.h"

typedef struct {
  const char *isa_name;
  const Convention *convention;
  const Convention *entry_convention; // of the stubs that C calls; NULL for the target's own
  LinkedFrame frame;
  // Optional. Has the last word on Dart's own code; `stub` is empty for a function that is none.
  void (*adjust)(const Target *target, Text stub, Habits *habits);
} DartPort;

extern const DartPort dart_x86_64, dart_aarch64, dart_arm, dart_riscv64, dart_mips;

#endif
