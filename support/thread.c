#include "support/thread.h"

#include <sched.h>

size_t processors_available(void) {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) ? 1 : (size_t)CPU_COUNT(&processors);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *context) {
  enum { STACK_SIZE = 8 << 20 };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  int error = pthread_create(thread, &attributes, run, context);
  pthread_attr_destroy(&attributes);
  return !error;
}
