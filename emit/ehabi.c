// Writes `.fnstart` blocks.
#include "emit/ehabi.h"

static const Problem beyond_format = {
    SEVERITY_WARNING, "beyond-ehabi",
    "Save registers on the stack, at multiples of 4; EHABI cannot name a copy in another register."};

static const Problem handler_kept = {SEVERITY_WARNING, "handler-kept",
                                     "Give all its calls one frame, as a frame pointer does."};

static const Problem misplaced = {
    SEVERITY_WARNING, "misplaced-for-ehabi",
    "Give the code a section of its own, not a subsection, and move it out of any other `.fnstart`."};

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
static void close_entry(Buffer *text, const Program *program) {
  buffer_string(text,
                program->uses_previous ? ".pushsection .text; .previous; .fnend; .popsection" : ".fnend");
}

// The first item of the section, after `item`, that the text reaches by way of other code; or UINT32_MAX.
static uint32_t next_resumption(const Section *section, uint32_t item) {
  size_t low = 0;
  for (size_t high = section->resumptions.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (section->resumptions.items[middle] <= item) low = middle + 1;
    else high = middle;
  }
  return low < section->resumptions.count ? section->resumptions.items[low] : UINT32_MAX;
}

// Entries do not nest, so one is closed wherever the text turns to another section's code.
static void write_entry(Splicer *splicer, const Procedure *procedure, size_t first, size_t end,
                        bool unwindable, Text directives) {
  const Section *section = procedure->function->section;
  const Instruction *instructions = procedure->instructions;
  while (first < end) {
    bool resumes = first > procedure->first &&
                   next_resumption(section, instructions[first - 1].item) <= instructions[first].item;
    Buffer *text = resumes ? splice_before_item(splicer, &section->items.items[instructions[first].item])
                           : splice_at(splicer, first);
    open_entry(text, unwindable, directives);
    uint32_t limit = next_resumption(section, instructions[first].item);
    if (limit > instructions[end - 1].item) first = end;
    while (first < end && instructions[first].item < limit) first++;
    close_entry(splice_after_previous(splicer, first), procedure->program);
  }
}

// Whether the section has another subsection with functions, before it (-1) or after it (1).
static bool has_sibling(const Program *program, const Section *section, int side) {
  if (!program->uses_subsections) return false;
  VECTOR_EACH (other, program->sections)
    if ((*other)->function_count &&
        (side < 0 ? (*other)->subsection < section->subsection
                  : (*other)->subsection > section->subsection) &&
        text_equals((*other)->name, section->name))
      return true;
  return false;
}

// The table must be sorted by address, but assemblers write it in the order of the text. So only the first
// subsection gets entries, and a last one to cover the others.
static bool can_have_entries(const Procedure *procedure) {
  const Section *section = procedure->function->section;
  return !section->is_enclosed && !(section->subsection && has_sibling(procedure->program, section, -1));
}

static void cover_later_subsections(Splicer *splicer, const Procedure *procedure) {
  const Program *program = procedure->program;
  const Section *section = procedure->function->section;
  bool is_last =
      procedure->function == &program->functions.items[section->first_function + section->function_count - 1];
  if (!is_last || !has_sibling(program, section, 1)) return;
  open_entry(splice_at(splicer, procedure->end), false, text_of(""));
  close_entry(splice_at(splicer, procedure->end), program);
}

static void emit(Splicer *splicer, const Procedure *procedure) {
  Text name = function_name(procedure->function);
  if (!can_have_entries(procedure)) {
    splice_warn(splicer, &misplaced, procedure_offset(procedure, procedure->first),
                "exceptions cannot pass through %.*s: no EHABI entry can be written here", TEXT_FORMAT(name));
    return;
  }
  Ranges ranges = ehabi_ranges(procedure, false);
  VECTOR_EACH (range, ranges.list)
    write_entry(splicer, procedure, range->index,
                range == &VECTOR_LAST(ranges.list) ? procedure->end : range[1].index, range->unwindable,
                range_directives(&ranges, range));
  cover_later_subsections(splicer, procedure);
  if (ranges.beyond_format)
    splice_warn(splicer, &beyond_format,
                procedure_offset(procedure, (size_t)(ranges.beyond_format - procedure->instructions)),
                "exceptions cannot pass through this call in %.*s: EHABI cannot describe its frame",
                TEXT_FORMAT(name));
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
  if (!can_have_entries(procedure)) return;
  write_entry(splicer, procedure, procedure->first, procedure->end, false, text_of(""));
  cover_later_subsections(splicer, procedure);
}

const Emitter ehabi_emitter = {.family = UNWIND_EHABI,
                               .open_file = open_file,
                               .emit = emit,
                               .revise = revise,
                               .emit_skipped = emit_skipped};
