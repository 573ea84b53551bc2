// Windows' unwind tables, and COFF's symbol types.
#ifndef EMIT_SEH_SEH_H
#define EMIT_SEH_SEH_H

#include "emit/emitter.h"

extern const Emitter seh_x64_emitter, seh_arm64_emitter;
Labeller coff_label;

#endif
