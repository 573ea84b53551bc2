// Writes a Win64 plan, as directives or as the `.pdata` and `.xdata` that they would stand for.
#include "emit/seh/x64.h"

// Bare names are the one spelling that both assemblers take in both syntaxes.
static const char *const general_registers[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                                "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

static void write_directive(Buffer *output, const X64Code *code) {
  static const char *const names[] = {[X64_PUSH] = ".seh_pushreg ",
                                      [X64_ALLOCATE] = ".seh_stackalloc ",
                                      [X64_SET_FRAME] = ".seh_setframe ",
                                      [X64_SAVE] = ".seh_savereg "};
  if (code->kind == X64_SAVE && code->reg >= X86_XMM0) {
    buffer_string(output, ".seh_savexmm xmm");
    buffer_integer(output, code->reg - X86_XMM0);
  } else {
    buffer_string(output, names[code->kind]);
    if (code->kind != X64_ALLOCATE) buffer_string(output, general_registers[code->reg]);
  }
  if (code->kind == X64_PUSH) return;
  if (code->kind != X64_ALLOCATE) buffer_string(output, ", ");
  buffer_integer(output, code->operand);
}

void x64_write_directives(EntryWriter *writer, const X64Plan *plan) {
  entries_start_directives(writer);
  VECTOR_EACH (range, plan->ranges) {
    entry_open(writer, range->first);
    for (size_t i = range->first_code; i < range->end_code; i++)
      write_directive(splice_at(writer->splicer, plan->codes.items[i].index), &plan->codes.items[i]);
    buffer_string(splice_at(writer->splicer, x64_prologue_end(plan, range)), ".seh_endprologue");
    entry_close(writer, range->end);
  }
}

enum { VERSION = 1, HANDLES_EXCEPTIONS = 1 << 3, HANDLES_UNWINDING = 1 << 4, CHAINED = 1 << 5 };
enum { PUSH_NONVOL, ALLOC_LARGE, ALLOC_SMALL, SET_FPREG, SAVE_NONVOL, SAVE_XMM128 = 8 }; // far forms are +1
enum { MAX_SMALL_ALLOCATION = 128 };

// A code without its offset in the prologue.
typedef struct {
  int operation, information;
  int extra_slots; // of 16 bits each, which hold `operand`
  int32_t operand;
} Encoding;

static Encoding encode(const X64Code *code) {
  if (code->kind == X64_PUSH) return (Encoding){PUSH_NONVOL, code->reg, 0, 0};
  if (code->kind == X64_SET_FRAME) return (Encoding){SET_FPREG, 0, 0, 0};

  int32_t unit = code->kind == X64_SAVE ? x64_save_size(code->reg) : X64_WORD;
  bool is_far = code->operand % unit || code->operand / unit > UINT16_MAX;
  int32_t operand = is_far ? code->operand : code->operand / unit;
  if (code->kind == X64_ALLOCATE && code->operand <= MAX_SMALL_ALLOCATION)
    return (Encoding){ALLOC_SMALL, operand - 1, 0, 0};
  if (code->kind == X64_ALLOCATE) return (Encoding){ALLOC_LARGE, is_far, 1 + is_far, operand};
  if (code->reg >= X86_XMM0)
    return (Encoding){SAVE_XMM128 + is_far, code->reg - X86_XMM0, 1 + is_far, operand};
  return (Encoding){SAVE_NONVOL + is_far, code->reg, 1 + is_far, operand};
}

typedef struct {
  EntryWriter *writer;
  const X64Plan *plan;
  X64Chaining chaining;
  size_t primary_end; // the instructions before it have the primary entry; it may have none
  Buffer *output;
} Tables;

static size_t start_of(const Tables *tables, const X64Range *range) {
  return range->first > tables->primary_end ? range->first : tables->primary_end;
}

static void write_byte(const Tables *tables, int value) {
  buffer_string(tables->output, ",");
  buffer_integer(tables->output, value);
}

static void write_prologue_offset(const Tables *tables, const X64Range *range, size_t index) {
  if (index <= start_of(tables, range)) {
    write_byte(tables, 0);
    return;
  }
  buffer_string(tables->output, ",");
  buffer_label(tables->output, tables->writer, LABEL_CODE, index);
  buffer_string(tables->output, "-");
  buffer_label(tables->output, tables->writer, LABEL_CODE, start_of(tables, range));
}

static void write_entry(const Tables *tables, size_t first, size_t end, LabelKind kind, size_t number) {
  buffer_string(tables->output, "; .rva ");
  buffer_label(tables->output, tables->writer, LABEL_CODE, first);
  buffer_string(tables->output, ",");
  buffer_label(tables->output, tables->writer, LABEL_CODE, end);
  buffer_string(tables->output, ",");
  buffer_label(tables->output, tables->writer, kind, number);
}

// Only the primary's start tells functions apart, so each part can name its own record, with its own handler.
static void write_chain(const Tables *tables) {
  const Procedure *procedure = tables->writer->procedure;
  const Function *parent = procedure->function->parent;
  if (tables->chaining == X64_CHAINED_TO_FUNCTION && !parent) {
    size_t end = tables->primary_end > procedure->first ? tables->primary_end : procedure->end;
    write_entry(tables, procedure->first, end, LABEL_PRIMARY, 0);
    return;
  }
  if (tables->chaining == X64_CHAINED_TO_IMAGE) {
    buffer_string(tables->output, "; .long 0,1; .rva ");
  } else {
    buffer_string(tables->output, "; .rva ");
    buffer_symbol(tables->output, parent->symbol);
    buffer_string(tables->output, ",");
    buffer_symbol(tables->output, parent->symbol);
    buffer_string(tables->output, "+1,");
  }
  buffer_label(tables->output, tables->writer, LABEL_PRIMARY, 0);
}

static void open_record(const Tables *tables, LabelKind kind, size_t number, int flags) {
  buffer_string(tables->output, "; ");
  buffer_label(tables->output, tables->writer, kind, number);
  buffer_string(tables->output, ": .byte ");
  buffer_integer(tables->output, VERSION | flags);
}

static void write_record(const Tables *tables, const X64Range *range) {
  const X64Code *codes = tables->plan->codes.items;
  int slots = 0, frame = 0;
  for (size_t i = range->first_code; i < range->end_code; i++) {
    slots += 1 + encode(&codes[i]).extra_slots;
    if (codes[i].kind == X64_SET_FRAME) frame = codes[i].reg | codes[i].operand;
  }
  open_record(tables, LABEL_RECORD, range->first, tables->chaining == X64_UNCHAINED ? 0 : CHAINED);
  write_prologue_offset(tables, range, x64_prologue_end(tables->plan, range));
  write_byte(tables, slots);
  write_byte(tables, frame);
  for (size_t i = range->end_code; i-- > range->first_code;) {
    Encoding encoding = encode(&codes[i]);
    write_prologue_offset(tables, range, codes[i].index);
    write_byte(tables, encoding.operation | encoding.information << 4);
    for (int byte = 0; byte < 2 * encoding.extra_slots; byte++)
      write_byte(tables, encoding.operand >> 8 * byte & UINT8_MAX);
  }
  if (slots % 2) buffer_string(tables->output, ",0,0");
  if (tables->chaining != X64_UNCHAINED) write_chain(tables);
}

static void write_primary_record(const Tables *tables) {
  const Handler *handler = tables->writer->handler;
  open_record(tables, LABEL_PRIMARY, 0,
              (handler->on_exception ? HANDLES_EXCEPTIONS : 0) |
                  (handler->on_unwind ? HANDLES_UNWINDING : 0));
  buffer_string(tables->output, ",0,0,0");
}

// The primary has no codes, since all its codes would count in every entry. That suits the first instruction.
static size_t end_of_primary(const EntryWriter *writer, const X64Plan *plan) {
  const Procedure *procedure = writer->procedure;
  const X64Range *range = &plan->ranges.items[0];
  size_t first = procedure->first;
  bool starts_bare = range->first == first && (!range->end_code || plan->codes.items[0].index > first);
  bool is_plain = !procedure->function->parent && !writer->handler->needs_one_entry &&
                  !(procedure->instructions[first].flags & INSTRUCTION_FILL);
  return first + (starts_bare && is_plain);
}

static void label_code(const Tables *tables) {
  EntryWriter *writer = tables->writer;
  entry_label_code(writer, tables->primary_end);
  VECTOR_EACH (range, tables->plan->ranges) {
    entry_label_code(writer, range->first);
    for (size_t i = range->first_code; i < range->end_code; i++)
      entry_label_code(writer, tables->plan->codes.items[i].index);
    entry_label_code(writer, range->end);
  }
  entry_label_code(writer, writer->procedure->end);
}

void x64_write_data(EntryWriter *writer, const X64Plan *plan, X64Chaining chaining) {
  size_t first = writer->procedure->first;
  Tables tables = {writer, plan, chaining,
                   chaining == X64_CHAINED_TO_FUNCTION ? end_of_primary(writer, plan) : first, NULL};
  entries_start_data(writer);
  label_code(&tables);

  tables.output = tables_start_entries(writer);
  if (tables.primary_end > first) write_entry(&tables, first, tables.primary_end, LABEL_PRIMARY, 0);
  VECTOR_EACH (range, plan->ranges) {
    if (range->end > tables.primary_end)
      write_entry(&tables, start_of(&tables, range), range->end, LABEL_RECORD, range->first);
  }
  tables_start_records(writer, tables.output);
  VECTOR_EACH (range, plan->ranges) {
    if (range->end > tables.primary_end) write_record(&tables, range);
  }
  if (chaining != X64_UNCHAINED) write_primary_record(&tables);
  tables_finish(writer, tables.output);
}
