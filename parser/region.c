#include "parser/region.h"

enum { FAMILY_COUNT = UNWIND_SEH + 1 };

static void take_directive(Region *region, uint32_t index, UnwindRole role) {
  region->end = index + 1;
  if (role == UNWIND_OPEN || role == UNWIND_CLOSE) return;
  region->detailed |= role != UNWIND_RULE || region->first_content != UINT32_MAX;
}

void regions_find(const Section *section, Regions *regions) {
  size_t open[FAMILY_COUNT] = {0}; // one more than the index
  size_t open_count = 0;
  regions->count = 0;
  for (uint32_t index = 0; section->has_unwind_items && index < section->items.count; index++) {
    const Item *item = &section->items.items[index];
    if (item->kind == ITEM_UNWIND) {
      size_t *mine = &open[item->unwind.family];
      if (item->unwind.role == UNWIND_OPEN && !*mine) {
        VECTOR_PUSH(*regions, (Region){index, index, UINT32_MAX, UINT32_MAX, item->unwind.family, false});
        *mine = regions->count;
        open_count++;
      }
      if (!*mine) continue;
      take_directive(&regions->items[*mine - 1], index, item->unwind.role);
      if (item->unwind.role == UNWIND_CLOSE) *mine = 0, open_count--;
    } else if (open_count && item_is_content(item)) {
      for (size_t family = 0; family < FAMILY_COUNT; family++) {
        if (!open[family]) continue;
        Region *region = &regions->items[open[family] - 1];
        if (region->first_content == UINT32_MAX) region->first_content = index;
        region->last_content = index;
      }
    }
  }
  // Those with no code describe nothing, and stay as they are.
  size_t kept = 0;
  VECTOR_EACH (region, *regions)
    if (region->first_content != UINT32_MAX) regions->items[kept++] = *region;
  regions->count = kept;
}

static void give_region(Function *function, const Region *region, bool is_blanket) {
  if (!function->region_end || region->start < function->region_start) function->region_start = region->start;
  if (region->end > function->region_end) function->region_end = region->end;
  function->under_blanket |= is_blanket;
  function->has_own_tables |= !is_blanket;
  if (!is_blanket) function->own_families |= (uint8_t)(1 << region->family);
}

// A table may start past the first instruction, as on Windows where that is declined or needs no entry.
static bool has_written_table(const Function *function) {
  const Item *items = function->section->items.items;
  for (uint32_t i = function->first_item; i < function->end_item; i++)
    if (items[i].kind == ITEM_LABEL && items[i].symbol->flags & SYMBOL_IN_EH_FRAME) return true;
  return false;
}

void regions_assign(Program *program, const Section *section, const Regions *regions, bool is_image) {
  if (!section->function_count) return;
  Function *functions = program->functions.items + section->first_function;
  Function *end = functions + section->function_count;
  Function *first = functions;
  VECTOR_EACH (region, *regions) {
    while (first < end && first->end_item <= region->start) first++;
    Function *start = first;
    while (start < end && start->end_item <= region->first_content) start++;
    Function *after = start;
    while (after < end && after->first_item <= region->last_content) after++;
    if (start == after) continue;
    bool opens_early = is_image && start->symbol && region->start < start->symbol->item;
    bool is_blanket = !region->detailed && (after - start > 1 || opens_early);
    for (Function *function = start; function < after; function++) give_region(function, region, is_blanket);
  }
  UnwindFamily written = program->target->format == FORMAT_COFF ? UNWIND_SEH : UNWIND_DWARF;
  for (Function *function = functions; program->has_written_tables && function < end; function++) {
    if (!has_written_table(function)) continue;
    function->has_own_tables = function->has_written_table = true;
    function->own_families |= (uint8_t)(1 << written);
  }
}
