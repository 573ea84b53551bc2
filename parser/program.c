#include "parser/program.h"

// The last of the section's functions that starts at or before a place, given as an item or as an address.
static const Function *function_before(const Program *program, const Section *section, uint64_t place,
                                       bool is_item) {
  const Function *functions = program->functions.items;
  size_t low = section->first_function;
  for (size_t high = low + section->function_count; low < high;) {
    size_t middle = (low + high) / 2;
    uint32_t first = functions[middle].first_item;
    if ((is_item ? first : section->items.items[first].address) <= place) low = middle + 1;
    else high = middle;
  }
  return low > section->first_function ? &functions[low - 1] : NULL;
}

const Function *function_at_item(const Program *program, const Section *section, uint32_t item) {
  const Function *function = function_before(program, section, item, true);
  return function && item < function->end_item ? function : NULL;
}

const Function *function_at_address(const Program *program, const Section *section, uint64_t address) {
  const Function *function = function_before(program, section, address, false);
  if (!function || address >= function->end_address) return NULL;
  bool is_last = function->end_item == section->items.count;
  return address < (is_last ? section->address : section->items.items[function->end_item].address) ? function
                                                                                                   : NULL;
}

bool function_declares(const Function *function, UnwindRole role) {
  for (uint32_t i = function->region_start; function->has_own_tables && i < function->region_end; i++) {
    const Item *item = &function->section->items.items[i];
    if (item->kind == ITEM_UNWIND && item->unwind.role == role) return true;
  }
  return false;
}

void program_free(Program *program) {
  VECTOR_EACH (section, program->sections) {
    VECTOR_FREE((*section)->items);
    VECTOR_FREE((*section)->unwind_operands);
    VECTOR_FREE((*section)->resumptions);
    VECTOR_FREE((*section)->bytes);
  }
  VECTOR_FREE(program->sections);
  VECTOR_FREE(program->functions);
  symbols_free(&program->symbols);
  arena_free(&program->arena);
  arena_free(&program->scouted);
}
