#include "frame/solver.h"

// Second thoughts restart a function. They may cost this much, so that time stays linear.
enum { PATIENCE_FACTOR = 100, LEAST_PATIENCE = 1000000 };

Analysis *analysis_create(const Program *program) {
  Analysis *analysis = memory_zeroed(sizeof *analysis);
  analysis->program = analysis->listing.program = analysis->callee_listing.program = program;
  analysis->decoder =
      (Decoder){.target = program->target, .parser = operand_parser_create(program->target, NULL)};
  analysis->listing.decoder = analysis->callee_listing.decoder = &analysis->decoder;
  analysis->has_fragments = fragments_exist(program);
  return analysis;
}

void analysis_free(Analysis *analysis) {
  if (analysis->decoder.cache) analysis->program->target->isa->free_cache(analysis->decoder.cache);
  operand_parser_free(analysis->decoder.parser);
  arena_free(&analysis->decoder.arena);
  listing_free(&analysis->listing);
  listing_free(&analysis->callee_listing);
  arena_free(&analysis->arena);
  free(analysis->summaries);
  VECTOR_FREE(analysis->blocks);
  VECTOR_FREE(analysis->queue);
  VECTOR_FREE(analysis->weak_edges);
  VECTOR_FREE(analysis->solved);
  VECTOR_FREE(analysis->candidates);
  free(analysis);
}

static void survey(Analysis *analysis, const Function *function) {
  analysis->has_indirect_jump = analysis->has_return = analysis->keeps_constants = false;
  for (size_t i = 0; i < analysis->count; i++) {
    const Operation *operation = operation_at(analysis, i);
    analysis->has_indirect_jump |= operation->flow == FLOW_INDIRECT;
    analysis->has_return |= operation->flow == FLOW_RETURN;
    analysis->keeps_constants |= operation->flags & OPERATION_SYSTEM_CALL;
  }
  analysis->has_arguments_sizes = false;
  for (const Function *part = function; part; part = part->next_part)
    for (uint32_t i = part->region_start; part->has_own_tables && i < part->region_end; i++) {
      const Item *item = &part->section->items.items[i];
      analysis->has_arguments_sizes |=
          item->kind == ITEM_UNWIND && item->unwind.role == UNWIND_ARGUMENTS_SIZE;
    }
}

// The ABIs mark the outermost frame by a zero in the frame pointer, which nothing has saved.
static bool is_outermost(Analysis *analysis) {
  const Symbol *symbol = analysis->listing.parts.items->function->symbol;
  if (symbol && !(symbol->flags & SYMBOL_CALLED) && !analysis->has_return &&
      (text_is(symbol->name, "_start") || text_is(symbol->name, "__start")))
    return true;
  if (analysis->has_return) return false;
  const Machine *machine = &analysis->machine;
  State state;
  state_at_entry(machine, &state);
  for (size_t i = 0; i < analysis->blocks.items->end && operation_at(analysis, i)->flow == FLOW_NEXT; i++) {
    block_step(analysis, &state, i);
    REGISTERS_EACH (reg, machine->convention->frame_pointers & machine->followed)
      if (values_equal(state_register(&state, reg), value_at(BASE_CONSTANT, 0)))
        return registers_have(state_losses(machine, &state), reg);
  }
  return false;
}

static void seed_entries(Analysis *analysis, bool doubts_entry) {
  const Block *first = analysis->blocks.items;
  State state;
  state_at_entry(&analysis->machine, &state);
  if (analysis->habits.entry == ENTRY_NO_CALLER) {
    state.abandoned = true;
    state.trouble = DECLINE_NO_CALLER;
    for (size_t i = 0; i < analysis->blocks.count; i++)
      if (!analysis->blocks.items[i].is_padding) solve_seed(analysis, (int32_t)i, &state);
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
  } else if (doubts_entry || first->has_arrival) {
    orphans_seed_entry(analysis, 0);
    return;
  }
  solve_seed(analysis, 0, &state);
}

// A function that is being checked says how it is entered: by a call, unless its table opens with a rule.
static bool claims_plain_entry(const Analysis *analysis) {
  const Function *function = analysis->listing.parts.items->function;
  if (!analysis->program->checks_tables || function->under_blanket) return false;
  for (uint32_t i = function->region_start; i < function->region_end && i < analysis->instructions->item;
       i++) {
    const Item *item = &function->section->items.items[i];
    if (item->kind == ITEM_UNWIND && item->unwind.role == UNWIND_RULE) return false;
  }
  return true;
}

static void solve(Analysis *analysis) {
  analysis->patience = LEAST_PATIENCE + PATIENCE_FACTOR * (int64_t)analysis->count;
  bool doubts_entry = false;
  do {
    analysis->patience -= (int64_t)analysis->count;
    analysis->queue.count = analysis->weak_edges.count = analysis->solved.count = analysis->candidates.count =
        0;
    analysis->weak_edges_taken = analysis->harvested = 0;
    analysis->must_restart = analysis->is_overdrawn = analysis->has_clean_return = false;
    analysis->ignores_alignment = false;
    memset((void *)analysis->rows, 0, analysis->count * sizeof(Row *));
    graph_build(analysis);
    seed_entries(analysis, doubts_entry);
    solve_flow(analysis);
    if (analysis->is_overdrawn && !analysis->has_clean_return && !doubts_entry &&
        !claims_plain_entry(analysis))
      analysis->must_restart = doubts_entry = true;
    orphans_solve(analysis);
  } while (analysis->must_restart);
}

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
    returns |=
        operation_at(analysis, block->end - 1)->flow == FLOW_RETURN && rows_agree(row, analysis->entry_row);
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

