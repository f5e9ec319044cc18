#include "task/task.h"

#include <errno.h>
#include <glib.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

struct Task {
    char *name;
    atomic_bool cancelled;
    atomic_int cancel_descriptor; // made on first use: most tasks never wait on a socket
    // Not a condition variable, whose sleeper would wake only to wait for its waker's lock.
    sem_t bell;
    atomic_bool woken; // the bell has been rung, or is about to be
    pthread_mutex_t lock;
    CancelWatch *watches;
};

Deadline clock_now(void) {
    return g_get_monotonic_time();
}

Deadline deadline_after(int64_t micros) {
    Deadline now = clock_now();
    return micros < DEADLINE_NEVER - now ? now + micros : DEADLINE_NEVER;
}

static struct timespec as_timespec(Deadline deadline) {
    return (struct timespec){deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000};
}

void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, Deadline deadline) {
    struct timespec until = as_timespec(deadline);
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

Task *task_new(const char *name) {
    Task *task = g_new0(Task, 1);
    task->name = g_strdup(name);
    task->cancel_descriptor = -1;
    pthread_mutex_init(&task->lock, NULL);
    sem_init(&task->bell, false, 0);
    return task;
}

void task_free(Task *task) {
    task_close_descriptor(task);
    sem_destroy(&task->bell);
    pthread_mutex_destroy(&task->lock);
    g_free(task->name);
    g_free(task);
}

const char *task_name(const Task *task) {
    return task->name;
}

void task_cancel(Task *task) {
    pthread_mutex_lock(&task->lock);
    task->cancelled = true;
    if (task->cancel_descriptor >= 0)
        eventfd_write(task->cancel_descriptor, 1);
    for (CancelWatch *watch = task->watches; watch; watch = watch->next)
        watch->notify(watch->argument);
    task_wake(task);
    pthread_mutex_unlock(&task->lock);
}

bool task_is_cancelled(const Task *task) {
    return task->cancelled;
}

void task_resume(Task *task) {
    pthread_mutex_lock(&task->lock);
    task->cancelled = false;
    eventfd_t count;
    if (task->cancel_descriptor >= 0)
        eventfd_read(task->cancel_descriptor, &count);
    pthread_mutex_unlock(&task->lock);
}

void task_watch(Task *task, CancelWatch *watch) {
    pthread_mutex_lock(&task->lock);
    watch->next = task->watches;
    task->watches = watch;
    if (task->cancelled)
        watch->notify(watch->argument);
    pthread_mutex_unlock(&task->lock);
}

void task_unwatch(Task *task, CancelWatch *watch) {
    pthread_mutex_lock(&task->lock);
    CancelWatch **place = &task->watches;
    while (*place != watch)
        place = &(*place)->next;
    *place = watch->next;
    pthread_mutex_unlock(&task->lock);
}

void task_park(Task *task, Deadline deadline) {
    struct timespec until = as_timespec(deadline);
    while (!task->cancelled) {
        if (sem_clockwait(&task->bell, CLOCK_MONOTONIC, &until) == 0) {
            task->woken = false;
            return;
        }
        if (errno != EINTR)
            return;
    }
}

void task_wake(Task *task) {
    if (!atomic_exchange(&task->woken, true))
        sem_post(&task->bell);
}

int task_cancel_descriptor(Task *task) {
    if (task->cancel_descriptor < 0) {
        pthread_mutex_lock(&task->lock);
        if (task->cancel_descriptor < 0)
            task->cancel_descriptor = eventfd(task->cancelled, EFD_CLOEXEC | EFD_NONBLOCK);
        pthread_mutex_unlock(&task->lock);
    }
    return task->cancel_descriptor;
}

void task_close_descriptor(Task *task) {
    pthread_mutex_lock(&task->lock);
    if (task->cancel_descriptor >= 0)
        close(task->cancel_descriptor);
    task->cancel_descriptor = -1;
    pthread_mutex_unlock(&task->lock);
}
