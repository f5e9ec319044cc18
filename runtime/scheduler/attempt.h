// One attempt at a job's run, from the moment that the logbook has given it to this process.
#pragma once

#include "scheduler/logbook.h"

// For an `on_failure` script and for the logbook, once the process has been told to end.
#define LAST_WORDS (5 * MICROS_PER_SECOND)

#define CAUSE_MANUAL "manual"

typedef struct Attempt {
    const Plan *plan;
    const Job *job;
    JobRecord record; // of the run. If that is orphaned, there is only its end to see to
    Realm *realm;     // the parent of the run's own
    Fence *fence;
    Task *boss; // whose cancellation stops the work
} Attempt;

// Does the work, moves its file, records the outcome, logs it and calls `on_failure`. True if the
// run succeeded.
bool attempt_carry_out(const Attempt *attempt);
