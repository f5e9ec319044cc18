// Refuses a pooler that lends the server's connections by the transaction. psqlODBC keeps its
// prepared statements in the session, and we keep settings and the context there, so all of them
// would reach other clients. A pooler in session mode does no harm.
#include "base/datetime.h"
#include "drivers/odbc/query.h"

#include <dlfcn.h>
#include <libpq-fe.h>

enum { ROUNDS = 6, NEIGHBOUR_PATIENCE = 5 * MICROS_PER_SECOND };

// The process that this thread's latest login was told of. A pooler makes one up.
static _Thread_local int login_id;

static PGconn *(*next_connect)(const char *const *, const char *const *, int);

static void find_next_connect(void) {
    *(void **)&next_connect = dlsym(RTLD_NEXT, "PQconnectdbParams");
}

// ODBC does not tell that number, so the program overhears the driver's login, as sockets.c does
// its connect(2).
PGconn *PQconnectdbParams(const char *const *keywords, const char *const *values,
                          int expand_dbname) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_next_connect);
    PGconn *connection = next_connect(keywords, values, expand_dbname);
    if (PQstatus(connection) == CONNECTION_OK)
        login_id = PQbackendPID(connection);
    return connection;
}

// The process that serves the link just now, or 0 after a failure.
static int64_t ask_server_id(OdbcLink *link, Wait wait, Error *error) {
    Rowset rows;
    if (!odbc_enter(link, wait, error))
        return 0;
    bool ok = odbc_ask(link, "SELECT pg_catalog.pg_backend_pid()", &link->scratch, &rows, error);
    return odbc_leave(link, ok, error) ? rows.values[0].integer : 0;
}

// No pooler tells its mode. But only in session mode does a client keep its process, and keep it
// from a second client. That one may have to wait in vain there, so its failure proves nothing.
static bool has_own_session(OdbcLink *link, int64_t server_id, Wait wait, Error *error) {
    Wait brief = wait_for(wait.task, MIN((wait.deadline - clock_now()) / 2, NEIGHBOUR_PATIENCE));
    Error ignored;
    OdbcLink *neighbour = odbc_log_in(link->link.config, brief, &ignored);
    int64_t serving = server_id;
    bool shared = false;
    for (int round = 0; round < ROUNDS && serving == server_id && !shared; round++) {
        serving = ask_server_id(link, wait, error);
        // Not in every round, or two processes that take turns could each stay with one client.
        shared =
            neighbour && round % 2 == 0 && ask_server_id(neighbour, brief, &ignored) == server_id;
    }
    if (neighbour)
        odbc_close(&neighbour->link);

    if (serving == 0)
        return false;
    return (serving == server_id && !shared) ||
           fail(error, ERR_CONNECTION,
                "the server is behind a pooler in transaction mode, where ODBC's settings and "
                "statements would reach other clients; use a postgresql:// URL, or session mode");
}

bool postgres_vet_pooler(OdbcLink *link, Wait wait, Error *error) {
    int64_t server_id = ask_server_id(link, wait, error);
    return server_id != 0 &&
           (server_id == login_id || has_own_session(link, server_id, wait, error));
}
