#include "frame/sweep.h"

static const Operation fill_operation = {.via = NO_REGISTER, .flags = OPERATION_PADDING};

void sweep_stop(Sweep *sweep) { sweep->flowing = sweep->certain = sweep->after_call = false; }

void sweep_leave_gap(Sweep *sweep) {
  sweep_stop(sweep);
  sweep->flags = INSTRUCTION_AFTER_GAP;
}

void sweep_mark_data(Listing *listing, int32_t position, size_t size) {
  for (size_t i = (size_t)position; i < listing->cells.count && size; i++, size--)
    listing->cells.items[i] |= CELL_DATA;
}

static void mark_target(Sweep *sweep, Instruction *instruction) {
  Listing *listing = sweep->listing;
  int32_t position = listing_target_position(listing, sweep->part, instruction);
  if (position == NO_POSITION) return;
  if (instruction->operation->literal_size) {
    sweep_mark_data(listing, position, instruction->operation->literal_size);
  } else if (instruction->operation->flow != FLOW_NEXT ||
             instruction->operation->flags & OPERATION_EXECUTES) {
    listing->cells.items[position] |= sweep->certain ? CELL_TARGET : CELL_GUESSED_TARGET;
    instruction->target = position;
  }
}

static void follow_flow(Sweep *sweep, const Operation *operation) {
  if (!sweep->delayed && operation->flags & OPERATION_DELAYED) {
    sweep->delayed = operation;
    sweep->after_call = false;
    return;
  }
  if (sweep->delayed) operation = sweep->delayed;
  sweep->delayed = NULL;
  sweep->after_call =
      operation->flow == FLOW_CALL || (sweep->after_call && operation->flags & OPERATION_PADDING);
  if (!operation_goes_on(operation)) sweep_stop(sweep);
}

Instruction *sweep_begin(Sweep *sweep, uint32_t item, uint64_t address) {
  Listing *listing = sweep->listing;
  VECTOR_RESERVE(listing->instructions, listing->instructions.count + 1);
  Instruction *instruction = &listing->instructions.items[listing->instructions.count];
  *instruction =
      (Instruction){.address = address, .target = NO_POSITION, .item = item, .flags = sweep->flags};
  return instruction;
}

void sweep_commit(Sweep *sweep, Instruction *instruction, int32_t position) {
  Listing *listing = sweep->listing;
  uint32_t *cell = &listing->cells.items[position];
  *cell = (*cell & CELL_MARKS) | (uint32_t)++listing->instructions.count << CELL_INDEX_SHIFT;
  sweep->flags = 0;
  const Operation *operation = instruction->operation;
  if (instruction->symbol || operation->flags & OPERATION_RELATIVE) mark_target(sweep, instruction);
  if (operation->flow != FLOW_NEXT || sweep->after_call || sweep->delayed) follow_flow(sweep, operation);
}

void sweep_take_stand_in(Sweep *sweep, const Operation *operation, uint32_t item, uint64_t address,
                         int32_t position) {
  Instruction *instruction = sweep_begin(sweep, item, address);
  instruction->operation = operation;
  if (sweep->items[item].kind == ITEM_WORDS) instruction->flags |= INSTRUCTION_WORDS;
  if (operation == &fill_operation) instruction->flags |= INSTRUCTION_FILL;
  sweep_commit(sweep, instruction, position);
}

void sweep_take_label(Sweep *sweep, const Symbol *label, int32_t position) {
  sweep->flags |= INSTRUCTION_LABELLED;
  bool is_target = label->flags & (SYMBOL_CALLED | SYMBOL_JUMPED_TO) || label->call_site;
  if (label->flags & (SYMBOL_CALLED | SYMBOL_GLOBAL | SYMBOL_FUNCTION) && !(label->flags & SYMBOL_PRIVATE))
    sweep->flags |= INSTRUCTION_NAMED;
  if (is_target) sweep->listing->cells.items[position] |= CELL_TARGET;
  sweep->in_data =
      !is_target && label->flags & (SYMBOL_READ | SYMBOL_OBJECT) && (!sweep->flowing || sweep->after_call);
}

static void take_mnemonic(Sweep *sweep, uint32_t index, int32_t position) {
  const Item *item = &sweep->items[index];
  Instruction *instruction = sweep_begin(sweep, index, item->address);
  instruction->operation = item->instruction.operation;
  instruction->symbol = item->symbol;
  instruction->operand = item->instruction.operand;
  instruction->size = item->size > 0 ? (uint8_t)item->size : 0;
  sweep->in_data = false;
  if (!(instruction->operation->flags & OPERATION_PADDING)) sweep->flowing = sweep->certain = true;
  sweep_commit(sweep, instruction, position);
}

void sweep_part(Listing *listing, Part *part) {
  const Function *function = part->function;
  Sweep sweep = {.listing = listing,
                 .part = part,
                 .items = function->section->items.items,
                 .isa = listing->program->target->isa,
                 .flags = INSTRUCTION_AFTER_GAP,
                 .flowing = true,
                 .certain = function->certain};
  part->first = listing->instructions.count;
  for (uint32_t index = function->first_item; index < function->end_item;) {
    const Item *item = &sweep.items[index];
    int32_t position = listing_item_position(listing, part, index);
    if (item->kind == ITEM_WORDS) {
      index = sweep_take_stretch(&sweep, index);
      continue;
    }
    if (item->kind == ITEM_INSTRUCTION) take_mnemonic(&sweep, index, position);
    else if (item->kind == ITEM_LABEL) sweep_take_label(&sweep, item->symbol, position);
    else if (item->kind == ITEM_FILL)
      sweep_take_stand_in(&sweep, &fill_operation, index, item->address, position);
    else if (item->kind == ITEM_OPAQUE && sweep.certain && !sweep.after_call)
      sweep_take_stand_in(&sweep, &unreadable_operation, index, item->address, position);
    else if (item->kind == ITEM_OPAQUE) sweep_leave_gap(&sweep);
    index++;
  }
  part->end = listing->instructions.count;
}
