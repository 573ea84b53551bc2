// Words are decoded for certain where control is seen to reach them. Other words are tried as code, and
// become junk if they do not read as such.
#include "frame/sweep.h"

// A stretch of words with nothing but labels and unwind directives between its items.
typedef struct {
  const uint8_t *bytes; // of `start`
  uint64_t address;     // of `start`
  int32_t start, end;   // positions
  uint32_t item;        // the one that holds the current position
  int32_t item_end;
  uint32_t end_item;
  bool has_holes;
} Stretch;

static Stretch find_stretch(const Sweep *sweep, uint32_t first) {
  const Function *function = sweep->part->function;
  const Item *item = &sweep->items[first];
  int32_t start = listing_item_position(sweep->listing, sweep->part, first);
  Stretch stretch = {function->section->bytes.items + item->words.bytes,
                     item->address,
                     start,
                     start,
                     first,
                     start,
                     first + 1,
                     false};
  for (uint32_t i = first; i < function->end_item; i++) {
    const Item *next = &sweep->items[i];
    if (next->kind == ITEM_LABEL || next->kind == ITEM_UNWIND) continue;
    if (next->kind != ITEM_WORDS || next->mode != item->mode) break;
    stretch.end += next->size;
    stretch.end_item = i + 1;
    stretch.has_holes |= next->flags & WORDS_SYMBOLIC;
  }
  uint64_t size = function->end_address > item->address ? function->end_address - item->address : 0;
  if (size < (uint64_t)(stretch.end - start)) stretch.end = start + (int32_t)size;
  return stretch;
}

// Moves to the item that holds a position, past any labels.
static void enter_item(Sweep *sweep, Stretch *stretch, int32_t position) {
  for (bool is_first = stretch->item_end == stretch->start; position >= stretch->item_end; is_first = false) {
    const Item *item = &sweep->items[stretch->item += !is_first];
    if (item->kind == ITEM_LABEL && position == stretch->item_end)
      sweep_take_label(sweep, item->symbol, position);
    if (item->kind != ITEM_WORDS) continue;
    if (item->flags & WORDS_CODE) sweep->listing->cells.items[stretch->item_end] |= CELL_TARGET;
    else if (sweep->in_data) sweep_mark_data(sweep->listing, stretch->item_end, (size_t)item->size);
    stretch->item_end += item->size;
  }
}

// A symbolic word inside an instruction is its displacement or immediate. False if the instruction starts in
// one.
static bool fill_holes(const Sweep *sweep, const Stretch *stretch, Instruction *instruction) {
  uint64_t end = instruction->address + instruction->size;
  for (const Item *item = &sweep->items[stretch->item];
       item < sweep->items + stretch->end_item && item->address < end; item++) {
    if (item->kind != ITEM_WORDS || !(item->flags & WORDS_SYMBOLIC)) continue;
    if (item->address <= instruction->address) return false;
    instruction->flags |= INSTRUCTION_SYMBOLIC;
    if (!(item->flags & WORDS_RELATIVE) || !(instruction->operation->flags & OPERATION_RELATIVE)) continue;
    instruction->symbol = item->symbol;
    instruction->operand = (int32_t)((uint32_t)instruction->operand + (uint32_t)item->words.addend -
                                     (uint32_t)(item->address - instruction->address));
  }
  return true;
}

static bool is_credible(const Sweep *sweep, const Instruction *instruction, int32_t position) {
  // Zeros align literal pools, but nothing runs into them.
  unsigned flags = instruction->operation->flags;
  if (flags & OPERATION_IMPLAUSIBLE && (sweep->flowing || !(flags & OPERATION_PADDING))) return false;
  // After junk, a jump's guess at where code starts again is better than ours.
  const Listing *listing = sweep->listing;
  bool follows_junk =
      sweep->run_start && listing->instructions.items[sweep->run_start - 1].operation == &junk_operation;
  uint32_t marks = follows_junk ? CELL_MARKS : CELL_TARGET | CELL_DATA;
  for (int32_t i = 1; i < instruction->size; i++)
    if (listing->cells.items[position + i] & marks) return false;
  return true;
}

