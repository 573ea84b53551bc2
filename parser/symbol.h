// Symbols: labels, assignments, and what directives and instructions reveal about them.
#ifndef PARSER_SYMBOL_H
#define PARSER_SYMBOL_H

#include "parser/operand.h"
#include "support/table.h"

typedef struct Section Section;

enum {
  SYMBOL_LABEL = 1 << 0,
  SYMBOL_GLOBAL = 1 << 1,
  SYMBOL_FUNCTION = 1 << 2, // by `.type` or `.def`
  SYMBOL_OBJECT = 1 << 3,
  SYMBOL_SIZED = 1 << 4,
  SYMBOL_PRIVATE = 1 << 5, // never reaches the object file: `.L1`, `1:`
  SYMBOL_QUOTED = 1 << 6,
  SYMBOL_CALLED = 1 << 7,
  SYMBOL_JUMPED_TO = 1 << 8,
  SYMBOL_READ = 1 << 9,         // an instruction loads from it
  SYMBOL_MENTIONED = 1 << 10,   // an instruction, an assignment or a word that the parser reads names it
  SYMBOL_IN_EH_FRAME = 1 << 11, // a hand-written `.eh_frame` or `.pdata` names it
  SYMBOL_NO_RETURN = 1 << 12,
  SYMBOL_ALTERNATE = 1 << 13, // `.alt_entry`
  SYMBOL_TYPED = 1 << 14,     // has a `.type` or `.def` of any kind
};

typedef struct {
  const Section *section;
  uint32_t item;
} CodePlace;

struct Symbol {
  Text name;        // as written, without quotes
  Section *section; // of a label; NULL outside code
  uint32_t item;    // of a label in code
  uint32_t flags;
  uint32_t size;     // where `.size` gives a number
  uint32_t end_item; // where `.size` gives `. - name`: the item at which it stood
  struct Assignment *assignment;
  Symbol *call_site;     // of a landing pad: a label just before a call that may come down at it
  const CodePlace *jump; // of a case: the indirect jump that its table comes straight after
};

struct Assignment {
  Operand value;
  Text expression; // to try again where it named symbols that were not yet defined
};

struct Symbols {
  Table table;
  Table numeric_labels;
  Arena arena;
  Text lasting; // names in this text need no copy
  const char *private_prefix;
  bool prefix_is_strict;  // `.L1` and `$L1` are not private as well
  Symbol here;            // `.`
  uint32_t mention_flags; // given to each symbol that an expression names
};

Symbol *symbols_intern(Symbols *symbols, Text name);
Symbol *symbols_find(const Symbols *symbols, Text name);

// The symbol that a definition or directive names, perhaps in quotes.
Symbol *symbols_intern_spelled(Symbols *symbols, Text spelling);

// A label with no name, for what `.` means in one statement.
Symbol *symbols_temporary(Symbols *symbols);

// The symbol that `1b` or `1f` means at this point, and the one that `1:` defines.
Symbol *symbols_numeric_reference(Symbols *symbols, Text digits, bool forward);
Symbol *symbols_numeric_definition(Symbols *symbols, Text digits);

// Follows `alias = name` to the label, if it leads to one.
Symbol *symbol_resolve(Symbol *symbol);

void symbols_free(Symbols *symbols);

#endif
