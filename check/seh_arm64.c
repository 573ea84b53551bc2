// Plays ARM64 `.seh_*` directives. Each code stands for one instruction of a prologue or an epilogue, and
// Windows counts instructions to know which codes are in force.
#include "check/reader.h"
#include "check/undo.h"

enum { X19 = 19, FP = 29, LR = 30, SP = 31, V0 = 32, WORD = 8 };

typedef enum {
  CODE_NOP,
  CODE_ALLOCATE,
  CODE_SAVE,
  CODE_SAVE_NEXT, // the pair after the one that the code before it saves
  CODE_FRAME,
  CODE_SIGN,
  CODE_MACHINE_FRAME,
} CodeKind;

enum { NAMED = MAX_REGISTERS, NEXT };

typedef struct {
  const char *name;
  CodeKind kind;
  uint8_t first, second; // a register, NAMED by the operand, or the NEXT after the first
  bool allocates;        // the number is a pre-decrement, not an offset
} Spelling;

static const Spelling spellings[] = {
    {".seh_nop", CODE_NOP, 0, 0, false},
    {".seh_stackalloc", CODE_ALLOCATE, 0, 0, false},
    {".seh_save_r19r20_x", CODE_SAVE, X19, NEXT, true},
    {".seh_save_fplr", CODE_SAVE, FP, LR, false},
    {".seh_save_fplr_x", CODE_SAVE, FP, LR, true},
    {".seh_save_reg", CODE_SAVE, NAMED, NO_REGISTER, false},
    {".seh_save_reg_x", CODE_SAVE, NAMED, NO_REGISTER, true},
    {".seh_save_regp", CODE_SAVE, NAMED, NEXT, false},
    {".seh_save_regp_x", CODE_SAVE, NAMED, NEXT, true},
    {".seh_save_lrpair", CODE_SAVE, NAMED, LR, false},
    {".seh_save_freg", CODE_SAVE, NAMED, NO_REGISTER, false},
    {".seh_save_freg_x", CODE_SAVE, NAMED, NO_REGISTER, true},
    {".seh_save_fregp", CODE_SAVE, NAMED, NEXT, false},
    {".seh_save_fregp_x", CODE_SAVE, NAMED, NEXT, true},
    {".seh_save_any_reg", CODE_SAVE, NAMED, NO_REGISTER, false},
    {".seh_save_any_reg_x", CODE_SAVE, NAMED, NO_REGISTER, true},
    {".seh_save_any_reg_p", CODE_SAVE, NAMED, NEXT, false},
    {".seh_save_any_reg_px", CODE_SAVE, NAMED, NEXT, true},
    {".seh_save_next", CODE_SAVE_NEXT, 0, 0, false},
    {".seh_set_fp", CODE_FRAME, 0, 0, false},
    {".seh_add_fp", CODE_FRAME, 0, 0, false},
    {".seh_pac_sign_lr", CODE_SIGN, 0, 0, false},
    {".seh_trap_frame", CODE_MACHINE_FRAME, 0, 0, false},
    {".seh_pushframe", CODE_MACHINE_FRAME, 0, 0, false},
    {".seh_context", CODE_MACHINE_FRAME, 0, 0, false},
    {".seh_ec_context", CODE_MACHINE_FRAME, 0, 0, false},
    {".seh_clear_unwound_to_call", CODE_MACHINE_FRAME, 0, 0, false},
};
static NameTable spelling_table = NAME_TABLE(spellings);

// The codes of one prologue or epilogue.
typedef struct {
  const Directive *first;
  size_t count;
  size_t start; // the index of its first instruction
} Sequence;

typedef struct {
  Directives directives;
  const Target *target;
  Sequence prologue, epilogue;
  bool open, in_body; // `in_body`: `rules` are the whole prologue's
  Rules rules;
} SehReader;

static void undo(SehReader *reader, UndoKind kind, uint8_t reg, int64_t offset) {
  undo_step(&reader->rules, reader->target, (Undo){.kind = kind, .reg = reg, .offset = offset});
}

static void give_up(SehReader *reader) { undo(reader, UNDO_FRAME, NO_REGISTER, 0); }

