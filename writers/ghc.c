// GHC's code neither calls nor returns: it jumps to continuations, which it keeps on a stack of its own, in
// rbp on x86-64. The machine's stack says nothing about who will run next, so no function has a caller.
#include "writers/writer.h"

static bool recognise(const Program *program) { return text_starts_with(program->identification, "GHC "); }

static bool supports(const Target *target) {
  (void)target;
  return true;
}

static void adjust(const Target *target, Text function_name, Habits *habits) {
  (void)target;
  (void)function_name;
  habits->entry = ENTRY_NO_CALLER;
}

static bool has_debug_frame(const Program *program) {
  VECTOR_EACH (section, program->sections)
    if (text_is((*section)->name, ".debug_frame")) return true;
  return false;
}

// With -g, GHC describes its own stack in a .debug_frame, which an .eh_frame of ours would hide.
static void prepare(Program *program) {
  if (!has_debug_frame(program)) return;
  program->has_written_tables = true;
  VECTOR_EACH (section, program->sections)
    VECTOR_EACH (item, (*section)->items)
      if (item->kind == ITEM_LABEL) item->symbol->flags |= SYMBOL_IN_EH_FRAME;
}

const Writer ghc_writer = {
    .name = "ghc", .recognise = recognise, .supports = supports, .adjust = adjust, .prepare = prepare};
