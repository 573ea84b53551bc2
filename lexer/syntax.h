// How a target's assembler splits text. `/* */`, `//`, and `#` at the start of a line are comments
// everywhere.
#ifndef LEXER_SYNTAX_H
#define LEXER_SYNTAX_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  COMMENTS_HASH,      // x86, MIPS, RISC-V, s390x
  COMMENTS_AT,        // ARM
  COMMENTS_SLASHES,   // AArch64
  COMMENTS_SEMICOLON, // Apple's arm64, where `%%` separates statements
} CommentStyle;

typedef struct {
  CommentStyle comments;
  bool dollar_is_immediate;
  uint8_t word_directive_size; // of `.word`
  bool align_counts_bytes;     // `.align 8` means 8 bytes, not 2^8
  // Besides name characters, those between which a blank separates macro arguments. May be NULL.
  const char *extra_name_characters;
  const char *private_prefix; // of labels that never reach the object file, besides `.L`; may be NULL
} Syntax;

static inline const char *syntax_comment(const Syntax *syntax) {
  static const char openings[][3] = {
      [COMMENTS_HASH] = "#", [COMMENTS_AT] = "@", [COMMENTS_SLASHES] = "//", [COMMENTS_SEMICOLON] = ";"};
  return openings[syntax->comments];
}

static inline const char *syntax_separator(const Syntax *syntax) {
  return syntax->comments == COMMENTS_SEMICOLON ? " %% " : "; ";
}

#endif
