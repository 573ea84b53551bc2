// Operands and expressions. One grammar serves every ISA: a register is just another term of an expression.
#ifndef PARSER_OPERAND_H
#define PARSER_OPERAND_H

#include "isa/instruction.h"
#include "support/text.h"

typedef struct {
  uint8_t number; // as the analysis counts, or NO_REGISTER for one that it does not follow
  uint8_t size;   // in bytes; 0 where there is no register
  uint8_t family; // the ISA's own mark
} Register;

enum {
  OPERAND_IMMEDIATE = 1 << 0, // `#x`, or `$x` where the syntax says so
  OPERAND_MEMORY = 1 << 1,    // `[...]`, or `(...)` around a register
  OPERAND_LIST = 1 << 2,      // `{...}`
  OPERAND_STARRED = 1 << 3,   // `*x`
  OPERAND_WRITEBACK = 1 << 4, // `x!`
  OPERAND_POOLED = 1 << 5,    // `=x`
  OPERAND_SEGMENT = 1 << 6,   // `register:x`
  OPERAND_RELOCATED = 1 << 7, // `x@PLT`, `%lo(x)`, `:lo12:x`, `x(PLT)`
  OPERAND_NEGATED = 1 << 8,   // `-register`
  OPERAND_DECORATED = 1 << 9, // `x{...}`, or `register[lane]`
  OPERAND_OPAQUE = 1 << 10,   // its value is beyond us
  OPERAND_MALFORMED = 1 << 11,
};

// constant + symbol - subtracted + base + index. A symbol with an absolute value is already folded in.
typedef struct {
  int64_t constant;
  Symbol *symbol, *subtracted;
  RegisterSet list; // the registers of `{a, b-c}`
  Register base, index;
  uint16_t flags;
  uint8_t keyword;     // the outermost keyword before it or inside its brackets (`lsl`, `qword`), or 0
  uint8_t inner_count; // numbers in `8(1,15)`, where registers may be plain numbers, and scales in brackets
  int16_t inner[2];
} Operand;

enum { MAX_OPERANDS = 8 };

typedef struct {
  Operand items[MAX_OPERANDS]; // further operands are dropped
  size_t count;
} Operands;

static inline bool operand_is_register(const Operand *operand) {
  return operand->base.size && !(operand->flags & (OPERAND_MEMORY | OPERAND_LIST));
}

// Whether `constant` is the whole of the value or the displacement.
static inline bool operand_is_absolute(const Operand *operand) {
  return !operand->symbol && !operand->subtracted && !(operand->flags & (OPERAND_OPAQUE | OPERAND_RELOCATED));
}

static inline bool operand_is_number(const Operand *operand) {
  return operand_is_absolute(operand) && !operand->base.size && !operand->index.size &&
         !(operand->flags & (OPERAND_MEMORY | OPERAND_LIST));
}

// What an ISA makes of a name in an operand. With neither field set, it is a symbol.
typedef struct {
  Register reg;
  uint8_t keyword;
} NameMeaning;

typedef struct OperandParser OperandParser;
typedef struct Symbols Symbols;
typedef struct Target Target;

// `symbols` is NULL for a disassembler's text, where names are opaque. One parser serves one thread.
OperandParser *operand_parser_create(const Target *target, Symbols *symbols);
void operand_parser_free(OperandParser *parser);

// Parses a comma-separated list. It never fails: what it cannot read is MALFORMED and OPAQUE.
void parse_operands(OperandParser *parser, Text text, Mode mode, Operands *operands);

// Parses one expression in which the ISA's register names and keywords are ordinary symbols (`bl r4`).
Operand parse_expression(OperandParser *parser, Text text);

// What the symbols met since the last call mean for the reuse of a result.
typedef struct {
  Symbol *undefined; // the first with no value yet
  unsigned symbol_count;
  bool fleeting; // one may mean something else next time: `1f`, `.`, an assigned symbol
  bool too_deep; // the nesting passed MAX_EXPRESSION_DEPTH
} OperandNotes;

enum { MAX_EXPRESSION_DEPTH = 3000 };

OperandNotes operand_parser_take_notes(OperandParser *parser);

#endif
