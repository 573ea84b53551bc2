#include "frame/listing.h"

const Operation junk_operation = {.via = NO_REGISTER, .flow = FLOW_TRAP};

static int32_t positions_of(const Item *item) {
  return item->kind == ITEM_WORDS ? item->size : item->kind != ITEM_LABEL && item->kind != ITEM_UNWIND;
}

static int32_t add_part(Listing *listing, const Function *function, int32_t position) {
  const Section *section = function->section;
  const Item *items = section->items.items;
  uint64_t end =
      function->end_item < section->items.count ? items[function->end_item].address : section->address;
  VECTOR_PUSH(listing->parts, (Part){.function = function,
                                     .positions = listing->item_positions.count,
                                     .start_address = items[function->first_item].address,
                                     .end_address = end});
  VECTOR_RESERVE(listing->item_positions,
                 listing->item_positions.count + function->end_item - function->first_item);
  for (uint32_t i = function->first_item; i < function->end_item; i++) {
    listing->item_positions.items[listing->item_positions.count++] = position;
    position += positions_of(&items[i]);
  }
  return position + 1; // a label at the very end leads nowhere
}

// Of the items from `first` up to `end`, the last that starts by `address`; else the first.
static const Item *last_item_by(const Section *section, uint32_t first, uint32_t end, uint64_t address) {
  const Item *item = section->items.items + first;
  for (uint32_t count = end - first; count > 1; count -= count / 2)
    item += item[count / 2].address <= address ? count / 2 : 0;
  return item;
}

// NULL for a function that is not in the listing.
static const Part *part_for(const Listing *listing, const Function *function) {
  const Part *part = function && function->part_number < listing->parts.count
                         ? &listing->parts.items[function->part_number]
                         : NULL;
  return part && part->function == function ? part : NULL;
}

int32_t listing_position_of(const Listing *listing, const Section *section, uint64_t address) {
  const Part *part = listing->parts.items;
  if (address < part->start_address || address >= part->end_address || part->function->section != section)
    part = listing->parts.count > 1
               ? part_for(listing, function_at_address(listing->program, section, address))
               : NULL;
  if (!part) return NO_POSITION;
  const Item *item = last_item_by(section, part->function->first_item, part->function->end_item, address);
  uint64_t offset = address - item->address;
  int32_t position = listing_item_position(listing, part, (uint32_t)(item - section->items.items));
  if (item->kind == ITEM_WORDS) return position + (int32_t)offset;
  return !offset || (item->kind == ITEM_FILL && item->size > 0) ? position : NO_POSITION;
}

static bool has_numeric_target(const Instruction *instruction) {
  return instruction->operation->flags & OPERATION_RELATIVE && !(instruction->flags & INSTRUCTION_SYMBOLIC);
}

static uint64_t address_of(const Symbol *label, int32_t addend) {
  return label->section->items.items[label->item].address + (uint64_t)(int64_t)addend;
}

int32_t listing_target_position(const Listing *listing, const Part *part, const Instruction *instruction) {
  if (!instruction->symbol) {
    if (!has_numeric_target(instruction)) return NO_POSITION;
    return listing_position_of(listing, part->function->section,
                               instruction->address + (uint64_t)(int64_t)instruction->operand);
  }
  const Symbol *label = symbol_resolve(instruction->symbol);
  if (!label->section) return NO_POSITION;
  if (instruction->operand)
    return listing_position_of(listing, label->section, address_of(label, instruction->operand));
  const Part *owner = listing->parts.items;
  const Function *first = owner->function;
  if (first->section != label->section || label->item < first->first_item || label->item >= first->end_item)
    owner = listing->parts.count > 1
                ? part_for(listing, function_at_item(listing->program, label->section, label->item))
                : NULL;
  return owner ? listing_item_position(listing, owner, label->item) : NO_POSITION;
}

const Part *listing_part_of(const Listing *listing, size_t index) {
  const Part *part = listing->parts.items;
  for (size_t count = listing->parts.count; count > 1; count -= count / 2)
    part += part[count / 2].first <= index ? count / 2 : 0;
  return part;
}

