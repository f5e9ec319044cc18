// A database's connections, shared by every task. Waiting for one is first come, first served.
#pragma once

#include "db/descriptions.h"
#include "drivers/driver.h"

enum { POSITION_SIZE = 256 };

typedef struct Pool Pool;

typedef enum ConnectionState {
    CONNECTION_IDLE,
    CONNECTION_AUTOMATIC,     // lent for one action
    CONNECTION_TRANSACTIONAL, // reserved by a transaction
    CONNECTION_TENDED,        // with the pool's keeper
    CONNECTION_STATE_COUNT
} ConnectionState;

// A result that is read at a script's pace, and gives up its connection when that is better used.
typedef struct Stream {
    // Called on the keeper's thread. Moves one batch aside, and at the end returns the connection.
    void (*give_way)(struct Stream *stream, Task *keeper);
    Deadline due; // from then on it gives way even though no task is seen to wait
} Stream;

typedef struct Connection {
    Link *link;
    bool tainted;          // a script's own SQL may have left something on it
    bool taints_on_return; // the same, but for now its tables are still those that all others see

    // The pool's own, under its lock.
    ConnectionState state;
    const Task *holder; // while idle, the last one: it alone may see the taint
    char position[POSITION_SIZE];
    Stream *stream;
    Deadline idle_since, proven_at;
    Deadline turn_ends;
    bool is_kept; // for its holder's next action, although that has returned it
    bool browses; // lent from the console's share
} Connection;

// It opens nothing until asked to. The configuration must outlive it.
Pool *pool_new(const DatabaseConfig *config);

// Every connection must have been returned.
void pool_free(Pool *pool);

Descriptions *pool_descriptions(const Pool *pool);

typedef struct Borrower {
    Task *task;
    const char *position; // or NULL; is shown to those who wait in vain
    bool for_console;
} Borrower;

// Gives a working connection with nothing of another task's on it. `use` is CONNECTION_AUTOMATIC
// or CONNECTION_TRANSACTIONAL.
Connection *pool_borrow(Pool *pool, Borrower borrower, ConnectionState use, Error *error);

// A broken connection is closed.
void pool_return(Pool *pool, Connection *connection);

// Opens the predefined connections now, in the background, and keeps them open.
void pool_open_predefined(Pool *pool);

// A reload has replaced it: it serves those who still have it, and keeps no spare connection.
void pool_retire(Pool *pool);

// The task is ending: what it left on idle connections is cleared away.
void pool_forget(Pool *pool, const Task *task);

// Closes the idle connections now, and opens no spare ones until the next borrower. Only for a
// pool that one task has to itself.
void pool_rest(Pool *pool);

// Lets the keeper work on the stream until pool_withdraw, which waits for a batch in progress.
// That batch is cancelled if `task` is cancelled, or is NULL.
void pool_offer(Pool *pool, Connection *connection, Stream *stream);
void pool_withdraw(Pool *pool, Stream *stream, Task *task);

// What has been found out about the database's D2000_PROCESS_PARAMS, for db/lease_context.c.
typedef enum ParamsState {
    PARAMS_UNKNOWN,
    PARAMS_LACKING,
    PARAMS_KEPT,
    PARAMS_EMPTIED_BY_COMMIT
} ParamsState;

_Atomic ParamsState *pool_params_state(Pool *pool);

typedef struct PoolStatus {
    int connections, automatic, transactional, idle, waiting;
    unsigned losses; // how often a connection was found to have died while idle
} PoolStatus;

PoolStatus pool_status(Pool *pool);

typedef struct PoolHolder {
    const char *task;
    const char *position; // of a transaction's beginning; else empty
    bool transactional;
} PoolHolder;

// Who has the connections that are lent, in the arena.
PoolHolder *pool_holders(Pool *pool, Arena *arena, size_t *count);
