// STATE.get and STATE.set, and what `eslua check` asks about `state`.
#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/families.h"
#include "bindings/host.h"
#include "bindings/parcels.h"
#include "bindings/release.h"
#include "bindings/trees.h"
#include "state/migrations.h"
#include "state/values.h"

static int get(lua_State *L) {
    const Host *host = host_of(L);
    check_argument_count(L, 1);
    const char *name = check_text(L, 1, "the name");
    Parcel **owner = push_parcel_owner(L);
    *owner = parcel_new();
    const Node *value;
    Error error;
    if (!state_get(store_of(host->config), host->task, name, &(*owner)->arena, &value, &error))
        raise_error(L, &error);
    if (value)
        push_exact_tree(L, value, *owner);
    else
        lua_pushnil(L);
    return 1;
}

static int set(lua_State *L) {
    const Host *host = host_of(L);
    check_argument_count(L, 2);
    const char *name = check_text(L, 1, "the name");
    if (lua_isnone(L, 2))
        raise_as(L, ERR_BAD_ARGUMENT, "the value is missing; nil removes the name");
    if (host->session->read_only)
        raise_as(L, ERR_ACCESS, "STATE cannot be changed: the procedure is a query, not an update");
    Parcel *parcel = check_parcel(L, 2);
    Error error;
    if (!fence_holds(instance_launch(host->instance)->fence, &error) ||
        !state_set(store_of(host->config), host->task, name,
                   lua_isnil(L, 2) ? NULL : &parcel->values.items[0], &parcel->arena, &error))
        raise_error(L, &error);
    return 0;
}

// core.state(): its URL, and whether it is a SQLite file.
static int core_state(lua_State *L) {
    const Store *store = store_of(host_of(L)->config);
    lua_pushstring(L, store_config(store)->shown_url);
    lua_pushboolean(L, store_file(store) != NULL);
    return 2;
}

// core.probe_state(): whether it is there yet. Raises if it cannot be used.
static int core_probe_state(lua_State *L) {
    Store *store = store_of(host_of(L)->config);
    Error error;
    if (!store_probe(store, host_of(L)->task, &error))
        raise_error(L, &error);
    lua_pushboolean(L, store_exists(store));
    return 1;
}

static int core_state_ddl(lua_State *L) {
    return push_and_free(L, migrations_ddl());
}

void open_state(lua_State *L) {
    static const luaL_Reg functions[] = {{"get", get}, {"set", set}, {0}};
    static const luaL_Reg core[] = {{"state", core_state},
                                    {"probe_state", core_probe_state},
                                    {"state_ddl", core_state_ddl},
                                    {0}};
    luaL_newlib(L, functions);
    lua_setglobal(L, "STATE");
    host_add_core(L, core);
}
