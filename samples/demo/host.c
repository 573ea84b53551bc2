// Calls into the image, which calls back for a backtrace.
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FRAMES = 16 };

void parse_request(void (*callback)(void));

void print_backtrace(void) {
  void *frames[MAX_FRAMES];
  int count = backtrace(frames, MAX_FRAMES);
  for (int i = 0; i < count; i++) {
    Dl_info symbol;
    const char *name = dladdr(frames[i], &symbol) && symbol.dli_sname ? symbol.dli_sname : "??";
    printf("  #%d %s\n", i, name);
    if (strcmp(name, "main") == 0) return;
  }
  puts("  (the rest of the stack is lost)");
}

int main(void) {
  parse_request(print_backtrace);
  return 0;
}