static void undo_save(SehReader *reader, const Directive *directive, const Spelling *spelling, int32_t number,
                      size_t further_pairs) {
  bool named = spelling->first == NAMED;
  uint8_t first = named ? directive_register(directive, 0, reader->target) : spelling->first;
  size_t count = (spelling->second == NO_REGISTER ? 1 : 2) + 2 * further_pairs;
  if (first + count > MAX_REGISTERS) {
    give_up(reader);
    return;
  }
  int64_t size = named && directive->operands[0].base.size > WORD ? 2 * WORD : WORD;
  for (size_t i = 0; i < count; i++) {
    uint8_t reg = i == 1 && spelling->second == LR ? LR : (uint8_t)(first + i);
    undo(reader, UNDO_SAVE, reg, (spelling->allocates ? 0 : number) + (int64_t)i * size);
  }
  if (spelling->allocates) undo(reader, UNDO_ALLOCATION, SP, number);
}

// Undoes `count` codes from `directive` on, going `direction` through the text.
static void undo_codes(SehReader *reader, const Directive *directive, size_t count, int direction) {
  undo_start(&reader->rules, reader->target);
  size_t further_pairs = 0;
  for (; count; count--, directive += direction) {
    const Spelling *spelling = name_table_find(&spelling_table, directive->name);
    int32_t number = 0;
    if (directive->operand_count && !directive_number(directive, directive->operand_count - 1, &number))
      give_up(reader);
    switch (spelling->kind) {
    case CODE_ALLOCATE: undo(reader, UNDO_ALLOCATION, SP, number); break;
    case CODE_SAVE: undo_save(reader, directive, spelling, number, further_pairs); break;
    case CODE_FRAME: undo(reader, UNDO_FRAME, FP, -(int64_t)number); break;
    case CODE_SIGN: undo(reader, UNDO_SIGNING, LR, 0); break;
    case CODE_MACHINE_FRAME: reader->rules.exempt = true; break;
    default: break;
    }
    further_pairs = spelling->kind == CODE_SAVE_NEXT ? further_pairs + 1 : 0;
  }
}

static Sequence read_sequence(const SehReader *reader, size_t start) {
  const Directive *first = reader->directives.next, *end = reader->directives.end;
  while (first != end && first->role == UNWIND_HANDLER) first++;
  const Directive *last = first;
  while (last != end && name_table_find(&spelling_table, last->name)) last++;
  return (Sequence){.first = first, .count = (size_t)(last - first), .start = start};
}

static const Rules *rules_at(void *context, size_t index) {
  SehReader *reader = context;
  for (const Directive *directive; (directive = directives_take(&reader->directives, index));) {
    if (directive->role == UNWIND_OPEN) {
      reader->prologue = read_sequence(reader, index);
      reader->epilogue.first = NULL;
      reader->open = true;
      reader->in_body = false;
    }
    if (directive->role == UNWIND_CLOSE) reader->open = false;
    if (text_is(directive->name, ".seh_startepilogue")) reader->epilogue = read_sequence(reader, index);
  }
  if (!reader->open) return NULL;
  const Sequence *prologue = &reader->prologue, *epilogue = &reader->epilogue;
  size_t undone = index - epilogue->start, done = index - prologue->start;
  // An epilogue takes in one instruction past its codes: the return.
  if (epilogue->first && undone <= epilogue->count) {
    undo_codes(reader, epilogue->first + undone, epilogue->count - undone, 1);
    reader->in_body = false;
  } else if (!reader->in_body) {
    reader->in_body = done >= prologue->count;
    if (reader->in_body) done = prologue->count;
    undo_codes(reader, prologue->first + done - 1, done, -1);
  }
  return &reader->rules;
}

static void *open_reader(Directives directives) {
  SehReader *reader = arena_zeroed(directives.arena, sizeof *reader);
  reader->directives = directives;
  reader->target = directives.procedure->program->target;
  return reader;
}

const TableFormat seh_arm64_format = {
    .title = "SEH", .leaves_need_no_entry = true, .open = open_reader, .rules_at = rules_at};
