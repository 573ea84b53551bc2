// Plays ARM's `.fnstart` blocks. A block describes one frame, which must be the frame at each of its calls.
#include "check/reader.h"
#include "check/undo.h"

enum { SP = 13, LR = 14, PC = 15, D0 = 16, WORD = 4, DOUBLE = 8 };

typedef struct {
  Directives directives;
  const Target *target;
  Rules rules;
  bool open;
} EhabiReader;

// What the assembler notes on its way through a block. Depths are in bytes below the stack pointer at entry.
typedef struct {
  int64_t depth, frame_depth;
  uint8_t frame_pointer;
  bool frame_is_set; // by `.setfp`; `.movsp` takes effect where it stands
} Depths;

static void undo(EhabiReader *reader, UndoKind kind, uint8_t reg, int64_t offset) {
  undo_step(&reader->rules, reader->target, (Undo){.kind = kind, .reg = reg, .offset = offset});
}

static void give_up(EhabiReader *reader) { reader->rules.cfa = formula_at(FORMULA_UNREADABLE, 0); }

static int32_t size_of(uint64_t reg) { return reg < D0 ? WORD : DOUBLE; }

static void pop_registers(EhabiReader *reader, RegisterSet list) {
  Rules *rules = &reader->rules;
  REGISTERS_EACH (reg, list) undo(reader, UNDO_PUSH, (uint8_t)reg, size_of(reg));
  if (registers_have(list, PC)) rules->return_column = PC;
  if (!registers_have(list, SP)) return;
  rules->cfa = rules->registers[SP];
  rules->registers[SP] = formula_at(SP, 0);
}

static int32_t number_or_zero(EhabiReader *reader, const Directive *directive, size_t position) {
  int32_t number = 0;
  if (position < directive->operand_count && !directive_number(directive, position, &number)) give_up(reader);
  return number;
}

static RegisterSet run_of(int first, int further) { return REGISTER_RANGE(first, first + further); }

// Runs the opcode at `*position`, and moves past it.
static void undo_opcode(EhabiReader *reader, const Directive *directive, size_t *position) {
  int opcode = number_or_zero(reader, directive, (*position)++) & 0xff;
  bool has_operand =
      opcode >> 4 == 8 || (opcode >= 0xb1 && opcode <= 0xb3) || opcode == 0xc8 || opcode == 0xc9;
  int operand = has_operand ? number_or_zero(reader, directive, (*position)++) & 0xff : 0;
  if (opcode < 0x80) {
    undo(reader, UNDO_ALLOCATION, SP, (int64_t)((opcode & 0x3f) + 1) * (opcode < 0x40 ? WORD : -WORD));
  } else if (opcode < 0x90) {
    RegisterSet list = (RegisterSet)((opcode & 0xf) << 8 | operand) << 4;
    if (!list) reader->rules.exempt = true;
    pop_registers(reader, list);
  } else if (opcode < 0xa0) {
    undo(reader, UNDO_FRAME, opcode & 0xf, 0);
  } else if (opcode < 0xb0) {
    pop_registers(reader, run_of(4, opcode & 7) | (opcode & 8 ? REGISTER_BIT(LR) : 0));
  } else if (opcode == 0xb1) {
    pop_registers(reader, operand & 0xf);
  } else if (opcode == 0xb2 && operand < 0x80) {
    undo(reader, UNDO_ALLOCATION, SP, 0x204 + (int64_t)operand * WORD);
  } else if (opcode == 0xb3 || opcode == 0xc8 || opcode == 0xc9) {
    pop_registers(reader, run_of(D0 + (opcode == 0xc8 ? 16 : 0) + (operand >> 4), operand & 0xf));
  } else if (opcode >> 3 == 0xb8 >> 3 || opcode >> 3 == 0xd0 >> 3) {
    pop_registers(reader, run_of(D0 + 8, opcode & 7));
  } else if (opcode != 0xb0) {
    give_up(reader);
  }
  bool has_format_word = opcode == 0xb3 || opcode >> 3 == 0xb8 >> 3; // as `fstmx` stores
  if (has_format_word) undo(reader, UNDO_ALLOCATION, SP, WORD);
}

