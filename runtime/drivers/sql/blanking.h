// Takes the values out of SQL text that a log or a message will show.
#pragma once

#include "base/arena.h"
#include "drivers/sql/syntax.h"

// The statement on one short line for the log, with its literals blanked and no comments.
const char *sql_for_log(const SqlSyntax *syntax, const char *sql, Arena *arena);

// Does that to the piece of SQL that the error's message quotes: the pattern's first group.
void sql_blank_quoted(const SqlSyntax *syntax, const char *pattern, Error *error);
