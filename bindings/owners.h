// A userdata that owns something of C's, so that no Lua error can leak it. The owner is made first
// and filled second. What needs its session in order to close is a Handle instead.
#pragma once

#include <lauxlib.h>

typedef struct OwnerType {
    const char *name;
    size_t size;
    void (*release)(void *owner); // also gets an owner that is empty, or has been released
    const luaL_Reg *methods;      // or NULL
} OwnerType;

// Pushes a zeroed owner, which is released when it is closed or collected.
void *push_owner(lua_State *L, const OwnerType *type);

// The same, and it is closed when the calling C function returns or raises.
void *push_local_owner(lua_State *L, const OwnerType *type);

void *check_owner(lua_State *L, int index, const OwnerType *type);
