/* The statements of GNU as. Each is acted on before the next token is read, as a macro, a conditional or a
 * change of section alters how the text after it is scanned. */

%define api.pure full
%define api.prefix {statement_}
%param {void *scanner}
%parse-param {Input *input}
%expect 0

%code requires {
#include "lexer/reader.h"
}

%union {
  Text text;
  Span span;
}

%code {
#define YYINITDEPTH 8 // the grammar is flat, but expansions nest the parser
#define IS_OVER (input->reader->stopped || input->reader->leaving)

int statement_lex(STATEMENT_STYPE *value, void *scanner);

// The scanner's states allow no sequence that the grammar lacks.
static void statement_error(void *scanner, Input *input, const char *message) { abort(); }

static Span extend(Span span, Text piece) {
  if (!piece.length || (span.ends_in_comment && !text_trim(piece).length)) return span;
  if (!span.start) span.start = piece.start;
  return (Span){span.start, text_end(piece), span.has_comment || span.ends_in_comment, false};
}
}

%token <text> PLAIN_LINE LABEL WORD ASSIGNED DATA LINE_COMMENT
%token <text> TEXT COMMENT LAST_TEXT
%type <span> arguments pieces

%%

file
  : %empty
  | file PLAIN_LINE             { reader_take_line(input, $2); if (IS_OVER) YYACCEPT; }
  | file statement              { if (IS_OVER) YYACCEPT; }
  ;

statement
  : WORD arguments              { reader_take(input, STATEMENT_OPERATION, $1, $2); }
  | ASSIGNED arguments          { reader_take(input, STATEMENT_ASSIGNMENT, $1, $2); }
  | LABEL                       { reader_take(input, STATEMENT_LABEL, $1, (Span){0}); }
  | DATA                        { reader_take_run(input, $1); }
  | LINE_COMMENT                { reader_take_line_comment(input, $1); }
  ;

arguments
  : LAST_TEXT                   { $$ = extend((Span){0}, $1); }
  | pieces LAST_TEXT            { $$ = extend($1, $2); }
  ;

pieces
  : TEXT                        { $$ = extend((Span){0}, $1); }
  | COMMENT                     { $$ = (Span){.ends_in_comment = true}; }
  | pieces TEXT                 { $$ = extend($1, $2); }
  | pieces COMMENT              { $$ = $1; $$.ends_in_comment = true; }
  ;
