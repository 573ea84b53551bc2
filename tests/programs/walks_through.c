// Returns 0 if libgcc's unwinder, from a callback of `subject`, reaches both of its callers.
#include <unwind.h>

void subject(void (*callback)(void));
int main(void);

static int found;

// It has no frame pointer, so a wrong stack pointer shows in its caller.
__attribute__((noinline)) static int middle(void (*callback)(void)) {
  subject(callback);
  return found;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
  (void)unused;
  _Unwind_Ptr function = _Unwind_GetRegionStart(context);
  found += function == (found ? (_Unwind_Ptr)main : (_Unwind_Ptr)middle);
  return _URC_NO_REASON;
}

static void walk(void) { _Unwind_Backtrace(visit, 0); }

int main(void) { return middle(walk) != 2; }
