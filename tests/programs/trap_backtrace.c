// Runs `subject` under the trap flag, and at each instruction has libgcc walk the stack through the signal
// frame. Prints how many walks were made and how many did not arrive here, with this frame's stack pointer.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100 };

int subject(void);
int main(void);

static uintptr_t stack_in_main;
static volatile int is_running, walks, lost;

static _Unwind_Reason_Code find_main(struct _Unwind_Context *context, void *stack) {
  if (_Unwind_GetRegionStart(context) != (uintptr_t)main) return _URC_NO_REASON;
  *(uintptr_t *)stack = _Unwind_GetCFA(context);
  return _URC_END_OF_STACK;
}

__attribute__((noinline)) static uintptr_t walk(void) {
  uintptr_t stack = 0;
  _Unwind_Backtrace(find_main, &stack);
  return stack;
}

static void on_trap(int number) {
  (void)number;
  if (!is_running) return;
  walks++;
  if (walk() != stack_in_main) lost++;
}

__attribute__((noinline)) static void set_flags(uintptr_t flags) { __writeeflags(flags); }

int main(void) {
  struct sigaction action = {.sa_handler = on_trap};
  sigaction(SIGTRAP, &action, NULL);
  stack_in_main = walk();
  set_flags(TRAP_FLAG);
  is_running = 1;
  int status = subject();
  is_running = 0;
  set_flags(0);
  printf("%d %d\n", walks, lost);
  return status;
}
