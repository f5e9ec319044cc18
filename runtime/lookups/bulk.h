// A bulk statement: a lookup, and the sets of values that wait for it.
#pragma once

#include "lookups/prepare.h"

typedef struct Bulk {
    Resource resource;
    Arena lasting;
    Lookup lookup;
    Rowset columns;
    char position[POSITION_SIZE]; // where it was prepared
    size_t size;                  // distinct sets that make it due
    int64_t patience;             // in microseconds, or negative for no end

    GArray *asked;      // of size_t: for each waiting lookup, the place of its set
    Arena waiting;      // holds the sets
    GPtrArray *sets;    // in the order in which they first came
    GHashTable *known;  // the same
    Deadline oldest_at; // when the first of them came
} Bulk;

// It is born abandoned, like a cursor: whoever keeps it must claim it.
Bulk *bulk_prepare(Scope scope, const BulkText *text, size_t size, int64_t patience, Error *error);

// Copies one lookup's values. True if the statement is now due.
bool bulk_add(Bulk *bulk, const Value *values);

static inline size_t bulk_waiting(const Bulk *bulk) {
    return bulk->asked->len;
}

// Gives an answer for each waiting lookup, in the arena. Even after a failure none is left waiting.
// The receiver's places are those of the lookups, and of equal ones it hears of the first alone.
bool bulk_run(Bulk *bulk, Scope scope, Receiver receiver, Arena *arena, Rowset **answers,
              Error *error);
