// The audit's records as a script sees them. Reading creates no `state`.
#pragma once

#include "db/session.h"

typedef struct AuditPage {
    NameList tables; // none stands for all
    int64_t limit, offset;
    bool newest_first;
} AuditPage;

bool audit_read(Session *session, const AuditPage *page, Arena *arena, Rowset *rows, Error *error);

// Each `table` that has any, with the number of its `records`.
bool audit_count(Session *session, Arena *arena, Rowset *rows, Error *error);
