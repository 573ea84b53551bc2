#include "parser/symbol.h"

typedef struct {
  Symbol *last, *next;
} NumericLabel;

static Symbol *create(Symbols *symbols, Text name, uint32_t flags) {
  Symbol *symbol = arena_allocate(&symbols->arena, sizeof *symbol);
  if ((uintptr_t)name.start - (uintptr_t)symbols->lasting.start >= symbols->lasting.length)
    name.start = arena_string(&symbols->arena, name.start, name.length);
  *symbol = (Symbol){.name = name, .flags = flags};
  return symbol;
}

static bool is_private(const Symbols *symbols, Text name) {
  if (!name.length || is_digit(name.start[0]) || text_starts_with(name, symbols->private_prefix)) return true;
  return !symbols->prefix_is_strict && (text_starts_with(name, ".L") || text_starts_with(name, "$L"));
}

Symbol *symbols_intern(Symbols *symbols, Text name) {
  TableEntry *entry = table_enter(&symbols->table, name);
  if (!entry->value) {
    Symbol *symbol = create(symbols, name, is_private(symbols, name) ? SYMBOL_PRIVATE : 0);
    entry->key = symbol->name.start;
    entry->value = symbol;
  }
  return entry->value;
}

Symbol *symbols_find(const Symbols *symbols, Text name) { return table_find(&symbols->table, name); }

Symbol *symbols_intern_spelled(Symbols *symbols, Text spelling) {
  Text name = text_unquote(spelling);
  Symbol *symbol = symbols_intern(symbols, name);
  if (name.length != spelling.length) symbol->flags |= SYMBOL_QUOTED;
  return symbol;
}

Symbol *symbols_temporary(Symbols *symbols) { return create(symbols, text_of("."), SYMBOL_PRIVATE); }

static NumericLabel *numeric_label(Symbols *symbols, Text digits) {
  while (digits.length > 1 && digits.start[0] == '0') digits = text_skip(digits, 1);
  TableEntry *entry = table_enter(&symbols->numeric_labels, digits);
  if (!entry->value) {
    entry->key = arena_string(&symbols->arena, digits.start, digits.length);
    entry->value = arena_zeroed(&symbols->arena, sizeof(NumericLabel));
  }
  return entry->value;
}

Symbol *symbols_numeric_reference(Symbols *symbols, Text digits, bool forward) {
  NumericLabel *label = numeric_label(symbols, digits);
  Symbol **symbol = forward ? &label->next : &label->last;
  if (!*symbol) *symbol = create(symbols, digits, SYMBOL_PRIVATE);
  return *symbol;
}

Symbol *symbols_numeric_definition(Symbols *symbols, Text digits) {
  Symbol *symbol = symbols_numeric_reference(symbols, digits, true);
  *numeric_label(symbols, digits) = (NumericLabel){.last = symbol};
  return symbol;
}

Symbol *symbol_resolve(Symbol *symbol) {
  enum { LONGEST_CHAIN = 16 };
  for (int i = 0; i < LONGEST_CHAIN && symbol->assignment; i++) {
    const Operand *value = &symbol->assignment->value;
    if (!value->symbol || value->subtracted || value->constant || value->flags & OPERAND_OPAQUE) break;
    symbol = value->symbol;
  }
  return symbol;
}

void symbols_free(Symbols *symbols) {
  table_free(&symbols->table);
  table_free(&symbols->numeric_labels);
  arena_free(&symbols->arena);
}
