#include "task/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAM_COUNT = 3, LONGEST_NAP_MS = 50 };

// Each array is indexed by the child's descriptor, and has -1 for what is not open.
typedef struct Child {
    pid_t id;
    int theirs[STREAM_COUNT], ours[STREAM_COUNT];
} Child;

static void close_all(int descriptors[static STREAM_COUNT]) {
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
        descriptors[i] = -1;
    }
}

// A file in memory, where a pipe could fill up or break.
static bool open_input(Child *child, const Process *process) {
    int file = child->theirs[STDIN_FILENO] = memfd_create("input", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && done < process->input_size;) {
        ssize_t size = pwrite(file, process->input + done, process->input_size - done, (off_t)done);
        if (size < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(size, 0);
    }
    return file >= 0;
}

static bool open_output(Child *child, int stream) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    child->ours[stream] = ends[0];
    child->theirs[stream] = ends[1];
    return true;
}

// Returns 0 or an errno.
static int spawn(Child *child, const char *const *arguments, const char *folder) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, child->theirs[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions, STREAM_COUNT);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);

    sigset_t none, all;
    sigemptyset(&none);
    memset(&all, 0xff, sizeof all); // sigfillset spares glibc's own two, which would stay ignored
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    signal(SIGCHLD, SIG_DFL); // if whoever started us ignores it, the status would be thrown away
    int problem = posix_spawnp(&child->id, arguments[0], &actions, &attributes,
                               (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static bool explain_no_start(const char *program, int problem, Error *error) {
    bool missing = problem == ENOENT || problem == ENOTDIR || problem == ENAMETOOLONG;
    // A whole command line in the program's place may hold a secret.
    int first_word = (int)strcspn(program, " ");
    if (missing && program[first_word])
        return fail(error, ERR_NOT_FOUND,
                    "there is no program \"%.*s ...\"; no shell splits the text, so give each "
                    "argument on its own",
                    first_word, program);
    if (missing)
        return fail(error, ERR_NOT_FOUND, "there is no program \"%s\"%s", program,
                    strchr(program, '/') ? ", or no interpreter for it" : " on the PATH");
    bool refused = problem == EACCES || problem == EPERM || problem == ENOEXEC;
    return fail(error, refused ? ERR_ACCESS : ERR_LIMIT, "cannot run \"%s\": %s", program,
                g_strerror(problem));
}

static bool start(Child *child, const Process *process, Error *error) {
    bool ready = open_input(child, process) && open_output(child, STDOUT_FILENO) &&
                 open_output(child, STDERR_FILENO);
    int problem = ready ? spawn(child, process->arguments, NULL) : errno;
    close_all(child->theirs);
    return problem == 0 || explain_no_start(process->arguments[0], problem, error);
}

// Takes what is in the pipe now, so it never blocks. Returns how much that was.
static size_t take_output(const Child *child, int stream, Process *process) {
    GString *text = stream == STDOUT_FILENO ? process->output : process->errors;
    int waiting = 0;
    if (ioctl(child->ours[stream], FIONREAD, &waiting) != 0 || waiting == 0)
        return 0;
    size_t before = text->len;
    g_string_set_size(text, before + (size_t)waiting);
    ssize_t size = read(child->ours[stream], text->str + before, (size_t)waiting);
    g_string_truncate(text, before + (size_t)MAX(size, 0));
    return text->len - before;
}

static bool has_ended(const Child *child, Process *process) {
    int status = 0;
    if (waitpid(child->id, &status, WNOHANG) == 0)
        return false;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return true;
}

// The end of the pipes does not tell the end of the program: it may close them and go on, or leave
// them to a daemon. So that is looked for between naps.
static bool collect(const Child *child, Process *process, Wait wait, Error *error) {
    struct pollfd watched[STREAM_COUNT] = {
        {.fd = wait.task ? task_cancel_descriptor(wait.task) : -1, .events = POLLIN},
        [STDOUT_FILENO] = {.fd = child->ours[STDOUT_FILENO], .events = POLLIN},
        [STDERR_FILENO] = {.fd = child->ours[STDERR_FILENO], .events = POLLIN},
    };
    for (int nap = 1; wait_goes_on(wait, error);) {
        nap = poll(watched, STREAM_COUNT, nap) > 0 ? 1 : MIN(2 * nap, LONGEST_NAP_MS);
        bool ended = has_ended(child, process);
        for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
            if (take_output(child, stream, process) == 0 && watched[stream].revents & POLLHUP)
                watched[stream].fd = -1;
        if (ended)
            return true;
        if (process->output->len + process->errors->len > PROCESS_MAX_OUTPUT)
            return fail(error, ERR_LIMIT, "\"%s\" wrote more than %d MiB, and was killed",
                        process->arguments[0], PROCESS_MAX_OUTPUT >> 20);
    }
    return fail(error, error->code, "\"%s\" was killed: %s", process->arguments[0],
                error->code == ERR_TIMEOUT ? "it did not end in time" : "cancelled");
}

static void kill_group(const Child *child) {
    kill(-child->id, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child->id, NULL, 0));
}

bool process_run(Process *process, Wait wait, Error *error) {
    if (wait.task && task_is_cancelled(wait.task))
        return fail(error, ERR_CANCELLED, "cancelled");
    Child child = {.theirs = {-1, -1, -1}, .ours = {-1, -1, -1}};
    bool started = start(&child, process, error);
    bool ended = started && collect(&child, process, wait, error);
    if (started && !ended)
        kill_group(&child);
    close_all(child.ours);
    return ended;
}

static bool open_input_pipe(Child *child) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    child->theirs[STDIN_FILENO] = ends[0];
    child->ours[STDIN_FILENO] = ends[1];
    return fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0;
}

