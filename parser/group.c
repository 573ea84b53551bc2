// Divides each code section into functions, with or without `.type` and `.size`.
#include "parser/parse.h"
#include "parser/region.h"

typedef struct {
  Program *program;
  Section *section;
  bool (*is_data_label)(Text name);
  const Regions *regions;
  size_t next_region;
  uint32_t described_until; // the end of the input's own detailed region that we are in
  Function current;
  bool is_open, has_content;
  const Operation *last, *before_last; // of the last two items with content; NULL for words
  uint32_t cluster_start;              // the first of the labels since the last bytes
  uint32_t extent_end;                 // where the function's `.size` ends it, or 0
} Grouping;

static void close_function(Grouping *grouping, uint32_t end) {
  Function *function = &grouping->current;
  function->end_item = end;
  if (grouping->is_open && grouping->has_content) VECTOR_PUSH(grouping->program->functions, *function);
  grouping->is_open = false;
  grouping->extent_end = 0;
  if (grouping->cluster_start < end) grouping->cluster_start = end;
}

static void open_function(Grouping *grouping) {
  close_function(grouping, grouping->cluster_start);
  grouping->current = (Function){
      .section = grouping->section, .first_item = grouping->cluster_start, .end_address = UINT64_MAX};
  grouping->is_open = true;
  grouping->has_content = false;
}

static int prominence(const Symbol *symbol) {
  return !symbol ? 0 : 1 + !!(symbol->flags & SYMBOL_GLOBAL) + 2 * !!(symbol->flags & SYMBOL_FUNCTION);
}

static void name_function(Grouping *grouping, Symbol *symbol, const Item *label) {
  Function *function = &grouping->current;
  if (prominence(symbol) > prominence(function->symbol)) function->symbol = symbol;
  function->certain |= symbol->flags & (SYMBOL_FUNCTION | SYMBOL_CALLED) || grouping->is_data_label;
  if (symbol->end_item > grouping->extent_end) grouping->extent_end = symbol->end_item;
  if (symbol->size && function->end_address == UINT64_MAX)
    function->end_address = label->address + symbol->size;
}

static bool is_inside_extent(const Grouping *grouping, uint32_t index, const Item *label) {
  uint64_t end = grouping->current.end_address;
  if (!grouping->is_open || !grouping->has_content || grouping->program->target->format == FORMAT_MACHO)
    return false;
  return index < grouping->extent_end || index < grouping->described_until ||
         (addresses_are_comparable(label->address, end) && label->address < end);
}

// For certain.
static bool falls_through(const Grouping *grouping) {
  bool ends_in_slot = grouping->before_last && grouping->before_last->flags & OPERATION_DELAYED;
  const Operation *deciding = ends_in_slot ? grouping->before_last : grouping->last;
  return deciding && operation_goes_on(deciding) && deciding->flow != FLOW_CALL &&
         !(deciding->flags & OPERATION_PADDING);
}

// A plain label such as `loop:` belongs to the code around it.
static bool is_inner_label(const Grouping *grouping, const Symbol *symbol) {
  if (symbol->flags & SYMBOL_ALTERNATE) return grouping->is_open;
  if (!grouping->is_open || !grouping->has_content || grouping->is_data_label ||
      symbol->flags & (SYMBOL_GLOBAL | SYMBOL_CALLED))
    return false;
  // Mach-O has no `.type`, but there the name of a compiled function starts with an underscore.
  if (grouping->program->target->format == FORMAT_MACHO && text_starts_with(symbol->name, "_")) return false;
  return falls_through(grouping) || symbol->flags & SYMBOL_JUMPED_TO;
}

static bool marks_data(const Grouping *grouping, const Symbol *symbol) {
  if (symbol->flags & SYMBOL_FUNCTION) return false;
  if (symbol->flags & SYMBOL_READ && !(symbol->flags & (SYMBOL_CALLED | SYMBOL_JUMPED_TO))) return true;
  return symbol->flags & SYMBOL_OBJECT || (grouping->is_data_label && grouping->is_data_label(symbol->name));
}

