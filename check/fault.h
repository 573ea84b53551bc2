// Holds one instruction's declared rules against its true state.
#ifndef CHECK_FAULT_H
#define CHECK_FAULT_H

#include "check/rules.h"

// By precedence: a wrong CFA spoils all that is found through it, so nothing else is then said.
typedef enum {
  FAULT_NONE,
  FAULT_MISSING,
  FAULT_UNREADABLE, // we cannot follow the table
  FAULT_UNKNOWN,    // we cannot follow the code
  FAULT_UNKNOWABLE, // no table can name the caller here, yet this one does
  FAULT_CFA,
  FAULT_REGISTERS,
  FAULT_SIGNING,
} FaultKind;

typedef struct {
  FaultKind kind;
  RegisterSet registers; // of FAULT_REGISTERS
} Fault;

// One instruction, as an unwinder finds it.
typedef struct {
  const Procedure *procedure;
  const Row *row;
  const State *state;
  RegisterSet lost;    // during a call, what the callee may have destroyed
  RegisterSet excused; // whose rules are not judged here
  Formula last_right;  // the table's CFA where that was last seen to be right
} Moment;

Fault fault_in(const Rules *rules, const Moment *moment);

// The register that a finding about several speaks of.
uint8_t fault_subject(Fault fault, const Convention *convention);

// Says what is declared and what is true. `title` names the table; `rules` is NULL where there is none.
void buffer_fault(Buffer *buffer, Fault fault, const char *title, const Rules *rules, const Moment *moment);

#endif
