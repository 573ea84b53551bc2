// Calls widely into the C library, whose code is then the subject: compiled, hand-written and all.
#include <math.h>
#include <regex.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static jmp_buf context;
static volatile double angle = 1e22;

static int compare(const void *left, const void *right) { return strcmp(left, right); }

__attribute__((noinline)) static void leave(void) { longjmp(context, 1); }

int main(void) {
  char words[][8] = {"pear", "fig", "apple", "lime"};
  char line[200];
  qsort(words, 4, sizeof *words, compare);
  snprintf(line, sizeof line, "%2$-8s %1$#x %3$.12g %4$Lf", 255, words[0], sin(angle) + pow(angle, 0.3),
           2.5L);
  regex_t pattern;
  if (regcomp(&pattern, "^ap+le +0x(f|e)+", REG_EXTENDED)) return 1;
  int status = regexec(&pattern, line, 0, NULL, 0);
  regfree(&pattern);
  if (!setjmp(context)) leave();
  time_t moment = (time_t)strtod("8.64e4", NULL);
  strftime(line, sizeof line, "%Y %b %d", gmtime(&moment));
  return status || !strstr(line, "Jan 02");
}