static bool is_save(const Directive *directive) {
  return text_is(directive->name, ".save") || text_is(directive->name, ".vsave");
}

static RegisterSet saved_by(EhabiReader *reader, const Directive *directive) {
  RegisterSet list = directive->operand_count ? directive->operands[0].list : 0;
  if (!list) give_up(reader);
  return list;
}

// `.save` of VFP registers stands for `fstmx`, which stores one word more.
static int32_t format_word_size(const Directive *directive, RegisterSet list) {
  return list >> D0 && text_is(directive->name, ".save") ? WORD : 0;
}

static void note_depths(EhabiReader *reader, const Directive *directive, Depths *depths) {
  if (is_save(directive)) {
    RegisterSet list = saved_by(reader, directive);
    depths->depth += format_word_size(directive, list);
    REGISTERS_EACH (reg, list) depths->depth += size_of(reg);
  } else if (text_is(directive->name, ".pad") || text_is(directive->name, ".unwind_raw")) {
    depths->depth += number_or_zero(reader, directive, 0);
  } else if (text_is(directive->name, ".setfp")) {
    if (directive_register(directive, 1, reader->target) == SP) depths->frame_depth = depths->depth;
    depths->frame_depth -= number_or_zero(reader, directive, 2);
    depths->frame_pointer = directive_register(directive, 0, reader->target);
    depths->frame_is_set = true;
  } else if (text_is(directive->name, ".movsp")) {
    depths->frame_depth = depths->depth - number_or_zero(reader, directive, 1);
  } else if (text_is(directive->name, ".cantunwind")) {
    reader->rules.exempt = true;
  }
}

static void undo_directive(EhabiReader *reader, const Directive *directive) {
  if (is_save(directive)) {
    RegisterSet list = saved_by(reader, directive);
    pop_registers(reader, list);
    undo(reader, UNDO_ALLOCATION, SP, format_word_size(directive, list));
  } else if (text_is(directive->name, ".pad")) {
    undo(reader, UNDO_ALLOCATION, SP, number_or_zero(reader, directive, 0));
  } else if (text_is(directive->name, ".movsp")) {
    // Neither assembler puts the directive's offset into the table.
    undo(reader, UNDO_FRAME, directive_register(directive, 0, reader->target), 0);
  } else if (text_is(directive->name, ".unwind_raw")) {
    for (size_t position = 1; position < directive->operand_count;) undo_opcode(reader, directive, &position);
  }
}

static void read_block(EhabiReader *reader) {
  const Directive *first = reader->directives.next, *last = first;
  Depths depths = {0};
  undo_start(&reader->rules, reader->target);
  for (; last != reader->directives.end && last->role != UNWIND_CLOSE && last->role != UNWIND_OPEN; last++)
    note_depths(reader, last, &depths);
  bool readable = reader->rules.cfa.base != FORMULA_UNREADABLE;
  if (depths.frame_is_set) undo(reader, UNDO_FRAME, depths.frame_pointer, depths.frame_depth - depths.depth);
  while (last != first) undo_directive(reader, --last);
  if (!readable) give_up(reader);
}

static const Rules *rules_at(void *context, size_t index) {
  EhabiReader *reader = context;
  for (const Directive *directive; (directive = directives_take(&reader->directives, index));) {
    if (directive->role == UNWIND_OPEN) read_block(reader);
    if (directive->role == UNWIND_OPEN || directive->role == UNWIND_CLOSE)
      reader->open = directive->role == UNWIND_OPEN;
  }
  return reader->open ? &reader->rules : NULL;
}

static void *open_reader(Directives directives) {
  EhabiReader *reader = arena_zeroed(directives.arena, sizeof *reader);
  reader->directives = directives;
  reader->target = directives.procedure->program->target;
  return reader;
}

const TableFormat ehabi_format = {
    .title = "EHABI", .only_at_calls = true, .open = open_reader, .rules_at = rules_at};
