// Realms: which instances are in one, their contexts, and how they end together.
#include "events/internal.h"

#include <inttypes.h>

typedef struct NumberedContext {
    int64_t number;
    Context *context;
    int users;
} NumberedContext;

static guint hash_launch(const void *key) {
    const Launch *launch = key;
    return g_str_hash(launch->name) ^ g_int64_hash(&launch->number);
}

static gboolean same_launch(const void *a, const void *b) {
    const Launch *one = a, *other = b;
    return one->number == other->number && strcmp(one->name, other->name) == 0;
}

static void free_numbered(void *numbered) {
    context_unref(((NumberedContext *)numbered)->context);
    g_free(numbered);
}

Realm *realm_new_root(const Runner *runner, bool batch_mode) {
    Realm *realm = g_new(Realm, 1);
    *realm = (Realm){
        .holders = 1,
        .runner = runner,
        .node.data = realm,
        .batch_mode = batch_mode,
        .context = context_new(NULL),
        .numbered = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_numbered),
        .open = g_hash_table_new(hash_launch, same_launch),
        .reserved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return realm;
}

Realm *realm_new(Realm *parent) {
    Purpose inherited = parent->purpose;
    inherited.release = NULL;
    return realm_new_for(parent, inherited);
}

const Purpose *realm_purpose(const Realm *realm) {
    return &realm->purpose;
}

Realm *realm_new_for(Realm *parent, Purpose purpose) {
    Realm *realm = realm_new_root(parent->runner, parent->batch_mode);
    realm->purpose = purpose;
    realm->parent = realm_ref(parent);
    pthread_mutex_lock(&instances_lock);
    g_queue_push_tail_link(&parent->children, &realm->node);
    pthread_mutex_unlock(&instances_lock);
    return realm;
}

Realm *realm_ref(Realm *realm) {
    holders_add(&realm->holders);
    return realm;
}

void realm_release(Realm *realm) {
    if (!holders_drop(&realm->holders))
        return;
    if (realm->parent) {
        pthread_mutex_lock(&instances_lock);
        g_queue_unlink(&realm->parent->children, &realm->node);
        pthread_mutex_unlock(&instances_lock);
        realm_release(realm->parent);
    }
    if (realm->purpose.release)
        realm->purpose.release(realm->purpose.owner);
    g_hash_table_unref(realm->open);
    g_hash_table_unref(realm->reserved);
    g_hash_table_unref(realm->numbered);
    context_unref(realm->context);
    g_free(realm->first_loss);
    g_free(realm);
}

Instance *realm_find(const Realm *realm, const char *name, int64_t number) {
    Instance *found = NULL;
    for (; realm && !found; realm = realm->parent)
        found = g_hash_table_lookup(realm->open, &(Launch){.name = name, .number = number});
    return found;
}

char *launch_label(const Launch *launch) {
    return g_strdup_printf("%s[%" PRId64 "]", launch->name, launch->number);
}

void realm_reserve(Realm *realm, const char *label, bool reserved) {
    pthread_mutex_lock(&instances_lock);
    if (reserved)
        g_hash_table_add(realm->reserved, g_strdup(label));
    else
        g_hash_table_remove(realm->reserved, label);
    pthread_mutex_unlock(&instances_lock);
}

bool realm_reserves(const Realm *realm, const Launch *launch) {
    g_autofree char *label = launch_label(launch);
    while (realm && !g_hash_table_contains(realm->reserved, label))
        realm = realm->parent;
    return realm;
}

static Context *context_for(Realm *realm, int64_t number, const Instance *opener) {
    if (!realm->batch_mode)
        return realm->context;
    NumberedContext *numbered = g_hash_table_lookup(realm->numbered, &number);
    if (!numbered) {
        numbered = g_new(NumberedContext, 1);
        *numbered = (NumberedContext){number, context_new(opener ? opener->context : NULL), 0};
        g_hash_table_insert(realm->numbered, &numbered->number, numbered);
    }
    numbered->users++;
    return numbered->context;
}

void realm_admit(Realm *realm, Instance *instance, const Instance *opener) {
    instance->context = context_ref(context_for(realm, instance->launch.number, opener));
    realm->has_leader |= instance->launch.leads;
    instance->node.data = instance;
    g_queue_push_tail_link(&realm->alive, &instance->node);
    instance_set_busy(instance, true);
}

void realm_list(Instance *instance) {
    g_hash_table_insert(instance->realm->open, &instance->launch, instance);
}

void realm_unlist(Instance *instance) {
    GHashTable *open = instance->realm->open;
    if (g_hash_table_lookup(open, &instance->launch) == instance)
        g_hash_table_remove(open, &instance->launch);
}

static void wake_watchers(const Realm *realm) {
    for (; realm; realm = realm->parent)
        if (realm->watcher)
            task_wake(realm->watcher);
}

