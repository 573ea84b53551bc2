// Cuts a function into as few ranges as keep every instruction exact.
//
// An entry can only grow: each code holds from its place in the prologue to the end of the range. So codes
// are added while the frame grows, and a new range restates the frame when anything else happens to it. The
// one exception is an epilogue in Windows' standard form, which the unwinder runs without reading the codes.
#include "emit/seh/x64.h"

enum {
  MAX_PROLOGUE_SIZE = 255,
  MAX_FRAME_OFFSET = 240,
  MAX_CODES = 85, // each takes up to three of a record's 255 slots
  MAX_INSTRUCTION_SIZE = 15,
  MAX_PUSH_SIZE = 2,
  REGISTER_COUNT = X86_XMM0 + 16,
};

// A register that is a known distance beneath the CFA.
typedef struct {
  uint8_t reg;
  int32_t depth;
} Pointer;

// The bottom of the fixed frame, from which the unwinder measures, and the register that leads to it.
typedef struct {
  Pointer pointer;
  int32_t depth;
} Base;

typedef struct {
  X64Plan *plan;
  Saves *saves;
  const Procedure *procedure;
  X64Options options;

  Pointer frame;       // what stands in for the stack pointer where that is unknown
  int32_t frame_reach; // the depth of the deepest save there
  size_t epilogue_end; // of the last run of pops that was looked at
  bool is_epilogue;

  // The open range.
  bool is_open;
  Base base;
  RegisterSet saved;
  int32_t slots[REGISTER_COUNT];
  size_t measured;      // the instruction up to which `prologue_size` counts
  size_t prologue_size; // at most; past MAX_PROLOGUE_SIZE once no code may be added
} Planner;

static int64_t larger(int64_t left, int64_t right) { return left > right ? left : right; }

static bool stack_is_usable(const Row *row) {
  return row->stack_offset >= X64_WORD && row->stack_offset % X64_WORD == 0;
}

// Any general register will do but rax, whose number means none.
static bool pointer_is_usable(Pointer pointer) {
  return pointer.reg != X86_RAX && pointer.reg != X86_RSP && pointer.reg < X86_RETURN_ADDRESS &&
         pointer.depth >= X64_WORD - MAX_FRAME_OFFSET && pointer.depth <= INT32_MAX - MAX_FRAME_OFFSET &&
         pointer.depth % X64_WORD == 0;
}

static Pointer frame_pointer_of(const Row *row) {
  Pointer frame = {row->frame_pointer, row->frame_offset}, other = {row->cfa.base, row->cfa.offset};
  if (pointer_is_usable(frame)) return frame;
  return !row->cfa.indirect && pointer_is_usable(other) ? other : (Pointer){NO_REGISTER, 0};
}

static bool row_has_pointer(const Row *row, Pointer pointer) {
  if (pointer.reg == X86_RSP) return row->stack_offset == pointer.depth;
  return (row->frame_pointer == pointer.reg && row->frame_offset == pointer.depth) ||
         (!row->cfa.indirect && row->cfa.base == pointer.reg && row->cfa.offset == pointer.depth);
}

bool x64_is_expressible(const Row *row) {
  if (!row_is_known(row)) return false;
  const Place *place = row_find_place(row, X86_RETURN_ADDRESS);
  if (!place_is_slot(place) || place->offset != -X64_WORD) return false;
  return stack_is_usable(row) || frame_pointer_of(row).reg != NO_REGISTER;
}

// The registers that a code must restore: all that one can.
static bool needs_code(const Row *row, const Place *place) {
  if (!place_is_slot(place) || place->reg == X86_RETURN_ADDRESS || place->reg >= REGISTER_COUNT) return false;
  int64_t reach = stack_is_usable(row) ? row->stack_offset : frame_pointer_of(row).depth + MAX_FRAME_OFFSET;
  return -(int64_t)place->offset <= reach && place->offset + reach <= INT32_MAX - MAX_FRAME_OFFSET;
}

bool x64_can_locate(const Row *row, const Place *place) {
  return needs_code(row, place) || place->reg == X86_RETURN_ADDRESS;
}

static int32_t deepest_save(const Row *row) {
  int64_t deepest = X64_WORD;
  for (const Place *place = row->places; place < row->places + row->place_count; place++)
    if (needs_code(row, place)) deepest = larger(deepest, -(int64_t)place->offset);
  return (int32_t)deepest;
}

