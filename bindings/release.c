#include "bindings/release.h"

#include "bindings/values.h"

#include <glib.h>

typedef struct Pusher {
    void (*push)(lua_State *L, void *data);
    void *data;
} Pusher;

static int run_pusher(lua_State *L) {
    const Pusher *pusher = lua_touserdata(L, 1);
    pusher->push(L, pusher->data);
    return lua_gettop(L) - 1;
}

int push_and_release(lua_State *L, void (*push)(lua_State *L, void *data),
                     void (*release)(void *data), void *data) {
    int before = lua_gettop(L);
    Pusher pusher = {push, data};
    lua_pushcfunction(L, run_pusher);
    lua_pushlightuserdata(L, &pusher);
    int status = lua_pcall(L, 1, LUA_MULTRET, 0);
    release(data);
    return status == LUA_OK ? lua_gettop(L) - before : lua_error(L);
}

static void push_text(lua_State *L, void *text) {
    lua_pushstring(L, text);
}

int push_and_free(lua_State *L, char *text) {
    return push_and_release(L, push_text, g_free, text);
}

typedef struct ArenaValue {
    Value value;
    Arena *arena;
} ArenaValue;

static void push_arena_value(lua_State *L, void *data) {
    push_value(L, ((ArenaValue *)data)->value);
}

static void free_arena_value(void *data) {
    arena_free(((ArenaValue *)data)->arena);
}

int push_from_arena(lua_State *L, Value value, Arena *arena) {
    return push_and_release(L, push_arena_value, free_arena_value, &(ArenaValue){value, arena});
}
