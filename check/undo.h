// EHABI and SEH describe a prologue, and their unwinders undo it backwards with a virtual stack pointer.
#ifndef CHECK_UNDO_H
#define CHECK_UNDO_H

#include "check/rules.h"

typedef enum {
  UNDO_ALLOCATION, // the stack pointer grows by `offset`
  UNDO_PUSH,       // `reg` comes from the stack pointer, which then grows by `offset`
  UNDO_SAVE,       // `reg` comes from the stack pointer plus `offset`
  UNDO_FRAME,      // the stack pointer becomes `reg` plus `offset`
  UNDO_SIGNING,
} UndoKind;

typedef struct {
  uint8_t kind;
  uint8_t reg; // NO_REGISTER for one that the analysis does not follow
  int64_t offset;
} Undo;

// The virtual stack pointer is `rules->cfa`, which is the caller's once every step is undone.
void undo_start(Rules *rules, const Target *target);
void undo_step(Rules *rules, const Target *target, Undo undo);

#endif
