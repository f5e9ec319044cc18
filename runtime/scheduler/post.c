#include "scheduler/post.h"

#include "base/log.h"
#include "base/wall_clock.h"
#include "changes/changes.h"
#include "scheduler/attempt.h"
#include "scheduler/inbox.h"
#include "scheduler/wishes.h"
#include "task/thread.h"

// An attempt on a thread of its own.
typedef struct Shift {
    Attempt attempt;
    Plan *plan;
    Arena arena;
    pthread_t thread;
    Task *dispatcher;
    _Atomic bool ended;
} Shift;

struct Post {
    Server *server;
    const Job *job;
    bool registered;
    Shift *shift; // or NULL
    Inbox *inbox;

    // One node listens for the job's changes, so that each is counted once.
    char *claim;
    Subscription *subscription;
    bool subscription_is_old, counting;
    _Atomic bool changed;
};

Post *post_new(Server *server, const char *name) {
    Post *post = g_new(Post, 1);
    *post = (Post){
        .server = server, .inbox = inbox_new(), .claim = g_strconcat("changes for ", name, NULL)};
    return post;
}

static void unsubscribe(Post *post) {
    g_clear_pointer(&post->subscription, changes_unsubscribe);
    post->counting = false;
}

void post_free(Post *post) {
    unsubscribe(post);
    inbox_free(post->inbox);
    g_free(post->claim);
    g_free(post);
}

void post_assign(Post *post, const Job *job) {
    bool listens = job && job->on_change;
    post->job = job;
    post->registered = false;
    inbox_forget_queue(post->inbox);
    post->subscription_is_old = true;
    claims_want(post->server->claims, post->claim, listens);
    if (!listens)
        unsubscribe(post);
}

static void shift_free(Shift *shift) {
    fence_unref(shift->attempt.fence);
    plan_unref(shift->plan);
    arena_free(&shift->arena);
    g_free(shift);
}

bool post_is_spent(Post *post) {
    if (post->shift && post->shift->ended) {
        pthread_join(post->shift->thread, NULL);
        g_clear_pointer(&post->shift, shift_free);
    }
    return !post->shift && !post->job;
}

static void note_change(ChangeReason reason, void *argument) {
    Post *post = argument;
    if (reason == REASON_DELETED)
        return;
    post->changed = true;
    task_wake(post->server->dispatcher.task);
}

// The new subscription comes before the old one goes, so that no change falls in between.
static void subscribe(Post *post, Round *round) {
    Error error;
    Subscription *fresh =
        changes_subscribe(round->plan->snapshot, post->job->on_change, note_change, post, &error);
    if (!fresh || !changes_await(fresh, round->logbook.wait.task, &error))
        log_write(LOG_ERROR, "job %s: on_change %s: %s", post->job->name, post->job->on_change,
                  error.message);
    if (post->subscription)
        changes_unsubscribe(post->subscription);
    post->subscription = fresh;
    post->subscription_is_old = false;
}

static bool count_changes(Post *post, Round *round) {
    Grant grant = claims_grant(post->server->claims, post->claim);
    bool held = grant.fence;
    fence_unref(grant.fence);
    if (!held) {
        unsubscribe(post);
        post->subscription_is_old = true;
        return true;
    }
    if (post->subscription_is_old)
        subscribe(post, round);
    // While nobody listened, the table may have changed.
    if (!post->counting && !logbook_count_changes(round->logbook, post->job,
                                                  grant.taken_over || !post->job->skips_missed))
        return false;
    post->counting = true;
    if (!atomic_exchange(&post->changed, false) ||
        logbook_count_changes(round->logbook, post->job, 1))
        return true;
    post->changed = true;
    return false;
}

bool post_prepare(Post *post, Round *round) {
    post->registered =
        post->registered || logbook_register(round->logbook, post->job, round->plan->made);
    return post->registered && (!post->job->on_change || count_changes(post, round));
}

static void *work_shift(void *argument) {
    Shift *shift = argument;
    attempt_carry_out(&shift->attempt);
    shift->ended = true;
    task_wake(shift->dispatcher);
    return NULL;
}

static bool begin_shift(Post *post, Round *round, const JobRecord *record) {
    Shift *shift = g_new(Shift, 1);
    *shift = (Shift){.attempt = {round->plan, post->job, *record, post->server->realm,
                                 fence_ref(round->tenure.fence), post->server->abort},
                     .plan = plan_ref(round->plan),
                     .dispatcher = post->server->dispatcher.task};
    Run *run = &shift->attempt.record.run;
    run->job = post->job->name;
    run->cause = arena_strdup(&shift->arena, run->cause);
    run->file = arena_strdup(&shift->arena, run->file);
    run->node = arena_strdup(&shift->arena, run->node);
    if (thread_start(&shift->thread, work_shift, shift, round->logbook.error))
        post->shift = shift;
    else
        shift_free(shift);
    return post->shift;
}

static bool find_due(Post *post, Round *round, const JobRecord *record, Moment moment,
                     JobRecord *next) {
    const Job *job = post->job;
    const char *file = job->on_file.glob ? inbox_look(post->inbox, job, &round->next) : NULL;
    if (due_now(job, record, logbook_find(round->records, job->after), moment, next))
        return true;
    if (wish_stands(job, record->run.number)) {
        *next = due_run(record, CAUSE_CONSOLE, moment.now);
        return true;
    }
    int64_t time = due_time(job, record, moment);
    if (time != NEVER)
        round->next = MIN(round->next, deadline_after(time - moment.now));
    *next = due_run(record, "on_file", moment.now);
    next->run.file = file;
    // Like every other trigger, a file waits for a retry.
    return file && !record->retry;
}

static bool take_run(Post *post, Round *round, const JobRecord *record, JobRecord *next) {
    next->run.node = member_name(post->server->member);
    next->run.started = wall_clock_now();
    next->node_id = round->tenure.id;
    bool won;
    if (!logbook_begin_run(round->logbook, record, next, round->plan->history, &won))
        return false;
    return !won || begin_shift(post, round, next);
}

bool post_serve(Post *post, Round *round) {
    if (post->shift || post->server->stopping)
        return true;
    JobRecord record = *logbook_find(round->records, post->job->name), next;
    // Its row has gone, as after a restore.
    post->registered = record.served.until != NEVER;
    if (!post->registered)
        return true;
    // If this node has the run and no shift, the answer was lost when it took the run.
    if (run_is_under_way(&record.run))
        return (!record.orphaned && g_strcmp0(record.node_id, round->tenure.id) != 0) ||
               begin_shift(post, round, &record);

    Moment moment = {wall_clock_now(), round->up_since};
    if (due_rewind(&record, moment.now) && !logbook_rewind(round->logbook, &record))
        return false;
    return !find_due(post, round, &record, moment, &next) || take_run(post, round, &record, &next);
}
