// How a call ends early: SQLite asks us whether to go on, while it works and while it is locked
// out.
#include "drivers/sqlite/internal.h"

enum { INSTRUCTIONS_PER_CHECK = 2000, FIRST_PAUSE = 500, PAUSE_DOUBLINGS = 4 };

static int on_progress(void *argument) {
    SqliteLink *self = argument;
    // SQLite also asks when a statement has just committed, and would then report it as failed.
    if (!self->current || !sqlite3_stmt_busy(self->current->handle))
        return 0;
    Error ignored;
    return !wait_goes_on(self->wait, &ignored);
}

bool sqlite_pause(SqliteLink *self, int tries) {
    Error ignored;
    self->gave_up = self->impatient || !wait_goes_on(self->wait, &ignored);
    if (self->gave_up)
        return false;
    Deadline end = deadline_after((int64_t)FIRST_PAUSE << MIN(tries, PAUSE_DOUBLINGS));
    wait_for_descriptor((Wait){self->wait.task, MIN(end, self->wait.deadline)}, -1, 0, &ignored);
    return true;
}

static int on_busy(void *argument, int tries) {
    return sqlite_pause(argument, tries);
}

void sqlite_install_handlers(SqliteLink *self) {
    sqlite3_progress_handler(self->db, INSTRUCTIONS_PER_CHECK, on_progress, self);
    sqlite3_busy_handler(self->db, on_busy, self);
}

static bool locked_out(const SqliteLink *self, Error *error) {
    if (self->impatient)
        return fail(error, ERR_DEADLOCK,
                    "the database is locked by this script's own open transaction: do this inside "
                    "that transaction, or end it first");
    // SQLite does not wait where it sees that waiting could not help.
    if (!self->gave_up)
        return fail(
            error, ERR_DEADLOCK,
            "the database is locked by another connection, which this one is in the way of");
    if (wait_goes_on(self->wait, error) || error->code == ERR_TIMEOUT)
        return fail(error, ERR_TIMEOUT,
                    "the database is locked, and another connection did not release it in time");
    return false;
}

bool sqlite_failed(SqliteLink *self, int code, Error *error) {
    int primary = code & 0xFF;
    if (primary == SQLITE_BUSY)
        return locked_out(self, error);
    if (primary == SQLITE_INTERRUPT && !wait_goes_on(self->wait, error))
        return false;
    if (code == SQLITE_READONLY_ROLLBACK)
        return fail(error, ERR_ACCESS,
                    "a writer crashed, and only a connection that may modify the database can undo "
                    "its work");

    error_set(error, ERR_DATABASE, "%s", sqlite3_errmsg(self->db));
    self->link.dialect->explain_error(code, error);
    return false;
}
