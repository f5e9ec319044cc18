// Reads the three texts of a bulk statement, and refuses what cannot be bundled.
#pragma once

#include "drivers/catalogue.h"

typedef struct BulkText {
    const char *statement;
    const char *static_where; // or NULL
    const char *where;
} BulkText;

typedef struct Clauses {
    const char *select; // with that word
    const char *from;
    const char *filter; // static_where, or NULL
    const char *condition;
    const char *tail;     // what follows the condition, or ""
    const char *grouping; // the tail's GROUP BY, or ""
    bool is_limited;      // the tail says how many rows
    size_t param_count;
    Value *stand_ins; // for the parameters, to try the query with
} Clauses;

bool clauses_read(const Link *link, const BulkText *text, Arena *arena, Clauses *clauses,
                  Error *error);
