#include "scheduler/by_hand.h"

#include "base/wall_clock.h"
#include "scheduler/attempt.h"
#include "scheduler/due.h"
#include "state/claims.h"

typedef struct Hand {
    Attempt attempt;
    Logbook logbook;
    Member *member;
    Tenure tenure;
    const char *file;
    Arena arena;
} Hand;

static bool await_tenure(Hand *hand) {
    Wait wait = wait_for(hand->attempt.boss, store_config(hand->logbook.store)->timeout);
    g_clear_pointer(&hand->tenure.fence, fence_unref);
    while (!member_tenure(hand->member, &hand->tenure)) {
        if (!wait_goes_on(wait, hand->logbook.error))
            return fail(hand->logbook.error, hand->logbook.error->code, "state gave no lease: %s",
                        hand->logbook.error->message);
        task_park(wait.task, wait.deadline);
    }
    hand->attempt.fence = hand->tenure.fence;
    return true;
}

static const JobRecord *read_record(Hand *hand) {
    Logbook logbook = hand->logbook;
    g_autoptr(GHashTable) records = g_hash_table_new(g_str_hash, g_str_equal);
    arena_reset(&hand->arena);
    bool ok = logbook_add(logbook, hand->attempt.job) &&
              pulse_bury_dead(logbook.store, logbook.wait, logbook.error) &&
              logbook_read(logbook, &hand->arena, records);
    return ok ? logbook_find(records, hand->attempt.job->name) : NULL;
}

// The run must start no copy of a `start` instance that a server has.
static bool reserve_standing(Hand *hand) {
    const GArray *standing = hand->attempt.plan->standing;
    Logbook logbook = hand->logbook;
    for (guint i = 0; i < standing->len; i++) {
        g_autofree char *label = launch_label(&g_array_index(standing, Launch, i));
        bool held;
        if (!claims_look_up(logbook.store, label, logbook.wait, &held, logbook.error))
            return false;
        realm_reserve(hand->attempt.realm, label, held);
    }
    return true;
}

static bool take_run(Hand *hand, int64_t scheduled, int64_t number) {
    Attempt *attempt = &hand->attempt;
    for (bool won = false; !won;) {
        const JobRecord *last = await_tenure(hand) ? read_record(hand) : NULL;
        if (!last || !reserve_standing(hand))
            return false;
        if (last->orphaned) {
            attempt->record = *last;
            attempt_carry_out(attempt);
            continue;
        }
        if (run_is_under_way(&last->run))
            return fail(hand->logbook.error, ERR_LIMIT, "job %s is running already, on %s",
                        last->run.job, last->run.node);
        JobRecord *next = &attempt->record;
        *next = due_run(last, CAUSE_MANUAL, scheduled);
        next->run.attempt = number;
        next->run.file = hand->file;
        next->run.node = member_name(hand->member);
        next->run.started = wall_clock_now();
        next->node_id = hand->tenure.id;
        if (!logbook_begin_run(hand->logbook, last, next, attempt->plan->history, &won))
            return false;
    }
    return true;
}

static bool run_with_retries(Hand *hand, int64_t scheduled, bool *succeeded) {
    const Job *job = hand->attempt.job;
    for (int64_t number = 1;; number++) {
        Error error;
        if (!take_run(hand, scheduled, number))
            return false;
        *succeeded = attempt_carry_out(&hand->attempt);
        if (*succeeded || number > job->retries)
            return true;
        wait_for_descriptor(wait_for(hand->attempt.boss, due_retry_pause(job, number)), -1, 0,
                            &error);
        if (task_is_cancelled(hand->attempt.boss) ||
            (hand->file && !g_file_test(hand->file, G_FILE_TEST_EXISTS)))
            return true;
    }
}

static bool check_file(const Job *job, const char *file, Error *error) {
    if (!file)
        return !job_needs_file(job) ||
               fail(error, ERR_BAD_ARGUMENT, "job %s works on a file; name one with --file",
                    job->name);
    if (!job->on_file.glob)
        return fail(error, ERR_BAD_ARGUMENT, "--file: job %s has no on_file", job->name);
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) ||
           fail(error, ERR_NOT_FOUND, "--file: there is no file %s", file);
}

bool run_by_hand(const Plan *plan, const Job *job, int64_t scheduled, const char *file,
                 Realm *realm, Task *task, bool *succeeded, Error *error) {
    if (!check_file(job, file, error))
        return false;
    g_autofree char *path = file ? g_canonicalize_filename(file, NULL) : NULL;
    Store *store = store_of(snapshot_config(plan->snapshot));
    Hand hand = {.attempt = {.plan = plan, .job = job, .realm = realm, .boss = task},
                 .file = path,
                 .logbook = {store, {task, DEADLINE_NEVER}, error},
                 .member = store_prepare(store, task, error)
                               ? member_join(store, plan->lease, task, error)
                               : NULL};
    if (!hand.member)
        return false;
    bool started = run_with_retries(&hand, scheduled, succeeded);
    fence_unref(hand.tenure.fence);
    member_leave(hand.member);
    arena_free(&hand.arena);
    return started;
}
