// An instance's beginning, and what can be asked of it.
#include "events/internal.h"

#include "base/datetime.h"
#include "task/thread.h"

// How long, and how often, an opener looks for a reserved instance.
#define RESERVED_WAIT (2 * MICROS_PER_SECOND)
#define RESERVED_GLANCE (MICROS_PER_SECOND / 50)

pthread_mutex_t instances_lock = PTHREAD_MUTEX_INITIALIZER;

Instance *instance_ref(Instance *instance) {
    holders_add(&instance->holders);
    return instance;
}

void instance_unref(Instance *instance) {
    if (!holders_drop(&instance->holders))
        return;
    if (!instance->adopted)
        task_free(instance->task);
    parcel_unref(instance->values);
    g_free(instance->failure);
    g_free(instance->stop_reason);
    realm_release(instance->realm);
    arena_free(&instance->arena);
    g_free(instance);
}

const char *instance_name(const Instance *instance) {
    return instance->launch.name;
}

int64_t instance_number(const Instance *instance) {
    return instance->launch.number;
}

const Launch *instance_launch(const Instance *self) {
    return &self->launch;
}

Realm *instance_realm(const Instance *self) {
    return self->realm;
}

Snapshot *instance_snapshot(const Instance *self) {
    return self->launch.snapshot;
}

bool instance_is_adopted(const Instance *self) {
    return self->adopted;
}

Task *instance_task(const Instance *self) {
    return self->task;
}

Session *instance_session(const Instance *self) {
    return self->session;
}

void instance_note_memory(Instance *self, size_t bytes) {
    atomic_store_explicit(&self->memory, bytes, memory_order_relaxed);
}

InstanceStatus instance_status(Instance *instance) {
    pthread_mutex_lock(&instances_lock);
    InstanceStatus status = {.doing = instance->stopped || instance->closed ? "ending"
                                      : !instance->busy                     ? "idle"
                                      : instance->has_results               ? "handler"
                                                                            : "body",
                             .pending = instance->mailbox.length,
                             .memory = instance->memory};
    pthread_mutex_unlock(&instances_lock);
    return status;
}

void instance_changed(Instance *instance) {
    for (const GList *node = instance->watchers.head; node; node = node->next)
        task_wake(node->data);
}

// An instance that failed has an error to show for the transactions that it left.
static void note_rollback(void *instance, const char *what) {
    Instance *self = instance;
    if (!self->conclusion || !self->conclusion->failed)
        instance_note_loss(self, what);
}

// Needs the lock. The reference that it returns is its thread's.
static Instance *instance_new(Realm *realm, const Launch *launch, const Instance *opener,
                              Task *task) {
    Instance *instance = g_new0(Instance, 1);
    Arena *arena = &instance->arena;
    static uint64_t latest_serial;
    instance->holders = 1;
    instance->serial = ++latest_serial;
    instance->opener = opener ? opener->serial : 0;
    instance->realm = realm_ref(realm);
    instance->launch = *launch;
    instance->launch.name = arena_strdup(arena, launch->name);
    instance->launch.script = arena_strdup(arena, launch->script);
    instance->launch.module = arena_strdup(arena, launch->module);
    instance->launch.fence =
        fence_ref(launch->fence || !opener ? launch->fence : opener->launch.fence);
    parcel_ref(launch->arguments);
    parcel_ref(launch->globals);
    snapshot_ref(launch->snapshot);
    instance->adopted = task;
    g_autofree char *label = launch_label(launch);
    instance->task = task ? task : task_new(label);
    instance->timers = g_array_new(false, false, sizeof(Timer));
    realm_admit(realm, instance, opener);
    instance->session = session_new(instance->task, launch->snapshot);
    instance->session->context = instance->context;
    instance->session->fence = instance->launch.fence;
    instance->session->read_only = realm->purpose.read_only;
    instance->session->for_console = realm->purpose.for_console;
    instance->session->audience = realm->purpose.audience;
    instance->session->note_loss = note_rollback;
    instance->session->owner = instance;
    return instance;
}

static void *live(void *argument) {
    Instance *self = argument;
    self->realm->runner->run(self);
    instance_end(self);
    return NULL;
}

