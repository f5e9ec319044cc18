// Lua values to the runtime's value tree and back.
#pragma once

#include "events/parcel.h"

#include <lua.h>

// Pushes the owner of a new arena, which is freed when the calling C function returns or raises.
// A tree cannot live in host_scratch: a script may run an action while the tree is in use.
Arena *push_tree_arena(lua_State *L);

// A copy of the value at `index`. A table with the keys 1 to n is a list, and so is an empty one
// unless push_tree made it from a map. A row that was read keeps its columns' order and its NULLs,
// and any other table's keys are sorted. Raises for what no tree can hold. Runs no metamethod.
Node check_tree(lua_State *L, int index, Arena *arena);

// A null becomes NULL, so that a list keeps its length.
void push_tree(lua_State *L, const Node *node);

// The same two for a parcel, whose tables may have any values as keys, and which keeps rows, error
// objects, BLOBs and references to instances as what they are.
void fill_parcel(lua_State *L, int first, int count, Parcel *parcel);
void push_exact_tree(lua_State *L, const Node *node, const Parcel *parcel);
