// The wording that all findings share.
#ifndef CHECK_FINDING_H
#define CHECK_FINDING_H

#include "emit/splicer.h"

// Warns at instruction `index`, with the function's name before `text`.
void report_finding(Splicer *splicer, const Procedure *procedure, size_t index, const Problem *problem,
                    Text text);

// As `rbx, r12 and r13`.
void buffer_registers(Buffer *buffer, RegisterSet registers, const Isa *isa);

#endif
