// Plays x64 `.seh_*` directives as RtlVirtualUnwind does. The table describes only a prologue. Where the code
// ahead has the shape of an epilogue, Windows ignores the table and simulates that code.
#include "check/reader.h"
#include "check/undo.h"
#include "isa/x86/x86.h"

enum { WORD = 8, MAX_POPS = 64 };

typedef struct {
  Directives directives;
  const Target *target;
  const Directive *open, *close; // of the current range; `open` is NULL outside any
  const Directive *prologue_end;
  const Directive *described; // `table` holds the effect of the directives before this one
  uint8_t frame_pointer;
  Rules table, epilogue;
} SehReader;

static void return_to_caller(Rules *rules, const Target *target) {
  undo_step(rules, target, (Undo){.kind = UNDO_PUSH, .reg = X86_RETURN_ADDRESS, .offset = WORD});
}

static const struct {
  const char *name;
  UndoKind kind;
  int8_t number_position; // negative where there is none
} codes[] = {
    {".seh_pushreg", UNDO_PUSH, -1},  {".seh_stackalloc", UNDO_ALLOCATION, 0},
    {".seh_setframe", UNDO_FRAME, 1}, {".seh_savereg", UNDO_SAVE, 1},
    {".seh_savexmm", UNDO_SAVE, 1},
};

// clang's assembler also takes a register's number.
static uint8_t register_operand(const SehReader *reader, const Directive *directive) {
  int32_t number;
  if (!directive_number(directive, 0, &number)) return directive_register(directive, 0, reader->target);
  if (number < 0 || number >= X86_RETURN_ADDRESS) return NO_REGISTER;
  return (uint8_t)(text_is(directive->name, ".seh_savexmm") ? X86_XMM0 + number : number);
}

static bool read_code(const SehReader *reader, const Directive *directive, Undo *undo) {
  for (size_t i = 0; i < COUNT_OF(codes); i++) {
    if (!text_is(directive->name, codes[i].name)) continue;
    int32_t number = WORD;
    bool readable =
        codes[i].number_position < 0 || directive_number(directive, codes[i].number_position, &number);
    *undo = (Undo){.kind = codes[i].kind,
                   .reg = register_operand(reader, directive),
                   .offset = codes[i].kind == UNDO_FRAME ? -(int64_t)number : number};
    if (!readable) *undo = (Undo){.kind = UNDO_FRAME, .reg = NO_REGISTER};
    return true;
  }
  return false;
}

// Saves count from the frame register's base where there is one, and else from the stack pointer as it is
// now.
static Formula frame_base(const SehReader *reader, const Directive *end) {
  Undo undo;
  for (const Directive *directive = reader->open; directive != end; directive++)
    if (read_code(reader, directive, &undo) && undo.kind == UNDO_FRAME && undo.reg != NO_REGISTER)
      return formula_plus(formula_at(undo.reg, 0), undo.offset);
  return formula_at(X86_RSP, 0);
}

static void undo_prologue(SehReader *reader, const Directive *end) {
  Rules *rules = &reader->table;
  Formula base = frame_base(reader, end);
  undo_start(rules, reader->target);
  for (const Directive *directive = end; --directive != reader->open;) {
    Undo undo;
    if (text_is(directive->name, ".seh_pushframe")) rules->exempt = true;
    if (text_is(directive->name, ".seh_startchained")) rules->cfa = formula_at(FORMULA_UNREADABLE, 0);
    if (!read_code(reader, directive, &undo)) continue;
    if (undo.kind != UNDO_SAVE) undo_step(rules, reader->target, undo);
    else if (undo.reg != NO_REGISTER)
      rules->registers[undo.reg] = formula_load(formula_plus(base, undo.offset));
  }
  return_to_caller(rules, reader->target);
  reader->described = end;
}

