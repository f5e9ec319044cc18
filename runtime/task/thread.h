// Starts the process's threads.
#pragma once

#include "base/error.h"

#include <pthread.h>

// The thread starts with every signal blocked, so that only the host decides who takes them.
// Fails with ERR_LIMIT.
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, Error *error);

// When the calling thread is woken, it no longer pushes its waker off the processor. Threads that
// hand small pieces of work back and forth then do several in a row. The threads and programs that
// it starts inherit that, which costs them no share of the processor.
void thread_prefer_throughput(void);
