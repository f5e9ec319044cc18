// A Lua module for the specs, which has the state that loads it run out of memory.
#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>

typedef struct Scarcity {
    lua_Alloc allocate; // the state's own
    void *argument;
    lua_Integer first_refused, refusals;
    lua_Integer asked;
} Scarcity;

static void *allocate(void *argument, void *block, size_t old_size, size_t size) {
    Scarcity *scarcity = argument;
    bool grows = size > (block ? old_size : 0);
    if (grows && ++scarcity->asked >= scarcity->first_refused &&
        scarcity->asked - scarcity->first_refused < scarcity->refusals)
        return NULL;
    return scarcity->allocate(scarcity->argument, block, old_size, size);
}

// call(n, refusals, fn, ...): calls fn, and refuses that many allocations from its nth on. Returns
// how many it asked for, and then what pcall would.
static int call(lua_State *L) {
    Scarcity scarcity = {.first_refused = luaL_checkinteger(L, 1),
                         .refusals = luaL_checkinteger(L, 2)};
    luaL_checkany(L, 3);
    scarcity.allocate = lua_getallocf(L, &scarcity.argument);
    lua_setallocf(L, allocate, &scarcity);
    int status = lua_pcall(L, lua_gettop(L) - 3, LUA_MULTRET, 0);
    lua_setallocf(L, scarcity.allocate, scarcity.argument);
    luaL_checkstack(L, 1, NULL);
    lua_pushinteger(L, scarcity.asked);
    lua_replace(L, 1);
    lua_pushboolean(L, status == LUA_OK);
    lua_replace(L, 2);
    return lua_gettop(L);
}

int luaopen_scarcity(lua_State *L);

int luaopen_scarcity(lua_State *L) {
    lua_pushcfunction(L, call);
    return 1;
}