static void find_extent(Analysis *analysis, const Part *part, Procedure *procedure) {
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

static void fix_rows(Analysis *analysis, const Row *row) {
  VECTOR_EACH (part, analysis->listing.parts) {
    bool has_code = false;
    for (size_t i = part->end; i-- > part->first;) {
      has_code |= !is_padding(analysis, i) && operation_at(analysis, i) != &junk_operation;
      bool follows_call = i > part->first && operation_at(analysis, i - 1)->flow == FLOW_CALL;
      analysis->rows[i] = has_code || follows_call ? row : NULL;
    }
  }
}

void analysis_run(Analysis *analysis, const Function *function, const Habits *habits, const Arrival *arrivals,
                  const Row *fixed_row) {
  const Isa *isa = analysis->program->target->isa;
  arena_reset(&analysis->arena);
  listing_build(&analysis->listing, function, &analysis->arena);
  size_t count = analysis->count = analysis->listing.instructions.count;
  analysis->instructions = analysis->listing.instructions.items;
  analysis->habits = *habits;
  habits = &analysis->habits;
  if (analysis->listing.convention && !fixed_row) analysis->habits.convention = analysis->listing.convention;
  analysis->arrivals = arrivals;
  analysis->has_fixed_row = fixed_row;
  analysis->blocks.count = 0;
  analysis->rows = (const Row **)arena_allocate(&analysis->arena, count * sizeof(Row *));
  analysis->block_at = arena_allocate(&analysis->arena, count * sizeof(int32_t));
  analysis->previous_call = arena_allocate(&analysis->arena, count * sizeof(int32_t));
  if (analysis->machine.convention != habits->convention) {
    machine_start(&analysis->machine, isa, habits->convention);
    analysis->machine.keeps_popped = analysis->program->checks_tables;
    analysis->entry_row =
        row_keep(row_at_entry(isa, habits->convention, &analysis->arena), NULL, &analysis->decoder.arena);
  }
  if (fixed_row) {
    fix_rows(analysis, fixed_row);
  } else if (count) {
    survey(analysis, function);
    if (analysis->has_fragments) fragments_apply(analysis);
    callees_apply(analysis);
    solve(analysis);
  }
}

bool analysis_procedure(Analysis *analysis, size_t part, Procedure *procedure) {
  if (part >= analysis->listing.parts.count) return false;
  *procedure = (Procedure){.program = analysis->program,
                           .function = analysis->listing.parts.items[part].function,
                           .convention = analysis->machine.convention,
                           .instructions = analysis->instructions,
                           .rows = analysis->rows,
                           .count = analysis->count,
                           .analysis = analysis->has_fixed_row ? NULL : analysis};
  find_extent(analysis, &analysis->listing.parts.items[part], procedure);
  return true;
}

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

const Function *procedure_destination(const Procedure *procedure, size_t index) {
  return procedure->analysis ? listing_destination(&procedure->analysis->listing, index).function : NULL;
}

bool procedure_is_jumped_into(const Procedure *procedure) {
  const Arrival *arrival = procedure->analysis ? procedure->analysis->arrivals : NULL;
  while (arrival && !arrival->by_jump) arrival = arrival->next;
  return arrival;
}

void procedure_replay(const Procedure *procedure, StateVisitor *visit, void *context) {
  Analysis *analysis = procedure->analysis;
  const Block *end = analysis->blocks.items + analysis->blocks.count;
  for (const Block *block = &analysis->blocks.items[graph_block_holding(analysis, procedure->first)];
       block < end && block->first < procedure->end; block++) {
    Block inside = *block;
    if (inside.end > procedure->end) inside.end = (uint32_t)procedure->end;
    if (block->in) block_replay(analysis, &inside, visit, context);
  }
}

size_t procedure_cause(const Procedure *procedure, size_t index) {
  Analysis *analysis = procedure->analysis;
  const Block *block = &analysis->blocks.items[graph_block_holding(analysis, index)];
  State state;
  if (!block->in) return index;
  if (index == block->first) state_unpack(&state, block->in);
  else block_state_after(analysis, index - 1, &state);
  Decline why = procedure->rows[index]->decline;
  if (why == DECLINE_RETURN_ADDRESS) return index - (index > block->first);
  size_t cause = state.cause == NO_INSTRUCTION ? index : (size_t)state.cause;
  while (why == DECLINE_UNREADABLE && cause && !(operation_at(analysis, cause)->flags & OPERATION_UNKNOWABLE))
    cause--;
  return cause >= procedure->first && cause < procedure->end ? cause : index;
}
