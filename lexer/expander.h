// The reader's parts: conditionals, macros and repetitions, flat expansions, and cpp's leavings.
#ifndef LEXER_EXPANDER_H
#define LEXER_EXPANDER_H

#include "lexer/reader.h"

// conditional.c: acts on a directive of the `.if` family, named in lower case; false for any other.
bool conditional_take(Reader *reader, Text name, Statement *statement);
void conditional_check_closed(Reader *reader, size_t outer_count);

// macro.c
typedef struct Macro Macro;
bool macro_take_directive(Reader *reader, Text name, Statement *statement);
const Macro *macro_find(const Reader *reader, Text name);
void macro_call(Reader *reader, const Macro *macro, const Statement *statement);
void block_collect(Reader *reader, Text name, const Statement *statement);
void block_check_closed(Reader *reader);

// substitute.c
typedef struct {
  Text name, value;
} Binding;

// Drops the blanks that the assembler drops before it splits arguments.
// `extra` is as Syntax.extra_name_characters.
Text squeeze_blanks(const char *extra, Text arguments, Arena *arena);

// Cuts one argument and its separator off squeezed text.
Text take_argument(Reader *reader, Text *rest, Arena *arena);

// Appends `body` with the parameters replaced.
void substitute(Reader *reader, Text body, const Binding *bindings, size_t count, Buffer *result);

// flat.c: an outermost expansion spans from one statement to another, which may be the same.
void flat_open(Reader *reader, const char *start, Location location);
void flat_close(Reader *reader, const char *end);

// Gives a statement its offset; inside an expansion, by writing it down.
void flat_place(Reader *reader, Statement *statement);

// Hands a statement to the consumer.
void flat_deliver(Reader *reader, Statement *statement);

// Writes down text of several lines, such as a macro's definition.
void flat_write_lines(Reader *reader, Text lines, Location location);

// include.c
void include_file(Reader *reader, const Statement *statement);

// cpp.c: finds text that plainly still needs the C preprocessor.
void cpp_check_comment(Reader *reader, Text comment);
void cpp_check_statement(Reader *reader, const Statement *statement);

#endif
