#include "support/thread.h"

#include <sched.h>

static cpu_set_t allowed_processors(void) {
  cpu_set_t processors = {0};
  (void)sched_getaffinity(0, sizeof processors, &processors);
  return processors;
}

size_t processors_available(void) {
  cpu_set_t processors = allowed_processors();
  return CPU_COUNT(&processors) ? (size_t)CPU_COUNT(&processors) : 1;
}

// Linux often starts a thread on its maker's processor, and takes a good part of our whole run to move it.
bool thread_start(pthread_t *thread, void *(*run)(void *), void *context) {
  enum { STACK_SIZE = 8 << 20 };
  cpu_set_t all = allowed_processors(), others = all;
  CPU_CLR(sched_getcpu(), &others);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  int error = pthread_create(thread, &attributes, run, context);
  pthread_attr_destroy(&attributes);
  if (!error) pthread_setaffinity_np(*thread, sizeof all, &all);
  return !error;
}
