#include "bindings/owners.h"

#include "bindings/actions.h"

static int release(lua_State *L) {
    const OwnerType *type = lua_touserdata(L, lua_upvalueindex(1));
    type->release(check_owner(L, 1, type));
    return 0;
}

// It is made at its first use, and registered only once it is whole: memory may run out halfway.
static void push_metatable(lua_State *L, const OwnerType *type) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, type) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushlightuserdata(L, (void *)type);
    luaL_setfuncs(L, (const luaL_Reg[]){{"__close", release}, {"__gc", release}, {0}}, 1);
    if (type->methods) {
        lua_newtable(L);
        set_actions(L, type->methods);
        lua_setfield(L, -2, "__index");
    }
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, type);
}

void *push_owner(lua_State *L, const OwnerType *type) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    void *owner = memset(lua_newuserdatauv(L, type->size, 0), 0, type->size);
    push_metatable(L, type);
    lua_setmetatable(L, -2);
    return owner;
}

void *push_local_owner(lua_State *L, const OwnerType *type) {
    void *owner = push_owner(L, type);
    lua_toclose(L, -1);
    return owner;
}

void *check_owner(lua_State *L, int index, const OwnerType *type) {
    void *owner = lua_touserdata(L, index);
    if (!owner || !lua_getmetatable(L, index))
        luaL_typeerror(L, index, type->name);
    lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    luaL_argexpected(L, lua_rawequal(L, -1, -2), index, type->name);
    lua_pop(L, 2);
    return owner;
}
