// The actions that tell about a database: DB_TABLES, DB_DESCRIBE and DB_STATUS, and what
// `eslua check` asks.
#include "bindings/actions.h"
#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/families.h"
#include "bindings/fields.h"
#include "bindings/handles.h"
#include "bindings/rows.h"
#include "db/declaration.h"
#include "db/table_name.h"
#include "drivers/link.h"

// Begins an action whose only argument is a database, which may be left out.
static Scope begin_on_database(lua_State *L) {
    Session *session = action_begin(L, 1);
    if (!lua_isnoneornil(L, 1))
        return check_scope(L, 1);
    Error error;
    Database *database = session_database(session, NULL, &error);
    if (!database)
        raise_error(L, &error);
    return (Scope){database, database->ambient};
}

static Value number_if(bool known, int number) {
    return known ? value_integer(number) : value_null();
}

static const char *kind_of(const TableName *name) {
    return name->is_view ? "view" : "table";
}

static int db_tables(lua_State *L) {
    static const Field fields[] = {{.name = "name"}, {.name = "schema"}, {.name = "kind"}};
    Scope scope = begin_on_database(L);
    TableName *tables;
    size_t count;
    Lease lease;
    Error error;
    if (!lease_begin(&lease, scope, INTENT_LOOK, &error) ||
        !lease_end(&lease, table_name_list(&lease, host_scratch(L), &tables, &count, &error),
                   &error))
        raise_error(L, &error);

    push_shape(L, fields, G_N_ELEMENTS(fields));
    lua_newtable(L);
    lua_Integer listed = 0;
    for (size_t i = 0; i < count; i++) {
        if (g_str_has_prefix(tables[i].name, "eslua_"))
            continue;
        Value row[] = {value_text(table_name_shortest(&tables[i], host_scratch(L))),
                       value_text_or_null(tables[i].schema), value_text(kind_of(&tables[i]))};
        push_row(L, -2, row, G_N_ELEMENTS(row));
        lua_rawseti(L, -2, ++listed);
    }
    return 1;
}

static void push_columns(lua_State *L, const Table *table) {
    static const Field fields[] = {
        {.name = "name"},      {.name = "type"},      {.name = "sql_type"}, {.name = "length"},
        {.name = "precision"}, {.name = "scale"},     {.name = "nullable"}, {.name = "default"},
        {.name = "identity"},  {.name = "generated"},
    };
    static const ColumnInfo missing = {.nullable = true};
    lua_newtable(L);
    push_shape(L, fields, G_N_ELEMENTS(fields));
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const ColumnInfo *info = column->info ? column->info : &missing;
        const ColumnType *type = &info->type;
        Value row[] = {
            value_text(column->name),
            value_text(
                type_kind_name(column->declared != TYPE_ANY ? column->declared : type->kind)),
            value_text_or_null(info->declared),
            number_if(type->length > 0, type->length),
            number_if(type->precision > 0, type->precision),
            number_if(type->has_scale, type->scale),
            value_boolean(info->nullable && !column->not_null),
            value_text_or_null(info->default_sql),
            value_boolean(info->identity),
            value_boolean(info->generated),
        };
        push_row(L, -1, row, G_N_ELEMENTS(row));
        lua_rawseti(L, -3, (lua_Integer)i + 1);
    }
    lua_pop(L, 1);
}

static void set_keys(lua_State *L, const Table *table) {
    const char **key = arena_new(host_scratch(L), const char *, table->key.count);
    for (size_t i = 0; i < table->key.count; i++)
        key[i] = table->columns[table->key.places[i]].name;
    push_texts(L, (NameList){key, table->key.count});
    lua_setfield(L, -2, "key");
    lua_newtable(L);
    for (size_t i = 0; i < table->info.unique_count; i++) {
        push_texts(L, table->info.unique[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "unique");
}

static void push_references(lua_State *L, const TableInfo *info) {
    lua_newtable(L);
    for (size_t i = 0; i < info->reference_count; i++) {
        const Reference *reference = &info->references[i];
        TableName other = reference->table;
        other.visible |= info->name.visible && g_strcmp0(other.schema, info->name.schema) == 0;
        lua_newtable(L);
        push_texts(L, reference->columns);
        lua_setfield(L, -2, "columns");
        set_text(L, "table", table_name_shortest(&other, host_scratch(L)));
        push_texts(L, reference->table_columns);
        lua_setfield(L, -2, "table_columns");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int db_describe(lua_State *L) {
    action_begin(L, 1);
    const Table *table = check_table_afresh(L, 1, NULL);
    lua_newtable(L);
    set_text(L, "database", table->database->config->name);
    set_text(L, "schema", table->info.name.schema);
    set_text(L, "name", table->info.name.name);
    set_text(L, "kind", kind_of(&table->info.name));
    push_columns(L, table);
    lua_setfield(L, -2, "columns");
    set_keys(L, table);
    push_references(L, &table->info);
    lua_setfield(L, -2, "references");
    return 1;
}

static int db_status(lua_State *L) {
    PoolStatus status = pool_status(begin_on_database(L).database->pool);
    lua_newtable(L);
    set_integer(L, "connections", status.connections);
    set_integer(L, "automatic", status.automatic);
    set_integer(L, "transactional", status.transactional);
    set_integer(L, "idle", status.idle);
    set_integer(L, "waiting", status.waiting);
    return 1;
}

// core.probe(db): its dialect's name and whether a pooler is in between, or nil if connecting would
// create it.
static int core_probe(lua_State *L) {
    Scope scope = begin_on_database(L);
    if (link_would_create(scope.database->config))
        return 0;
    Lease lease;
    Error error;
    if (!lease_begin(&lease, scope, INTENT_LOOK, &error))
        raise_error(L, &error);
    const char *dialect = arena_strdup(host_scratch(L), lease.link->dialect->name);
    bool pooled = lease.link->pooled;
    lease_end(&lease, true, &error);
    lua_pushstring(L, dialect);
    lua_pushboolean(L, pooled);
    return 2;
}

// core.table_problems(entry): a list of error objects.
static int core_table_problems(lua_State *L) {
    Session *session = action_begin(L, 1);
    size_t count;
    const Error *problems =
        declaration_problems(session, check_text(L, 1, "the entry"), host_scratch(L), &count);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        push_error(L, &problems[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void open_catalogue(lua_State *L) {
    static const luaL_Reg actions[] = {
        {"DB_TABLES", db_tables}, {"DB_DESCRIBE", db_describe}, {"DB_STATUS", db_status}, {0}};
    static const luaL_Reg core[] = {
        {"probe", core_probe}, {"table_problems", core_table_problems}, {0}};
    add_globals(L, actions);
    add_core_actions(L, core);
}
