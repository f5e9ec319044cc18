#include "bindings/signals.h"

#include "task/thread.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Microseconds in which two signals are one: timeout(1) signals the process and then its group.
enum { ECHO_TIME = 100 * 1000 };

// A job may finish its work after the reader of its output has gone, but not print for ever.
enum { MOST_LOST_WRITES = 1000 * 1000, LONGEST_LOSS = 60 * 1000 * 1000 };

// A handler passes each signal to the thread. Blocking them for sigwait would be shorter, but the
// programs that a script starts would inherit the mask.
static struct {
    pthread_t thread;
    sem_t arrived;
    _Atomic int latest, hangups;
    _Atomic bool ask_to_end, stopped;
    _Atomic int lost_writes;
    _Atomic Deadline loss_ends;
    Task *task;
    void (*last_act)(void);
} signals;

static void pass_to_thread(int number) {
    int saved = errno;
    signals.latest = number;
    if (number != SIGINT)
        signals.ask_to_end = true;
    sem_post(&signals.arrived);
    errno = saved;
}

// Unlike SIG_IGN, this is not inherited either.
static void do_nothing(int number) {
    (void)number;
}

// The signal may as well be a socket's.
static void count_lost_write(int number) {
    int saved = errno;
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (!signals.ask_to_end && poll(&output, 1, 0) > 0) {
        if (signals.lost_writes++ == 0)
            signals.loss_ends = deadline_after(LONGEST_LOSS);
        if (signals.lost_writes > MOST_LOST_WRITES || clock_now() > signals.loss_ends)
            pass_to_thread(number);
    }
    errno = saved;
}

static void handle(int number, void (*handler)(int)) {
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

static void end_process(int number) {
    signals.last_act();
    handle(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    raise(number);
}

static void *take_signals(void *unused) {
    Deadline echo_ends = 0;
    while (TEMP_FAILURE_RETRY(sem_wait(&signals.arrived)) == 0 && !signals.stopped) {
        if (!task_is_cancelled(signals.task)) {
            echo_ends = deadline_after(ECHO_TIME);
            task_cancel(signals.task);
        } else if (clock_now() > echo_ends) {
            end_process(signals.latest);
        }
    }
    return unused;
}

bool signals_start(Task *task, void (*last_act)(void), Error *error) {
    signals.task = task;
    signals.last_act = last_act;
    sem_init(&signals.arrived, 0, 0);
    if (!thread_start(&signals.thread, take_signals, NULL, error))
        return false;
    handle(SIGPIPE, count_lost_write);
    handle(SIGXFSZ, do_nothing); // a file at its limit is then an error, as a full disk is
    handle(SIGINT, pass_to_thread);
    handle(SIGTERM, pass_to_thread);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) // under nohup(1) it is
        handle(SIGHUP, pass_to_thread);
    return true;
}

void signals_stop(void) {
    signals.stopped = true;
    sem_post(&signals.arrived);
    pthread_join(signals.thread, NULL);
}

static void count_hangup(int number) {
    (void)number;
    int saved = errno;
    eventfd_write(signals.hangups, 1);
    errno = saved;
}

int signals_count_hangups(void) {
    signals.hangups = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    handle(SIGHUP, count_hangup);
    handle(SIGPIPE, do_nothing); // a server outlives the reader of its log
    return signals.hangups;
}

bool signals_ask_to_end(void) {
    return signals.ask_to_end;
}
