// Runs the image, and prints the stack from its deepest call.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>

enum { DEEPEST = 6 };

long formula(long x);                       // in the image
long twice(long (*function)(long), long x); // in twice.s
long trace(long x);

long trace(long x) {
  void *frames[DEEPEST];
  int count = backtrace(frames, DEEPEST);
  for (int i = 0; i < count; i++) {
    Dl_info place = {0};
    (void)dladdr(frames[i], &place);
    printf("%s%s", i ? " < " : "", place.dli_sname ? place.dli_sname : "?");
  }
  puts("");
  return x;
}

int main(void) {
  printf("%ld\n", twice(formula, 1));
  return 0;
}
