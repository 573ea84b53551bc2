// Puts directives between a procedure's instructions. They join the line that is there, so that every line
// keeps its number, and a data word is split only where one falls inside it.
#ifndef EMIT_SPLICER_H
#define EMIT_SPLICER_H

#include "frame/procedure.h"
#include "lexer/diagnostic.h"

typedef struct Splicer Splicer;

// Starts a statement (a directive or a label) at the address of instruction `index`, which may be the
// procedure's `end`. Write its text to the buffer. Calls may come in any order; at one index, order is kept.
// The statement stands after the instruction's labels, except at `end`, where it follows the last
// instruction.
Buffer *splice_at(Splicer *splicer, size_t index);

// The same, but straight after instruction `index - 1`, before any label.
Buffer *splice_after_previous(Splicer *splicer, size_t index);

// Starts a statement just before any item, in any code section.
Buffer *splice_before_item(Splicer *splicer, const Item *item);

// Deletes one of the input's own directives.
void splice_remove(Splicer *splicer, const Item *item);

// Take back one deletion, or every one for this procedure so that its own tables stay.
void splice_keep(Splicer *splicer, const Item *item);
void splice_cancel_removals(Splicer *splicer);

// Emitters run on any thread, so their warnings wait here to be printed in order.
__attribute__((format(printf, 4, 5))) void splice_warn(Splicer *splicer, const Problem *problem,
                                                       uint32_t offset, const char *format, ...);

// Lasts until the procedure is done.
Arena *splicer_arena(Splicer *splicer);

// A symbol's name as the assembler must see it.
void buffer_symbol(Buffer *buffer, const Symbol *symbol);

#endif
