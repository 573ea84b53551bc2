// The analysis of one function, as the emitters, the checker and the reports see it.
#ifndef FRAME_PROCEDURE_H
#define FRAME_PROCEDURE_H

#include "frame/row.h"
#include "parser/program.h"

// A `.cold` part is a procedure of its own, but shares its parent's arrays so that targets can be indexed.
typedef struct {
  const Program *program;
  const Function *function;
  const Convention *convention;
  const Instruction *instructions;
  // The row before each instruction. Equal neighbours are often one pointer. Outside the share, it may be
  // NULL.
  const Row *const *rows;
  // This procedure's share: never empty, and with no data or dead padding last.
  size_t first, end;
  size_t count;              // of the arrays, with the other parts and the padding after each
  struct Analysis *analysis; // for frame/state.h; NULL under --frame-layout
} Procedure;

// Where to point a diagnostic about an instruction.
uint32_t procedure_offset(const Procedure *procedure, size_t index);

// The function of this file that an instruction's target lies in, or NULL.
const Function *procedure_destination(const Procedure *procedure, size_t index);

// Whether the instruction is a call whose row is true until it runs, and false while its callee does.
bool procedure_loses_caller_beneath(const Procedure *procedure, size_t index);

// Whether another function jumps to this one, or to one of its parts, with a frame still built.
bool procedure_is_jumped_into(const Procedure *procedure);

#endif
