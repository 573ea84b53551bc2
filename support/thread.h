#ifndef SUPPORT_THREAD_H
#define SUPPORT_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// Those that this process may run on.
size_t processors_available(void);

// The thread has a stack as large as a main thread's, and starts on another processor than the caller's.
bool thread_start(pthread_t *thread, void *(*run)(void *), void *context);

#endif
