// Turns text into the statements that the assembler would act on: comments go, macros, repetitions and
// includes are expanded, and false conditionals are dropped.
#ifndef LEXER_READER_H
#define LEXER_READER_H

#include "lexer/data_run.h"
#include "lexer/diagnostic.h"
#include "lexer/syntax.h"
#include "support/table.h"

#ifndef EXPANSION_LIMIT_DIVISOR
#define EXPANSION_LIMIT_DIVISOR 1
#endif

enum {
  MAX_NESTING = 1000, // of macros, repetitions and includes together
  MAX_EXPANDED_STATEMENTS = 5000000 / EXPANSION_LIMIT_DIVISOR,
  MAX_EXPANDED_SIZE = (128 << 20) / EXPANSION_LIMIT_DIVISOR,
};

typedef enum {
  STATEMENT_OPERATION,
  STATEMENT_LABEL,
  STATEMENT_ASSIGNMENT,
  STATEMENT_DATA,       // a run of data lines
  STATEMENT_UNEXPANDED, // a whole `.rept` block that is not expanded
} StatementKind;

typedef struct {
  StatementKind kind;
  Text text;       // all of it, with any comment inside blanked
  Text word;       // the mnemonic, the directive, or the name being defined
  Text arguments;  // or the assigned expression
  uint32_t offset; // of `text`: see source_text()
  bool lasting;    // `text` stays where it is
  const DataRun *run;
} Statement;

static inline uint32_t statement_offset(const Statement *statement, const char *place) {
  return statement->offset + (uint32_t)(place - statement->text.start);
}

// Whoever takes the statements, and knows the symbols.
typedef struct {
  void *context;
  // True if the statement makes or places bytes, or changes the section.
  bool (*accept)(void *context, const Statement *statement);
  // Accepts the text if it has lately had the very same as an instruction; only `text` and `offset` are set.
  bool (*recall)(void *context, const Statement *statement);
  // False where the value is beyond us.
  bool (*evaluate)(void *context, Text expression, uint32_t offset, int64_t *value);
  bool (*is_defined)(void *context, Text name);
} Consumer;

typedef enum { RUNS_NONE, RUNS_CONVERT, RUNS_SKIP, RUNS_SKIP_WITH_NAMES } RunPolicy;

// One piece of text being scanned: the file, an included file, or an expansion.
typedef struct {
  struct Reader *reader;
  const char *text; // followed by SOURCE_PADDING
  size_t length;
  Location location;   // of `counted`
  const char *counted; // how far lines are counted
  bool one_line;       // inside a macro, everything counts as the line of the call
  const char *resume;  // just past the last statement
  // The scanner works on a copy, a piece at a time, but its tokens point into `text`.
  const char *token, *scanned, *copied;
  size_t piece;
} Input;

typedef struct {
  enum { BRANCH_TAKEN, BRANCH_WAITING, BRANCH_DONE, BRANCH_UNKNOWN } state;
  uint32_t offset;
} Conditional;

typedef enum { BLOCK_NONE, BLOCK_MACRO, BLOCK_REPT, BLOCK_IRP, BLOCK_IRPC } BlockKind;

// A `.macro` or repetition whose end is being looked for.
typedef struct {
  BlockKind kind;
  size_t depth;
  Text header;
  const char *start, *body;
  uint32_t offset;                   // for diagnostics
  Location start_location, location; // of `start` and `body`
} OpenBlock;

typedef struct Reader {
  Source *source;
  Diagnostics *diagnostics;
  const Syntax *syntax;
  bool big_endian;
  Consumer consumer;
  const char *const *include_directories;
  size_t include_directory_count;

  // The consumer keeps these true to the current section.
  RunPolicy runs;
  bool reads_mentions; // data that names a symbol is not skipped
  ByteVector *code_bytes;

  Input *input;
  size_t depth;
  VECTOR(void *) scanners; // one for each depth
  DataRun run;
  Buffer blanked; // a statement with a comment inside
  bool leaving;   // the innermost expansion, by `.exitm`
  bool stopped;   // by `.end` or an error

  VECTOR(Conditional) conditionals;
  size_t false_conditionals, unknown_conditionals;

  Table macros;
  bool has_dotted_macro, alternate_macros;
  uint32_t macro_definitions, macro_calls, local_names;
  OpenBlock block;
  Arena call_arena; // for one call's arguments

  Expansion expansion; // the outermost, while depth > 0
  Location flat_location;
  size_t expanded_statements, expanded_size;

  struct {
    Table defines;
    bool has_if, has_tight_if, has_include;
    uint32_t if_offset, include_offset;
  } cpp;
  Arena arena;
} Reader;

// Reads the whole of the source. The fields above `runs` must be set, and the rest zero.
void reader_run(Reader *reader);
void reader_free(Reader *reader);

// The rest is for the scanner, the grammar and the other files of this folder.

// A statement's arguments, as far as they are read.
typedef struct {
  const char *start, *end;
  bool has_comment; // between `start` and `end`
  bool ends_in_comment;
} Span;

void reader_take(Input *input, StatementKind kind, Text word, Span arguments);
void reader_take_line(Input *input, Text line);
void reader_take_run(Input *input, Text text);
void reader_take_line_comment(Input *input, Text comment);

// Passes on the lines from here that the consumer knows by heart, or passes over debug data; returns the end.
const char *reader_take_known_lines(Input *input);

// Tries to read a run of data lines at `opening`, and returns its end.
const char *reader_find_run(Input *input, Text opening, uint8_t width);

// Outside code, passes over lines of data; returns the start of the first other line.
const char *reader_skip_data(const Reader *reader, const char *line);

// Scans nested text, which must be followed by SOURCE_PADDING.
void reader_read_nested(Reader *reader, Text contents, Location location, bool one_line);

// Reports an error at a statement, and stops.
__attribute__((format(printf, 4, 5))) void reader_fail(Reader *reader, const Problem *problem,
                                                       uint32_t offset, const char *format, ...);

// Counts work against the limits on expansion; false, after an error, past them.
bool reader_charge(Reader *reader, size_t statements, size_t size);

// The offset for a diagnostic about text in the current input.
uint32_t reader_blame(Reader *reader, Text text);

// The offset of the statement, or of the outermost expansion that it is in.
uint32_t reader_outermost_offset(const Reader *reader, const Statement *statement);

Location input_locate(Input *input, const char *place);

// Runs the grammar over one input.
void scan_statements(Input *input, void **scanner);

// Whether a whole line that opens with a letter holds one statement with arguments, and at most a comment.
// The text must be padded. The reader needs only its syntax.
bool scan_is_plain_line(Reader *reader, Text line, void **scanner);

void scanner_free(void *scanner);

#endif
