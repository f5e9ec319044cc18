#include "db/lookout.h"

#include "db/cursor.h"
#include "db/transaction.h"
#include "drivers/link.h"
#include "task/watchdog.h"

enum { FIRST_LOOK_MICROS = 500 * 1000, BETWEEN_LOOKS_MICROS = 700 * 1000 };

struct Lookout {
    Task *call; // stands in for the script's task, so that the call alone can be cancelled
    CancelWatch watch;
    Alarm alarm;
    bool posted;

    const Link *waiter; // the lease's
    Deadline deadline, next_look;
    GSList *rivals;
    const Transaction *blocker;
};

static bool is_rival(const Lease *lease, const Transaction *other) {
    return other != lease->transaction && transaction_has_begun(other);
}

const Transaction *lease_rival(const Lease *lease) {
    // The pool's keeper, which may be reading for a cursor, must keep away from the session.
    if (lease->task != lease->database->session->task)
        return NULL;
    for (const GList *node = lease->database->transactions; node; node = node->next)
        if (is_rival(lease, node->data))
            return node->data;
    return NULL;
}

static bool is_idle(const Transaction *transaction) {
    for (const GList *node = transaction->database->cursors; node; node = node->next)
        if (((const Cursor *)node->data)->lease.transaction == transaction)
            return false;
    return true;
}

static bool run_savepoint(Link *link, const char *command, Wait wait) {
    g_autofree char *sql = g_strconcat(command, " eslua_lookout", NULL);
    Error ignored;
    return link_run(link, sql, wait, &ignored);
}

// False if it cannot be known, which leaves the link's transaction as it was.
static bool ask(const Lookout *lookout, Link *link, bool *blocks) {
    const Dialect *dialect = link->dialect;
    Wait wait = {lookout->call, MAX(lookout->deadline, link_cleanup_wait(link).deadline)};
    bool guarded = !dialect->survives_errors;
    if (guarded && !run_savepoint(link, dialect->savepoint, wait))
        return false;
    Value waiter = value_integer(lookout->waiter->server_id);
    Statement question = {.sql = dialect->holds_up, .params = &waiter, .param_count = 1};
    int64_t answer;
    Error ignored;
    bool known = link_query_integer(link, question, wait, &answer, &ignored);
    if (guarded && !known)
        run_savepoint(link, dialect->rollback_to_savepoint, link_cleanup_wait(link));
    if (guarded)
        run_savepoint(link, dialect->release_savepoint,
                      known && !task_is_cancelled(wait.task) ? wait : link_cleanup_wait(link));
    *blocks = answer == 1;
    return known;
}

// On the alarm's thread, while the script's own is in the call.
static void look(void *argument) {
    Lookout *lookout = argument;
    if (clock_now() < lookout->next_look)
        return;
    for (GSList *node = lookout->rivals; node && !task_is_cancelled(lookout->call);) {
        const Transaction *rival = node->data;
        node = node->next;
        bool blocks = false;
        if (!ask(lookout, rival->connection->link, &blocks))
            lookout->rivals = g_slist_remove(lookout->rivals, rival);
        if (blocks) {
            lookout->blocker = rival;
            task_cancel(lookout->call);
        }
    }
    lookout->next_look = deadline_after(BETWEEN_LOOKS_MICROS);
}

// A call that is merely slow is left to its own wait.
static void cut_nothing(void *unused) {
    (void)unused;
}

static void pass_on_cancel(void *call) {
    task_cancel(call);
}

static Lookout *lookout_new(const Lease *lease) {
    Lookout *lookout = g_new0(Lookout, 1);
    lookout->call = task_new(task_name(lease->task));
    lookout->watch = (CancelWatch){.notify = pass_on_cancel, .argument = lookout->call};
    lookout->alarm = (Alarm){.interrupt = look, .cut = cut_nothing, .argument = lookout};
    lookout->waiter = lease->link;
    return lookout;
}

Wait lookout_post(Lease *lease, Wait wait) {
    lookout_recall(lease);
    lease->link->watched = lease->link->dialect->holds_up && lease_rival(lease);
    if (!lease->link->watched)
        return wait;
    if (!lease->lookout)
        lease->lookout = lookout_new(lease);
    Lookout *lookout = lease->lookout;
    for (const GList *node = lease->database->transactions; node; node = node->next)
        if (is_rival(lease, node->data) && is_idle(node->data))
            lookout->rivals = g_slist_prepend(lookout->rivals, node->data);
    lookout->deadline = wait.deadline;
    lookout->next_look = 0;
    lookout->blocker = NULL;
    if (task_is_cancelled(lookout->call))
        task_resume(lookout->call);
    task_watch(lease->task, &lookout->watch);
    Error ignored;
    lookout->posted = alarm_set(&lookout->alarm, wait_for(NULL, FIRST_LOOK_MICROS), &ignored);
    if (lookout->posted)
        return (Wait){lookout->call, wait.deadline};
    task_unwatch(lease->task, &lookout->watch);
    g_clear_slist(&lookout->rivals, NULL);
    return wait;
}

const Transaction *lookout_recall(Lease *lease) {
    Lookout *lookout = lease->lookout;
    if (!lookout || !lookout->posted)
        return NULL;
    lookout->posted = false;
    alarm_clear(&lookout->alarm);
    task_unwatch(lease->task, &lookout->watch);
    g_clear_slist(&lookout->rivals, NULL);
    return task_is_cancelled(lease->task) ? NULL : lookout->blocker;
}

void lookout_free(Lease *lease) {
    lookout_recall(lease);
    if (lease->lookout)
        task_free(lease->lookout->call);
    g_clear_pointer(&lease->lookout, g_free);
}
