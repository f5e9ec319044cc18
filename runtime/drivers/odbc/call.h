// What a dialect that is spoken only over ODBC needs to call a procedure.
#pragma once

#include "drivers/driver.h"
#include "drivers/procedure.h"

// Runs a statement, and reads all of its result sets into results->sets. One with more than
// statement->max_rows rows, if that is not 0, is ERR_DATABASE_ROWS_LIMIT.
bool odbc_call(Link *base, const Statement *statement, Wait wait, Arena *arena,
               ProcedureResults *results, Error *error);