static Instance *start(Realm *realm, const Launch *launch, const Instance *opener, Error *error) {
    Instance *instance = instance_new(realm, launch, opener, NULL);
    realm_list(instance);
    pthread_t thread;
    if (thread_start(&thread, live, instance_ref(instance), error))
        return instance;
    // With no thread of its own, it ends on this one.
    instance->launch.ended = NULL;
    instance->launch.leads = false;
    pthread_mutex_unlock(&instances_lock);
    instance_end_on(instance, false);
    instance_unref(instance);
    pthread_mutex_lock(&instances_lock);
    return NULL;
}

// Needs the lock, and lets go of it while it sleeps.
static bool await_reserved(const Realm *realm, const Launch *launch, Task *task, Error *error) {
    Deadline end = deadline_after(RESERVED_WAIT);
    while (!realm_find(realm, launch->name, launch->number) && realm_reserves(realm, launch)) {
        if (!wait_goes_on((Wait){task, DEADLINE_NEVER}, error))
            return false;
        if (clock_now() >= end) {
            g_autofree char *label = launch_label(launch);
            return fail(error, ERR_CLOSED,
                        "%s is a `start` instance and is not open in this process: it is in "
                        "another, has failed or has ended; see `eslua status`",
                        label);
        }
        pthread_mutex_unlock(&instances_lock);
        task_park(task, deadline_after(RESERVED_GLANCE));
        pthread_mutex_lock(&instances_lock);
    }
    return true;
}

Instance *instance_open(Realm *realm, const Launch *launch, Instance *opener, Error *error) {
    pthread_mutex_lock(&instances_lock);
    if (opener && !await_reserved(realm, launch, opener->task, error)) {
        pthread_mutex_unlock(&instances_lock);
        return NULL;
    }
    Instance *instance = launch->leads ? NULL : realm_find(realm, launch->name, launch->number);
    if (instance && parcel_count(launch->arguments) > 0 &&
        !parcels_equal(launch->arguments, instance->launch.arguments)) {
        error_set(error, ERR_BAD_ARGUMENT, "%s is open already, with other arguments",
                  task_name(instance->task));
        instance = NULL;
    } else if (instance) {
        instance_ref(instance);
    } else if (realm->closing) {
        error_set(error, ERR_CANCELLED, "cancelled");
    } else {
        instance = start(realm, launch, opener, error);
    }
    pthread_mutex_unlock(&instances_lock);
    return instance;
}

Instance *instance_adopt(Realm *realm, const Launch *launch, Task *task) {
    Launch leading = *launch;
    leading.leads = true;
    pthread_mutex_lock(&instances_lock);
    Instance *instance = instance_new(realm, &leading, NULL, task);
    pthread_mutex_unlock(&instances_lock);
    return instance;
}

void instance_take_name(Instance *self, const char *name, const char *script) {
    pthread_mutex_lock(&instances_lock);
    self->launch.name = arena_strdup(&self->arena, name);
    self->launch.script = arena_strdup(&self->arena, script);
    if (script)
        realm_list(self);
    pthread_mutex_unlock(&instances_lock);
}

void instance_stop_locked(Instance *instance, const Error *reason) {
    if (instance->stopped || instance->ended)
        return;
    instance->stopped = true;
    instance->stop_reason = reason ? g_memdup2(reason, sizeof *reason) : NULL;
    realm_unlist(instance);
    if (!instance->closed)
        instance_set_busy(instance, true);
    task_cancel(instance->task);
}

void instance_stop(Instance *instance, const Error *reason) {
    pthread_mutex_lock(&instances_lock);
    instance_stop_locked(instance, reason);
    pthread_mutex_unlock(&instances_lock);
}

bool instance_was_stopped(Instance *instance) {
    pthread_mutex_lock(&instances_lock);
    bool stopped = instance->stopped;
    pthread_mutex_unlock(&instances_lock);
    return stopped;
}

bool instance_stop_reason(Instance *self, Error *reason) {
    pthread_mutex_lock(&instances_lock);
    bool has_reason = self->stop_reason;
    if (has_reason)
        *reason = *self->stop_reason;
    pthread_mutex_unlock(&instances_lock);
    return has_reason;
}
