// Runs what an instance is asked to do: its RPC procedures, and the handlers that it registered.
#pragma once

#include "bindings/host.h"

// Registers the function at `index`, for instance_notify to have called. The instance stays open
// while it has any.
int64_t handler_add(lua_State *L, int index);

// The same for one call only, after which it is removed.
int64_t handler_add_callback(lua_State *L, int index);

// Calls that are pending for it go to the new function.
void handler_replace(lua_State *L, int64_t handler, int index);

// Calls that are pending for it are dropped.
void handler_remove(lua_State *L, int64_t handler);

bool has_handlers(lua_State *L);
bool has_procedures(lua_State *L);

// Runs up to that many pending messages, and returns how many it ran. An error in one is its
// caller's, or else is logged. It raises only if the instance is stopped.
size_t run_messages(lua_State *L, size_t most);

// A copy of the error value at `index`, or else of its text. It cannot raise.
Parcel *copy_error(lua_State *L, int index, const char *text);

// Pushes the line that a log gets for the error value at `index`.
const char *push_error_text(lua_State *L, int index);
