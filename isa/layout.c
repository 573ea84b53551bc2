#include "isa/layout.h"

// Slots are counted in words from the frame pointer.
struct FrameLayout {
  const char *name;
  const char *isa; // the start of its name; NULL for any ISA with a frame pointer register
  int8_t link, return_address, cfa;
  uint8_t frame_pointer; // NO_REGISTER for that of the target's default layout
  bool back_chain;
};

// clang-format off
static const FrameLayout layouts[] = {
    // name             ISA     link  return  CFA  register
    {"generic",         NULL,     0,     1,    2,  NO_REGISTER, false},
    {"arm-gcc",         "arm",   -1,     0,    1,  11,          false},
    {"arm-clang",       "arm",    0,     1,    2,  11,          false},
    {"thumb",           "arm",    0,     1,    2,  7,           false},
    {"apcs",            "arm",   -3,    -1,    1,  11,          false},
    {"riscv",           "riscv", -2,    -1,    0,  8,           false},
    {"mips",            "mips",   0,     1,    2,  30,          false},
    {"s390x-backchain", "s390x",  0,    14,   20,  15,          true},
};
// clang-format on

const FrameLayout *layout_at(size_t index) { return index < COUNT_OF(layouts) ? &layouts[index] : NULL; }

const FrameLayout *layout_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(layouts); i++)
    if (strcmp(layouts[i].name, name) == 0) return &layouts[i];
  return NULL;
}

const char *layout_name(const FrameLayout *layout) { return layout->name; }

static bool is_made_for(const FrameLayout *layout, const Target *target) {
  return layout->isa && text_starts_with(text_of(target->isa->name), layout->isa);
}

const FrameLayout *layout_default(const Target *target) {
  const FrameLayout *thumb = layout_named("thumb");
  bool prefers_thumb = target->format == FORMAT_MACHO || text_starts_with(text_of(target->triple), "thumb");
  if (prefers_thumb && is_made_for(thumb, target)) return thumb;
  for (size_t i = 0; i < COUNT_OF(layouts); i++)
    if (is_made_for(&layouts[i], target)) return &layouts[i];
  return layout_named("generic");
}

bool layout_fits(const FrameLayout *layout, const Target *target) {
  return layout->isa ? is_made_for(layout, target) : !layout_default(target)->back_chain;
}

static uint8_t frame_pointer_of(const FrameLayout *layout, const Target *target) {
  if (layout->frame_pointer == NO_REGISTER) layout = layout_default(target);
  if (layout->frame_pointer != NO_REGISTER) return layout->frame_pointer;
  return (uint8_t)__builtin_ctzll(target->convention->frame_pointers);
}

FrameRecord layout_record(const FrameLayout *layout, const Target *target) {
  int32_t word = target->isa->word_size;
  return (FrameRecord){.frame_pointer = frame_pointer_of(layout, target),
                       .back_chain = layout->back_chain,
                       .link = layout->link * word,
                       .return_address = layout->return_address * word,
                       .cfa = layout->cfa * word};
}

// Keeps the places in order of register number.
static void add_place(Row *row, uint8_t reg, int32_t offset) {
  size_t at = row->place_count++;
  for (; at && row->places[at - 1].reg > reg; at--) row->places[at] = row->places[at - 1];
  row->places[at] = (Place){.reg = reg, .kind = PLACE_AT_CFA, .offset = offset};
}

const Row *layout_row(const FrameLayout *layout, const Target *target, Arena *arena) {
  FrameRecord record = layout_record(layout, target);
  Row *row = arena_zeroed(arena, sizeof *row + 2 * sizeof(Place));
  row->cfa = (CfaRule){.base = record.frame_pointer, .offset = record.cfa};
  row->stack_offset = row->frame_offset = UNKNOWN_OFFSET;
  row->frame_pointer = NO_REGISTER;
  if (record.back_chain) {
    row->cfa.indirect = true;
    row->cfa.slot = record.link;
  } else {
    row->frame_pointer = record.frame_pointer;
    row->frame_offset = record.cfa;
    add_place(row, record.frame_pointer, record.link - record.cfa);
  }
  add_place(row, target->convention->return_address, record.return_address - record.cfa);
  return row;
}
