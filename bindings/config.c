// core.config(): the configuration as embedded Lua may see it, which is without its secrets.
#include "bindings/families.h"
#include "bindings/fields.h"
#include "bindings/host.h"

static void push_database(lua_State *L, const DatabaseConfig *database) {
    lua_newtable(L);
    set_text(L, "name", database->name);
    set_text(L, "url", database->shown_url);
    set_text(L, "access", access_name(database->access));
    set_flag(L, "scratch", database->scratch);
    set_flag(L, "context", database->context);
}

static void push_table(lua_State *L, const TableConfig *table) {
    lua_newtable(L);
    set_text(L, "entry", table->entry);
    set_text(L, "place", table->place);
    set_text(L, "database", table->database->name);
    set_text(L, "name", table->name);
    set_text(L, "access", access_name(table->access));
}

static int core_config(lua_State *L) {
    const Config *config = host_of(L)->config;
    lua_newtable(L);
    set_text(L, "path", config->path);
    set_text(L, "scripts", config->scripts);
    set_text(L, "test_schema", config->test_schema);
    lua_newtable(L);
    for (size_t i = 0; i < config->database_count; i++) {
        push_database(L, &config->databases[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "databases");
    lua_newtable(L);
    for (size_t i = 0; i < config->table_count; i++) {
        push_table(L, &config->tables[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "tables");
    return 1;
}

void open_config(lua_State *L) {
    host_add_core(L, (const luaL_Reg[]){{"config", core_config}, {0}});
}