void realm_dismiss(Instance *instance) {
    Realm *realm = instance->realm;
    NumberedContext *numbered = g_hash_table_lookup(realm->numbered, &instance->launch.number);
    if (numbered && --numbered->users == 0)
        g_hash_table_remove(realm->numbered, &instance->launch.number);
    g_queue_unlink(&realm->alive, &instance->node);
    instance_set_busy(instance, false);
    if (realm->closing || realm->alive.length <= 1)
        wake_watchers(realm);
}

void instance_set_busy(Instance *instance, bool busy) {
    Realm *realm = instance->realm;
    realm->busy += busy - instance->busy;
    instance->busy = busy;
    if (realm->busy == 0 && realm->watcher)
        task_wake(realm->watcher);
}

static void collect_instances(const Realm *realm, bool deep, GPtrArray *instances) {
    for (const GList *node = realm->alive.head; node; node = node->next)
        g_ptr_array_add(instances, instance_ref(node->data));
    for (const GList *node = realm->children.head; deep && node; node = node->next)
        collect_instances(node->data, deep, instances);
}

GPtrArray *realm_instances(Realm *realm, bool deep) {
    GPtrArray *instances = g_ptr_array_new_with_free_func((GDestroyNotify)instance_unref);
    pthread_mutex_lock(&instances_lock);
    collect_instances(realm, deep, instances);
    pthread_mutex_unlock(&instances_lock);
    return instances;
}

// Stops the busy ones, and the idle ones that are next in line. Thousands that woke at once would
// starve each other until they were taken for stuck. Counts those that have yet to end.
static void stop_some(Realm *realm, const Instance *except, guint *left) {
    enum { IDLE_AT_ONCE = 32 };
    realm->closing = true;
    for (const GList *node = realm->alive.head; node; node = node->next) {
        Instance *instance = node->data;
        if (instance != except && ((*left)++ < IDLE_AT_ONCE || instance->busy))
            instance_stop_locked(instance, NULL);
    }
    for (const GList *node = realm->children.head; node; node = node->next)
        stop_some(node->data, except, left);
}

static void sleep_unlocked(Task *task) {
    pthread_mutex_unlock(&instances_lock);
    task_park(task, DEADLINE_NEVER);
    pthread_mutex_lock(&instances_lock);
}

// No cancellation cuts this short: an instance that does not stop is abandoned soon enough.
static void end_all(Realm *realm, const Instance *except) {
    Task *task = realm->watcher = task_new("ending");
    for (;;) {
        guint left = 0;
        stop_some(realm, except, &left);
        if (left == 0)
            break;
        sleep_unlocked(task);
    }
    realm->watcher = NULL;
    task_free(task);
}

// Takes the failures that nobody had. True if there were none.
static bool settle_failures(Realm *realm, Error *failure) {
    pthread_mutex_lock(&instances_lock);
    GQueue failed = realm->uncollected;
    g_queue_init(&realm->uncollected);
    pthread_mutex_unlock(&instances_lock);
    const Instance *first = g_queue_peek_head(&failed);
    if (first)
        error_set(failure, first->failure->code, "%u instance%s failed; the first was %s: %s",
                  failed.length, failed.length == 1 ? "" : "s", task_name(first->task),
                  first->failure->message);
    g_queue_clear_full(&failed, (GDestroyNotify)instance_unref);
    return !first;
}

void instance_note_loss(Instance *self, const char *what) {
    pthread_mutex_lock(&instances_lock);
    if (!self->realm->first_loss)
        self->realm->first_loss = g_strdup(what);
    pthread_mutex_unlock(&instances_lock);
}

bool realm_finish(Instance *leader, bool abruptly, Error *failure) {
    Realm *realm = leader->realm;
    pthread_mutex_lock(&instances_lock);
    instance_set_busy(leader, false);
    realm->watcher = leader->task;
    while (!abruptly && realm->busy > 0 && !task_is_cancelled(leader->task))
        sleep_unlocked(leader->task);
    bool cut_short = !abruptly && realm->busy > 0;
    if (cut_short && leader->stop_reason)
        *failure = *leader->stop_reason;
    else if (cut_short)
        error_set(failure, ERR_CANCELLED, "cancelled while %d instances were at work", realm->busy);
    end_all(realm, leader);
    bool lost = !cut_short && leader->launch.answers_for_losses && realm->first_loss;
    if (lost)
        error_set(failure, ERR_DATABASE, "%s", realm->first_loss);
    pthread_mutex_unlock(&instances_lock);
    return settle_failures(realm, failure) && !cut_short && !lost;
}

void realm_close_root(Realm *realm) {
    pthread_mutex_lock(&instances_lock);
    end_all(realm, NULL);
    pthread_mutex_unlock(&instances_lock);
    Error ignored;
    settle_failures(realm, &ignored);
    instances_join_threads();
    realm_release(realm);
}