static void take_label(Grouping *grouping, uint32_t index, const Item *label) {
  Symbol *symbol = label->symbol;
  bool is_typed = symbol->flags & SYMBOL_FUNCTION;
  if (symbol->flags & SYMBOL_PRIVATE && !is_typed) {
    if (!grouping->is_open && symbol->flags & (SYMBOL_CALLED | SYMBOL_JUMPED_TO)) open_function(grouping);
    return;
  }
  if (!is_typed && (is_inside_extent(grouping, index, label) || is_inner_label(grouping, symbol))) return;
  bool is_alias =
      grouping->is_open && !grouping->has_content && grouping->current.first_item >= grouping->cluster_start;
  if (marks_data(grouping, symbol)) {
    if (!is_alias || !grouping->current.certain) close_function(grouping, grouping->cluster_start);
    return;
  }
  if (!is_alias) open_function(grouping);
  name_function(grouping, symbol, label);
}

static void take_bytes(Grouping *grouping, uint32_t index, const Item *item) {
  bool is_mnemonic = item->kind == ITEM_INSTRUCTION;
  bool is_code = is_mnemonic || item->flags & WORDS_CODE;
  if (is_code && !grouping->is_open) open_function(grouping);
  grouping->cluster_start = index + 1;
  if (item->kind == ITEM_FILL) return;
  grouping->current.certain |= is_code && !grouping->has_content;
  grouping->current.has_mnemonics |= is_mnemonic;
  grouping->has_content = true;
  grouping->before_last = grouping->last;
  grouping->last = is_mnemonic ? item->instruction.operation : NULL;
}

static void follow_regions(Grouping *grouping, uint32_t index) {
  const Regions *regions = grouping->regions;
  for (; grouping->next_region < regions->count; grouping->next_region++) {
    const Region *region = &regions->items[grouping->next_region];
    if (region->first_content >= index) return;
    if (region->detailed && region->last_content > grouping->described_until)
      grouping->described_until = region->last_content;
  }
}

static void group_section(Grouping *grouping) {
  const Section *section = grouping->section;
  uint32_t count = (uint32_t)section->items.count;
  for (uint32_t index = 0; index < count; index++) {
    const Item *item = &section->items.items[index];
    if (index == grouping->extent_end && index) close_function(grouping, index);
    if (item->kind == ITEM_LABEL) {
      follow_regions(grouping, index);
      take_label(grouping, index, item);
    } else if (item->kind != ITEM_UNWIND) {
      take_bytes(grouping, index, item);
    }
  }
  close_function(grouping, count);
}

// gcc writes `name.cold`, and clang `name.__part.1`. A function that is called stands alone, whatever its
// name.
static Function *parent_of(Program *program, const Function *part) {
  if (!part->symbol || part->symbol->flags & SYMBOL_CALLED) return NULL;
  Text name = part->symbol->name;
  for (const char *dot = name.start; (dot = memchr(dot, '.', (size_t)(text_end(name) - dot))); dot++) {
    Text suffix = text_between(dot, text_end(name));
    if (!text_starts_with(suffix, ".cold") && !text_starts_with(suffix, ".__part.")) continue;
    const Symbol *parent = symbols_find(&program->symbols, text_between(name.start, dot));
    if (parent && parent->section)
      return (Function *)function_at_item(program, parent->section, parent->item);
  }
  return NULL;
}

static void link_parts(Program *program) {
  for (size_t i = program->functions.count; i--;) {
    Function *part = &program->functions.items[i];
    Function *parent = parent_of(program, part);
    if (!parent || parent == part || parent->parent || part->next_part) continue;
    part->parent = parent;
    part->next_part = parent->next_part;
    parent->next_part = part;
  }
  VECTOR_EACH (function, program->functions)
    for (Function *part = function; !function->parent && part->next_part; part = part->next_part)
      part->next_part->part_number = part->part_number + 1;
}

void program_group(Program *program, bool (*is_data_label)(Text name)) {
  Regions regions = {0};
  VECTOR_EACH (entry, program->sections) {
    Section *section = *entry;
    regions_find(section, &regions);
    section->first_function = program->functions.count;
    group_section(&(Grouping){
        .program = program, .section = section, .is_data_label = is_data_label, .regions = &regions});
    section->function_count = program->functions.count - section->first_function;
    regions_assign(program, section, &regions, is_data_label);
  }
  VECTOR_FREE(regions);
  link_parts(program);
}
