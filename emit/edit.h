// The changes that a run makes to the text, and the splicer that gathers them.
#ifndef EMIT_EDIT_H
#define EMIT_EDIT_H

#include "emit/splicer.h"

typedef struct {
  uint32_t offset, removed;
  uint32_t text, length; // in Splicer.texts
} Edit;

typedef struct {
  const Problem *problem;
  uint32_t offset;
  uint32_t text, length;
} Warning;

// A statement that waits for its place in the text to be worked out.
typedef struct {
  const Item *item;
  uint32_t byte;         // how far into the item; AFTER_ITEM for its end
  uint32_t text, length; // in Splicer.statements
} Insertion;

#define AFTER_ITEM UINT32_MAX

// One for each thread. Its owner takes the edits, the warnings and their texts after each procedure.
struct Splicer {
  const Program *program;
  const Procedure *procedure;
  VECTOR(Insertion) insertions;
  VECTOR(const Item *) removals;
  Buffer statements;
  Arena arena;

  VECTOR(Edit) edits;
  VECTOR(Warning) warnings;
  Buffer texts;
};

// Turns the pending insertions and removals into edits.
void splicer_flush(Splicer *splicer);
void splicer_free(Splicer *splicer);

// split.c: the edit for the insertions that fall in one item of words.
void split_words(Splicer *splicer, const Insertion *first, const Insertion *end);

// Both append to Splicer.texts. `joins` puts a separator before each statement; otherwise one follows each.
void splicer_write_statements(Splicer *splicer, const Insertion *first, const Insertion *end, bool joins);
void splicer_add_edit(Splicer *splicer, uint32_t offset, uint32_t removed, size_t text_start);

#endif
