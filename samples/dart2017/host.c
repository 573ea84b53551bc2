// A tiny runtime for snapshot.s. It finds the functions by walking their headers, and exits with 0 if
// the image computes fibonacci(6).
#include <stdint.h>

enum { HEADER_WORDS = 4, ALIGNMENT_WORDS = 4, FUNCTION_COUNT = 6, INVOKE_STUB = 0, DART_MAIN = 5 };

typedef struct Thread {
  uintptr_t stack_limit;
  void (*runtime)(struct Thread *);
  uint64_t *heap_top, *heap_end;
} Thread;

typedef long Invoke(uintptr_t entry, Thread *thread, const uintptr_t *pool, long argument);

extern const uint64_t image[] __asm__("_kDartVmSnapshotInstructions");

static uint64_t heap[16];

// Makes room in the heap at the first call, and ends the stack checks' failures at the second.
static void runtime(Thread *thread) {
  if (thread->heap_end != heap) thread->stack_limit = 0;
  thread->heap_end = heap + 16;
}

int main(void) {
  uintptr_t pool[FUNCTION_COUNT];
  const uint64_t *header = image + HEADER_WORDS;
  for (int i = 0; i < FUNCTION_COUNT; i++) {
    uint64_t words = (header[1] + 7) / 8;
    pool[i] = (uintptr_t)(header + HEADER_WORDS);
    header += HEADER_WORDS + (words + ALIGNMENT_WORDS - 1) / ALIGNMENT_WORDS * ALIGNMENT_WORDS;
  }
  Thread thread = {UINTPTR_MAX, runtime, heap, heap};
  return ((Invoke *)pool[INVOKE_STUB])(pool[DART_MAIN], &thread, pool, 6) != 8;
}
