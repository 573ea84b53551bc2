// Readers of the unwind formats. Each plays a function's directives as that format's unwinders would.
#ifndef CHECK_READER_H
#define CHECK_READER_H

#include "check/directive.h"
#include "check/rules.h"

typedef struct {
  const char *title;  // for findings
  bool only_at_calls; // the format promises nothing elsewhere
  bool leaves_need_no_entry;

  // The result lives in the directives' arena.
  void *(*open)(Directives directives);

  // The rules before instruction `index`, or NULL where no entry covers it. `index` grows from call to call.
  const Rules *(*rules_at)(void *reader, size_t index);
} TableFormat;

extern const TableFormat dwarf_format, ehabi_format, seh_x64_format, seh_arm64_format;

#endif
