// The control-flow graph.
#include "frame/solver.h"

enum { UNMARKED = -1, LEADER = 0, CALLED = 1 };

bool graph_goes_on(const Analysis *analysis, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  const Operation *operation = instruction->operation;
  if (operation->flags & OPERATION_CONDITIONAL) return true;
  return operation->flow <= FLOW_BRANCH && !(operation->flags & OPERATION_UNKNOWABLE) &&
         !(instruction->flags & INSTRUCTION_NO_RETURN);
}

static int32_t arrival_index(const Analysis *analysis, const Arrival *arrival) {
  const Destination *destination = &arrival->destination;
  const Listing *listing = &analysis->listing;
  return listing_index_at(listing,
                          listing_position_of(listing, destination->function->section, destination->address));
}

const Symbol *graph_listed_label(const Analysis *analysis, size_t index) {
  const Instruction *instruction = &analysis->instructions[index];
  if (!(instruction->flags & INSTRUCTION_LABELLED)) return NULL;
  const Item *items = listing_part_of(&analysis->listing, index)->function->section->items.items;
  for (uint32_t i = instruction->item; i-- && (items[i].kind == ITEM_LABEL || items[i].kind == ITEM_UNWIND);)
    if (items[i].kind == ITEM_LABEL && (items[i].symbol->call_site || items[i].symbol->jump))
      return items[i].symbol;
  return NULL;
}

static void mark(Analysis *analysis, size_t index, int32_t how) {
  if (index < analysis->count && analysis->block_at[index] < how) analysis->block_at[index] = how;
}

// Padding that nothing runs into is a block of its own, so that it is no predecessor of what follows.
static void mark_after_end(Analysis *analysis, size_t index) {
  mark(analysis, index, LEADER);
  while (index < analysis->count && is_padding(analysis, index) &&
         operation_at(analysis, index)->flow == FLOW_NEXT &&
         (index + 1 == analysis->count || !(analysis->instructions[index + 1].flags & INSTRUCTION_AFTER_GAP)))
    index++;
  mark(analysis, index, LEADER);
}

static void mark_leaders(Analysis *analysis) {
  memset(analysis->block_at, 0xff, analysis->count * sizeof *analysis->block_at);
  for (size_t i = 0; i < analysis->count; i++) {
    const Instruction *instruction = &analysis->instructions[i];
    const Operation *operation = instruction->operation;
    if (instruction->flags & (INSTRUCTION_AFTER_GAP | INSTRUCTION_NAMED)) mark(analysis, i, LEADER);
    if (operation->flow == FLOW_NEXT && !(operation->flags & OPERATION_UNKNOWABLE)) continue;
    if (instruction->target != NO_INSTRUCTION)
      mark(analysis, (size_t)instruction->target, operation->flow == FLOW_CALL ? CALLED : LEADER);
    if (!graph_goes_on(analysis, i)) mark_after_end(analysis, i + 1);
    else if (operation->flow != FLOW_CALL) mark(analysis, i + 1, LEADER);
  }
  for (const Arrival *arrival = analysis->arrivals; arrival; arrival = arrival->next)
    mark(analysis, (size_t)arrival_index(analysis, arrival), LEADER);
}

static void add_block(Analysis *analysis, size_t first, size_t end) {
  size_t last = end;
  while (last > first && is_padding(analysis, last - 1)) last--;
  bool ends_in_call = last > first && operation_at(analysis, last - 1)->flow == FLOW_CALL &&
                      !(operation_at(analysis, last - 1)->flags & OPERATION_CONDITIONAL);
  Block block = {.first = (uint32_t)first,
                 .end = (uint32_t)end,
                 .call = ends_in_call ? (int32_t)last - 1 : NO_INSTRUCTION,
                 .provisional = NO_INSTRUCTION,
                 .jump = NO_INSTRUCTION,
                 .is_padding = last == first,
                 .is_entry = analysis->block_at[first] == CALLED};
  analysis->block_at[first] = (int32_t)analysis->blocks.count;
  VECTOR_PUSH(analysis->blocks, block);
}

static void link_block(Analysis *analysis, Block *block) {
  const Instruction *last = &analysis->instructions[block->end - 1];
  bool jumps = last->target != NO_INSTRUCTION && last->operation->flow != FLOW_CALL &&
               last->operation->flow != FLOW_NEXT;
  bool goes_on = block->end < analysis->count && graph_goes_on(analysis, block->end - 1) &&
                 !(last[1].flags & INSTRUCTION_AFTER_GAP);
  block->taken = jumps ? analysis->block_at[last->target] : NO_BLOCK;
  block->next = goes_on ? analysis->block_at[block->end] : NO_BLOCK;
  if (!jumps) return;
  Block *target = &analysis->blocks.items[block->taken];
  target->predecessors++;
  target->is_jumped_forward_to |= target > block;
}

void graph_build(Analysis *analysis) {
  mark_leaders(analysis);
  analysis->blocks.count = 0;
  for (size_t first = 0, end = 1; first < analysis->count; first = end++) {
    while (end < analysis->count && analysis->block_at[end] == UNMARKED) end++;
    add_block(analysis, first, end);
  }
  VECTOR_EACH (block, analysis->blocks) link_block(analysis, block);
  analysis->has_orphans = false;
  VECTOR_EACH (block, analysis->blocks) {
    bool is_orphan = !block->predecessors && block != analysis->blocks.items && !block->is_entry;
    if (block->next != NO_BLOCK && !(is_orphan && block->is_padding)) {
      Block *next = &analysis->blocks.items[block->next];
      next->predecessors++;
      if (block->is_padding && block != analysis->blocks.items && block->predecessors == 1 &&
          block[-1].next != NO_BLOCK)
        block->call = block[-1].call;
    }
    analysis->has_orphans |= is_orphan && !block->is_padding;
  }
  for (const Arrival *arrival = analysis->arrivals; arrival; arrival = arrival->next) {
    int32_t index = arrival_index(analysis, arrival);
    if (index == NO_INSTRUCTION) continue;
    Block *block = &analysis->blocks.items[analysis->block_at[index]];
    Arrival *copy = arena_copy(&analysis->arena, arrival, sizeof *copy);
    copy->next = block->arrivals;
    block->arrivals = copy;
  }
}

int32_t graph_block_holding(const Analysis *analysis, size_t index) {
  size_t low = 0;
  for (size_t count = analysis->blocks.count; count > 1; count -= count / 2)
    low += analysis->blocks.items[low + count / 2].first <= index ? count / 2 : 0;
  return (int32_t)low;
}
