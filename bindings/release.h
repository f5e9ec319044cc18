// How a result leaves memory that C owns. Any push can raise, and would skip a plain free.
#pragma once

#include "base/value.h"

#include <lua.h>

// Calls `push`, then `release` whether or not that raised. Returns how many values were pushed.
int push_and_release(lua_State *L, void (*push)(lua_State *L, void *data),
                     void (*release)(void *data), void *data);

// Pushes a text from GLib, and frees it.
int push_and_free(lua_State *L, char *text);

// Pushes a value whose bytes may be in the arena, and frees the arena.
int push_from_arena(lua_State *L, Value value, Arena *arena);