static uint64_t address_at(const Stretch *stretch, int32_t position) {
  return stretch->address + (uint64_t)(position - stretch->start);
}

// Takes back the guessed run; one junk instruction stands for it, and for what follows up to the next code.
static void give_up_run(Sweep *sweep, const Stretch *stretch, int32_t position) {
  Listing *listing = sweep->listing;
  if (listing->instructions.count == sweep->run_start)
    sweep_take_stand_in(sweep, &junk_operation, stretch->item, address_at(stretch, position), position);
  for (int32_t i = sweep->run_position + 1; i <= position && i < stretch->end; i++)
    listing->cells.items[i] &= CELL_MARKS;
  Instruction *first = &listing->instructions.items[sweep->run_start];
  *first = (Instruction){&junk_operation, .address = first->address, .target = NO_POSITION,
                         .item = first->item, .flags = first->flags};
  listing->instructions.count = sweep->run_start + 1;
  sweep->delayed = NULL;
  sweep_stop(sweep);
}

static void begin_run(Sweep *sweep, const Stretch *stretch, int32_t position) {
  sweep->run_start = sweep->listing->instructions.count;
  sweep->run_position = position;
  sweep->run_follows_call = false;
  if (!sweep->flowing) sweep->mode = sweep->items[stretch->item].mode;
}

// Returns the next position to look at.
static int32_t fail(Sweep *sweep, const Stretch *stretch, int32_t position) {
  int32_t step = sweep->isa->code_alignment;
  if (!sweep->certain || sweep->after_call) {
    give_up_run(sweep, stretch, position);
    return position + step;
  }
  sweep_take_stand_in(sweep, &unreadable_operation, stretch->item, address_at(stretch, position), position);
  sweep_stop(sweep);
  // Where the next instruction starts is anyone's guess.
  int32_t next = position + step;
  if (next >= stretch->end || sweep->listing->cells.items[next] & CELL_TARGET) return next;
  Stretch rest = *stretch;
  enter_item(sweep, &rest, next);
  sweep_take_stand_in(sweep, &junk_operation, rest.item, address_at(stretch, next), next);
  while (next < stretch->end && !(sweep->listing->cells.items[next] & CELL_TARGET)) next += step;
  return next;
}

// Guessed code starts neither at an odd address nor with a symbolic word, as a jump table does.
static bool is_plainly_data(const Sweep *sweep, const Stretch *stretch, int32_t position) {
  return !sweep->flowing && (sweep->items[stretch->item].flags & WORDS_SYMBOLIC ||
                             address_at(stretch, position) & (sweep->isa->code_alignment - 1U));
}

static int32_t take_words_at(Sweep *sweep, const Stretch *stretch, int32_t position) {
  const uint8_t *bytes = stretch->bytes + (position - stretch->start);
  size_t available = (size_t)(stretch->end - position);
  bool is_guess = !sweep->certain || sweep->after_call;
  if (sweep->certain && sweep->after_call)
    begin_run(sweep, stretch, position), sweep->run_follows_call = true;
  Instruction *instruction = sweep_begin(sweep, stretch->item, address_at(stretch, position));
  instruction->flags |= INSTRUCTION_WORDS | (sweep->certain ? 0 : INSTRUCTION_SPECULATIVE);
  if (!sweep->isa->decode(sweep->listing->decoder, bytes, available, &sweep->mode, instruction) ||
      (stretch->has_holes && !fill_holes(sweep, stretch, instruction)) ||
      (is_guess && !is_credible(sweep, instruction, position)))
    return fail(sweep, stretch, position);
  const Operation *operation = instruction->operation;
  size_t size = instruction->size;
  // Constants may follow a last call that does not return, and zeros give them away.
  if (operation->flags & OPERATION_IMPLAUSIBLE && sweep->run_follows_call && !bytes[0] && !bytes[size - 1] &&
      !(operation->flags & OPERATION_PADDING)) {
    sweep->certain = false;
    return fail(sweep, stretch, position);
  }
  sweep->flowing |= !(operation->flags & OPERATION_PADDING);
  sweep_commit(sweep, instruction, position);
  if (sweep->isa->inline_table_size &&
      (operation->flow == FLOW_CALL || operation->flow == FLOW_JUMP || operation->flow == FLOW_INDIRECT)) {
    InstructionList list = listing_so_far(sweep->listing, NULL);
    size_t table = sweep->isa->inline_table_size(&list, bytes + size, available - size);
    sweep_mark_data(sweep->listing, position + (int32_t)size,
                    table < available - size ? table : available - size);
  }
  return position + (int32_t)size;
}

