// The tables of Windows on ARM64: directives where one prologue and its epilogues are exact, and else data.
#include "emit/seh/arm64.h"

#include "emit/seh/seh.h"

static void emit_arm64(Splicer *splicer, const Procedure *procedure) {
  Handler handler;
  if (!handler_find(splicer, procedure, &handler)) return;
  EntryWriter writer = {
      .splicer = splicer, .procedure = procedure, .handler = &handler, .end = procedure->end};
  if (!handler.directive && procedure_is_leaf(procedure)) {
    entries_start_directives(&writer);
  } else if (!arm64_write_directives(&writer)) {
    if (handler.directive) {
      handler_keep_tables(splicer, procedure, &handler);
      return;
    }
    arm64_write_data(&writer);
  }
  Saves saves = {.procedure = procedure, .splicer = splicer};
  warn_of_inexpressible_rows(&saves, arm64_is_expressible, arm64_can_locate);
}

const Emitter seh_arm64_emitter = {.family = UNWIND_SEH, .emit = emit_arm64};