bool coprocess_start(Coprocess *coprocess, const char *const *arguments, const char *folder,
                     Error *error) {
    Child child = {.theirs = {-1, -1, -1}, .ours = {-1, -1, -1}};
    bool ready = open_input_pipe(&child) && open_output(&child, STDOUT_FILENO) &&
                 open_output(&child, STDERR_FILENO);
    int problem = ready ? spawn(&child, arguments, folder) : errno;
    if (problem == 0) {
        *coprocess = (Coprocess){child.id, child.ours[STDIN_FILENO], child.ours[STDOUT_FILENO],
                                 child.ours[STDERR_FILENO], child.theirs[STDIN_FILENO]};
        child.theirs[STDIN_FILENO] = -1;
    } else {
        close_all(child.ours);
    }
    close_all(child.theirs);
    return problem == 0 || explain_no_start(arguments[0], problem, error);
}

// A shell may end before the program that it runs, which then still has the output open. The child
// is not reaped here, so that no other group can get its number.
static bool is_gone(const Coprocess *coprocess) {
    siginfo_t child = {0};
    waitid(P_PID, (id_t)coprocess->id, &child, WEXITED | WNOHANG | WNOWAIT);
    return child.si_pid != 0 && poll(&(struct pollfd){.fd = coprocess->output}, 1, 0) > 0;
}

static bool ends_within(const Coprocess *coprocess, int seconds) {
    Deadline deadline = deadline_after((int64_t)seconds * G_USEC_PER_SEC);
    for (int nap = 1; !is_gone(coprocess); nap = MIN(2 * nap, LONGEST_NAP_MS)) {
        if (clock_now() >= deadline)
            return false;
        poll(NULL, 0, nap);
    }
    return true;
}

void coprocess_stop(Coprocess *coprocess, bool is_busy) {
    // First, since GT.M can hang if the signal finds it already on its way out.
    if (is_busy)
        kill(-coprocess->id, SIGTERM);
    close(coprocess->input_reader);
    close(coprocess->input);
    if (!is_busy && !ends_within(coprocess, 1))
        kill(-coprocess->id, SIGTERM);
    if (!ends_within(coprocess, 5))
        kill(-coprocess->id, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(coprocess->id, NULL, 0));
    close_all((int[]){-1, coprocess->output, coprocess->errors});
}
