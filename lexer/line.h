// Finds the text by which a line is looked up among those that were scanned before.
#ifndef LEXER_LINE_H
#define LEXER_LINE_H

#include "lexer/data_run.h"
#include "lexer/syntax.h"

// Gives the line, from past its indentation, without its comment, and returns the start of the next. NULL for
// a line that cannot be an instruction, or whose end only the scanner can find. The text must be padded.
static inline const char *line_take(const char *line, const Syntax *syntax, Text *text) {
  if (*line < 'A') return NULL;
  const char *comment = syntax_comment(syntax);
  const char *stop = line_find_stop(line, comment[0]);
  *text = text_trim(text_between(line, stop));
  if (*stop == comment[0] && is_blank(stop[-1]) && (!comment[1] || stop[1] == comment[1]))
    stop = strchrnul(stop, '\n');
  return *stop == '\n' ? stop + 1 : NULL;
}

#endif
