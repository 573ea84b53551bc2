// What the emitters, the checker and the reports may ask about a solved function.
#include "frame/solver.h"
#include "lexer/data_run.h"

uint32_t procedure_offset(const Procedure *procedure, size_t index) {
  enum { FARTHEST_SEARCH = 1 << 16 };
  const Instruction *instruction = &procedure->instructions[index];
  const Item *item = &procedure->function->section->items.items[instruction->item];
  if (item->kind != ITEM_WORDS || !(item->flags & WORDS_RUN)) return item->start;
  uint32_t value = (uint32_t)(instruction->address - item->address) / item->words.width;
  if (!item->words.stride && value > FARTHEST_SEARCH) return item->start;
  Text run = item_text(procedure->program, item);
  RunCursor cursor = {0};
  data_run_seek(run, item->words.stride, value, &cursor);
  return item->start + (uint32_t)(cursor.lead - run.start);
}

const Function *procedure_destination(const Procedure *procedure, size_t index) {
  return procedure->analysis ? listing_destination(&procedure->analysis->listing, index).function : NULL;
}

bool procedure_loses_caller_beneath(const Procedure *procedure, size_t index) {
  uint8_t link = procedure->convention->return_address;
  const Row *row = procedure->rows[index];
  return call_destroys(procedure->instructions[index].operation, link) && !row->decline &&
         !row_find_place(row, link);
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
