#include "parser/operand_parser.h"

#include "lexer/number.h"
#include "lexer/source.h"

OperandParser *operand_parser_create(const Target *target, Symbols *symbols) {
  OperandParser *parser = memory_zeroed(sizeof *parser);
  parser->target = target;
  parser->symbols = symbols;
  parser->scanner = operand_scanner_create(parser);
  return parser;
}

void operand_parser_free(OperandParser *parser) {
  operand_scanner_free(parser->scanner);
  VECTOR_FREE(parser->text);
  table_free(&parser->cache);
  arena_free(&parser->arena);
  free(parser);
}

static Operand value_of_symbol(OperandParser *parser, Symbol *symbol) {
  parser->notes.symbol_count++;
  symbol->flags |= parser->symbols->mention_flags;
  parser->notes.fleeting |= symbol->assignment || symbol == &parser->symbols->here;
  if (!symbol->assignment && !(symbol->flags & SYMBOL_LABEL) && !parser->notes.undefined)
    parser->notes.undefined = symbol;
  if (!symbol->assignment) return (Operand){.symbol = symbol};
  // A value that waits for a later definition is found again by name.
  if (symbol->assignment->expression.length && !parser->notes.undefined) parser->notes.undefined = symbol;
  const Operand *value = &symbol->assignment->value;
  return value->flags & OPERAND_OPAQUE ? (Operand){.symbol = symbol} : *value;
}

// `alias.16b`, where `.req` has made `alias` a vector register.
static Symbol *alias_before_lanes(const Symbols *symbols, Text name) {
  const char *dot = name.length ? memchr(name.start + 1, '.', name.length - 1) : NULL;
  Symbol *alias = dot ? symbols_find(symbols, text_between(name.start, dot)) : NULL;
  return alias && alias->assignment && operand_is_register(&alias->assignment->value) ? alias : NULL;
}

Operand operand_of_symbol(OperandParser *parser, Text name) {
  if (!parser->symbols) return (Operand){.flags = OPERAND_OPAQUE};
  Symbol *alias = alias_before_lanes(parser->symbols, name);
  if (alias) return value_of_symbol(parser, alias);
  return value_of_symbol(parser,
                         text_is(name, ".") ? &parser->symbols->here : symbols_intern(parser->symbols, name));
}

static bool is_integer_suffix(Text suffix) {
  for (size_t i = 0; i < suffix.length; i++)
    if ((suffix.start[i] | 0x20) != 'u' && (suffix.start[i] | 0x20) != 'l') return false;
  return true;
}

Operand operand_of_number(OperandParser *parser, Text text) {
  Number number;
  Text suffix = text_between(number_read(text.start, &number), text_end(text));
  if (is_integer_suffix(suffix)) return (Operand){.constant = (int64_t)number.low};
  Text digits = text_between(text.start, suffix.start);
  if (text_is(suffix, "$")) return operand_of_symbol(parser, text);
  if (parser->symbols && (text_is(suffix, "f") || text_is(suffix, "b"))) {
    parser->notes.fleeting = true;
    parser->notes.symbol_count++;
    return (Operand){.symbol = symbols_numeric_reference(parser->symbols, digits, suffix.start[0] == 'f')};
  }
  if ((text.start[text.length - 1] | 0x20) == 'h') { // Intel's `10h`
    number = (Number){0};
    if (read_hex(text.start, &number) + 1 == text_end(text))
      return (Operand){.constant = (int64_t)number.low};
  }
  return (Operand){.flags = OPERAND_OPAQUE};
}

static Operand parse(OperandParser *parser, Text text) {
  enum { EXHAUSTED = 2 };
  if (!text.length) return (Operand){.flags = OPERAND_OPAQUE};
  parser->text.count = 0;
  buffer_append(&parser->text, text);
  buffer_pad(&parser->text);
  int status = operand_scanner_parse(parser);
  parser->notes.too_deep |= status == EXHAUSTED;
  return status ? (Operand){.flags = OPERAND_OPAQUE | OPERAND_MALFORMED} : parser->result;
}

typedef struct {
  Operand operand;
  Mode mode;
  char text[];
} CachedOperand;

static const Operand *recall(const OperandParser *parser, Text text) {
  const CachedOperand *cached = table_find(&parser->cache, text);
  return cached && cached->mode == parser->mode ? &cached->operand : NULL;
}

static Operand parse_and_keep(OperandParser *parser, Text text) {
  unsigned symbols_before = parser->notes.symbol_count;
  Operand operand = parse(parser, text);
  if (parser->notes.symbol_count != symbols_before || operand.flags & OPERAND_MALFORMED) return operand;
  CachedOperand *kept = arena_allocate(&parser->arena, sizeof *kept + text.length);
  kept->operand = operand;
  kept->mode = parser->mode;
  table_enter(&parser->cache, (Text){memcpy(kept->text, text.start, text.length), text.length})->value = kept;
  return operand;
}

// Operands repeat far more than whole instructions do. Most end at the next comma, and text that is in the
// cache is a whole operand.
static Operand take_operand(OperandParser *parser, Text *rest) {
  const char *comma = memchr(rest->start, ',', rest->length);
  Text guess = comma ? text_between(rest->start, comma) : *rest;
  const Operand *known = recall(parser, guess);
  if (known) {
    *rest = text_trim(text_skip(*rest, guess.length + (comma != NULL)));
    return *known;
  }
  Text field = text_take_field(rest);
  if (field.length != guess.length) known = recall(parser, field);
  return known ? *known : parse_and_keep(parser, field);
}

void parse_operands(OperandParser *parser, Text text, Mode mode, Operands *operands) {
  parser->mode = mode;
  parser->names_are_symbols = false;
  for (operands->count = 0; text.length && operands->count < MAX_OPERANDS;)
    operands->items[operands->count++] = take_operand(parser, &text);
}

Operand parse_expression(OperandParser *parser, Text text) {
  parser->names_are_symbols = true;
  return parse(parser, text);
}

OperandNotes operand_parser_take_notes(OperandParser *parser) {
  OperandNotes notes = parser->notes;
  parser->notes = (OperandNotes){0};
  return notes;
}
