// What came of splitting and binding the latest few SQL texts, which a loop or a procedure will
// give again. Reading a text anew costs a third of what the client spends on a keyed read.
#pragma once

#include "drivers/sql/bind.h"
#include "drivers/sql/script.h"

enum { TEXTS_RECALLED = 4 };

// For one database, and one thread at a time. A zeroed one is empty.
typedef struct Recall {
    struct Recalled *texts[TEXTS_RECALLED];
    size_t oldest;
} Recall;

// As sql_split.
bool recall_split(Recall *recall, const SqlSyntax *syntax, const char *text, size_t size,
                  Arena *arena, ScriptStatement **statements, size_t *count, Error *error);

// As sql_bind, for a statement that recall_split gave.
bool recall_bind(Recall *recall, const Link *link, const char *sql, const Binds *binds,
                 Arena *arena, Statement *statement, Error *error);

void recall_free(Recall *recall);
