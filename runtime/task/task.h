// A task is one thing that runs: a script, a command, a pool's keeper. Every blocking call is made
// on behalf of one, and wakes when it is cancelled.
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdint.h>

// Microseconds on the monotonic clock.
typedef int64_t Deadline;
#define DEADLINE_NEVER INT64_MAX

Deadline clock_now(void);
Deadline deadline_after(int64_t micros);

// pthread_cond_wait with a deadline, for the few threads that sleep on no task's behalf.
void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, Deadline deadline);

typedef struct Task Task;

Task *task_new(const char *name);
void task_free(Task *task);
const char *task_name(const Task *task);

// From any thread, but not from a signal handler. It holds until task_resume.
void task_cancel(Task *task);
bool task_is_cancelled(const Task *task);

// Lifts a cancellation, as the REPL does before its next line.
void task_resume(Task *task);

// For a call that blocks where no wait of ours can wake it. `notify` runs on the cancelling
// thread, or here and now if the task is cancelled already, and must not block. Once
// task_unwatch has returned, it is not running and will not run.
typedef struct CancelWatch {
    void (*notify)(void *argument);
    void *argument;
    struct CancelWatch *next;
} CancelWatch;

void task_watch(Task *task, CancelWatch *watch);
void task_unwatch(Task *task, CancelWatch *watch);

// Sleeps until task_wake, a cancellation or the deadline. A wake that came first is not lost, so
// callers loop on their own condition.
void task_park(Task *task, Deadline deadline);
void task_wake(Task *task);

// A descriptor that is readable while the task is cancelled; -1 if the process has none to spare.
int task_cancel_descriptor(Task *task);

// Gives that descriptor back, for a task that has ended but is still referred to.
void task_close_descriptor(Task *task);
