// Named fault points, for tests. They stand in for the C library's calls on files and sockets, so
// no step can lack one: not in eslua, nor in SQLite, libpq, an ODBC driver or libmicrohttpd. What
// they cause is real. A connection that fails is cut, and its owner finds that out by itself.
//
// ESLUA_FAULT="HOW N TRACE" strikes at the Nth point that the process passes. HOW is one of
//   fail  that step fails
//   kill  the process is killed before it; only the points that change something count
//   full  the disk is full from then on; only the points that need room count
// Points count only while the file TRACE exists. Each adds a line to it, with a "!" if it struck.
// Of files, only those below its folder have points.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>

typedef enum Point {
    FILE_CREATE,
    FILE_OPEN,
    FILE_READ,
    FILE_WRITE,
    FILE_FLUSH,
    FILE_SYNC,
    FILE_TRUNCATE,
    FILE_RENAME,
    FILE_REMOVE,
    FOLDER_CREATE,
    SOCKET_CONNECT,
    SOCKET_ACCEPT,
    SOCKET_SEND,    // the other end never gets it
    SOCKET_RECEIVE, // the other end has acted, and what it sent is lost
} Point;

// Each passes a point, and is true if the step has to fail. errno then says how.
bool fault_at_path(Point point, const char *path);
bool fault_at_descriptor(Point point, int descriptor);

// The function that one of ours stands in for.
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic found;                                                                \
        if (!found)                                                                                \
            found = dlsym(RTLD_NEXT, #name);                                                       \
        (__typeof__(name) *)found;                                                                 \
    })
