// Instances: scripts that run side by side, each with its own task, thread, session and mailbox.
// Whatever runs Lua is one: a command's script, an event, a job's run. This is the view from
// outside, for any thread; events/life.h has the view from inside.
#pragma once

#include "db/snapshot.h"
#include "events/parcel.h"
#include "task/fence.h"

typedef struct Instance Instance;

// What counts as one process: instances that share a context, and end together.
typedef struct Realm Realm;

// The runtime's only way into Lua, which main supplies.
typedef struct Runner {
    // Lives the instance's life on its own thread, up to instance_conclude.
    void (*run)(Instance *instance);
} Runner;

// The process's own realm, and one for a job's run. Instances in the second can also find those
// of its parent, which must outlive it.
Realm *realm_new_root(const Runner *runner, bool batch_mode);
Realm *realm_new(Realm *parent);

// What a realm works for, such as a request. It holds for the sessions of all its instances, and
// Session explains its first fields.
typedef struct Purpose {
    bool read_only, for_console;
    Audience audience;
    void *owner;
    void (*release)(void *owner); // when the realm goes
} Purpose;

Realm *realm_new_for(Realm *parent, Purpose purpose);

// All zero, unless it or a realm above it was made for one.
const Purpose *realm_purpose(const Realm *realm);

// The realm goes once its last instance has ended.
void realm_release(Realm *realm);

// Stops every instance in it, waits until they have ended, and releases it. It ends the threads
// of all realms, so it comes last.
void realm_close_root(Realm *realm);

// 0 is no limit.
typedef struct Limits {
    size_t memory;
    int64_t time; // of the body, and of each call or handler
} Limits;

typedef struct Outcome {
    bool failed;
    Error error;    // its message is the whole line for the log, with the script's position
    Parcel *values; // the results, or the error as it was raised; may be NULL
} Outcome;

// The instance copies the texts, and takes references of its own.
typedef struct Launch {
    const char *name;
    int64_t number;
    const char *script; // its path, or else:
    const char *module; // an embedded module that returns the body
    Parcel *arguments;  // or NULL
    Parcel *globals;    // NULL, or one table whose fields become globals
    Limits limits;
    Snapshot *snapshot;
    Fence *fence; // or NULL; the instances that it opens inherit it

    // It is its realm's main script: it ends when its body has and all the others are idle, and
    // takes them with it. It fails if one of them failed and nobody collected that.
    bool leads;

    // A leader with this also fails if work was lost in its realm: see instance_note_loss.
    bool answers_for_losses;

    // A leader's results are dropped, unless this keeps them for `ended`.
    bool keeps_results;

    // Called once, from any thread and with no lock held, when it has ended and has given back its
    // connections. Whoever sets this reports the failure; otherwise it is logged.
    void (*ended)(Instance *instance, const Outcome *outcome, void *argument);
    void *argument;
} Launch;

// Starts it and returns a reference at once. If one of that name and number is open, returns that
// instead and leaves it as it is; or fails, if the launch has other arguments. `opener` may be
// NULL.
Instance *instance_open(Realm *realm, const Launch *launch, Instance *opener, Error *error);

// "alarms[1]", to be freed with g_free.
char *launch_label(const Launch *launch);

// No opener in this realm or under it starts the instance with a reserved label. It waits a moment
// for the realm's owner to do so, and then fails with ERR_CLOSED.
void realm_reserve(Realm *realm, const char *label, bool reserved);

Instance *instance_ref(Instance *instance);
void instance_unref(Instance *instance);

const char *instance_name(const Instance *instance);
int64_t instance_number(const Instance *instance);

// Cancels what it is doing, and ends it. With a `reason` that is its failure; with NULL it is
// merely closed. One that does not stop is abandoned after a few seconds, and counts as ended.
void instance_stop(Instance *instance, const Error *reason);

// Whether it was stopped, or a script closed it.
bool instance_was_stopped(Instance *instance);

// Ends it once its body, and the messages that it has by now, are done.
void instance_retire(Instance *instance);

// Has one of its handlers called. Never waits: an equal call that is still pending stands for both.
void instance_notify(Instance *instance, int64_t handler, Parcel *arguments);

// Has the handler called that instance_promise made it wait for, unless it has been closed.
void instance_keep_promise(Instance *instance, int64_t handler, Parcel *arguments);

// References to the open instances of a realm, and with `deep` also to those of the realms under
// it. The array drops them when it is freed.
GPtrArray *realm_instances(Realm *realm, bool deep);

typedef struct InstanceStatus {
    const char *doing; // "body", "handler", "idle" or "ending"
    size_t pending;    // messages
    size_t memory;     // of its Lua state
} InstanceStatus;

InstanceStatus instance_status(Instance *instance);
