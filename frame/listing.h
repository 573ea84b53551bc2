// A function and its `.cold` parts as one list of instructions, however they were spelled.
#ifndef FRAME_LISTING_H
#define FRAME_LISTING_H

#include "parser/program.h"

typedef struct {
  const Function *function;
  size_t first, end; // its instructions
  size_t positions;  // where its items start in Listing.item_positions
  uint64_t start_address, end_address;
} Part;

// Positions number a listing's bytes densely; an item whose bytes we do not hold takes one.
enum { NO_POSITION = -1 };
enum { CELL_TARGET = 1, CELL_GUESSED_TARGET = 2, CELL_DATA = 4, CELL_MARKS = 7, CELL_INDEX_SHIFT = 3 };

typedef struct {
  const Program *program;
  Decoder *decoder;
  const Convention *convention; // where the code shows that it has one of its own
  VECTOR(Instruction) instructions;
  VECTOR(Part) parts;
  VECTOR(int32_t) item_positions;
  VECTOR(uint32_t) cells; // for each position: marks, and one more than the index of the instruction there
} Listing;

// Stands for bytes that are no instruction, where control is not sure to reach them.
extern const Operation junk_operation;

// Reuses the listing's memory. Refined operations are put in `arena`.
void listing_build(Listing *listing, const Function *function, Arena *arena);
void listing_free(Listing *listing);

// The instructions that have been swept, as an ISA sees them.
InstructionList listing_so_far(Listing *listing, Arena *arena);

const Part *listing_part_of(const Listing *listing, size_t index);

// Both give NO_POSITION for a place outside the listing.
int32_t listing_position_of(const Listing *listing, const Section *section, uint64_t address);
int32_t listing_target_position(const Listing *listing, const Part *part, const Instruction *instruction);

static inline int32_t listing_index_at(const Listing *listing, int32_t position) {
  return position == NO_POSITION ? NO_INSTRUCTION
                                 : (int32_t)(listing->cells.items[position] >> CELL_INDEX_SHIFT) - 1;
}

static inline int32_t listing_item_position(const Listing *listing, const Part *part, uint32_t item) {
  return listing->item_positions.items[part->positions + item - part->function->first_item];
}

// A place in the code of the file.
typedef struct {
  const Function *function; // NULL where the place is unknown, or in no function
  uint64_t address;
} Destination;

Destination listing_destination(const Listing *listing, size_t index);

// Whether two calls or jumps lead to the same place, in the file or not.
bool have_one_target(const Instruction *left, const Instruction *right);

// sweep.c: appends a part's instructions, with positions in their `target`.
void sweep_part(Listing *listing, Part *part);

#endif
