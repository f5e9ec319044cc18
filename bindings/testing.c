// What `eslua test` needs that no action gives.
#include "bindings/actions.h"
#include "bindings/families.h"
#include "bindings/fields.h"
#include "bindings/handles.h"
#include "bindings/sql.h"
#include "db/transaction.h"

// core.exec_with_access(db, sql): SQL_EXEC_DIRECT as if the database had `access: modify`.
static int core_exec_with_access(lua_State *L) {
    Session *session = action_begin(L, 2);
    DatabaseConfig config = *check_scope(L, 1).database->config;
    config.access = ACCESS_MODIFY;
    Database *database = session_database_like(session, &config);
    Sql sql = check_sql(L, 2);
    sql.several = true;
    run_sql(L, (Scope){.database = database}, &sql, NULL, NULL);
    pool_rest(database->pool);
    return 0;
}

// core.begun_by_sql(): the set of the databases on which a plain BEGIN is still open.
static int core_begun_by_sql(lua_State *L) {
    GHashTableIter databases;
    g_hash_table_iter_init(&databases, action_begin(L, 0)->databases);
    lua_newtable(L);
    for (void *value; g_hash_table_iter_next(&databases, NULL, &value);) {
        const Database *database = value;
        if (!database->by_url && database->ambient && database->ambient->by_sql)
            set_flag(L, database->config->name, true);
    }
    return 1;
}

void open_testing(lua_State *L) {
    static const luaL_Reg core[] = {
        {"exec_with_access", core_exec_with_access}, {"begun_by_sql", core_begun_by_sql}, {0}};
    add_core_actions(L, core);
}
