// Tells whether work that was done in a transaction has since been rolled back.
#pragma once

#include "db/session.h"

typedef struct Fate Fate;

// A reference to that of the work being done now. Outside a transaction both are NULL, and such
// work is never undone.
Fate *fate_of(Transaction *transaction);
void fate_unref(Fate *fate);
bool fate_is_undone(const Fate *fate);

// For transaction.c. The savepoints from `number` on have ended; 0 is the whole transaction.
void fate_settle(Transaction *transaction, int number, bool keep);
