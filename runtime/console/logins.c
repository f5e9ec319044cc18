#include "console/logins.h"

#include "base/datetime.h"
#include "base/wall_clock.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define LOGIN_TIME (MICROS_PER_DAY / 2)

enum { MOST_LOGINS = 200 }; // of one token

// How a login's file starts. Its context follows.
typedef struct Login {
    int64_t ends;
    Fingerprint token;
} Login;

static char *folder;

// Keeps a change of context from bringing back a login that has just ended.
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

void logins_keep_in(const char *path) {
    g_free(folder);
    folder = g_strdup(path);
}

static char *path_of(const char *login) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, login, -1);
    return g_build_filename(folder, name, NULL);
}

// False if it is not there or is over. `context` may be NULL.
static bool read_login(const char *path, Login *login, char **context) {
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, NULL) || size < sizeof *login)
        return false;
    memcpy(login, bytes, sizeof *login);
    if (login->ends <= wall_clock_now())
        return false;
    if (context)
        *context = g_strdup(bytes + sizeof *login);
    return true;
}

static bool write_login(const char *path, const Login *login, const char *context, Error *error) {
    g_autoptr(GString) bytes = g_string_new_len((const char *)login, sizeof *login);
    g_string_append(bytes, context);
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents_full(path, bytes->str, (gssize)bytes->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, &problem) ||
           fail(error, ERR_ACCESS, "cannot keep the login: %s", problem->message);
}

// Removes those that are over, and the token's oldest if it has too many.
static void make_room(const Fingerprint *token) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autofree char *oldest = NULL;
    int64_t earliest = INT64_MAX;
    int count = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        Login login;
        if (!read_login(path, &login, NULL)) {
            unlink(path);
        } else if (memcmp(&login.token, token, sizeof *token) == 0) {
            count++;
            if (login.ends < earliest) {
                earliest = login.ends;
                g_free(oldest);
                oldest = g_steal_pointer(&path);
            }
        }
    }
    if (count >= MOST_LOGINS && oldest)
        unlink(oldest);
}

char *login_begin(const Fingerprint *token, Error *error) {
    g_autofree char *login = secret_new();
    if (!login || g_mkdir_with_parents(folder, 0700) != 0) {
        error_set(error, ERR_ACCESS, "cannot make a login in %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    g_autofree char *path = path_of(login);
    pthread_mutex_lock(&writing);
    make_room(token);
    bool written = write_login(path, &(Login){wall_clock_now() + LOGIN_TIME, *token}, "", error);
    pthread_mutex_unlock(&writing);
    return written ? g_steal_pointer(&login) : NULL;
}

bool login_end(const char *login, Error *error) {
    g_autofree char *path = path_of(login);
    pthread_mutex_lock(&writing);
    bool ended = unlink(path) == 0 || errno == ENOENT ||
                 fail(error, ERR_ACCESS, "cannot end the login: %s", g_strerror(errno));
    pthread_mutex_unlock(&writing);
    return ended;
}

bool login_find(const char *login, Fingerprint *token) {
    g_autofree char *path = path_of(login);
    Login found;
    if (!read_login(path, &found, NULL))
        return false;
    *token = found.token;
    return true;
}

char *login_context(const char *login) {
    g_autofree char *path = path_of(login);
    char *context;
    return read_login(path, &(Login){0}, &context) ? context : NULL;
}

bool login_set_context(const char *login, const char *context, Error *error) {
    g_autofree char *path = path_of(login);
    Login found;
    pthread_mutex_lock(&writing);
    bool kept = read_login(path, &found, NULL) ? write_login(path, &found, context, error)
                                               : fail(error, ERR_CLOSED, "the login has ended");
    pthread_mutex_unlock(&writing);
    return kept;
}