static bool is_last_content(const Sweep *sweep, uint32_t after) {
  for (; after < sweep->part->function->end_item; after++)
    if (item_is_content(&sweep->items[after])) return false;
  return true;
}

// Compilers may tidy the stack after a last call that does not return. The run up to that call is code.
static void keep_up_to_last_call(Sweep *sweep, const Stretch *stretch) {
  const Instruction *instructions = sweep->listing->instructions.items;
  for (size_t i = sweep->listing->instructions.count - 1; i > sweep->run_start; i--) {
    if (instructions[i - 1].operation->flow != FLOW_CALL) continue;
    sweep->run_start = i;
    sweep->run_position = stretch->start + (int32_t)(instructions[i].address - stretch->address);
    return;
  }
}

// A global label may stand in the middle of code. Data, by contrast, is seldom all instructions, and is
// named.
static bool runs_into_next_function(const Sweep *sweep) {
  const Function *function = sweep->part->function;
  const Symbol *symbol = function->symbol;
  if (sweep->run_start != sweep->part->first || !symbol ||
      !(symbol->flags & (SYMBOL_GLOBAL | SYMBOL_JUMPED_TO)))
    return false;
  bool is_named_as_data = symbol->flags & SYMBOL_MENTIONED && !(symbol->flags & SYMBOL_JUMPED_TO);
  return !is_named_as_data &&
         function_at_item(sweep->listing->program, function->section, function->end_item);
}

uint32_t sweep_take_stretch(Sweep *sweep, uint32_t first) {
  Stretch stretch = find_stretch(sweep, first);
  sweep->mode = sweep->items[first].mode;
  begin_run(sweep, &stretch, stretch.start);
  for (int32_t position = stretch.start; position < stretch.end;) {
    if (position >= stretch.item_end) enter_item(sweep, &stretch, position);
    uint32_t marks = sweep->listing->cells.items[position] & CELL_MARKS;
    if (marks || !sweep->flowing) {
      bool is_data = marks & CELL_DATA || is_plainly_data(sweep, &stretch, position);
      if (is_data && !(marks & CELL_TARGET) && (!sweep->certain || sweep->after_call)) {
        sweep_leave_gap(sweep);
        position++;
        continue;
      }
      if (!sweep->flowing) begin_run(sweep, &stretch, position);
      if (marks & CELL_TARGET)
        sweep->flowing = sweep->certain = true, sweep->after_call = sweep->run_follows_call = false;
    }
    position = take_words_at(sweep, &stretch, position);
  }
  // Code does not run off its function's end, but the next object's header may seem to.
  if (sweep->flowing && !sweep->certain && !sweep->after_call &&
      sweep->listing->instructions.count > sweep->run_start && is_last_content(sweep, stretch.end_item) &&
      !runs_into_next_function(sweep)) {
    keep_up_to_last_call(sweep, &stretch);
    give_up_run(sweep, &stretch, stretch.end);
  }
  return stretch.end_item;
}
