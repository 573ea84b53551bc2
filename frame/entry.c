// The state in which a function is entered.
#include "frame/solver.h"

// The ABIs mark the outermost frame by a zero in the frame pointer, first thing and with nothing saved.
static bool is_outermost(Analysis *analysis) {
  const Symbol *symbol = analysis->listing.parts.items->function->symbol;
  if (symbol && !(symbol->flags & SYMBOL_CALLED) && !analysis->has_return &&
      (text_is(symbol->name, "_start") || text_is(symbol->name, "__start")))
    return true;
  if (analysis->has_return) return false;
  const Machine *machine = &analysis->machine;
  State state;
  state_at_entry(machine, &state);
  analysis->machine.touched = 0;
  for (size_t i = 0; i < analysis->blocks.items->end && !analysis->machine.touched &&
                     operation_at(analysis, i)->flow == FLOW_NEXT;
       i++) {
    block_step(analysis, &state, i);
    REGISTERS_EACH (reg, machine->convention->frame_pointers & machine->followed)
      if (values_equal(state_register(&state, reg), value_at(BASE_CONSTANT, 0)))
        return registers_have(state_losses(machine, &state), reg);
  }
  return false;
}

void entry_abandon_all(Analysis *analysis, Decline why) {
  State state;
  state_at_entry(&analysis->machine, &state);
  state.abandoned = true;
  state.trouble = (uint8_t)why;
  for (size_t i = 0; i < analysis->blocks.count; i++)
    if (!analysis->blocks.items[i].is_padding) solve_seed(analysis, (int32_t)i, &state);
}

void entry_seed(Analysis *analysis, bool doubts_entry) {
  const Block *first = analysis->blocks.items;
  State state;
  state_at_entry(&analysis->machine, &state);
  if (analysis->habits.entry == ENTRY_NO_CALLER) {
    entry_abandon_all(analysis, DECLINE_NO_CALLER);
    return;
  }
  for (size_t i = 1; i < analysis->blocks.count; i++)
    if (analysis->blocks.items[i].is_entry) solve_seed(analysis, (int32_t)i, &state);
  if (operation_at(analysis, 0) == &junk_operation) return;
  if (is_outermost(analysis)) {
    state.abandoned = true;
    state.trouble = DECLINE_NO_CALLER;
  } else if (analysis->habits.entry == ENTRY_FRAMED) {
    state_of_linked_frame(&analysis->machine, analysis->habits.standard_frame, &state);
  } else if (doubts_entry || first->arrivals) {
    orphans_seed_entry(analysis, 0);
    return;
  }
  solve_seed(analysis, 0, &state);
}

// A function that is being checked says how it is entered: by a call, unless its table opens with a rule.
bool entry_is_claimed(const Analysis *analysis) {
  const Function *function = analysis->listing.parts.items->function;
  if (!analysis->program->checks_tables || function->under_blanket) return false;
  for (uint32_t i = function->region_start; i < function->region_end && i < analysis->instructions->item;
       i++) {
    const Item *item = &function->section->items.items[i];
    if (item->kind == ITEM_UNWIND && item->unwind.role == UNWIND_RULE) return false;
  }
  return true;
}
