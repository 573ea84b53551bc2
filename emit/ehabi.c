// `.fnstart` blocks, and the symbol types of ARM ELF.
#include "emit/ehabi.h"

static const Problem beyond_format = {
    SEVERITY_WARNING, "beyond-ehabi",
    "Save registers on the stack, at multiples of 4; EHABI cannot name a copy in another register."};

// The run-time unwinder reads only EHABI, so the DWARF tables need not be loaded. The input's own stay where
// they were.
static void open_file(const Program *program, Buffer *output) {
  bool adds_tables = false;
  bool has_tables = false;
  VECTOR_EACH (function, program->functions) {
    bool is_described = function->own_families >> UNWIND_DWARF & 1;
    has_tables |= is_described;
    adds_tables |= !is_described;
  }
  if (!adds_tables || program->chooses_cfi_sections) return;
  buffer_string(output, has_tables ? ".cfi_sections .eh_frame,.debug_frame" : ".cfi_sections .debug_frame");
}

static void open_entry(Buffer *text, bool unwindable, Text directives) {
  buffer_string(text, unwindable ? ".fnstart" : ".fnstart; .cantunwind");
  buffer_append(text, directives);
}

static void close_entry(Splicer *splicer, size_t index) {
  buffer_string(splice_at(splicer, index), ".fnend");
}

static void emit(Splicer *splicer, const Procedure *procedure) {
  Ranges ranges = ehabi_ranges(procedure);
  VECTOR_EACH (range, ranges.list) {
    if (range->index != procedure->first) close_entry(splicer, range->index);
    open_entry(splice_at(splicer, range->index), range->unwindable, range_directives(&ranges, range));
  }
  close_entry(splicer, procedure->end);
  if (ranges.beyond_format)
    splice_warn(splicer, &beyond_format,
                procedure_offset(procedure, (size_t)(ranges.beyond_format - procedure->instructions)),
                "exceptions cannot pass through this call in %.*s: EHABI cannot describe its frame",
                TEXT_FORMAT(function_name(procedure->function)));
  ranges_free(&ranges);
}

// With no entry of its own, it would be unwound by its predecessor's.
static void emit_skipped(Splicer *splicer, const Procedure *procedure) {
  open_entry(splice_at(splicer, procedure->first), false, text_of(""));
  close_entry(splicer, procedure->end);
}

const Emitter ehabi_emitter = {
    .family = UNWIND_EHABI, .open_file = open_file, .emit = emit, .emit_skipped = emit_skipped};

// A type changes what refers to the label: its address gains the Thumb bit, `bl` may become `blx`, and
// relocations name it in place of its section. So a label that is referred to gets a typed alias.
void arm_label(Splicer *splicer, const Procedure *procedure, const Symbol *symbol) {
  if (symbol->flags & SYMBOL_TYPED || !(symbol->flags & SYMBOL_MENTIONED)) {
    elf_label(splicer, procedure, symbol);
    return;
  }
  Buffer name = {0};
  buffer_append(&name, symbol->name);
  buffer_string(&name, ".code");
  Symbol alias = {.name = buffer_text(&name), .flags = symbol->flags & SYMBOL_QUOTED};
  if (!symbols_find(&procedure->program->symbols, alias.name)) {
    Buffer *text = splice_before_item(splicer, &symbol->section->items.items[symbol->item]);
    buffer_symbol(text, &alias);
    buffer_string(text, ":");
    elf_label(splicer, procedure, &alias);
  }
  VECTOR_FREE(name);
}
