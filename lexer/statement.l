/* Splits text into statements. A statement's arguments stay text here: macros work on text, and most
 * arguments are never needed, or are met again and found in a cache. operand.l reads them on demand.
 *
 * Start states
 *   INITIAL, HEAD_*   before a statement's first word; one state for each CommentStyle
 *   REST_*            in its arguments; likewise
 *
 * The build fails if a rule makes the scanner back up, so every prefix of a token matches some rule. */

%option reentrant bison-bridge prefix="statement_" extra-type="Input *"
%option noyywrap nounput noinput nodefault never-interactive warn

%{
#include "lexer/reader.h"
#include "statement_grammar.h"

#include <limits.h>

#define YYSTYPE STATEMENT_STYPE
#define TOKEN text_between(yyextra->token, yyextra->scanned)
#define TOKEN_START(length) ((Text){yyextra->token, (size_t)(length)})
#define STYLE (yyextra->reader->syntax->comments)
#define BEGIN_HEAD BEGIN((int)STYLE)
#define BEGIN_REST BEGIN(REST_HASH + (int)STYLE)

#define YY_USER_ACTION yyextra->token = yyextra->scanned, yyextra->scanned += yyleng;
#define YY_INPUT(buffer, count, room) ((count) = copy_piece(yyextra, (buffer), (size_t)(room)))
#define YY_READ_BUF_SIZE INT_MAX

#define KEEP_ONLY(length) \
  do { \
    yyextra->scanned = yyextra->token + (length); \
    yyless(length); \
  } while (0)

#define RETURN_TEXT(kind, value) \
  do { \
    yylval->text = (value); \
    return (kind); \
  } while (0)

#define END_STATEMENT(kept) \
  do { \
    BEGIN_HEAD; \
    yyextra->resume = yyextra->scanned; \
    RETURN_TEXT(LAST_TEXT, TOKEN_START(kept)); \
  } while (0)

#define SKIP_TO(place) skip_to((place), yyscanner)

// A run is read in place, and scanning starts afresh after it.
#define TRY_RUN(width) \
  do { \
    const char *end = reader_find_run(yyextra, TOKEN, (width)); \
    if (end == yyextra->token) { \
      BEGIN_REST; \
      RETURN_TEXT(WORD, text_trim(TOKEN)); \
    } \
    SKIP_TO(end); \
    RETURN_TEXT(DATA, TOKEN); \
  } while (0)

enum { FIRST_PIECE = 256 };

static void skip_to(const char *place, yyscan_t scanner);

// Pieces grow, as flex scans an unfinished token again after each.
static int copy_piece(Input *input, char *buffer, size_t room) {
  size_t count = (size_t)(input->text + input->length - input->copied);
  if (count > room) count = room;
  if (count > input->piece) count = input->piece, input->piece *= 2;
  memcpy(buffer, input->copied, count);
  input->copied += count;
  return (int)count;
}

static const Problem unclosed_comment = {SEVERITY_WARNING, "unclosed-comment", "Close it with */."};
static const Problem unclosed_string = {SEVERITY_WARNING, "unclosed-string", "Close it with a quote."};
static const Problem binary_input = {SEVERITY_ERROR, "binary-input",
                                     "Give cfinject assembly text, such as the output of cc -S."};

static void check_comment(Input *input, Text comment) {
  if (comment.length >= 4 && text_ends_with(comment, "*/")) return;
  uint32_t offset = reader_blame(input->reader, (Text){comment.start, 2});
  diagnose(input->reader->diagnostics, &unclosed_comment, offset, "this comment runs to the end of the file");
}

static void check_string(Input *input, Text string) {
  if (string.length >= 2 && text_ends_with(string, "\"") && !memchr(string.start, '\n', string.length)) return;
  uint32_t offset = reader_blame(input->reader, (Text){string.start, 1});
  diagnose(input->reader->diagnostics, &unclosed_string, offset, "this string does not end on its line");
}

// To GNU as, a newline counts even inside a comment. To clang's assembler it does not, which shows after a comma.
static bool ends_statement(const Input *input, Text comment) {
  const char *before = comment.start;
  while (before > input->text && is_blank(before[-1])) before--;
  return memchr(comment.start, '\n', comment.length) && (before == input->text || before[-1] != ',');
}

static const char *line_end(const Input *input) {
  const char *end = input->text + input->length;
  const char *newline = memchr(input->scanned, '\n', (size_t)(end - input->scanned));
  return newline ? newline : end;
}

static Text plain_line(const Input *input, Text token) {
  const char *comment = memchr(token.start, syntax_comment(input->reader->syntax)[0], token.length);
  return text_between(token.start, comment ? comment : text_end(token) - 1);
}

// The name before the final `:` or `=`.
static Text defined_name(Text token) {
  while (token.start[token.length - 1] == '=' || token.start[token.length - 1] == ':') token.length--;
  return text_trim(token);
}
%}

