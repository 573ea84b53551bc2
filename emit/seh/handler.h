// The exception handler that a function's own directives name, which must outlive them.
#ifndef EMIT_SEH_HANDLER_H
#define EMIT_SEH_HANDLER_H

#include "emit/splicer.h"

typedef struct {
  const Item *directive; // `.seh_handler`, or NULL
  const Item *data;      // `.seh_handlerdata`, or NULL
  const Item *close;     // the input's `.seh_endproc`
  Text routine;
  bool on_exception, on_unwind;
  bool had_frame_register; // so it finds the function's variables from the frame pointer
  bool needs_one_entry;    // its data is measured from the start of the entry that was looked up
} Handler;

// False where the input's own directives say what we cannot, and so stay.
bool handler_find(Splicer *splicer, const Procedure *procedure, Handler *handler);

// Whether the handler's data, at which the assembler writes the unwind codes, follows instruction `index`.
bool handler_data_follows(const Handler *handler, const Procedure *procedure, size_t index);

// Keeps the input's own directives, as ours would break the handler, and says so.
void handler_keep_tables(Splicer *splicer, const Procedure *procedure, const Handler *handler);

#endif
