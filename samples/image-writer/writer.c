// A tiny AOT compiler. Like the real ones, it writes x86-64 code as data, with no unwind tables or sizes.
//
// Each line of standard input is a name and a formula in reverse Polish, such as `square x x *`. A word is
// `x`, a number, `+`, `*`, or a function of one argument. The formula's stack is the machine's.
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1024 };

static const char blanks[] = " \t\n";

// Nothing is left on the stack but the return address, rbx and `depth` values.
static void write_call(const char *name, int depth) {
  puts(".byte 0x5f");                // pop %rdi
  if (depth % 2) puts(".byte 0x50"); // push %rax, to align the stack
  printf(".byte 0xe8\n.long %s - . - 4\n", name);
  if (depth % 2) puts(".byte 0x59"); // pop %rcx
}

// Returns the new depth of the stack.
static int write_word(const char *word, int depth) {
  if (!strcmp(word, "x")) {
    puts(".byte 0x53"); // push %rbx
    return depth + 1;
  }
  if (isdigit((unsigned char)*word)) {
    printf(".byte 0x68\n.long %ld\n", strtol(word, NULL, 10)); // push $number
    return depth + 1;
  }
  int operands = strchr("+*", *word) ? 2 : 1;
  if (depth < operands) errx(1, "%s lacks an operand", word);
  if (*word == '+') puts(".byte 0x59, 0x58, 0x48, 0x01, 0xc8");            // pop %rcx; pop %rax; add
  else if (*word == '*') puts(".byte 0x59, 0x58, 0x48, 0x0f, 0xaf, 0xc1"); // pop %rcx; pop %rax; imul
  else write_call(word, depth - 1);
  puts(".byte 0x50"); // push %rax
  return depth - operands + 1;
}

static void write_function(char *line) {
  const char *name = strtok(line, blanks);
  if (!name) return;
  printf(".globl %s\n%s:\n", name, name);
  puts(".long 0xfb894853"); // push %rbx; mov %rdi, %rbx
  int depth = 0;
  for (const char *word; (word = strtok(NULL, blanks));) depth = write_word(word, depth);
  if (depth != 1) errx(1, "%s leaves %d values", name, depth);
  puts(".byte 0x58, 0x5b, 0xc3"); // pop %rax; pop %rbx; ret
}

int main(void) {
  puts(".text");
  for (char line[LONGEST_LINE]; fgets(line, sizeof line, stdin);) write_function(line);
  puts(".section .note.GNU-stack, \"\", @progbits");
  return fflush(stdout) != 0;
}
