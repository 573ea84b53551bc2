// Turns a row into EHABI directives. They tell of a prologue, which the unwinder undoes backwards; ours is
// invented: it stores each saved register, from the highest address down, and then sets up the CFA's base.
#include "emit/ehabi.h"
#include "isa/arm/arm.h"

enum { WORD = 4, MOST_VECTORS = 16 };

// The saves whose offsets count from one address, highest first.
typedef struct {
  Place places[MAX_REGISTERS];
  size_t count;
  RegisterSet registers;
} Area;

typedef struct {
  Buffer *text;
  int64_t position; // of the invented stack pointer, from the current area's origin
  bool misaligned;
} Prologue;

static int size_of(uint8_t reg) { return reg >= ARM_D0 ? 2 * WORD : WORD; }

static void area_add(Area *area, Place place) {
  size_t at = area->count++;
  for (; at && area->places[at - 1].offset < place.offset; at--) area->places[at] = area->places[at - 1];
  area->places[at] = place;
  area->registers |= REGISTER_BIT(place.reg);
}

static void write_register(Prologue *prologue, const char *before, uint8_t reg) {
  buffer_string(prologue->text, before);
  buffer_string(prologue->text, isa_arm.register_names[reg]);
}

static void write_amount(Prologue *prologue, const char *before, int64_t amount) {
  prologue->misaligned |= amount % WORD != 0;
  buffer_string(prologue->text, before);
  buffer_integer(prologue->text, amount);
}

static void move_to(Prologue *prologue, int64_t position) {
  if (position != prologue->position) write_amount(prologue, "; .pad #", prologue->position - position);
  prologue->position = position;
}

// Whether one push could have stored both.
static bool lies_under(const Place *lower, const Place *upper) {
  if (lower->offset + (int64_t)size_of(lower->reg) != upper->offset) return false;
  return upper->reg >= ARM_D0 ? lower->reg >= ARM_D0 && lower->reg + 1 == upper->reg
                              : lower->reg < upper->reg;
}

static void push(Prologue *prologue, const Place *highest, const Place *lowest) {
  move_to(prologue, highest->offset + (int64_t)size_of(highest->reg));
  write_register(prologue, lowest->reg >= ARM_D0 ? "; .vsave {" : "; .save {", lowest->reg);
  for (const Place *place = lowest; place != highest;) write_register(prologue, ", ", (--place)->reg);
  buffer_string(prologue->text, "}");
  prologue->position = lowest->offset;
}

static void push_area(Prologue *prologue, const Area *area) {
  for (size_t first = 0, last; first < area->count; first = last + 1) {
    last = first;
    while (last + 1 < area->count && last + 1 - first < MOST_VECTORS &&
           lies_under(&area->places[last + 1], &area->places[last]))
      last++;
    push(prologue, &area->places[first], &area->places[last]);
  }
}

// Ends the prologue, with `base` pointing at `position`.
static void point_at(Prologue *prologue, uint8_t base, int64_t position) {
  if (base == ARM_SP) {
    move_to(prologue, position);
    return;
  }
  write_register(prologue, "; .setfp ", base);
  write_amount(prologue, ", sp, #", position - prologue->position);
}

// A realigned frame has an inner area, whose distance from the CFA is not fixed. Unwinding crosses from it
// to the outer one by popping sp, or by copying a register that it has not yet restored.
static bool cross_to_inner(Prologue *prologue, CfaRule cfa, const Area *inner) {
  move_to(prologue, -(int64_t)cfa.offset);
  if (cfa.indirect) {
    buffer_string(prologue->text, "; .save {sp}");
    prologue->position = cfa.slot;
    return true;
  }
  if (!inner->count) return false;
  write_register(prologue, "; .movsp ", cfa.base);
  prologue->position = inner->places[0].offset + (int64_t)size_of(inner->places[0].reg);
  return cfa.base != ARM_SP && !registers_have(inner->registers, cfa.base);
}

bool ehabi_describe(Buffer *directives, const Row *row, CfaRule cfa) {
  Area outer, inner;
  outer.count = inner.count = 0;
  outer.registers = inner.registers = 0;
  uint8_t inner_base = cfa.indirect ? cfa.base : NO_REGISTER;
  for (const Place *place = row->places; place < row->places + row->place_count; place++) {
    // A function that never returns may lose its caller's registers; a backtrace must still get through.
    if (place->kind == PLACE_LOST && place->reg != ARM_LR) continue;
    if (place->kind == PLACE_AT_REGISTER && inner_base == NO_REGISTER) inner_base = place->base;
    if (place->kind == PLACE_AT_CFA) area_add(&outer, *place);
    else if (place->kind == PLACE_AT_REGISTER && place->base == inner_base) area_add(&inner, *place);
    else return false;
  }
  if (cfa.base >= ARM_PC || (inner_base >= ARM_PC && inner_base != NO_REGISTER)) return false;

  Prologue prologue = {.text = directives};
  push_area(&prologue, &outer);
  if (inner_base == NO_REGISTER) {
    point_at(&prologue, cfa.base, -(int64_t)cfa.offset);
  } else {
    if (!cross_to_inner(&prologue, cfa, &inner)) return false;
    push_area(&prologue, &inner);
    point_at(&prologue, inner_base, 0);
  }
  return !prologue.misaligned;
}
