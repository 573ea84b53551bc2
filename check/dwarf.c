// Plays `.cfi_*` directives as libgcc plays the program that GNU as makes of them.
#include "check/dwarf.h"
#include "check/reader.h"

typedef struct Frame {
  Rules rules;
  uint8_t cfa_register; // these two outlast a CFA expression
  int64_t cfa_offset;
  bool cfa_is_expression;
  struct Frame *remembered;
} Frame;

typedef struct {
  Directives directives;
  const Target *target;
  Frame frame, *spare_frames;
  Rules initial;
  bool open, unreadable;
  bool
      has_advanced; // the rules that follow start inside the instruction, and those of any later one are late
} DwarfReader;

static Formula register_formula(uint8_t reg, int64_t offset) {
  return formula_plus(formula_at(reg == NO_REGISTER ? FORMULA_UNREADABLE : reg, 0), offset);
}

static void define_cfa(Frame *frame, CfaStep step) {
  if (step.opcode != CFA_DEFINE_REGISTER) frame->cfa_offset = step.offset;
  if (step.opcode != CFA_DEFINE_OFFSET) {
    frame->cfa_register = step.reg;
    frame->cfa_is_expression = false;
  }
  if (!frame->cfa_is_expression) frame->rules.cfa = register_formula(frame->cfa_register, frame->cfa_offset);
}

static void remember_state(DwarfReader *reader) {
  Frame *copy = reader->spare_frames;
  if (copy) reader->spare_frames = copy->remembered;
  else copy = arena_allocate(reader->directives.arena, sizeof *copy);
  *copy = reader->frame;
  reader->frame.remembered = copy;
}

static void restore_state(DwarfReader *reader) {
  Frame *copy = reader->frame.remembered;
  if (!copy) {
    reader->unreadable = true;
    return;
  }
  // The return column and the signal mark belong to the whole entry.
  copy->rules.return_column = reader->frame.rules.return_column;
  copy->rules.exempt = reader->frame.rules.exempt;
  reader->frame = *copy;
  copy->remembered = reader->spare_frames;
  reader->spare_frames = copy;
}

static Formula register_rule(const DwarfReader *reader, CfaStep step) {
  switch (step.opcode) {
  case CFA_OFFSET: return formula_load(register_formula(FORMULA_CFA, step.offset));
  case CFA_VALUE_OFFSET: return register_formula(FORMULA_CFA, step.offset);
  case CFA_RESTORE: return reader->initial.registers[step.reg];
  case CFA_SAME_VALUE: return formula_at(step.reg, 0);
  case CFA_REGISTER: return register_formula(step.other, 0);
  case CFA_EXPRESSION: return formula_load(step.expression);
  case CFA_VALUE_EXPRESSION: return step.expression;
  default: return formula_at(FORMULA_UNDEFINED, 0);
  }
}

static void run_step(DwarfReader *reader, CfaStep step) {
  Frame *frame = &reader->frame;
  switch (step.opcode) {
  case CFA_NOP: break;
  case CFA_ADVANCE_ONE: reader->has_advanced = true; break;
  case CFA_UNREADABLE: reader->unreadable = true; break;
  case CFA_REMEMBER_STATE: remember_state(reader); break;
  case CFA_RESTORE_STATE: restore_state(reader); break;
  case CFA_NEGATE_SIGNING: frame->rules.return_address_signed = !frame->rules.return_address_signed; break;
  case CFA_DEFINE:
  case CFA_DEFINE_REGISTER:
  case CFA_DEFINE_OFFSET: define_cfa(frame, step); break;
  case CFA_DEFINE_EXPRESSION:
    frame->rules.cfa = step.expression;
    frame->cfa_is_expression = true;
    break;
  default:
    if (step.reg != NO_REGISTER) frame->rules.registers[step.reg] = register_rule(reader, step);
  }
}

// One instruction may be spread over several escapes in a row.
static void run_escapes(DwarfReader *reader, const Directive *directive, size_t index) {
  VECTOR(uint8_t) program = {0};
  Directives *directives = &reader->directives;
  while (directive) {
    for (size_t i = 0; i < directive->operand_count; i++) {
      int32_t byte = 0;
      if (!directive_number(directive, i, &byte)) reader->unreadable = true;
      VECTOR_PUSH(program, (uint8_t)byte);
    }
    bool continues =
        directives->next != directives->end && text_equals(directives->next->name, directive->name);
    directive = continues ? directives_take(directives, index) : NULL;
  }
  if (!program.count) return;
  ByteStream bytes = {.next = program.items, .end = program.items + program.count};
  while (bytes.next < bytes.end && !reader->unreadable && !reader->has_advanced)
    run_step(reader, dwarf_decode_step(&bytes, reader->target));
  VECTOR_FREE(program);
}

static uint8_t column_operand(DwarfReader *reader, const Directive *directive, size_t position) {
  int32_t number;
  if (directive_number(directive, position, &number)) return dwarf_register(reader->target->isa, number);
  return directive_register(directive, position, reader->target);
}

// Operands: r a register, o a second one, * any number of registers, n an offset, + one that adds to the
// CFA's, - one that counts from the CFA's register.
typedef struct {
  const char *name;
  CfaOpcode opcode;
  const char *operands;
} Spelling;

