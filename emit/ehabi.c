// `.fnstart` blocks, and the symbol types of ARM ELF.
#include "emit/ehabi.h"

static const Problem beyond_format = {
    SEVERITY_WARNING, "beyond-ehabi",
    "Save registers on the stack, at multiples of 4; EHABI cannot name a copy in another register."};

static const Problem handler_kept = {SEVERITY_WARNING, "handler-kept",
                                     "Give all its calls one frame, as a frame pointer does."};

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

// `.fnend` visits the tables' section, which would change what a later `.previous` means.
static void close_entry(Splicer *splicer, const Procedure *procedure, size_t index) {
  buffer_string(splice_at(splicer, index), procedure->program->uses_previous
                                               ? ".pushsection .text; .previous; .fnend; .popsection"
                                               : ".fnend");
}

static void emit(Splicer *splicer, const Procedure *procedure) {
  Ranges ranges = ehabi_ranges(procedure, false);
  VECTOR_EACH (range, ranges.list) {
    if (range->index != procedure->first) close_entry(splicer, procedure, range->index);
    open_entry(splice_at(splicer, range->index), range->unwindable, range_directives(&ranges, range));
  }
  close_entry(splicer, procedure, procedure->end);
  if (ranges.beyond_format)
    splice_warn(splicer, &beyond_format,
                procedure_offset(procedure, (size_t)(ranges.beyond_format - procedure->instructions)),
                "exceptions cannot pass through this call in %.*s: EHABI cannot describe its frame",
                TEXT_FORMAT(function_name(procedure->function)));
  ranges_free(&ranges);
}

// What the input's own EHABI directives around a function amount to.
typedef struct {
  bool has_handler;
  bool is_one_entry; // which covers this function and no other
} OwnEntries;

static bool is_ehabi(const Item *item, UnwindRole role) {
  return item->kind == ITEM_UNWIND && item->unwind.family == UNWIND_EHABI && item->unwind.role == role;
}

static OwnEntries survey(const Procedure *procedure) {
  const Function *function = procedure->function;
  uint32_t first_code = procedure->instructions[procedure->first].item;
  OwnEntries own = {.is_one_entry = true};
  for (uint32_t i = function->region_start; i < function->region_end; i++) {
    const Item *item = &function->section->items.items[i];
    own.has_handler |= is_ehabi(item, UNWIND_HANDLER) || is_ehabi(item, UNWIND_HANDLER_DATA);
    bool is_foreign = item_is_content(item) && (i < function->first_item || i >= function->end_item);
    if (is_foreign || (is_ehabi(item, UNWIND_OPEN) && i > first_code)) own.is_one_entry = false;
  }
  return own;
}

// A handler's data counts from the entry's start and runs up to its `.fnend`, so only the rules can change.
static bool revise(Splicer *splicer, const Procedure *procedure) {
  const Function *function = procedure->function;
  OwnEntries own = survey(procedure);
  if (!own.has_handler) return false;
  Ranges ranges = ehabi_ranges(procedure, true);
  if (own.is_one_entry && ranges.list.count == 1 && ranges.list.items->unwindable) {
    for (uint32_t i = function->region_start; i < function->region_end; i++)
      if (is_ehabi(&function->section->items.items[i], UNWIND_RULE))
        splice_remove(splicer, &function->section->items.items[i]);
    Text directives = range_directives(&ranges, ranges.list.items);
    if (directives.length)
      buffer_append(splice_at(splicer, procedure->first), text_skip(directives, strlen("; ")));
  } else {
    splice_warn(splicer, &handler_kept, procedure_offset(procedure, procedure->first),
                "%.*s keeps its own EHABI directives: it has a handler, and one entry cannot describe it",
                TEXT_FORMAT(function_name(function)));
  }
  ranges_free(&ranges);
  return true;
}

// With no entry of its own, it would be unwound by its predecessor's.
static void emit_skipped(Splicer *splicer, const Procedure *procedure) {
  open_entry(splice_at(splicer, procedure->first), false, text_of(""));
  close_entry(splicer, procedure, procedure->end);
}

const Emitter ehabi_emitter = {.family = UNWIND_EHABI,
                               .open_file = open_file,
                               .emit = emit,
                               .revise = revise,
                               .emit_skipped = emit_skipped};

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
