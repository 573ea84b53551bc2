// Command lines as lists of words.
#ifndef CLI_WRAPPER_WORDS_H
#define CLI_WRAPPER_WORDS_H

#include "support/buffer.h"

typedef VECTOR(char *) Words;

// A string that lives as long as the arena.
__attribute__((format(printf, 2, 3))) char *word_format(Arena *arena, const char *format, ...);

// Appends the words of `text`, quoted as in a response file.
void words_split(Words *words, Text text, Arena *arena);

// Appends `word`, or the words of the response file that `@FILE` names.
void words_expand(Words *words, char *word, Arena *arena);

// The list with a NULL after it, for exec.
char **words_terminated(Words *words);

// Whether words[*index] is `name`, with a value: `name VALUE`, `name=VALUE` or, for a one-letter name,
// `nameVALUE`. If so, returns the value and leaves *index at the last word taken.
char *words_option(const Words *words, size_t *index, const char *name);

#endif
