// An instance's outcome and its end.
#include "events/internal.h"

#include "base/log.h"

// Of failures that nobody has collected, a realm remembers this many.
enum { MOST_UNCOLLECTED = 10000 };

// Each thread that ends joins the one before it, so that the process can wait for the last.
static pthread_t last_thread;
static bool has_last_thread;

void instance_stay_open(Instance *self, Parcel *results) {
    pthread_mutex_lock(&instances_lock);
    bool in_time = !self->closed;
    if (in_time) {
        self->values = results;
        self->has_results = true;
        instance_changed(self);
    }
    pthread_mutex_unlock(&instances_lock);
    if (!in_time)
        parcel_unref(results);
}

void instance_conclude(Instance *self, const Outcome *outcome, bool abruptly) {
    self->conclusion = g_memdup2(outcome, sizeof *outcome);
    self->abrupt = abruptly;
}

// Needs the lock. Makes the outcome final, and swaps its values for those that it replaces.
static void close_with(Instance *instance, Outcome *outcome) {
    Realm *realm = instance->realm;
    if (outcome->failed || outcome->values) {
        Parcel *earlier = instance->values;
        instance->values = outcome->values;
        outcome->values = earlier;
        instance->has_results = !outcome->failed;
    }
    if (outcome->failed)
        instance->failure = g_memdup2(&outcome->error, sizeof outcome->error);
    instance->closed = true;
    realm_unlist(instance);
    instance_changed(instance);
    if (!outcome->failed || instance->launch.ended || instance->launch.leads)
        return;
    if (realm->has_leader && realm->uncollected.length < MOST_UNCOLLECTED)
        g_queue_push_tail(&realm->uncollected, instance_ref(instance));
    if (instance->watchers.length == 0)
        log_write(LOG_ERROR, "instance %s failed: %s", task_name(instance->task),
                  outcome->error.message);
}

// Done once, by its own thread or by the one that abandons it. False if it was done already.
static bool publish_end(Instance *instance, Outcome *outcome, bool abruptly) {
    pthread_mutex_lock(&instances_lock);
    bool first = !instance->closed;
    if (first)
        close_with(instance, outcome);
    pthread_mutex_unlock(&instances_lock);
    parcel_unref(outcome->values);
    outcome->values = instance->values;
    if (!first)
        return false;

    mailbox_drop_all(instance);
    Error failure;
    if (instance->launch.leads && !realm_finish(instance, abruptly, &failure) && !outcome->failed)
        *outcome = (Outcome){.failed = true, .error = failure};
    if (instance->launch.ended)
        instance->launch.ended(instance, outcome, instance->launch.argument);
    return true;
}

static void dismiss(Instance *instance) {
    instance->ended = true;
    realm_dismiss(instance);
    instance_changed(instance);
}

void instance_abandon(Instance *instance) {
    Outcome outcome = {.failed = true};
    if (!instance_stop_reason(instance, &outcome.error))
        error_set(&outcome.error, ERR_CANCELLED, "it was closed");
    error_reword(&outcome.error, outcome.error.code, "%s, but did not stop and was abandoned",
                 outcome.error.message);
    if (!publish_end(instance, &outcome, true))
        return;
    pthread_mutex_lock(&instances_lock);
    dismiss(instance);
    pthread_mutex_unlock(&instances_lock);
}

// Lets go of all that only a living instance needs. True if it did not fail.
static bool release(Instance *self, bool *was_first) {
    instance_enter_session(self);
    g_clear_pointer(&self->session, session_free);
    Outcome outcome = self->conclusion ? *self->conclusion : (Outcome){0};
    g_free(self->conclusion);
    *was_first = publish_end(self, &outcome, self->abrupt);
    if (self->adopted && outcome.failed && !self->failure)
        log_write(LOG_ERROR, "%s", outcome.error.message);
    g_clear_pointer(&self->current, message_unref);
    g_array_unref(self->timers);
    context_unref(self->context);
    parcel_unref(self->launch.arguments);
    parcel_unref(self->launch.globals);
    fence_unref(self->launch.fence);
    snapshot_unref(self->launch.snapshot);
    if (!self->adopted)
        task_close_descriptor(self->task);
    return !outcome.failed;
}

bool instance_end_on(Instance *self, bool own_thread) {
    bool was_first;
    bool succeeded = release(self, &was_first);
    pthread_mutex_lock(&instances_lock);
    pthread_t earlier = last_thread;
    bool joins = own_thread && has_last_thread;
    if (own_thread) {
        last_thread = pthread_self();
        has_last_thread = true;
    }
    if (was_first)
        dismiss(self);
    pthread_mutex_unlock(&instances_lock);
    instance_unref(self);
    if (joins)
        pthread_join(earlier, NULL);
    return succeeded;
}

bool instance_end(Instance *self) {
    return instance_end_on(self, !self->adopted);
}

void instances_join_threads(void) {
    pthread_mutex_lock(&instances_lock);
    pthread_t thread = last_thread;
    bool joins = has_last_thread;
    has_last_thread = false;
    pthread_mutex_unlock(&instances_lock);
    if (joins)
        pthread_join(thread, NULL);
}
