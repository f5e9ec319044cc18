// What the files of events/ share. One lock guards every realm and instance.
#pragma once

#include "events/life.h"
#include "events/messages.h"
#include "task/watchdog.h"

extern pthread_mutex_t instances_lock;

struct Realm {
    Holders holders;
    const Runner *runner;
    Realm *parent;
    GQueue children;
    GList node; // among its parent's children
    Purpose purpose;
    bool batch_mode;
    bool has_leader, closing;
    Context *context;     // of all its instances, but in batch mode:
    GHashTable *numbered; // the contexts by instance number
    GHashTable *open;     // instances by name and number
    GHashTable *reserved; // labels, such as "alarms[1]"
    GQueue alive;         // those and the ones that are ending
    int busy;
    Task *watcher;      // waits for them to be idle or gone
    GQueue uncollected; // instances whose failure nobody has had, for the leader to report
    char *first_loss;
};

typedef bool WaitIsOver(const Instance *other, const void *argument);

typedef struct Waiting {
    Instance *other;
    WaitIsOver *is_over;
    const void *argument;
} Waiting;

typedef struct Timer {
    int64_t handler, period;
    Deadline due;
} Timer;

typedef enum SessionGate { GATE_OPEN, GATE_ENTERED, GATE_SEIZED } SessionGate;

struct Instance {
    Holders holders;
    Arena arena;
    Launch launch;
    Realm *realm;
    Task *task;
    bool adopted;
    uint64_t serial, opener; // the second is the serial of the one that started it, or 0
    Context *context;
    Session *session;
    _Atomic SessionGate gate;
    _Atomic size_t memory;
    atomic_bool stuck; // in work that it was told to stop
    pthread_t thread;

    // Its own thread's.
    Alarm alarm;
    int work_depth;
    bool alarm_is_set, abrupt;
    GArray *timers;
    Message *current;
    Outcome *conclusion;

    // Under the lock.
    GList node; // among its realm's alive ones
    bool busy, has_results, retiring, stopped;
    bool closed; // it takes no more messages, and its outcome is final
    bool ended;
    Error *stop_reason;
    Error *failure;
    Parcel *values; // its body's results, or the error
    GQueue mailbox;
    size_t mailbox_bytes;
    size_t calls;    // of procedures, in the mailbox or running
    size_t promises; // of messages that have yet to come
    GQueue watchers; // tasks to wake when any of this changes
    Waiting waiting; // for another instance
};

// These need the lock.
Instance *realm_find(const Realm *realm, const char *name, int64_t number);
bool realm_reserves(const Realm *realm, const Launch *launch);
void realm_admit(Realm *realm, Instance *instance, const Instance *opener);
void realm_list(Instance *instance);
void realm_unlist(Instance *instance);
void realm_dismiss(Instance *instance);
void instance_set_busy(Instance *instance, bool busy);
void instance_stop_locked(Instance *instance, const Error *reason);
Message *mailbox_post(Instance *instance, const char *procedure, int64_t handler,
                      Parcel *arguments);
bool mailbox_is_full(const Instance *instance);
void instance_changed(Instance *instance);

// These take it.
Realm *realm_ref(Realm *realm);
bool realm_finish(Instance *leader, bool abruptly, Error *failure);
void mailbox_drop_all(Instance *instance);
bool instance_end_on(Instance *self, bool own_thread);
void instance_abandon(Instance *instance);
void instances_join_threads(void);
