// A right to commit that runs out unless it is renewed, such as a node's place in a cluster. A
// task that stands behind one checks it before each commit and each write.
#pragma once

#include "base/shared.h"
#include "task/task.h"

#include <glib.h>

typedef struct Fence {
    Holders holders;
    _Atomic Deadline holds_until;
} Fence;

static inline Fence *fence_new(Deadline holds_until) {
    Fence *fence = g_new(Fence, 1);
    *fence = (Fence){1, holds_until};
    return fence;
}

// All that follow take NULL, which is no fence.
static inline Fence *fence_ref(Fence *fence) {
    if (fence)
        holders_add(&fence->holders);
    return fence;
}

static inline void fence_unref(Fence *fence) {
    if (fence && holders_drop(&fence->holders))
        g_free(fence);
}

static inline bool fence_is_up(const Fence *fence) {
    return fence && clock_now() < fence->holds_until;
}

// Whether a task that stands behind it may write.
static inline bool fence_holds(const Fence *fence, Error *error) {
    return !fence || fence_is_up(fence) ||
           fail(error, ERR_CANCELLED,
                "this node has lost its lease, and another may be doing this work");
}