// Finds the frame pointer that the function cannot do without, if there is one.
static void choose_frame(Planner *planner) {
  const Procedure *procedure = planner->procedure;
  planner->frame.reg = NO_REGISTER;
  const Row *last = NULL;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    const Row *row = procedure->rows[i];
    if (!row || row == last) continue;
    last = row;
    if ((stack_is_usable(row) && !planner->options.prefers_frame) || !x64_is_expressible(row)) continue;
    if (planner->frame.reg == NO_REGISTER) planner->frame = frame_pointer_of(row);
    if (planner->frame.reg != NO_REGISTER && row_has_pointer(row, planner->frame))
      planner->frame_reach = (int32_t)larger(planner->frame_reach, deepest_save(row));
  }
}

// The base that lies `depth` beneath the CFA, or a little deeper, or as deep as the pointer reaches.
static Base base_from(Pointer pointer, int64_t depth) {
  int64_t offset = (larger(depth - pointer.depth, 0) + X64_VECTOR - 1) / X64_VECTOR * X64_VECTOR;
  return (Base){pointer, pointer.depth + (int32_t)(offset < MAX_FRAME_OFFSET ? offset : MAX_FRAME_OFFSET)};
}

// Saves are measured upward from the base, so the frame pointer is declared only once the stack holds them
// all. If the stack is about to grow beyond its reach, it is declared now, with room that is not there yet.
static bool is_time_for_frame(const Planner *planner, size_t index) {
  const Row *row = planner->procedure->rows[index];
  if (planner->frame.reg == NO_REGISTER || !row_has_pointer(row, planner->frame)) return false;
  int32_t limit = planner->frame.depth + MAX_FRAME_OFFSET;
  if (row->stack_offset > limit) return false;
  if (row->stack_offset >= planner->frame_reach) return true;
  if (index + 1 == planner->procedure->end || planner->frame_reach > limit) return false;
  const Row *next = planner->procedure->rows[index + 1];
  return next && next->stack_offset > limit;
}

static Base base_for(const Planner *planner, size_t index) {
  const Row *row = planner->procedure->rows[index];
  if (!stack_is_usable(row)) {
    Pointer pointer = frame_pointer_of(row);
    bool is_usual = pointer.reg == planner->frame.reg && pointer.depth == planner->frame.depth;
    int64_t open_depth = planner->is_open ? planner->base.depth : 0;
    return base_from(pointer, larger(open_depth, is_usual ? planner->frame_reach : deepest_save(row)));
  }
  if (is_time_for_frame(planner, index))
    return base_from(planner->frame, larger(row->stack_offset, planner->frame_reach));
  return (Base){{X86_RSP, row->stack_offset}, row->stack_offset};
}

bool x64_looks_like_exit(const Procedure *procedure, size_t index) {
  const Instruction *instruction = &procedure->instructions[index];
  const Operation *operation = instruction->operation;
  if (operation->flow == FLOW_JUMP) return instruction->target == NO_INSTRUCTION || instruction->target == 0;
  if (operation->flow != FLOW_INDIRECT) return operation->flow == FLOW_RETURN;
  return operation->form == X86_FORM_JUMP_THROUGH_RIP || operation->form == X86_FORM_JUMP_REX_W;
}

// Whether the unwinder runs the code from here, which it does for `[add $n,%rsp] pop... ret`.
static bool is_in_epilogue(Planner *planner, size_t index) {
  const Procedure *procedure = planner->procedure;
  const Instruction *instructions = procedure->instructions;
  if (index < planner->epilogue_end) return planner->is_epilogue;

  size_t last = index + (instructions[index].operation->form == X86_FORM_ADD_TO_STACK);
  while (last < procedure->end && instructions[last].operation->form == X86_FORM_POP &&
         (last == index || !(instructions[last].flags & INSTRUCTION_AFTER_GAP)))
    last++;
  planner->epilogue_end = last;
  planner->is_epilogue =
      last < procedure->end && row_is_known(procedure->rows[last]) &&
      procedure->rows[last]->stack_offset == X64_WORD &&
      (last == index || !(instructions[last].flags & INSTRUCTION_AFTER_GAP)) &&
      x64_looks_like_exit(procedure, last) &&
      (instructions[last].operation->flow == FLOW_RETURN || planner->options.trusts_tail_calls);
  return planner->is_epilogue;
}

