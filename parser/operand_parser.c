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
  free(parser);
}

void operand_parser_add(OperandParser *parser, const Operand *operand) {
  if (parser->result->count < MAX_OPERANDS) parser->result->items[parser->result->count++] = *operand;
}

static Operand value_of_symbol(OperandParser *parser, Symbol *symbol) {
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
    return (Operand){.symbol = symbols_numeric_reference(parser->symbols, digits, suffix.start[0] == 'f')};
  }
  if ((text.start[text.length - 1] | 0x20) == 'h') { // Intel's `10h`
    number = (Number){0};
    if (read_hex(text.start, &number) + 1 == text_end(text))
      return (Operand){.constant = (int64_t)number.low};
  }
  return (Operand){.flags = OPERAND_OPAQUE};
}

static void parse(OperandParser *parser, Text text, Operands *operands) {
  enum { EXHAUSTED = 2 };
  operands->count = 0;
  if (!text.length) return;
  parser->text.count = 0;
  buffer_append(&parser->text, text);
  buffer_pad(&parser->text);
  parser->result = operands;
  int status = operand_scanner_parse(parser);
  parser->notes.too_deep |= status == EXHAUSTED;
  if (status) operand_parser_add(parser, &(Operand){.flags = OPERAND_OPAQUE | OPERAND_MALFORMED});
}

void parse_operands(OperandParser *parser, Text text, Mode mode, Operands *operands) {
  parser->mode = mode;
  parser->names_are_symbols = false;
  parse(parser, text, operands);
}

Operand parse_expression(OperandParser *parser, Text text) {
  Operands operands;
  parser->names_are_symbols = true;
  parse(parser, text, &operands);
  return operands.count == 1 ? operands.items[0] : (Operand){.flags = OPERAND_OPAQUE | OPERAND_MALFORMED};
}

OperandNotes operand_parser_take_notes(OperandParser *parser) {
  OperandNotes notes = parser->notes;
  parser->notes = (OperandNotes){0};
  return notes;
}
