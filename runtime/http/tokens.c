#include "http/tokens.h"

#include "requests/declaration.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_SECRET = 16, LONGEST_SECRET = 1024 };

const Caller *tokens_find(Tokens tokens, const Fingerprint *fingerprint) {
    const Caller *found = NULL;
    for (size_t i = 0; i < tokens.count; i++)
        if (fingerprints_equal(&tokens.callers[i].fingerprint, fingerprint))
            found = &tokens.callers[i];
    return found;
}

// The spaces around it do not count, since a file or a variable often ends with a line break.
static bool read_secret(const char *text, Fingerprint *fingerprint, Error *error) {
    g_autofree char *secret = g_strstrip(g_strdup(text));
    *fingerprint = fingerprint_of(secret);
    for (const char *c = secret; *c; c++)
        if (!g_ascii_isgraph(*c))
            return fail(error, ERR_ACCESS, "a token must be printable ASCII without spaces");
    return (strlen(secret) >= SHORTEST_SECRET && strlen(secret) <= LONGEST_SECRET) ||
           fail(error, ERR_ACCESS,
                "a token must have %d to %d characters; \"openssl rand -hex 32\" makes a good one",
                SHORTEST_SECRET, LONGEST_SECRET);
}

static Rank read_rank(const char *word) {
    Rank rank = RANK_ADMIN;
    while (rank > RANK_READ && strcmp(rank_name(rank), word) != 0)
        rank--;
    return rank;
}

static const NameList *read_procedures(const Config *config, const char *token, const Node *list,
                                       Arena *arena, Problems *problems) {
    if (!list)
        return NULL;
    const char **names = arena_new(arena, const char *, list->count);
    for (size_t i = 0; i < list->count; i++) {
        Error error;
        names[i] = node_text(&list->items[i]);
        if (!procedure_find(config, names[i], &error))
            problems_add(problems, list->items[i].place, "http.tokens.%s.procedures: %s", token,
                         error.message);
    }
    NameList *procedures = arena_new(arena, NameList, 1);
    *procedures = (NameList){names, list->count};
    return procedures;
}

Tokens tokens_read(const Config *config, Arena *arena, Problems *problems) {
    const Node *entries = node_get(node_get(&config->tree, "http"), "tokens");
    Caller *callers = arena_new(arena, Caller, node_count(entries, NODE_MAP));
    Tokens tokens = {callers, 0};
    for (; tokens.count < node_count(entries, NODE_MAP); tokens.count++) {
        const Node *entry = &entries->items[tokens.count], *secret = node_get(entry, "token");
        Caller *caller = &callers[tokens.count];
        caller->name = node_text(&entries->keys[tokens.count]);
        caller->rank = read_rank(node_text(node_get(entry, "access")));
        caller->procedures =
            read_procedures(config, caller->name, node_get(entry, "procedures"), arena, problems);
        Error error;
        bool is_good = read_secret(node_text(secret), &caller->fingerprint, &error);
        const Caller *twin = tokens_find(tokens, &caller->fingerprint);
        if (!is_good)
            problems_add(problems, secret->place, "http.tokens.%s.token: %s", caller->name,
                         error.message);
        else if (twin)
            problems_add(problems, secret->place, "http.tokens.%s.token: is the same as that of %s",
                         caller->name, twin->name);
    }
    return tokens;
}

static bool write_new_secret(int file) {
    g_autofree char *secret = secret_new();
    return secret && dprintf(file, "%s\n", secret) > 0 && fsync(file) == 0;
}

// The lock is for servers that start together.
static bool read_or_make(int file, Fingerprint *fingerprint, Error *error) {
    struct stat status;
    char text[LONGEST_SECRET + sizeof "\r\n"] = "";
    if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &status) != 0)
        return fail(error, ERR_ACCESS, "%s", g_strerror(errno));
    if (status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)))
        return fail(error, ERR_ACCESS, "other users can open it; remove it to get a new token");
    if ((status.st_size == 0 && !write_new_secret(file)) ||
        pread(file, text, sizeof text - 1, 0) < 0)
        return fail(error, ERR_ACCESS, "%s", g_strerror(errno));
    return read_secret(text, fingerprint, error);
}

bool tokens_from_file(const char *path, Arena *arena, Tokens *tokens, Error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    int file = g_mkdir_with_parents(folder, 0700) == 0
                   ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
                   : -1;
    Caller *admin = arena_new(arena, Caller, 1);
    *admin = (Caller){.name = "admin", .rank = RANK_ADMIN};
    *tokens = (Tokens){admin, 1};
    bool ok = read_or_make(file, &admin->fingerprint, error);
    if (file >= 0)
        close(file);
    return ok ||
           fail(error, ERR_ACCESS, "cannot keep the admin token in %s: %s", path, error->message);
}
