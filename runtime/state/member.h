// This process as one of the nodes that share a `state`. A thread keeps its lease renewed.
#pragma once

#include "state/pulse.h"
#include "task/fence.h"

typedef struct Member Member;

// One unbroken stretch of membership. Its fence runs out well before any other node may take this
// one for dead, and is never renewed after that: the member starts a new tenure instead.
typedef struct Tenure {
    char id[NODE_ID_SIZE];
    Fence *fence;
} Tenure;

// `waiter` is woken whenever a tenure begins. It must outlive the member.
Member *member_join(Store *store, int64_t lease, Task *waiter, Error *error);

// For when all work has ended: other nodes may take over at once.
void member_leave(Member *member);

// "host:pid", for people.
const char *member_name(const Member *member);

// False if there is none now. Otherwise the caller has a reference to the fence.
bool member_tenure(Member *member, Tenure *tenure);
