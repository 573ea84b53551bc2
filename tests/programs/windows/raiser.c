// Raises an exception beneath `subject` and handles it above. main returns 42 if the handler was reached.
#include <windows.h>

void subject(int);

void callee(void) { RaiseException(0xe0000001, 0, 0, NULL); }

// Nothing is left to chance if the search goes astray.
static LONG CALLBACK give_up(EXCEPTION_POINTERS *exception) {
  (void)exception;
  ExitProcess(2);
}

int main(void) {
  SetUnhandledExceptionFilter(give_up);
  __try {
    subject(1);
  } __except (GetExceptionCode() == 0xe0000001) {
    return 42;
  }
  return 1;
}
