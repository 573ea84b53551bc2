// Dart's calling convention on each ISA.
#ifndef WRITERS_DART_H
#define WRITERS_DART_H

#include "writers/writer.h"

typedef struct {
  const char *isa_name;
  const Convention *convention;
  const Convention *entry_convention; // of the stubs that C calls; NULL for the target's own
  LinkedFrame frame;
} DartPort;

extern const DartPort dart_x86_64;

#endif
