/* Operands of every ISA, in AT&T, Intel and ARM spelling. Registers are terms like any other, so one
 * expression grammar covers `8(%rsp)`, `[rsp+8]`, `[sp, #8]` and `{r4-r7}`. Precedence is GNU as's, not C's. */

%define api.pure full
%define api.prefix {operand_}
%param {void *scanner}
%parse-param {OperandParser *parser}
%expect 0

%code requires {
#include "parser/operand_parser.h"
}

%union {
  Operand operand;
}

%code {
#define YYINITDEPTH 32
#define YYMAXDEPTH MAX_EXPRESSION_DEPTH

int operand_lex(OPERAND_STYPE *value, void *scanner);

// The assembler has the last word on syntax; the operand is only marked.
static void operand_error(void *scanner, OperandParser *parser, const char *message) {}

static Operand flagged(Operand operand, unsigned flags) {
  operand.flags |= flags;
  return operand;
}

#define APPLY(result, left, operation, right) ((result) = (left), operand_apply(&(result), (operation), &(right)))
}

%token <operand> TERM KEYWORD
%token RELOCATION SUFFIX WRITEBACK
%type <operand> operand expression postfix group inside member

%left EITHER
%left BOTH
%left EQUAL NOT_EQUAL '<' '>' AT_MOST AT_LEAST
%left '+' '-'
%left '|' '&' '^' '!'
%left '*' '/' '%' SHIFT_LEFT SHIFT_RIGHT
%precedence UNARY

%%

whole
  : operand                             { parser->result = $1; }
  ;

operand
  : expression
  | expression WRITEBACK                { $$ = flagged($1, OPERAND_WRITEBACK); }
  | '#' operand                         { $$ = flagged($2, OPERAND_IMMEDIATE); }
  | '*' operand                         { $$ = flagged($2, OPERAND_STARRED); }
  | '=' operand                         { $$ = flagged($2, OPERAND_POOLED); }
  | TERM ':' operand                    { $$ = flagged($3, $1.base.size ? OPERAND_SEGMENT : 0); }
  | KEYWORD
  | KEYWORD operand                     { $$ = $2; $$.keyword = $1.keyword; }
  ;

expression
  : postfix
  | '-' expression %prec UNARY          { $$ = (Operand){0}; operand_apply(&$$, OPERATOR_SUBTRACT, &$2); }
  | '+' expression %prec UNARY          { $$ = $2; }
  | '~' expression %prec UNARY          { $$ = (Operand){0}; operand_apply(&$$, OPERATOR_OR_NOT, &$2); }
  | '!' expression %prec UNARY          { $$ = (Operand){0}; operand_apply(&$$, OPERATOR_NOT, &$2); }
  | RELOCATION expression %prec UNARY   { $$ = flagged($2, OPERAND_RELOCATED); }
  | expression '+' expression           { APPLY($$, $1, OPERATOR_ADD, $3); }
  | expression '-' expression           { APPLY($$, $1, OPERATOR_SUBTRACT, $3); }
  | expression '*' expression           { APPLY($$, $1, OPERATOR_MULTIPLY, $3); }
  | expression '/' expression           { APPLY($$, $1, OPERATOR_DIVIDE, $3); }
  | expression '%' expression           { APPLY($$, $1, OPERATOR_REMAINDER, $3); }
  | expression SHIFT_LEFT expression    { APPLY($$, $1, OPERATOR_SHIFT_LEFT, $3); }
  | expression SHIFT_RIGHT expression   { APPLY($$, $1, OPERATOR_SHIFT_RIGHT, $3); }
  | expression '|' expression           { APPLY($$, $1, OPERATOR_OR, $3); }
  | expression '&' expression           { APPLY($$, $1, OPERATOR_AND, $3); }
  | expression '^' expression           { APPLY($$, $1, OPERATOR_XOR, $3); }
  | expression '!' expression           { APPLY($$, $1, OPERATOR_OR_NOT, $3); }
  | expression EQUAL expression         { APPLY($$, $1, OPERATOR_EQUAL, $3); }
  | expression NOT_EQUAL expression     { APPLY($$, $1, OPERATOR_NOT_EQUAL, $3); }
  | expression '<' expression           { APPLY($$, $1, OPERATOR_LESS, $3); }
  | expression '>' expression           { APPLY($$, $3, OPERATOR_LESS, $1); }
  | expression AT_MOST expression       { APPLY($$, $1, OPERATOR_AT_MOST, $3); }
  | expression AT_LEAST expression      { APPLY($$, $3, OPERATOR_AT_MOST, $1); }
  | expression BOTH expression          { APPLY($$, $1, OPERATOR_BOTH, $3); }
  | expression EITHER expression        { APPLY($$, $1, OPERATOR_EITHER, $3); }
  ;

postfix
  : TERM
  | group
  | '{' inside '}'                      { $$ = operand_as_list(&$2); }
  | postfix group                       { $$ = $1; operand_attach(&$$, &$2); }
  | postfix '{' inside '}'              { $$ = flagged($1, OPERAND_DECORATED); }
  | postfix SUFFIX                      { $$ = flagged($1, OPERAND_RELOCATED); }
  ;

group
  : '(' inside ')'                      { $$ = flagged($2, $2.base.size || $2.index.size ? OPERAND_MEMORY : 0); }
  | '[' inside ']'                      { $$ = flagged($2, OPERAND_MEMORY); }
  ;

inside
  : operand
  | %empty                              { $$ = (Operand){0}; }
  | inside ',' member                   { $$ = $1; operand_join(&$$, &$3); }
  ;

member
  : operand
  | %empty                              { $$ = (Operand){0}; }
  ;
