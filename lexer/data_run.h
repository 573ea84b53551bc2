// Runs of data lines, which are most of an image writer's text, taken as one token.
#ifndef LEXER_DATA_RUN_H
#define LEXER_DATA_RUN_H

#include "lexer/number.h"

typedef struct {
  Text text; // from the first directive to the last value
  uint32_t byte_count;
  uint32_t stride; // the distance between values, or 0 if it varies
  uint8_t width;
} DataRun;

// Converts the lines that open just as `opening` does (indentation, directive, blanks) and hold plain numbers
// only. Returns the start of the first other line.
const char *data_run_convert(Text opening, uint8_t width, bool big_endian, ByteVector *bytes, DataRun *run);

// Passes over lines that only hold data, unread; with `private_names`, over lines that only define a private
// name too; with `stops_at_symbols`, only over data that names no other symbol. Returns the start of the
// first other line.
const char *data_run_skip(const char *line, char separator, bool private_names, bool stops_at_symbols);

// The first character that is `separator`, ends the line, or could be part of a long comment's opening.
static inline const char *line_find_stop(const char *text, char separator) {
  typedef char Lanes __attribute__((vector_size(16)));
  for (;; text += sizeof(Lanes)) {
    Lanes lanes;
    memcpy(&lanes, text, sizeof lanes);
    Lanes stops = (Lanes)((lanes == '\n') | (lanes == separator) | (lanes == '*') | (lanes == '\0'));
    uint64_t halves[2];
    memcpy(halves, &stops, sizeof halves);
    if (halves[0]) return text + __builtin_ctzll(halves[0]) / 8;
    if (halves[1]) return text + 8 + __builtin_ctzll(halves[1]) / 8;
  }
}

// A place in a converted run, for splitting it.
typedef struct {
  const char *lead; // where the value's share of the text starts: at its directive, or at the comma before it
  const char *end;
  bool closes_statement;
  uint32_t index;
} RunCursor;

// Moves forward to a value. A zeroed cursor stands before the first.
void data_run_seek(Text run, uint32_t stride, uint32_t index, RunCursor *cursor);

#endif
