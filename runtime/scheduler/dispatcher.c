// The thread that asks `state` what is due, round after round.
#include "base/log.h"
#include "base/wall_clock.h"
#include "changes/changes.h"
#include "scheduler/post.h"
#include "scheduler/wishes.h"

// Rounds are at least this frequent, which also bounds the effect of a clock that jumps.
#define LONGEST_ROUND MICROS_PER_SECOND
enum { ROUNDS_PER_LEASE = 8 };

typedef struct Dispatcher {
    Server *server;
    Round round;
    GHashTable *posts; // by the job's name
    Role role;
    bool pools_are_open, complained;
} Dispatcher;

static void unassign(void *name, void *post, void *names) {
    if (!g_hash_table_contains(names, name))
        post_assign(post, NULL);
}

// Takes over the reference.
static void adopt_plan(Dispatcher *self, Plan *plan) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        if (!g_hash_table_contains(self->posts, job->name))
            g_hash_table_insert(self->posts, g_strdup(job->name),
                                post_new(self->server, job->name));
        post_assign(g_hash_table_lookup(self->posts, job->name), job);
        g_hash_table_add(names, (char *)job->name);
    }
    g_hash_table_foreach(self->posts, unassign, names);
    self->pools_are_open = false;
    plan_unref(self->round.plan);
    self->round.plan = plan;
}

static void follow_plan(Dispatcher *self) {
    Plan *plan = server_plan(self->server);
    if (plan == self->round.plan)
        plan_unref(plan);
    else
        adopt_plan(self, plan);
}

static void take_role(Dispatcher *self, Role role) {
    Snapshot *snapshot = self->round.plan->snapshot;
    if (role == self->role)
        return;
    wishes_note_standby(role == ROLE_STANDBY);
    if (self->role == ROLE_AT_WORK)
        changes_stop_listening();
    if (role == ROLE_AT_WORK)
        changes_start_listening(snapshot);
    if (role == ROLE_STANDBY)
        log_write(LOG_INFO, "another server is at work with this state, so this one is a standby");
    else if (role == ROLE_AT_WORK && self->role == ROLE_STANDBY)
        log_write(LOG_INFO, "this standby takes over");
    self->role = role;
}

static void open_pools(Dispatcher *self) {
    const Snapshot *snapshot = self->round.plan->snapshot;
    const Config *config = snapshot_config(snapshot);
    for (size_t i = 0; !self->pools_are_open && i < config->database_count; i++)
        pool_open_predefined(snapshot_pool(snapshot, &config->databases[i]));
    self->pools_are_open = true;
}

// In the order of the configuration.
static bool for_each_post(Dispatcher *self, bool (*step)(Post *, Round *)) {
    const Plan *plan = self->round.plan;
    for (size_t i = 0; i < plan->job_count; i++)
        if (!step(g_hash_table_lookup(self->posts, plan->jobs[i].name), &self->round))
            return false;
    return true;
}

static bool serve_posts(Dispatcher *self) {
    Round *round = &self->round;
    Arena arena = {0};
    g_autoptr(GHashTable) records = round->records = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = for_each_post(self, post_prepare) && logbook_read(round->logbook, &arena, records) &&
              for_each_post(self, post_serve);
    arena_free(&arena);
    return ok;
}

static bool consult_state(Dispatcher *self) {
    Server *server = self->server;
    Logbook logbook = self->round.logbook;
    bool changed = false;
    bool settled =
        pulse_bury_dead(logbook.store, logbook.wait, logbook.error) &&
        claims_settle(server->claims, &self->round.tenure, logbook.wait, &changed, logbook.error);
    if (settled)
        take_role(self, claims_role(server->claims));
    if (changed)
        task_wake(server->keeper.task);
    if (!settled || self->role != ROLE_AT_WORK)
        return settled;
    open_pools(self);
    return serve_posts(self);
}

static void make_round(Dispatcher *self) {
    Round *round = &self->round;
    Error error;
    round->logbook = (Logbook){self->server->store, {self->server->asking, DEADLINE_NEVER}, &error};
    round->up_since = MIN(round->up_since, wall_clock_now());
    if (!member_tenure(self->server->member, &round->tenure))
        return;
    bool ok = consult_state(self);
    fence_unref(round->tenure.fence);
    if (!ok && !self->complained && !self->server->stopping)
        log_write(LOG_WARN, "no run can start for now: %s", error.message);
    self->complained = !ok;
}

static gboolean is_spent(void *name, void *post, void *unused) {
    (void)name, (void)unused;
    return post_is_spent(post);
}

// Counts those that are left.
static guint clear_spent_posts(GHashTable *posts) {
    g_hash_table_foreach_remove(posts, is_spent, NULL);
    return g_hash_table_size(posts);
}

static void free_post(void *post) {
    post_free(post);
}

void dispatch_jobs(Server *server) {
    g_autoptr(GHashTable) posts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_post);
    Dispatcher self = {.server = server, .posts = posts};
    adopt_plan(&self, server_plan(server));
    self.round.up_since = self.round.plan->made;
    while (!server->stopping) {
        follow_plan(&self);
        clear_spent_posts(posts);
        self.round.next =
            deadline_after(MIN(self.round.plan->lease / ROUNDS_PER_LEASE, LONGEST_ROUND));
        make_round(&self);
        task_park(server->dispatcher.task, self.round.next);
    }
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_foreach(posts, unassign, none);
    while (clear_spent_posts(posts) > 0)
        task_park(server->dispatcher.task, DEADLINE_NEVER);
    take_role(&self, ROLE_NONE);
    plan_unref(self.round.plan);
}
