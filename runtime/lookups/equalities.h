// Recognises a query of plain columns from one table, whose condition only equates columns with
// parameters.
#pragma once

#include "drivers/sql/syntax.h"
#include "lookups/clauses.h"

typedef struct Equalities {
    const char *table;     // unquoted, with its schema if it has one
    const char *alias;     // as SQL; the table's name if there is none
    const char **operands; // for each parameter, its column as SQL
    const char **columns;  // likewise, but unquoted and without its table
} Equalities;

// False if the query is not of that kind.
bool equalities_find(const SqlSyntax *syntax, const Clauses *clauses, Arena *arena,
                     Equalities *equalities);
