// Control that leaves a function with its frame still built.
#include "frame/solver.h"

// Code that runs off its end goes on in the function that starts there.
static Destination next_function(const Analysis *analysis, const Block *block) {
  const Part *part = listing_part_of(&analysis->listing, block->end - 1);
  const Function *function = part->function;
  bool is_sized = function->symbol && function->symbol->flags & SYMBOL_SIZED;
  const Function *next = block->end == part->end
                             ? function_at_item(analysis->program, function->section, function->end_item)
                             : NULL;
  // A compiler's code runs off its end only where the source's behaviour is undefined.
  if (!next || (is_sized && next->symbol && analysis->instructions[block->end - 1].flags & INSTRUCTION_WORDS))
    return (Destination){0};
  return (Destination){next, part->end_address};
}

static const Arrival *add_departure(Analysis *analysis, const Block *block, Destination destination,
                                    bool is_sure, const Arrival *next, Arena *arena) {
  const Function *own = analysis->listing.parts.items->function;
  if (!destination.function || destination.function == own || destination.function->parent == own)
    return next;
  State state;
  state_unpack(&state, block->departure);
  if (state.abandoned && state.trouble == DECLINE_MAYBE_DATA) return next;
  state_export(&analysis->machine, &state);
  bool by_jump = analysis->instructions[block->end - 1].operation->flow == FLOW_JUMP;
  Arrival arrival = {destination, state_keep(&state, arena), is_sure && !state.abandoned, by_jump, next};
  return arena_copy(arena, &arrival, sizeof arrival);
}

const Arrival *analysis_departures(Analysis *analysis, Arena *arena) {
  const Arrival *departures = NULL;
  VECTOR_EACH (block, analysis->blocks) {
    if (!block->departure) continue;
    const Instruction *last = &analysis->instructions[block->end - 1];
    const Symbol *own = listing_part_of(&analysis->listing, block->first)->function->symbol;
    if (last->operation->flow > FLOW_CALL && last->target == NO_INSTRUCTION) {
      Destination destination = listing_destination(&analysis->listing, block->end - 1);
      bool is_typed = destination.function && destination.function->symbol &&
                      destination.function->symbol->flags & SYMBOL_FUNCTION;
      departures = add_departure(analysis, block, destination, last->symbol || !is_typed, departures, arena);
    }
    if (block->next == NO_BLOCK && graph_goes_on(analysis, block->end - 1))
      departures = add_departure(analysis, block, next_function(analysis, block),
                                 !own || !(own->flags & SYMBOL_SIZED), departures, arena);
  }
  return departures;
}
