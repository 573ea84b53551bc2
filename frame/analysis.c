#include "frame/solver.h"

// Second thoughts restart a function. They may cost this much, so that time stays linear; a function
// that needs more is declined.
enum { PATIENCE_FACTOR = 200, LEAST_PATIENCE = 10000000 };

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
  analysis->indirect_jumps = 0;
  analysis->has_return = analysis->keeps_constants = false;
  for (size_t i = 0; i < analysis->count; i++) {
    const Operation *operation = operation_at(analysis, i);
    analysis->indirect_jumps += operation->flow == FLOW_INDIRECT;
    analysis->has_return |= operation->flow == FLOW_RETURN;
    analysis->keeps_constants |= operation->flags & OPERATION_SYSTEM_CALL;
  }
  analysis->has_arguments_sizes = false;
  for (const Function *part = function; part; part = part->next_part)
    analysis->has_arguments_sizes |= function_declares(part, UNWIND_ARGUMENTS_SIZE);
}

static void solve(Analysis *analysis) {
  analysis->patience = LEAST_PATIENCE + PATIENCE_FACTOR * (int64_t)analysis->count;
  bool doubts_entry = analysis->overdraws_at_jump = false;
  do {
    analysis->patience -= (int64_t)analysis->count;
    analysis->queue.count = analysis->weak_edges.count = analysis->solved.count = analysis->candidates.count =
        0;
    analysis->weak_edges_taken = analysis->harvested = 0;
    analysis->must_restart = analysis->is_overdrawn = analysis->has_clean_return = false;
    analysis->ignores_alignment = analysis->has_decline = false;
    memset((void *)analysis->rows, 0, analysis->count * sizeof(Row *));
    graph_build(analysis);
    if (analysis->patience < 0) entry_abandon_all(analysis, DECLINE_CONFLICT);
    else entry_seed(analysis, doubts_entry);
    solve_flow(analysis);
    if (analysis->is_overdrawn && !analysis->has_clean_return && !doubts_entry && !entry_is_claimed(analysis))
      analysis->must_restart = doubts_entry = true;
    orphans_solve(analysis);
  } while (analysis->must_restart);
}

static bool loses_caller_in_call(const Analysis *analysis) {
  const Row *const *rows = analysis->rows;
  if (!analysis->has_decline) return false;
  for (size_t i = 0; i + 1 < analysis->count; i++)
    if (operation_at(analysis, i)->flow == FLOW_CALL && rows[i + 1] && rows[i + 1]->decline) return true;
  return false;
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
    if (loses_caller_in_call(analysis) && callees_narrow(analysis)) solve(analysis);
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
  extent_find(analysis, &analysis->listing.parts.items[part], procedure);
  return true;
}
