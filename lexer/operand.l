/* The tokens of operands and expressions. The ISA says which names are registers.
 * The build fails if a rule makes the scanner back up. */

%option reentrant bison-bridge prefix="operand_" extra-type="OperandParser *"
%option noyywrap nounput noinput nodefault never-interactive warn

%{
#include "lexer/number.h"
#include "parser/operand_parser.h"
#include "operand_grammar.h"

#define YYSTYPE OPERAND_STYPE
#define TOKEN ((Text){yytext, (size_t)yyleng})
#define NEXT_CHARACTER (yyg->yy_hold_char)

#define RETURN_TERM(value) \
  do { \
    yylval->operand = (value); \
    return TERM; \
  } while (0)

// A register, a keyword, or nothing.
static int classify(OperandParser *parser, Text name, YYSTYPE *value) {
  if (parser->names_are_symbols) return 0;
  NameMeaning meaning = parser->target->isa->classify_name(name, parser->mode);
  value->operand = (Operand){.base = meaning.reg, .keyword = meaning.keyword};
  return meaning.reg.size ? TERM : meaning.keyword ? KEYWORD : 0;
}

static Operand character_constant(Text text) {
  Text rest = text_skip(text, 1);
  return (Operand){.constant = rest.length ? take_character(&rest) : 0};
}
%}

letter      [A-Za-z_.\x80-\xff]
name_part   ({letter}|[0-9$])
name        {letter}{name_part}*

%%

[ \t\r\f\n]+                    ;

[0-9]{name_part}*               RETURN_TERM(operand_of_number(yyextra, TOKEN));
'(\\|(\\.|[^\\\n])'?)?          RETURN_TERM(character_constant(TOKEN));
\"([^"\\]|\\(.|\n))*(\"|\\)?    RETURN_TERM(operand_of_symbol(yyextra, text_unquote(TOKEN)));

{name}                          {
                                  int token = classify(yyextra, TOKEN, yylval);
                                  if (token) return token;
                                  RETURN_TERM(operand_of_symbol(yyextra, TOKEN));
                                }

  /* `_callee@8` is one name; in `callee@PLT` the rest is a relocation. */
{name}@[0-9]+                   RETURN_TERM(operand_of_symbol(yyextra, TOKEN));
{name}@                         { yyless(yyleng - 1); RETURN_TERM(operand_of_symbol(yyextra, TOKEN)); }
@{name_part}*                   return SUFFIX;

\$                              {
                                  if (yyextra->target->syntax.dollar_is_immediate && NEXT_CHARACTER) return '#';
                                  RETURN_TERM(operand_of_symbol(yyextra, text_of(".")));
                                }
\${name_part}+                  {
                                  if (yyextra->target->syntax.dollar_is_immediate && !yyextra->names_are_symbols) {
                                    yyless(1);
                                    return '#';
                                  }
                                  int token = classify(yyextra, TOKEN, yylval);
                                  if (token) return token;
                                  RETURN_TERM(operand_of_symbol(yyextra, TOKEN));
                                }

  /* A register, a relocation such as `%hi(`, or a remainder. */
"%"{name}                        {
                                  NameMeaning meaning = yyextra->target->isa->classify_name(TOKEN, yyextra->mode);
                                  if (meaning.reg.size) RETURN_TERM((Operand){.base = meaning.reg});
                                  if (NEXT_CHARACTER == '(') return RELOCATION;
                                  yyless(1);
                                  return '%';
                                }

  /* `:lo12:` against the colon of `fs:name`. */
:[A-Za-z][A-Za-z0-9_]*:         return RELOCATION;
:[A-Za-z][A-Za-z0-9_]*          { yyless(1); return ':'; }

"<<"                            return SHIFT_LEFT;
">>"                            return SHIFT_RIGHT;
"=="                            return EQUAL;
"!="|"<>"                       return NOT_EQUAL;
"<="                            return AT_MOST;
">="                            return AT_LEAST;
"&&"                            return BOTH;
"||"                            return EITHER;
[!^][ \t]*                      return !NEXT_CHARACTER || NEXT_CHARACTER == ',' ? WRITEBACK : yytext[0];
[-+*/%&|~<>()\[\]{},#:=]        return yytext[0];
.                               return OPERAND_UNDEF;

%%

void *operand_scanner_create(OperandParser *parser) {
  yyscan_t scanner = NULL;
  if (yylex_init_extra(parser, &scanner)) abort();
  return scanner;
}

void operand_scanner_free(void *scanner) { yylex_destroy(scanner); }

int operand_scanner_parse(OperandParser *parser) {
  // One buffer state serves every text: making one costs as much as scanning an operand.
  struct yyguts_t *yyg = parser->scanner;
  if (!YY_CURRENT_BUFFER) yy_scan_buffer(parser->text.items, parser->text.count + 2, parser->scanner);
  YY_BUFFER_STATE buffer = YY_CURRENT_BUFFER_LVALUE;
  buffer->yy_ch_buf = buffer->yy_buf_pos = parser->text.items;
  buffer->yy_buf_size = buffer->yy_n_chars = (int)parser->text.count;
  buffer->yy_buffer_status = YY_BUFFER_NEW;
  yy_load_buffer_state(parser->scanner);
  return operand_parse(parser->scanner, parser);
}
