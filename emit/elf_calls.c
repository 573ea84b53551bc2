// A function that ends in `bl abort` need not save its return address. Its caller is known at the call, and
// unknown beneath it. Unwinders look a running instruction up by its first byte, and a call in progress by
// its last, so a rule that starts inside the call serves both. Only an escape can put one there, and the
// assembler does not count that step, so the entry must end with the call.
#include "emit/dwarf_escape.h"
#include "emit/emitter.h"

static bool can_split_calls(const Procedure *procedure) {
  enum { FIXED_WIDTH = 4 }; // where all instructions have it, tables count in whole ones
  return !procedure->convention->pushes_return_address &&
         procedure->program->target->isa->code_alignment < FIXED_WIDTH &&
         !function_declares(procedure->function, UNWIND_HANDLER);
}

static size_t find_losing_call(const Procedure *procedure, size_t index) {
  while (index < procedure->end && !procedure_loses_caller_beneath(procedure, index)) index++;
  return index;
}

static void emit(Splicer *splicer, const Procedure *procedure) {
  const Isa *isa = procedure->program->target->isa;
  bool can_split = can_split_calls(procedure);
  for (Procedure entry = *procedure; entry.first < procedure->end; entry.first = entry.end) {
    size_t call = can_split ? find_losing_call(procedure, entry.first) : procedure->end;
    entry.end = call < procedure->end ? call + 1 : call;
    dwarf_emitter.emit(splicer, &entry);
    if (call < procedure->end)
      escape_lost_inside(splice_at(splicer, call), isa, procedure->convention->return_address);
  }
}

const Emitter elf_emitter = {.family = UNWIND_DWARF, .emit = emit};
