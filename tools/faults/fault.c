// Counts the points, and decides which one strikes.
#include "fault.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name;
    int cause;
    bool changes; // what outlives the process
} points[] = {
    [FILE_CREATE] = {"file.create", ENOSPC, true},
    [FILE_OPEN] = {"file.open", EMFILE, false},
    [FILE_READ] = {"file.read", EIO, false},
    [FILE_WRITE] = {"file.write", ENOSPC, true},
    [FILE_FLUSH] = {"file.flush", ENOSPC, true},
    [FILE_SYNC] = {"file.sync", EIO, false},
    [FILE_TRUNCATE] = {"file.truncate", EIO, true},
    [FILE_RENAME] = {"file.rename", ENOSPC, true},
    [FILE_REMOVE] = {"file.remove", EIO, true},
    [FOLDER_CREATE] = {"folder.create", ENOSPC, true},
    [SOCKET_CONNECT] = {"socket.connect", ECONNREFUSED, false},
    [SOCKET_ACCEPT] = {"socket.accept", ECONNABORTED, false},
    [SOCKET_SEND] = {"socket.send", EPIPE, true},
    [SOCKET_RECEIVE] = {"socket.receive", ECONNRESET, false},
};

static enum { NONE, FAIL, KILL, FULL } how;
static long countdown;
static char trace[PATH_MAX];
static size_t folder_size; // of the trace's path, with the last slash

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void refuse_order(void) {
    dprintf(STDERR_FILENO,
            "ESLUA_FAULT must be \"fail|kill|full N TRACE\", with an absolute path\n");
    _exit(EXIT_FAILURE);
}

// The programs that this one starts get no faults.
__attribute__((constructor)) static void read_order(void) {
    const char *order = getenv("ESLUA_FAULT");
    if (!order)
        return;
    static const char *const words[] = {[FAIL] = "fail ", [KILL] = "kill ", [FULL] = "full "};
    int word = FAIL;
    while (strncmp(order, words[word], strlen(words[word])) != 0)
        if (++word > FULL)
            refuse_order();
    char *path;
    countdown = strtol(order + strlen(words[word]), &path, 10);
    path += strspn(path, " ");
    if (path[0] != '/' || strlen(path) >= sizeof trace)
        refuse_order();
    snprintf(trace, sizeof trace, "%s", path);
    folder_size = (size_t)(strrchr(path, '/') + 1 - path);
    unsetenv("ESLUA_FAULT");
    unsetenv("LD_PRELOAD");
    how = word;
}

static bool is_armed(void) {
    return how != NONE && access(trace, F_OK) == 0;
}

// A thread's run of reads or of writes on one file is one step.
static bool repeats(Point point, const char *place) {
    static _Thread_local Point last_point;
    static _Thread_local char last_place[PATH_MAX];
    bool same = point == last_point && strcmp(place, last_place) == 0;
    last_point = point;
    snprintf(last_place, sizeof last_place, "%s", place);
    return same && (point == FILE_READ || point == FILE_WRITE);
}

static void note(const char *mark, Point point, const char *place) {
    int file = REAL(open)(trace, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        dprintf(file, "%s%s %s\n", mark, points[point].name, place);
        close(file);
    }
}

static bool pass(Point point, const char *place) {
    bool is_step = !repeats(point, place);
    if ((how == FULL && points[point].cause != ENOSPC) || (how == KILL && !points[point].changes))
        return false;
    pthread_mutex_lock(&lock);
    bool strikes = is_step && --countdown == 0;
    if (is_step)
        note(strikes ? "!" : "", point, place);
    if (strikes && how == KILL)
        raise(SIGKILL);
    bool fails = strikes || (how == FULL && countdown <= 0);
    pthread_mutex_unlock(&lock);
    if (fails)
        errno = points[point].cause;
    return fails;
}

static bool pass_if_ours(Point point, const char *path) {
    return strncmp(path, trace, folder_size) == 0 && pass(point, path + folder_size);
}

bool fault_at_path(Point point, const char *path) {
    if (!is_armed())
        return false;
    char here[PATH_MAX], absolute[2 * PATH_MAX];
    if (path[0] == '/' || !getcwd(here, sizeof here))
        return pass_if_ours(point, path);
    snprintf(absolute, sizeof absolute, "%s/%s", here, path);
    return pass_if_ours(point, absolute);
}

bool fault_at_descriptor(Point point, int descriptor) {
    if (descriptor <= STDERR_FILENO || !is_armed())
        return false;
    char path[sizeof "/proc/self/fd/2147483647"], target[PATH_MAX] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (point >= SOCKET_CONNECT)
        return pass(point, strrchr(path, '/') + 1);
    struct stat status;
    return fstat(descriptor, &status) == 0 && !S_ISFIFO(status.st_mode) &&
           readlink(path, target, sizeof target - 1) > 0 && pass_if_ours(point, target);
}
