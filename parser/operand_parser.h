// What the operand scanner, its grammar and their helpers share.
#ifndef PARSER_OPERAND_PARSER_H
#define PARSER_OPERAND_PARSER_H

#include "isa/isa.h"
#include "parser/symbol.h"
#include "support/buffer.h"

struct OperandParser {
  const Target *target;
  Symbols *symbols;
  void *scanner;
  Buffer text; // a padded copy, as flex writes to what it scans
  Mode mode;
  bool names_are_symbols;
  Operand result;
  Table cache; // of operands with no symbol in them, by text
  Arena arena;
  OperandNotes notes;
};

void *operand_scanner_create(OperandParser *parser);
void operand_scanner_free(void *scanner);
int operand_scanner_parse(OperandParser *parser);

// Anything that starts with a digit: a number, or a numeric label such as `1f`.
Operand operand_of_number(OperandParser *parser, Text text);
Operand operand_of_symbol(OperandParser *parser, Text name);

typedef enum {
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,
  OPERATOR_REMAINDER,
  OPERATOR_SHIFT_LEFT,
  OPERATOR_SHIFT_RIGHT,
  OPERATOR_OR,
  OPERATOR_AND,
  OPERATOR_XOR,
  OPERATOR_OR_NOT,
  OPERATOR_NOT,
  OPERATOR_EQUAL,
  OPERATOR_NOT_EQUAL,
  OPERATOR_LESS,
  OPERATOR_AT_MOST,
  OPERATOR_BOTH,
  OPERATOR_EITHER,
} Operator;

void operand_apply(Operand *left, Operator operation, const Operand *right);

// `left, right` inside brackets.
void operand_join(Operand *left, const Operand *right);

// `left(group)` or `left[group]`.
void operand_attach(Operand *left, const Operand *group);

Operand operand_as_list(const Operand *inside);

#endif
