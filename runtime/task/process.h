// Runs other programs, without a shell: to their end, or beside us.
#pragma once

#include "task/wait.h"

#include <glib.h>

enum { PROCESS_MAX_OUTPUT = 256 * 1024 * 1024 };

typedef struct Process {
    const char *const *arguments; // the program, found on $PATH, comes first, and NULL last
    const char *input;
    size_t input_size;
    GString *output, *errors; // the caller's; what it writes to each stream is appended
    int status;               // its exit status, or 128 and the number of the signal that ended it
} Process;

// It gets a session of its own, its three streams and no other descriptor, and default signals.
// If the wait ends first, or it writes past the limit, it is killed with the rest of its group.
bool process_run(Process *process, Wait wait, Error *error);

// A program that runs beside us, with a pipe for each of its streams.
typedef struct Coprocess {
    pid_t id;
    int input; // never blocks, and never raises SIGPIPE
    int output, errors;
    int input_reader; // is held so that the pipe cannot break
} Coprocess;

// Starts it as process_run would, in that folder.
bool coprocess_start(Coprocess *coprocess, const char *const *arguments, const char *folder,
                     Error *error);

// Closes its input, and waits until it and all that share its output have ended. Its group gets
// SIGTERM at once if it `is_busy`, or else after a second, and SIGKILL after five more.
void coprocess_stop(Coprocess *coprocess, bool is_busy);