static const Spelling spellings[] = {
    {".cfi_def_cfa", CFA_DEFINE, "rn"},
    {".cfi_def_cfa_register", CFA_DEFINE_REGISTER, "r"},
    {".cfi_def_cfa_offset", CFA_DEFINE_OFFSET, "n"},
    {".cfi_adjust_cfa_offset", CFA_DEFINE_OFFSET, "+"},
    {".cfi_offset", CFA_OFFSET, "rn"},
    {".cfi_rel_offset", CFA_OFFSET, "r-"},
    {".cfi_val_offset", CFA_VALUE_OFFSET, "rn"},
    {".cfi_register", CFA_REGISTER, "ro"},
    {".cfi_restore", CFA_RESTORE, "*"},
    {".cfi_undefined", CFA_UNDEFINED, "*"},
    {".cfi_same_value", CFA_SAME_VALUE, "*"},
    {".cfi_remember_state", CFA_REMEMBER_STATE, ""},
    {".cfi_restore_state", CFA_RESTORE_STATE, ""},
    {".cfi_negate_ra_state", CFA_NEGATE_SIGNING, ""},
    {".cfi_negate_ra_state_with_pc", CFA_NEGATE_SIGNING, ""},
    {".cfi_window_save", CFA_NEGATE_SIGNING, ""},
    {".cfi_sections", CFA_NOP, ""},
    {".cfi_label", CFA_NOP, ""},
    {".cfi_mte_tagged_frame", CFA_NOP, ""},
};
static NameTable spelling_table = NAME_TABLE(spellings);

static void read_operand(DwarfReader *reader, const Directive *directive, size_t position, char kind,
                         CfaStep *step) {
  int32_t number = 0;
  if (kind == 'r') step->reg = column_operand(reader, directive, position);
  else if (kind == 'o') step->other = column_operand(reader, directive, position);
  else if (!directive_number(directive, position, &number)) step->opcode = CFA_UNREADABLE;
  else step->offset = number + ((kind == '+') - (kind == '-')) * reader->frame.cfa_offset;
}

static void run_rule(DwarfReader *reader, const Directive *directive) {
  const Spelling *spelling = name_table_find(&spelling_table, directive->name);
  if (!spelling) {
    reader->unreadable = true;
  } else if (spelling->operands[0] == '*') {
    for (size_t i = 0; i < directive->operand_count; i++)
      run_step(reader, (CfaStep){.opcode = spelling->opcode, .reg = column_operand(reader, directive, i)});
  } else {
    CfaStep step = {.opcode = spelling->opcode};
    for (size_t i = 0; spelling->operands[i]; i++)
      read_operand(reader, directive, i, spelling->operands[i], &step);
    run_step(reader, step);
  }
}

// These two describe the whole entry, wherever in it they stand.
static void read_entry_marks(DwarfReader *reader) {
  Rules *rules = &reader->frame.rules;
  const Directives *directives = &reader->directives;
  for (const Directive *mark = directives->next; mark != directives->end && mark->role != UNWIND_CLOSE;
       mark++) {
    if (mark->role == UNWIND_OPEN) break;
    if (mark->role == UNWIND_SIGNAL_FRAME) rules->exempt = true;
    if (!text_is(mark->name, ".cfi_return_column")) continue;
    uint8_t column = column_operand(reader, mark, 0);
    if (column == NO_REGISTER) reader->unreadable = true;
    else rules->return_column = column;
  }
}

static void open_entry(DwarfReader *reader, const Directive *directive) {
  Rules *initial = &reader->initial;
  rules_at_entry(initial, reader->target);
  if (text_is_folded(text_trim(directive->arguments), "simple")) {
    initial->cfa = formula_at(FORMULA_UNDEFINED, 0);
    initial->registers[initial->return_column] = formula_at(initial->return_column, 0);
  }
  reader->frame =
      (Frame){.rules = *initial, .cfa_register = initial->cfa.base, .cfa_offset = initial->cfa.offsets[0]};
  reader->open = true;
  reader->unreadable = false;
  read_entry_marks(reader);
}

static const Rules *rules_at(void *context, size_t index) {
  DwarfReader *reader = context;
  reader->unreadable |= reader->has_advanced;
  reader->has_advanced = false;
  for (const Directive *directive; (directive = directives_take(&reader->directives, index));) {
    if (directive->role == UNWIND_OPEN) open_entry(reader, directive);
    else if (directive->role == UNWIND_CLOSE) reader->open = false;
    else if (text_is(directive->name, ".cfi_escape")) run_escapes(reader, directive, index);
    else if (directive->role == UNWIND_RULE && !text_is(directive->name, ".cfi_return_column"))
      run_rule(reader, directive);
  }
  if (reader->unreadable) reader->frame.rules.cfa = formula_at(FORMULA_UNREADABLE, 0);
  return reader->open ? &reader->frame.rules : NULL;
}

static void *open_reader(Directives directives) {
  DwarfReader *reader = arena_zeroed(directives.arena, sizeof *reader);
  reader->directives = directives;
  reader->target = directives.procedure->program->target;
  return reader;
}

const TableFormat dwarf_format = {.title = "CFI", .open = open_reader, .rules_at = rules_at};