static void open_range(SehReader *reader, const Directive *open) {
  reader->open = reader->prologue_end = open;
  reader->described = NULL;
  const Directive *close = open + 1;
  for (; close != reader->directives.end && close->role != UNWIND_CLOSE && close->role != UNWIND_OPEN;
       close++)
    if (text_is(close->name, ".seh_endprologue")) reader->prologue_end = close;
  reader->close = close;
  reader->frame_pointer = frame_base(reader, close).base;
}

static bool in_range(const SehReader *reader, size_t index) {
  const Procedure *procedure = reader->directives.procedure;
  if (index < procedure->first || index >= procedure->end) return false;
  uint32_t item = procedure->instructions[index].item;
  return item > reader->open->item && (reader->close == reader->directives.end || item < reader->close->item);
}

// Entries written as data may be chained to this one, and a jump between such is no exit.
static bool may_be_chained(const Procedure *procedure, size_t target) {
  if (target >= procedure->first && target < procedure->end) return false;
  const Function *part = procedure->function->parent ? procedure->function->parent : procedure->function;
  while (part && !part->has_written_table) part = part->next_part;
  return part;
}

static bool ends_epilogue(const SehReader *reader, const Instruction *instruction) {
  const Operation *operation = instruction->operation;
  if (operation->form == X86_FORM_JUMP_THROUGH_RIP || operation->form == X86_FORM_JUMP_REX_W) return true;
  if (operation->flow == FLOW_RETURN) return true;
  if (operation->flow != FLOW_JUMP) return false;
  size_t target = (size_t)instruction->target;
  if (instruction->target == NO_INSTRUCTION) return true;
  if (may_be_chained(reader->directives.procedure, target)) return false;
  return !in_range(reader, target) || !in_range(reader, target - 1);
}

static bool frees_frame(const SehReader *reader, const Operation *operation) {
  if (operation->form != X86_FORM_LEA_TO_STACK) return operation->form == X86_FORM_ADD_TO_STACK;
  return operation->effects->base == reader->frame_pointer && reader->frame_pointer != X86_RSP;
}

static bool simulate_epilogue(SehReader *reader, size_t index) {
  const Procedure *procedure = reader->directives.procedure;
  const Instruction *first = &procedure->instructions[index], *end = &procedure->instructions[procedure->end];
  const Instruction *pops = first + frees_frame(reader, first->operation), *last = pops;
  while (last < end && last < pops + MAX_POPS && last->operation->form == X86_FORM_POP) last++;
  if (last == end || !ends_epilogue(reader, last)) return false;

  Rules *rules = &reader->epilogue;
  undo_start(rules, reader->target);
  if (pops != first) {
    const Effect *effect = first->operation->effects;
    int64_t offset = effect->offset + (int64_t)effect->operand_scale * first->operand;
    undo_step(rules, reader->target, (Undo){.kind = UNDO_FRAME, .reg = effect->base, .offset = offset});
  }
  for (; pops < last; pops++)
    undo_step(rules, reader->target,
              (Undo){.kind = UNDO_PUSH, .reg = pops->operation->effects->reg, .offset = WORD});
  return_to_caller(rules, reader->target);
  return true;
}

static const Rules *rules_at(void *context, size_t index) {
  SehReader *reader = context;
  for (const Directive *directive; (directive = directives_take(&reader->directives, index));) {
    if (directive->role == UNWIND_OPEN) open_range(reader, directive);
    if (directive->role == UNWIND_CLOSE) reader->open = NULL;
  }
  if (!reader->open) return NULL;
  const Directive *end =
      reader->directives.next <= reader->prologue_end ? reader->directives.next : reader->close;
  if (reader->described != end) undo_prologue(reader, end);
  return !reader->table.exempt && simulate_epilogue(reader, index) ? &reader->epilogue : &reader->table;
}

static void *open_reader(Directives directives) {
  SehReader *reader = arena_zeroed(directives.arena, sizeof *reader);
  reader->directives = directives;
  reader->target = directives.procedure->program->target;
  return reader;
}

const TableFormat seh_x64_format = {
    .title = "SEH", .leaves_need_no_entry = true, .open = open_reader, .rules_at = rules_at};
