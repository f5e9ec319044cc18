#include "db/fate.h"

#include "db/transaction.h"

// One for a transaction, and one for each savepoint in it.
struct Fate {
    Fate *outer;
    int savepoint;
    bool undone;
};

Fate *fate_of(Transaction *transaction) {
    if (!transaction)
        return NULL;
    while (!transaction->fate || transaction->fate->savepoint < transaction->savepoints) {
        Fate *outer = transaction->fate;
        transaction->fate = g_rc_box_new(Fate);
        *transaction->fate = (Fate){.outer = outer, .savepoint = outer ? outer->savepoint + 1 : 0};
    }
    return g_rc_box_acquire(transaction->fate);
}

static void release_outer(void *fate) {
    fate_unref(((Fate *)fate)->outer);
}

void fate_unref(Fate *fate) {
    if (fate)
        g_rc_box_release_full(fate, release_outer);
}

bool fate_is_undone(const Fate *fate) {
    while (fate && !fate->undone)
        fate = fate->outer;
    return fate;
}

void fate_settle(Transaction *transaction, int number, bool keep) {
    while (transaction->fate && transaction->fate->savepoint >= number) {
        Fate *ended = transaction->fate;
        ended->undone = !keep;
        transaction->fate = ended->outer ? g_rc_box_acquire(ended->outer) : NULL;
        fate_unref(ended);
    }
}
