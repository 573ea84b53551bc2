// Where a function's code starts and ends, among the padding and data around it.
#include "frame/solver.h"

static bool is_data(const Analysis *analysis, size_t index) {
  const Row *row = analysis->rows[index];
  return operation_at(analysis, index) == &junk_operation || (row && row->decline == DECLINE_MAYBE_DATA);
}

// Padding that runs is code; alignment after a call that ends the function is not.
static bool is_code(const Analysis *analysis, const Part *part, size_t index) {
  if (!analysis->rows[index] || is_data(analysis, index)) return false;
  if (is_padding(analysis, index) && analysis->rows[index]->decline == DECLINE_RETURN_ADDRESS) return false;
  if (!(analysis->instructions[index].flags & INSTRUCTION_FILL)) return true;
  return index > part->first && operation_at(analysis, index - 1)->flow != FLOW_CALL &&
         !is_padding(analysis, index - 1) && graph_goes_on(analysis, index - 1) &&
         !(part->function->symbol && part->function->symbol->flags & SYMBOL_SIZED);
}

// Whether the way from the entry saves a register, and returns with all in order. Data does not.
static bool keeps_convention(const Analysis *analysis) {
  bool saves = false;
  bool returns = false;
  VECTOR_EACH (block, analysis->blocks) {
    const Row *row = analysis->rows[block->end - 1];
    if (!block->in || block->root || row->decline) continue;
    for (size_t i = block->first; i < block->end; i++)
      saves |= analysis->rows[i]->place_count > analysis->entry_row->place_count;
    // ARM's `pop {r4, pc}` takes the frame down as it returns.
    const Operation *last = operation_at(analysis, block->end - 1);
    returns |= last->flow == FLOW_RETURN &&
               (last->effect_count ? analysis->has_clean_return : rows_agree(row, analysis->entry_row));
  }
  return saves && returns;
}

// Words under a label that nothing says is a function count as code if all of them make sense as such, or if
// they plainly open as a function.
static bool is_credible(const Analysis *analysis, const Part *part, size_t end) {
  if (part->function->certain || part->function->has_mnemonics || part->function->parent) return true;
  for (size_t i = part->first; i < end; i++) {
    Decline decline = analysis->rows[i] ? analysis->rows[i]->decline : DECLINE_NONE;
    if (is_data(analysis, i) || (decline && decline != DECLINE_CONDITION && decline != DECLINE_NO_CALLER))
      return keeps_convention(analysis);
  }
  return true;
}

void extent_find(Analysis *analysis, const Part *part, Procedure *procedure) {
  const Isa *isa = analysis->program->target->isa;
  size_t first = part->first;
  size_t end = part->end;
  while (end > first && !is_code(analysis, part, end - 1)) end--;
  if (!is_credible(analysis, part, end)) end = first;
  while (first < end && is_data(analysis, first)) first++;
  procedure->first = first;
  procedure->end = end;
  // Alignment after data may start at an address where GNU as would misplace a new rule, and all after it.
  for (size_t i = first + 1; isa->code_alignment > 1 && i < end; i++)
    if (!analysis->rows[i] && analysis->instructions[i].flags & INSTRUCTION_FILL &&
        (analysis->instructions[i].flags & INSTRUCTION_AFTER_GAP || is_data(analysis, i - 1)))
      analysis->rows[i] = analysis->rows[i - 1];
  for (size_t i = end; i-- > first;)
    if (!analysis->rows[i]) analysis->rows[i] = analysis->rows[i + 1];
}
