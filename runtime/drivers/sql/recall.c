#include "drivers/sql/recall.h"

#include <glib.h>

enum { LONGEST_TEXT = 4096, MOST_BINDS = 64 };

// A text of one statement.
typedef struct Recalled {
    Arena arena;
    const char *text;
    size_t size;
    ScriptStatement statement;

    // Its latest binding, in which each value is the place of the bind that gives it. Without lists
    // the SQL depends on the binds' names alone.
    Arena binding;
    Binds places;
    Statement bound; // without sql if there is none
} Recalled;

static void forget(Recalled *recalled) {
    if (!recalled)
        return;
    arena_free(&recalled->arena);
    arena_free(&recalled->binding);
    g_free(recalled);
}

void recall_free(Recall *recall) {
    for (size_t i = 0; i < TEXTS_RECALLED; i++)
        forget(recall->texts[i]);
}

static void remember(Recall *recall, const char *text, size_t size, ScriptStatement statement) {
    Recalled *recalled = g_new(Recalled, 1);
    *recalled = (Recalled){.size = size, .statement = statement};
    recalled->text = arena_copy(&recalled->arena, text, size);
    recalled->statement.sql = arena_strdup(&recalled->arena, statement.sql);
    forget(recall->texts[recall->oldest]);
    recall->texts[recall->oldest] = recalled;
    recall->oldest = (recall->oldest + 1) % TEXTS_RECALLED;
}

bool recall_split(Recall *recall, const SqlSyntax *syntax, const char *text, size_t size,
                  Arena *arena, ScriptStatement **statements, size_t *count, Error *error) {
    for (size_t i = 0; i < TEXTS_RECALLED && recall->texts[i]; i++) {
        const Recalled *recalled = recall->texts[i];
        if (recalled->size != size || memcmp(recalled->text, text, size) != 0)
            continue;
        *count = 1;
        *statements = arena_new(arena, ScriptStatement, 1);
        **statements = recalled->statement;
        (*statements)->sql = arena_strdup(arena, recalled->statement.sql);
        return true;
    }
    if (!sql_split(syntax, text, size, arena, statements, count, error))
        return false;
    if (*count == 1 && size <= LONGEST_TEXT)
        remember(recall, text, size, **statements);
    return true;
}

static Recalled *find_statement(const Recall *recall, const char *sql) {
    for (size_t i = 0; i < TEXTS_RECALLED && recall->texts[i]; i++)
        if (strcmp(recall->texts[i]->statement.sql, sql) == 0)
            return recall->texts[i];
    return NULL;
}

static bool are_few_and_single(const Binds *binds) {
    for (size_t i = 0; i < binds->count; i++)
        if (binds->items[i].is_list)
            return false;
    return binds->count <= MOST_BINDS;
}

static bool is_bound_alike(const Recalled *recalled, const Binds *binds) {
    const Binds *places = &recalled->places;
    if (!recalled->bound.sql || places->count != binds->count ||
        places->from_row != binds->from_row)
        return false;
    for (size_t i = 0; i < binds->count; i++)
        if (g_strcmp0(places->items[i].name, binds->items[i].name) != 0)
            return false;
    return true;
}

static bool bind_places(Recalled *recalled, const Link *link, const Binds *binds, Error *error) {
    Arena *arena = &recalled->binding;
    arena_reset(arena);
    Binds *places = &recalled->places;
    *places = *binds;
    places->items = arena_new(arena, Bind, binds->count);
    for (size_t i = 0; i < binds->count; i++) {
        Value *place = arena_new(arena, Value, 1);
        *place = value_integer((int64_t)i);
        places->items[i] =
            (Bind){.name = arena_strdup(arena, binds->items[i].name), .values = place, .count = 1};
    }
    recalled->bound = (Statement){0};
    return sql_bind(link, recalled->statement.sql, places, 0, arena, &recalled->bound, error);
}

bool recall_bind(Recall *recall, const Link *link, const char *sql, const Binds *binds,
                 Arena *arena, Statement *statement, Error *error) {
    Recalled *recalled = are_few_and_single(binds) ? find_statement(recall, sql) : NULL;
    if (!recalled)
        return sql_bind(link, sql, binds, 0, arena, statement, error);
    if (!is_bound_alike(recalled, binds) && !bind_places(recalled, link, binds, error))
        return false;
    const Statement *bound = &recalled->bound;
    Value *params = arena_new(arena, Value, bound->param_count);
    for (size_t i = 0; i < bound->param_count; i++)
        params[i] = binds->items[bound->params[i].integer].values[0];
    statement->sql = arena_strdup(arena, bound->sql);
    statement->params = params;
    statement->param_count = bound->param_count;
    return true;
}