// Whether every slot that the codes name still holds its register.
static bool saves_hold(Planner *planner, size_t index) {
  const Row *row = planner->procedure->rows[index];
  RegisterSet unseen = planner->saved;
  for (const Place *place = row->places; place < row->places + row->place_count; place++) {
    if (!registers_have(planner->saved, place->reg)) continue;
    if (!place_is_slot(place) || place->offset != planner->slots[place->reg]) return false;
    unseen &= ~REGISTER_BIT(place->reg);
  }
  REGISTERS_EACH (reg, unseen) {
    if (!saves_linger(planner->saves, index, (uint8_t)reg, planner->slots[reg])) return false;
  }
  return true;
}

static bool lacks_code(const Planner *planner, const Row *row, const Place *place) {
  return !registers_have(planner->saved, place->reg) && needs_code(row, place);
}

static bool is_exact(Planner *planner, size_t index) {
  const Row *row = planner->procedure->rows[index];
  if (!row_has_pointer(row, planner->base.pointer)) return false;
  for (const Place *place = row->places; place < row->places + row->place_count; place++)
    if (lacks_code(planner, row, place)) return false;
  return saves_hold(planner, index);
}

static void add_code(Planner *planner, size_t index, X64CodeKind kind, uint8_t reg, int32_t operand) {
  VECTOR_PUSH(planner->plan->codes, (X64Code){index, (uint8_t)kind, reg, operand});
  VECTOR_LAST(planner->plan->ranges).end_code = planner->plan->codes.count;
}

static void note_save(Planner *planner, const Place *place) {
  planner->saved |= REGISTER_BIT(place->reg);
  planner->slots[place->reg] = place->offset;
}

// The general register that is saved just beneath the base.
static const Place *next_push(const Planner *planner, const Row *row) {
  for (const Place *place = row->places; place < row->places + row->place_count; place++)
    if (place->offset == -planner->base.depth - X64_WORD && place->reg < X86_RETURN_ADDRESS &&
        lacks_code(planner, row, place))
      return place;
  return NULL;
}

// Adds, at instruction `start`, the codes that take the open range to `base` and to the saves of `row`.
static void add_codes(Planner *planner, size_t start, const Row *row, Base base) {
  for (const Place *place; planner->base.depth < base.depth && (place = next_push(planner, row));) {
    add_code(planner, start, X64_PUSH, place->reg, 0);
    note_save(planner, place);
    planner->base.depth += X64_WORD;
  }
  if (planner->base.depth < base.depth)
    add_code(planner, start, X64_ALLOCATE, NO_REGISTER, base.depth - planner->base.depth);
  if (base.pointer.reg != planner->base.pointer.reg)
    add_code(planner, start, X64_SET_FRAME, base.pointer.reg, base.depth - base.pointer.depth);
  planner->base = base;
  for (const Place *place = row->places; place < row->places + row->place_count; place++) {
    if (!lacks_code(planner, row, place)) continue;
    add_code(planner, start, X64_SAVE, place->reg, base.depth + place->offset);
    note_save(planner, place);
  }
}

// At most how many bytes lie between an instruction and the next.
static size_t size_bound(const Instruction *instruction) {
  const Instruction *next = instruction + 1;
  if (instruction->address >> 32 == next->address >> 32) return next->address - instruction->address;
  if ((instruction->flags & INSTRUCTION_FILL) || (next->flags & INSTRUCTION_AFTER_GAP))
    return MAX_PROLOGUE_SIZE + 1;
  if (instruction->size) return instruction->size;
  return instruction->operation->form == X86_FORM_PUSH ? MAX_PUSH_SIZE : MAX_INSTRUCTION_SIZE;
}

static bool prologue_reaches(Planner *planner, size_t index) {
  for (; planner->measured < index && planner->prologue_size <= MAX_PROLOGUE_SIZE; planner->measured++) {
    const Instruction *instruction = &planner->procedure->instructions[planner->measured];
    const Operation *operation = instruction->operation;
    bool may_throw = operation->flow == FLOW_CALL && !(operation->flags & OPERATION_PRESERVING);
    planner->prologue_size +=
        may_throw && planner->options.has_handler ? MAX_PROLOGUE_SIZE + 1 : size_bound(instruction);
  }
  return planner->prologue_size <= MAX_PROLOGUE_SIZE;
}

