#include "db/statistics.h"

#include "drivers/sql/blanking.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

// At this many, the cheaper half is forgotten.
enum { MOST_STATEMENTS = 2000 };

typedef struct Entry {
    StatementCost cost;
    Arena arena;
    guint sql_hash;
} Entry;

static atomic_bool kept;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *entries;

static guint hash_entry(const void *pointer) {
    const Entry *entry = pointer;
    return entry->sql_hash ^ g_str_hash(entry->cost.position);
}

static gboolean same_entry(const void *a, const void *b) {
    const Entry *one = a, *other = b;
    return one->sql_hash == other->sql_hash &&
           strcmp(one->cost.position, other->cost.position) == 0 &&
           strcmp(one->cost.database, other->cost.database) == 0;
}

static void free_entry(void *entry) {
    arena_free(&((Entry *)entry)->arena);
    g_free(entry);
}

void statistics_start(void) {
    pthread_mutex_lock(&lock);
    if (!entries)
        entries = g_hash_table_new_full(hash_entry, same_entry, free_entry, NULL);
    kept = true;
    pthread_mutex_unlock(&lock);
}

bool statistics_are_kept(void) {
    return kept;
}

static int costlier_first(const void *a, const void *b) {
    int64_t one = ((const Entry *)a)->cost.total, other = ((const Entry *)b)->cost.total;
    return (one < other) - (one > other);
}

static GList *sorted_entries(void) {
    return entries ? g_list_sort(g_hash_table_get_keys(entries), costlier_first) : NULL;
}

static StatementCost copy_cost(StatementCost cost, Arena *arena) {
    cost.database = arena_strdup(arena, cost.database);
    cost.position = arena_strdup(arena, cost.position);
    cost.sql = arena_strdup(arena, cost.sql);
    return cost;
}

static Entry *add_entry(const Entry *wanted, const SqlSyntax *syntax) {
    if (g_hash_table_size(entries) == MOST_STATEMENTS) {
        g_autoptr(GList) sorted = sorted_entries();
        for (GList *node = g_list_nth(sorted, MOST_STATEMENTS / 2); node; node = node->next)
            g_hash_table_remove(entries, node->data);
    }
    Entry *entry = g_new0(Entry, 1);
    Arena passing = {0};
    entry->sql_hash = wanted->sql_hash;
    entry->cost = copy_cost((StatementCost){.database = wanted->cost.database,
                                            .position = wanted->cost.position,
                                            .sql = sql_for_log(syntax, wanted->cost.sql, &passing)},
                            &entry->arena);
    arena_free(&passing);
    g_hash_table_add(entries, entry);
    return entry;
}

void statistics_add(StatementCost cost, const SqlSyntax *syntax) {
    Entry wanted = {.cost = cost, .sql_hash = g_str_hash(cost.sql)};
    pthread_mutex_lock(&lock);
    Entry *entry = g_hash_table_lookup(entries, &wanted);
    if (!entry)
        entry = add_entry(&wanted, syntax);
    entry->cost.calls += cost.calls;
    entry->cost.total += cost.total;
    entry->cost.longest = MAX(entry->cost.longest, cost.total);
    pthread_mutex_unlock(&lock);
}

StatementCost *statistics_costliest(size_t most, Arena *arena, size_t *count) {
    StatementCost *costs = arena_new(arena, StatementCost, most);
    *count = 0;
    pthread_mutex_lock(&lock);
    g_autoptr(GList) sorted = sorted_entries();
    for (const GList *node = sorted; node && *count < most; node = node->next)
        costs[(*count)++] = copy_cost(((const Entry *)node->data)->cost, arena);
    pthread_mutex_unlock(&lock);
    return costs;
}
