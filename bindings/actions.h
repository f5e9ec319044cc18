// What every database action starts with, and a state's session.
#pragma once

#include "bindings/host.h"
#include "db/session.h"

// Gives an instance's state its actions.
void open_actions(lua_State *L);

// After lua_close.
void close_actions(Host *host);

// The first thing that an action does. It takes back the last action's scratch memory, and closes
// what the script has let go of. `most` is how many arguments the action takes.
Session *action_begin(lua_State *L, int most);

// That last part alone, for an action that has run script code since it began. It cannot raise.
void close_dropped(lua_State *L);

// For a cursor's next batch, which needs none of that.
void action_continue(lua_State *L);

// Script code is about to run, so the session is no longer in use. It happens by itself when an
// action that push_action made returns, and when any raises an error other than Lua's own for
// memory.
void action_end(lua_State *L);

// A finaliser can run in the middle of an action, so it must not start another.
static inline bool in_finaliser(lua_State *L) {
    return lua_gc(L, LUA_GCISRUNNING) < 0;
}

// Replaces the value at the top with the action, which has that value as its first upvalue.
void push_action(lua_State *L, lua_CFunction function);

// Makes them actions: as fields of the table at the top, as globals, or in eslua.core. Whatever
// calls action_begin must be one.
void set_actions(lua_State *L, const luaL_Reg *functions);
void add_globals(lua_State *L, const luaL_Reg *functions);
void add_core_actions(lua_State *L, const luaL_Reg *functions);