// A save by `mov` is measured from the final base, so its code must follow all that move the base. Takes such
// codes back, to be added again, unless an instruction has relied on one.
static bool postpone_saves(Planner *planner, size_t index) {
  X64Plan *plan = planner->plan;
  X64Range *range = &VECTOR_LAST(plan->ranges);
  RegisterSet postponed = 0;
  size_t end = range->end_code;
  for (; end > range->first_code && plan->codes.items[end - 1].kind == X64_SAVE; end--) {
    const X64Code *code = &plan->codes.items[end - 1];
    for (size_t i = code->index; i < index; i++) {
      const Row *row = planner->procedure->rows[i];
      if (row && row_find_place(row, code->reg) && !saves_intact(planner->saves, i, code->reg)) return false;
    }
    postponed |= REGISTER_BIT(code->reg);
  }
  planner->saved &= ~postponed;
  range->end_code = plan->codes.count = end;
  return true;
}

// Lengthens the prologue of the open range, if that makes it exact at `index`.
static bool grow(Planner *planner, size_t start, size_t index) {
  const Row *row = planner->procedure->rows[index];
  const X64Range *range = &VECTOR_LAST(planner->plan->ranges);
  Base base = planner->base.pointer.reg == X86_RSP ? base_for(planner, index) : planner->base;
  if (base.depth < planner->base.depth || base.depth < deepest_save(row) ||
      !row_has_pointer(row, base.pointer))
    return false;
  if (range->end_code - range->first_code + row->place_count + 2 > MAX_CODES) return false;
  if (!prologue_reaches(planner, start) || !saves_hold(planner, index)) return false;
  bool moves = base.depth != planner->base.depth || base.pointer.reg != planner->base.pointer.reg;
  if (moves && !postpone_saves(planner, index)) return false;
  add_codes(planner, start, row, base);
  return true;
}

static void close_range(Planner *planner, size_t end) {
  if (planner->is_open) VECTOR_LAST(planner->plan->ranges).end = end;
  planner->is_open = false;
}

static void open_range(Planner *planner, size_t start, size_t index) {
  close_range(planner, start);
  Base base = base_for(planner, index);
  size_t code = planner->plan->codes.count;
  VECTOR_PUSH(planner->plan->ranges, (X64Range){start, start, code, code});
  planner->is_open = true;
  planner->base = (Base){{X86_RSP, X64_WORD}, X64_WORD};
  planner->saved = 0;
  planner->measured = start;
  planner->prologue_size = 0;
  add_codes(planner, start, planner->procedure->rows[index], base);
}

// Makes instruction `index` exact, and with it the alignment from `start` on. True if the codes describe its
// row in full, and so will do for any instruction with the same row.
static bool cover(Planner *planner, size_t start, size_t index) {
  const Row *row = planner->procedure->rows[index];
  if (!x64_is_expressible(row)) {
    close_range(planner, start);
    return false;
  }
  if (planner->is_open) {
    bool awaits_frame = planner->frame.reg != NO_REGISTER && planner->base.pointer.reg == X86_RSP;
    if (awaits_frame && is_time_for_frame(planner, index) && grow(planner, start, index)) return false;
    if (is_exact(planner, index))
      return !awaits_frame && __builtin_popcountll(planner->saved) == row->place_count - 1;

    // Wine looks for no epilogue within a prologue, nor does Windows in an entry with no codes.
    const X64Range *range = &VECTOR_LAST(planner->plan->ranges);
    if (range->end_code > range->first_code && start == index && is_in_epilogue(planner, index)) {
      planner->prologue_size = MAX_PROLOGUE_SIZE + 1;
      return false;
    }
    if (grow(planner, start, index)) return false;
  }
  open_range(planner, start, index);
  return false;
}

void x64_plan(X64Plan *plan, Saves *saves, X64Options options) {
  const Procedure *procedure = saves->procedure;
  Planner planner = {.plan = plan, .saves = saves, .procedure = procedure, .options = options};
  plan->ranges.count = plan->codes.count = 0;
  choose_frame(&planner);

  // Alignment goes with the instruction that it leads to: a range of its own might have no bytes.
  const Row *described = NULL;
  for (size_t i = procedure->first, start = i; i < procedure->end; i++) {
    const Row *row = procedure->rows[i];
    if (row && (procedure->instructions[i].flags & INSTRUCTION_FILL)) continue;
    if (row && row != described) described = cover(&planner, start, i) ? row : NULL;
    start = i + 1;
  }
  close_range(&planner, procedure->end);
}
