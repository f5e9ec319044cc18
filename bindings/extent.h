// How much Lua tables would make of a value tree, held against the limits in base/tree.h. What goes
// past one raises _ERR_LIMIT.
#pragma once

#include "base/tree.h"

#include <lua.h>

typedef struct Extent {
    size_t values, bytes;             // a table that is reached twice counts twice
    const void *open[TREE_MAX_DEPTH]; // the tables on the way to the value in hand
    size_t depth;
} Extent;

void extent_add(lua_State *L, Extent *extent, size_t values, size_t bytes);

// Goes down into the table at the top of the stack. False if that is open already.
bool extent_enter(lua_State *L, Extent *extent);

// Walks those values without taking memory. What no tree can hold is passed over.
void check_extent(lua_State *L, int first, int count);
