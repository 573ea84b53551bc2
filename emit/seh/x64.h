// The plan of one function's Win64 tables: ranges of instructions, each with the unwind codes of a prologue.
#ifndef EMIT_SEH_X64_H
#define EMIT_SEH_X64_H

#include "emit/seh/entry.h"
#include "emit/seh/saves.h"
#include "isa/x86/x86.h"

enum { X64_WORD = 8, X64_VECTOR = 16 };

typedef enum { X64_PUSH, X64_ALLOCATE, X64_SET_FRAME, X64_SAVE } X64CodeKind;

typedef struct {
  size_t index; // it holds from this instruction on
  uint8_t kind, reg;
  int32_t operand; // a size, or an offset from the bottom of the fixed frame
} X64Code;

typedef struct {
  size_t first, end;
  size_t first_code, end_code;
} X64Range;

typedef struct {
  VECTOR(X64Range) ranges; // in order; instructions that cannot be described lie between them
  VECTOR(X64Code) codes;
} X64Plan;

typedef struct {
  bool trusts_tail_calls; // to the unwinder, which Wine's does not earn
  bool prefers_frame;     // even where the stack pointer is known
  bool has_handler;       // which is not called for an exception in the prologue
} X64Options;

// Replaces what the plan held.
void x64_plan(X64Plan *plan, Saves *saves, X64Options options);

RowTest x64_is_expressible;
PlaceTest x64_can_locate;

// Whether the unwinder takes the instruction for the end of an epilogue, wherever the ranges lie.
bool x64_looks_like_exit(const Procedure *procedure, size_t index);

// x64_call.c. Windows looks up a return address as it is, even that of a call that never returns.
// A copy in which the padding after such calls has no rows, and so stays in the call's range.
Procedure x64_claim_padding(const Procedure *procedure, Arena *arena);
size_t x64_padded_end(const Procedure *procedure);
bool x64_return_address_strays(const Procedure *procedure, size_t index);

// x64_jump.c. What keeps a jump that carries a frame from being taken for an epilogue.
typedef enum {
  X64_UNCHAINED,
  X64_CHAINED_TO_FUNCTION,
  X64_CHAINED_TO_IMAGE, // as it shares a frame with another function, or jumps to its own start with one
} X64Chaining;

X64Chaining x64_choose_chaining(Saves *saves, const X64Plan *plan);
bool x64_is_false_epilogue(Saves *saves, size_t index); // whatever the chaining

static inline size_t x64_prologue_end(const X64Plan *plan, const X64Range *range) {
  return range->end_code > range->first_code ? plan->codes.items[range->end_code - 1].index : range->first;
}

static inline int32_t x64_save_size(uint8_t reg) { return reg >= X86_XMM0 ? X64_VECTOR : X64_WORD; }

void x64_write_directives(EntryWriter *writer, const X64Plan *plan);
void x64_write_data(EntryWriter *writer, const X64Plan *plan, X64Chaining chaining);

#endif