%s HEAD_AT HEAD_SLASHES HEAD_SEMICOLON
%x REST_HASH REST_AT REST_SLASHES REST_SEMICOLON

blank       [ \t\r\f]
control     [\x01-\x08\x0e-\x19\x1b-\x1f\x7f]
name        [A-Za-z0-9_.$\\\x80-\xff]
wide_name   ({name}|[@?])
string_body \"([^"\\]|\\(.|\n))*
open_string {string_body}\\?
string      {string_body}\"
character   '(\\|(\\.|[^\\\n])'?)?
comment     "/*"([^*]|\*+[^*/])*(\*+\/?)?
mnemonic    {blank}*[A-Za-z_][A-Za-z0-9_.]*{blank}+
first       [A-Za-z0-9_.$({\[*+-]

/* What can be in arguments without a second look, in each style. */
plain       [^\n;/"'\\\0\x01-\x08\x0e-\x19\x1b-\x1f\x7f#@%]
in_hash     ({plain}|[@%])
in_at       ({plain}|[#%])
in_slashes  ({plain}|[#@%])
in_semicolon ({plain}|[#@])

line_hash       {mnemonic}({first}|%){in_hash}*(#.*)?
line_at         {mnemonic}({first}|#){in_at}*(@.*)?
line_slashes    {mnemonic}{first}{in_slashes}*("//".*)?
line_semicolon  {mnemonic}{first}{in_semicolon}*(;.*)?

%%

%{
  // Compilers repeat most of their lines, and a line that was scanned once need not be scanned again.
  if (YY_START == (int)STYLE) {
    const char *end = reader_take_known_lines(yyextra);
    if (yyextra->reader->stopped) return STATEMENT_EOF;
    if (end != yyextra->scanned) SKIP_TO(end);
  }
%}

{blank}*\.byte{blank}+                        TRY_RUN(1);
{blank}*\.(2byte|short|hword|value){blank}+   TRY_RUN(2);
{blank}*\.(4byte|long|int){blank}+            TRY_RUN(4);
{blank}*\.(8byte|quad|xword){blank}+          TRY_RUN(8);
{blank}*\.octa{blank}+                        TRY_RUN(16);
{blank}*\.word{blank}+                        TRY_RUN(yyextra->reader->syntax->word_directive_size);
{blank}*\.([us]leb128|string|asci[iz]){blank}+ TRY_RUN(0);

{blank}*\n?                   ;
{blank}*#                     {
                                SKIP_TO(line_end(yyextra));
                                RETURN_TEXT(LINE_COMMENT, text_trim(TOKEN));
                              }
{blank}*{comment}             check_comment(yyextra, text_trim(TOKEN));
{blank}*\/([^*\n].*)?         ;
{blank}*{string}{blank}*:     RETURN_TEXT(LABEL, text_trim(TOKEN));
{blank}*{string}{blank}*==?   { BEGIN_REST; RETURN_TEXT(ASSIGNED, defined_name(TOKEN)); }
{blank}*{string}{blank}*      |
{blank}*{open_string}         { BEGIN_REST; check_string(yyextra, text_trim(TOKEN)); RETURN_TEXT(WORD, text_trim(TOKEN)); }

  /* On ARM, `@` starts a comment; elsewhere it can be part of a Windows name. */
<INITIAL,HEAD_SLASHES,HEAD_SEMICOLON>{
  {blank}*{wide_name}+{blank}*:         RETURN_TEXT(LABEL, text_trim(TOKEN));
  {blank}*{wide_name}+{blank}*==?       { BEGIN_REST; RETURN_TEXT(ASSIGNED, defined_name(TOKEN)); }
  {blank}*{wide_name}+{blank}*          { BEGIN_REST; RETURN_TEXT(WORD, text_trim(TOKEN)); }
}
<HEAD_AT>{
  {blank}*{name}+{blank}*:              RETURN_TEXT(LABEL, text_trim(TOKEN));
  {blank}*{name}+{blank}*==?            { BEGIN_REST; RETURN_TEXT(ASSIGNED, defined_name(TOKEN)); }
  {blank}*{name}+{blank}*               { BEGIN_REST; RETURN_TEXT(WORD, text_trim(TOKEN)); }
}

  /* Most lines hold one instruction and at most a comment, and are one token. */
<INITIAL>{line_hash}\n                  |
<HEAD_AT>{line_at}\n                    |
<HEAD_SLASHES>{line_slashes}\n          |
<HEAD_SEMICOLON>{line_semicolon}\n      {
  yyextra->resume = yyextra->scanned;
  RETURN_TEXT(PLAIN_LINE, plain_line(yyextra, TOKEN));
}
<INITIAL>{line_hash}                    |
<HEAD_AT>{line_at}                      |
<HEAD_SLASHES>{line_slashes}\/?         |
<HEAD_SEMICOLON>{line_semicolon}        {
  Text line = TOKEN;
  Text word = text_take_word(&line);
  KEEP_ONLY((int)(text_end(word) - yyextra->token));
  BEGIN_REST;
  RETURN_TEXT(WORD, word);
}

  /* A separator, a comment, or a statement with no word, such as `{vex} vpdpbusd`. */
.                                       { KEEP_ONLY(0); BEGIN_REST; RETURN_TEXT(WORD, TOKEN); }

<REST_HASH>{in_hash}*\n                 |
<REST_AT>{in_at}*\n                     |
<REST_SLASHES>{in_slashes}*\n           |
<REST_SEMICOLON>{in_semicolon}*\n       END_STATEMENT(yyleng - 1);

<REST_HASH>{in_hash}+                   |
<REST_AT>{in_at}+                       |
<REST_SLASHES>{in_slashes}+             |
<REST_SEMICOLON>{in_semicolon}+|%       RETURN_TEXT(TEXT, TOKEN);

<REST_HASH>#.*\n?|;                     |
<REST_AT>@.*\n?|;                       |
<REST_SLASHES>;                         |
<REST_SEMICOLON>;.*\n?|%%               END_STATEMENT(0);

<REST_HASH,REST_AT,REST_SLASHES,REST_SEMICOLON>{
  "//".*\n?|\0                  END_STATEMENT(0);
  {comment}                     {
                                  check_comment(yyextra, TOKEN);
                                  if (ends_statement(yyextra, TOKEN)) END_STATEMENT(0);
                                  RETURN_TEXT(COMMENT, TOKEN);
                                }
  {string}|{open_string}        { check_string(yyextra, TOKEN); RETURN_TEXT(TEXT, TOKEN); }
  {character}|\/|\\[@\\]?       RETURN_TEXT(TEXT, TOKEN);
  {control}                     {
                                  Reader *reader = yyextra->reader;
                                  reader_fail(reader, &binary_input, reader_blame(reader, TOKEN),
                                              "byte 0x%02x: this is not assembly text", yytext[0]);
                                  END_STATEMENT(0);
                                }
  <<EOF>>                       {
                                  BEGIN_HEAD;
                                  yyextra->resume = yyextra->text + yyextra->length;
                                  RETURN_TEXT(LAST_TEXT, ((Text){yyextra->resume, 0}));
                                }
}

%%

static void start_at(const char *place, size_t piece, yyscan_t scanner) {
  struct yyguts_t *yyg = scanner;
  yyextra->scanned = yyextra->copied = place;
  yyextra->piece = piece;
  if (YY_CURRENT_BUFFER) yy_flush_buffer(YY_CURRENT_BUFFER, scanner);
}

// Flex keeps a NUL after the last token, and the character that stood there aside.
static void skip_to(const char *place, yyscan_t scanner) {
  struct yyguts_t *yyg = scanner;
  Input *input = yyextra;
  if (place > input->copied) {
    start_at(place, (size_t)(place - input->copied) < input->piece ? input->piece : FIRST_PIECE, scanner);
    return;
  }
  *yyg->yy_c_buf_p = yyg->yy_hold_char;
  yyg->yy_c_buf_p += place - input->scanned;
  yyg->yy_hold_char = *yyg->yy_c_buf_p;
  input->scanned = place;
}

static void start_input(Input *input, void **scanner) {
  if (!*scanner && yylex_init(scanner)) abort();
  struct yyguts_t *yyg = *scanner;
  yyset_extra(input, *scanner);
  start_at(input->text, FIRST_PIECE, *scanner);
  BEGIN_HEAD;
}

void scan_statements(Input *input, void **scanner) {
  start_input(input, scanner);
  (void)statement_parse(*scanner, input);
}

// The first token of a line that opens with a letter has no effect on the reader.
bool scan_is_plain_line(Reader *reader, Text line, void **scanner) {
  Input input = {reader, .text = line.start, .length = line.length + 1}; // or flex would scan it twice
  YYSTYPE value;
  start_input(&input, scanner);
  return yylex(&value, *scanner) == PLAIN_LINE;
}

void scanner_free(void *scanner) { yylex_destroy(scanner); }
