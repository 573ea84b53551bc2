// ARM's exception tables. An entry holds one way to unwind, for all the code up to the next entry.
#ifndef EMIT_EHABI_H
#define EMIT_EHABI_H

#include "emit/emitter.h"

// Writes the directives that unwind as `row` does, each after a separator, with the CFA found by `cfa`.
// False where the format cannot say it; the buffer then holds rubbish.
bool ehabi_describe(Buffer *directives, const Row *row, CfaRule cfa);

// One entry.
typedef struct {
  size_t index;         // of its first instruction
  size_t start, length; // of its directives in Ranges.text
  bool unwindable;
} Range;

typedef struct {
  VECTOR(Range) list; // never empty
  Buffer text;
  const Instruction *beyond_format; // the first call whose frame is known, but cannot be described
} Ranges;

// With `calls_only`, declined code gets no entry of its own unless it makes a call.
Ranges ehabi_ranges(const Procedure *procedure, bool calls_only);
void ranges_free(Ranges *ranges);

static inline Text range_directives(const Ranges *ranges, const Range *range) {
  return (Text){buffer_text(&ranges->text).start + range->start, range->length};
}

extern const Emitter ehabi_emitter;
Labeller arm_label;

#endif
