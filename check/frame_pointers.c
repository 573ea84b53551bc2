// Finds the functions that a walk along frame records, such as `perf record -g` makes, does not get through.
//
// At a call the frame pointer must designate the function's own record. A leaf need not build one, but then
// must leave the frame pointer alone.
#include "check/check.h"
#include "check/finding.h"
#include "check/rules.h"

static const Problem frame_skipped = {SEVERITY_WARNING, "frame-pointer-skips",
                                      "Build a frame record (-fno-omit-frame-pointer), or unwind by tables."};
static const Problem frame_stops = {
    SEVERITY_WARNING, "frame-pointer-stops",
    "Build this layout's frame record (-fno-omit-frame-pointer; -mbackchain on s390x), or unwind by tables."};

typedef struct {
  const Procedure *procedure;
  FrameRecord record;
  bool has_record;                 // at some instruction
  int32_t first_change;            // where the frame pointer is first neither the caller's nor at a record
  int32_t bad_call;                // the first call without a record
  bool skips;                      // at that call, the frame pointer is still the caller's
  const FrameLayout *other_layout; // one that the function follows there
} Walk;

// A leaf may keep its return address in the link register, where perf looks for it first.
static bool is_at_record(const Procedure *procedure, FrameRecord record, const State *state, bool calling) {
  const Convention *convention = procedure->convention;
  Value pointer = state_register(state, record.frame_pointer);
  Value link = state_load(state, value_plus(pointer, record.link));
  if (!values_equal(link, value_for_caller(convention, record.frame_pointer))) return false;
  Value expected = value_of_entry(convention->return_address);
  if (values_equal(state_load(state, value_plus(record.back_chain ? link : pointer, record.return_address)),
                   expected))
    return true;
  return !calling && record.back_chain &&
         values_equal(state_register(state, convention->return_address), expected);
}

static const FrameLayout *layout_followed(const Procedure *procedure, const State *state) {
  const Target *target = procedure->program->target;
  const FrameLayout *found = NULL, *layout;
  // Later layouts are the more particular.
  for (size_t i = 0; (layout = layout_at(i)); i++)
    if (layout_fits(layout, target) && is_at_record(procedure, layout_record(layout, target), state, true))
      found = layout;
  return found;
}

static void visit(void *context, size_t index, const State *before, const State *after) {
  (void)after;
  Walk *walk = context;
  const Procedure *procedure = walk->procedure;
  if (procedure->rows[index]->decline || walk->bad_call != NO_INSTRUCTION) return;
  const Operation *operation = procedure->instructions[index].operation;
  bool calling = operation->flow == FLOW_CALL && !(operation->flags & OPERATION_PRESERVING);
  uint8_t pointer = walk->record.frame_pointer;
  bool untouched =
      values_equal(state_register(before, pointer), value_for_caller(procedure->convention, pointer));
  if (is_at_record(procedure, walk->record, before, calling)) {
    walk->has_record = true;
  } else if (calling) {
    walk->bad_call = (int32_t)index;
    walk->skips = untouched;
    walk->other_layout = layout_followed(procedure, before);
  } else if (!untouched && walk->first_change == NO_INSTRUCTION) {
    walk->first_change = (int32_t)index;
  }
}

void check_frame_pointers(Splicer *splicer, const Procedure *procedure, const FrameLayout *layout) {
  const Target *target = procedure->program->target;
  Walk walk = {.procedure = procedure,
               .record = layout_record(layout, target),
               .first_change = NO_INSTRUCTION,
               .bad_call = NO_INSTRUCTION};
  procedure_replay(procedure, visit, &walk);
  int32_t index = walk.bad_call == NO_INSTRUCTION && !walk.has_record ? walk.first_change : walk.bad_call;
  if (index == NO_INSTRUCTION) return;

  Buffer text = {0};
  const char *pointer = target->isa->register_names[walk.record.frame_pointer];
  if (walk.skips)
    buffer_format(&text, "a frame-pointer walk skips a frame: %s is still the caller's", pointer);
  else buffer_format(&text, "a frame-pointer walk stops: %s does not point to a frame record", pointer);
  buffer_format(&text, " (layout %s", layout_name(layout));
  if (walk.other_layout) buffer_format(&text, "; this function follows %s", layout_name(walk.other_layout));
  buffer_string(&text, ")");
  report_finding(splicer, procedure, (size_t)index, walk.skips ? &frame_skipped : &frame_stops,
                 buffer_text(&text));
  VECTOR_FREE(text);
}