Destination listing_destination(const Listing *listing, size_t index) {
  const Instruction *instruction = &listing->instructions.items[index];
  const Symbol *label = instruction->symbol ? symbol_resolve(instruction->symbol) : NULL;
  if (label ? !label->section : !has_numeric_target(instruction)) return (Destination){0};
  const Section *section = label ? label->section : listing_part_of(listing, index)->function->section;
  uint64_t address = label ? address_of(label, instruction->operand)
                           : instruction->address + (uint64_t)(int64_t)instruction->operand;
  if (label && !instruction->operand)
    return (Destination){function_at_item(listing->program, section, label->item), address};
  return (Destination){function_at_address(listing->program, section, address), address};
}

bool have_one_target(const Instruction *left, const Instruction *right) {
  if (left->symbol || right->symbol) return left->symbol == right->symbol;
  bool are_relative = has_numeric_target(left) && has_numeric_target(right);
  return left == right || (are_relative && left->address + (uint64_t)(int64_t)left->operand ==
                                               right->address + (uint64_t)(int64_t)right->operand);
}

static const uint8_t *literal_of(const InstructionList *list, size_t index) {
  const Listing *listing = list->owner;
  const Instruction *instruction = &list->items[index];
  const Symbol *label = instruction->symbol ? symbol_resolve(instruction->symbol) : NULL;
  const Section *section = label ? label->section : listing_part_of(listing, index)->function->section;
  if (!section || (!label && !has_numeric_target(instruction))) return NULL;
  uint64_t address = listing_destination(listing, index).address;
  const Item *item = last_item_by(section, 0, (uint32_t)section->items.count, address);
  uint64_t offset = address - item->address;
  bool is_plain =
      item->kind == ITEM_WORDS && !(item->flags & WORDS_SYMBOLIC) && offset < (uint64_t)item->size;
  if (!is_plain || offset + instruction->operation->literal_size > (uint64_t)item->size) return NULL;
  return section->bytes.items + item->words.bytes + offset;
}

// False if sure code leads to a place that the sweep passed over.
static bool resolve_targets(Listing *listing) {
  bool complete = true;
  VECTOR_EACH (instruction, listing->instructions) {
    if (instruction->target == NO_POSITION) continue;
    uint32_t cell = listing->cells.items[instruction->target];
    instruction->target = listing_index_at(listing, instruction->target);
    bool is_junk = instruction->target == NO_INSTRUCTION ||
                   listing->instructions.items[instruction->target].operation == &junk_operation;
    complete &= !is_junk || !(cell & CELL_TARGET) || !(instruction->flags & INSTRUCTION_WORDS);
  }
  return complete;
}

static Text callee_of(const InstructionList *list, size_t index) {
  const Function *function = listing_destination(list->owner, index).function;
  return function ? function_name(function) : text_of("");
}

InstructionList listing_so_far(Listing *listing, Arena *arena) {
  return (InstructionList){.items = listing->instructions.items,
                           .count = listing->instructions.count,
                           .target = listing->program->target,
                           .arena = arena,
                           .literal_of = literal_of,
                           .callee_of = callee_of,
                           .owner = listing};
}

void listing_build(Listing *listing, const Function *function, Arena *arena) {
  enum { MAX_SWEEPS = 3 };
  listing->parts.count = listing->item_positions.count = 0;
  int32_t positions = 0;
  for (const Function *part = function; part; part = part->next_part)
    positions = add_part(listing, part, positions);
  listing->cells.count = (size_t)positions;
  VECTOR_RESERVE(listing->cells, listing->cells.count);
  memset(listing->cells.items, 0, listing->cells.count * sizeof *listing->cells.items);
  for (int sweeps = 1;; sweeps++) {
    listing->instructions.count = 0;
    // So that listing_part_of() passes over the parts that are still to be swept.
    VECTOR_EACH (part, listing->parts) part->first = SIZE_MAX;
    VECTOR_EACH (part, listing->parts) sweep_part(listing, part);
    if (resolve_targets(listing) || sweeps == MAX_SWEEPS) break;
    VECTOR_EACH (cell, listing->cells) *cell &= CELL_MARKS;
  }
  InstructionList list = listing_so_far(listing, arena);
  if (list.target->isa->refine) list.target->isa->refine(&list);
  listing->convention = list.convention;
}

void listing_free(Listing *listing) {
  VECTOR_FREE(listing->instructions);
  VECTOR_FREE(listing->parts);
  VECTOR_FREE(listing->item_positions);
  VECTOR_FREE(listing->cells);
}
