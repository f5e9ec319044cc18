// Before 3.51.3, a checkpoint that races a write on another connection can corrupt a database in
// WAL mode: see "The WAL-Reset Bug" at sqlite.org/wal.html. A checkpoint runs at the end of a
// commit, when SQLite's own write lock is already free. So our connections, in whatever process,
// hold a second lock from before they write until after that.
//
// It is a flock on the -wal file. SQLite keeps no locks on that file, so closing it drops none.
#include "drivers/sqlite/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { FIRST_SAFE_VERSION = 3051003 };

static bool is_needed(const SqliteLink *self) {
    return self->wal_gate < 0 && sqlite3_libversion_number() < FIRST_SAFE_VERSION &&
           sqlite3_txn_state(self->db, "main") != SQLITE_TXN_WRITE;
}

// False if the wait for another holder ended. Without a -wal file there is nothing to take.
static bool take(SqliteLink *self) {
    const char *path = sqlite3_filename_wal(sqlite3_db_filename(self->db, "main"));
    int descriptor;
    for (int tries = 0; (descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0; tries++) {
        if (errno == ENOENT)
            return true;
        if (!sqlite_pause(self, tries)) // as for want of descriptors
            return false;
    }
    for (int tries = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++) {
        if (!sqlite_pause(self, tries)) {
            close(descriptor);
            return false;
        }
    }
    self->wal_gate = descriptor;
    return true;
}

// A child that is being started may share the descriptor, so closing alone would not unlock it.
static void release(SqliteLink *self) {
    if (self->wal_gate < 0)
        return;
    flock(self->wal_gate, LOCK_UN);
    close(self->wal_gate);
    self->wal_gate = -1;
}

int wal_gate_enter(SqliteLink *self) {
    if (!is_needed(self))
        return SQLITE_OK;
    // A read opens the -wal file, which then stays until this connection closes. Inside a
    // transaction it would also take a read lock, from which SQLite does not wait to write.
    int code = sqlite3_get_autocommit(self->db) ? sqlite_read_header(self) : SQLITE_OK;
    return code != SQLITE_OK || take(self) ? code : SQLITE_BUSY;
}

void wal_gate_leave(SqliteLink *self) {
    if (self->wal_gate >= 0 && sqlite3_txn_state(self->db, "main") != SQLITE_TXN_WRITE)
        release(self);
}

void wal_gate_close_database(SqliteLink *self) {
    self->impatient = true;
    if (is_needed(self) && !take(self))
        sqlite3_db_config(self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(self->db);
    release(self);
}
