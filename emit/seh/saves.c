#include "emit/seh/saves.h"

#include "frame/state.h"

static const Problem inexpressible_frame = {
    SEVERITY_WARNING, "seh-frame",
    "keep the return address in its usual place, and move the stack pointer by known, aligned amounts or set "
    "up a frame pointer first"};

static const Problem inexpressible_save = {
    SEVERITY_WARNING, "seh-save",
    "save the register in the fixed part of the frame, above the stack pointer and before any realignment"};

typedef struct {
  RegisterSet intact, lingering;
} Overlap;

struct Overlaps {
  RegisterSet slotted;          // the registers that some row so far has placed in a slot
  int32_t slots[MAX_REGISTERS]; // the first such slot of each
  Overlap at[];
};

static void note_overlap(void *context, size_t index, const State *before, const State *after) {
  (void)after;
  const Saves *saves = context;
  struct Overlaps *overlaps = saves->overlaps;
  const Row *row = saves->procedure->rows[index];
  if (!row_is_known(row)) return;

  Overlap *overlap = &overlaps->at[index - saves->procedure->first];
  RegisterSet placed = 0;
  for (const Place *place = row->places; place < row->places + row->place_count; place++) {
    RegisterSet bit = REGISTER_BIT(place->reg);
    placed |= bit;
    if (values_equal(state_register(before, place->reg), value_of_entry(place->reg))) overlap->intact |= bit;
    if (!place_is_slot(place) || (overlaps->slotted & bit)) continue;
    overlaps->slotted |= bit;
    overlaps->slots[place->reg] = place->offset;
  }
  REGISTERS_EACH (reg, overlaps->slotted & ~placed) {
    Value content = state_load(before, value_at(BASE_CFA, overlaps->slots[reg]));
    if (values_equal(content, value_of_entry(reg))) overlap->lingering |= REGISTER_BIT(reg);
  }
}

static Overlap overlap_at(Saves *saves, size_t index) {
  const Procedure *procedure = saves->procedure;
  if (!saves->overlaps) {
    size_t size = sizeof(struct Overlaps) + (procedure->end - procedure->first) * sizeof(Overlap);
    saves->overlaps = arena_zeroed(splicer_arena(saves->splicer), size);
    if (procedure->analysis) procedure_replay(procedure, note_overlap, saves);
  }
  return saves->overlaps->at[index - procedure->first];
}

bool saves_intact(Saves *saves, size_t index, uint8_t reg) {
  return registers_have(overlap_at(saves, index).intact, reg);
}

bool saves_linger(Saves *saves, size_t index, uint8_t reg, int32_t offset) {
  // Windows may overwrite anything beneath the stack pointer.
  int32_t stack_offset = saves->procedure->rows[index]->stack_offset;
  if (stack_offset != UNKNOWN_OFFSET && -(int64_t)offset > stack_offset) return false;
  return registers_have(overlap_at(saves, index).lingering, reg) && saves->overlaps->slots[reg] == offset;
}

static bool follows_known_row(const Procedure *procedure, size_t index) {
  return index > procedure->first && row_is_known(procedure->rows[index - 1]) &&
         operation_goes_on(procedure->instructions[index - 1].operation);
}

// Where the instruction is that made the row before `index`.
static uint32_t cause_of_row(const Procedure *procedure, size_t index) {
  return procedure_offset(procedure, index - follows_known_row(procedure, index));
}

static void warn_of_save(const Saves *saves, size_t index, uint8_t reg, PlaceTest *place_passes) {
  const Procedure *procedure = saves->procedure;
  for (; follows_known_row(procedure, index); index--) {
    const Place *earlier = row_find_place(procedure->rows[index - 1], reg);
    if (!earlier || place_passes(procedure->rows[index - 1], earlier)) break;
  }
  splice_warn(saves->splicer, &inexpressible_save, cause_of_row(procedure, index),
              "Windows' unwind codes cannot say where '%.*s' keeps %s from here on",
              TEXT_FORMAT(function_name(procedure->function)),
              procedure->program->target->isa->register_names[reg]);
}

void warn_of_inexpressible_rows(Saves *saves, RowTest *row_passes, PlaceTest *place_passes) {
  const Procedure *procedure = saves->procedure;
  const Row *settled = NULL;
  bool saw_frame = false, saw_save = false;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    const Row *row = procedure->rows[i];
    if (row == settled || !row_is_known(row)) continue;
    settled = row;
    if (!row_passes(row)) {
      if (!saw_frame)
        splice_warn(saves->splicer, &inexpressible_frame, cause_of_row(procedure, i),
                    "Windows' unwind codes cannot describe the frame of '%.*s' from here on",
                    TEXT_FORMAT(function_name(procedure->function)));
      saw_frame = true;
      continue;
    }
    for (const Place *place = row->places; !saw_save && place < row->places + row->place_count; place++) {
      if (place->kind == PLACE_LOST || place_passes(row, place)) continue;
      settled = NULL;
      saw_save = !saves_intact(saves, i, place->reg);
      if (saw_save) warn_of_save(saves, i, place->reg, place_passes);
    }
  }
}

bool procedure_is_leaf(const Procedure *procedure) {
  const Convention *convention = procedure->convention;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    const Row *row = procedure->rows[i];
    if (!row_is_known(row)) continue;
    if (procedure->instructions[i].operation->flow == FLOW_CALL) return false;
    if (row->stack_offset != convention->entry_offset || row->return_address_signed) return false;
    if (row->place_count > (convention->pushes_return_address ? 1 : 0)) return false;
  }
  return true;
}
