// `eslua serve`.
#pragma once

#include "scheduler/plan.h"

// What the server needs of the program around it.
typedef struct ServerHost {
    ConfigRequest request; // for loading the configuration again
    Realm *realm;
    Task *task;  // whose cancellation ends the server
    int hangups; // an eventfd that counts SIGHUPs

    // Compiles the plan's scripts, and gives each to scripts_add. Returns NULL, or a line for each
    // that is bad, to g_free. Unless `strict`, a bad script that the configuration does not name is
    // only logged.
    char *(*read_scripts)(void *argument, Plan *plan, bool strict);
    void *argument;
} ServerHost;

// Serves until the task is cancelled and the work has ended. If it cannot start, `*problems` has
// what is wrong with the configuration or the scripts, to g_free; or else it is NULL, and `error`
// says why.
bool server_run(const ServerHost *host, Snapshot *snapshot, char **problems, Error *error);
