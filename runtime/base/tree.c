#include "base/tree.h"

#include "base/decimal.h"

#include <math.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

const Node *node_get(const Node *map, const char *key) {
    return node_find(map, value_text(key));
}

const Node *node_find(const Node *map, Value key) {
    for (size_t i = 0; i < node_count(map, NODE_MAP); i++)
        if (map->keys[i].value.size == key.size && value_identical(map->keys[i].value, key))
            return &map->items[i];
    return NULL;
}

size_t node_size(const Node *node) {
    if (node->kind == NODE_SCALAR)
        return sizeof *node + (value_has_bytes(node->value) ? node->value.size : 0);
    size_t size = sizeof *node;
    for (size_t i = 0; i < node->count; i++)
        size +=
            node_size(&node->items[i]) + (node->kind == NODE_MAP ? node_size(&node->keys[i]) : 0);
    return size;
}

static double nearest_float(Value number) {
    if (number.type == VALUE_DECIMAL)
        return decimal_to_float(number);
    return number.type == VALUE_FLOAT ? number.real : (double)number.integer;
}

static int compare_numbers(Value a, Value b) {
    if (a.type == VALUE_INTEGER && b.type == VALUE_INTEGER)
        return ORDER(a.integer, b.integer);
    // Rounding never reverses an order, and spelling a float is slow.
    double near_a = nearest_float(a), near_b = nearest_float(b);
    if (islessgreater(near_a, near_b) || value_identical(a, b))
        return ORDER(near_a, near_b);
    Arena arena = {0};
    int order = decimal_compare(decimal_from_number(&arena, a), decimal_from_number(&arena, b));
    arena_free(&arena);
    return order;
}

static int compare_values(Value a, Value b) {
    if (value_is_number(a) && value_is_number(b))
        return compare_numbers(a, b);
    if (a.type != b.type)
        return ORDER(a.type, b.type);
    if (value_has_bytes(a)) {
        int order = memcmp(a.bytes, b.bytes, MIN(a.size, b.size));
        return order ? order : ORDER(a.size, b.size);
    }
    if (value_identical(a, b))
        return 0;
    return a.type == VALUE_BOOLEAN ? ORDER(a.boolean, b.boolean) : ORDER(a.integer, b.integer);
}

static int compare_indexed(const void *a, const void *b, void *nodes) {
    return node_compare((Node *)nodes + *(const size_t *)a, (Node *)nodes + *(const size_t *)b);
}

// The nodes' indexes in the order of their values; equal ones keep their order.
static size_t *sorted_indexes(const Node *nodes, size_t count) {
    size_t *indexes = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        indexes[i] = i;
    g_qsort_with_data(indexes, (int)count, sizeof *indexes, compare_indexed, (void *)nodes);
    return indexes;
}

static int compare_maps(const Node *a, const Node *b) {
    g_autofree size_t *in_a = sorted_indexes(a->keys, a->count);
    g_autofree size_t *in_b = sorted_indexes(b->keys, b->count);
    int order = 0;
    for (size_t i = 0; i < a->count && !order; i++) {
        order = node_compare(&a->keys[in_a[i]], &b->keys[in_b[i]]);
        if (!order)
            order = node_compare(&a->items[in_a[i]], &b->items[in_b[i]]);
    }
    return order;
}

int node_compare(const Node *a, const Node *b) {
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (a->kind == NODE_SCALAR)
        return compare_values(a->value, b->value);
    if (a->count != b->count)
        return ORDER(a->count, b->count);
    if (a->kind == NODE_MAP)
        return compare_maps(a, b);
    int order = 0;
    for (size_t i = 0; i < a->count && !order; i++)
        order = node_compare(&a->items[i], &b->items[i]);
    return order;
}

size_t *nodes_first_equals(const Node *nodes, size_t count) {
    g_autofree size_t *sorted = sorted_indexes(nodes, count);
    size_t *firsts = g_new0(size_t, count);
    for (size_t i = 0; i < count; i++) {
        bool repeats = i > 0 && node_compare(&nodes[sorted[i - 1]], &nodes[sorted[i]]) == 0;
        firsts[sorted[i]] = repeats ? firsts[sorted[i - 1]] : sorted[i];
    }
    return firsts;
}

// A slip in the layout turns "password:secret" or a whole URL into a key, or joins it to a value.
const char *node_shown(Arena *arena, const Node *node) {
    enum { LONGEST = 80 };
    const char *text = node_text(node);
    if (!text || node->expanded)
        return "...";
    size_t safe = strcspn(text, ":=@");
    if (safe == node->value.size && safe <= LONGEST)
        return text;
    const char *end = safe < LONGEST ? text + safe + 1 : g_utf8_prev_char(text + LONGEST);
    return arena_printf(arena, "%.*s...", (int)(end - text), text);
}

static const char *path_text(Arena *arena, const Path *path) {
    const char *before = path->parent ? path_text(arena, path->parent) : "";
    if (!path->key)
        return arena_printf(arena, "%s[%zu]", before, path->index + 1);
    return arena_printf(arena, "%s%s%s", before, path->parent ? "." : "",
                        node_shown(arena, path->key));
}

const char *path_prefix(Arena *arena, const Path *path) {
    return path ? arena_printf(arena, "%s: ", path_text(arena, path)) : "";
}

static Node *copy_nodes(Arena *arena, const Node *nodes, size_t count, size_t spare) {
    Node *copy = arena_new(arena, Node, count + spare);
    return nodes ? memcpy(copy, nodes, count * sizeof *nodes) : copy;
}

static const Node *copy_deeply(Arena *arena, const Node *nodes, size_t count) {
    Node *copies = arena_new(arena, Node, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = node_copy(arena, &nodes[i]);
    return copies;
}

Node node_copy(Arena *arena, const Node *node) {
    Node copy = *node;
    if (node->kind == NODE_SCALAR)
        copy.value = value_copy(arena, node->value);
    else
        copy.items = copy_deeply(arena, node->items, node->count);
    if (node->kind == NODE_MAP)
        copy.keys = copy_deeply(arena, node->keys, node->count);
    return copy;
}

Node *node_edit_items(Arena *arena, Node *node) {
    Node *items = copy_nodes(arena, node->items, node->count, 0);
    node->items = items;
    return items;
}

Node *node_edit(Arena *arena, Node *map, const char *key) {
    const Node *found = node_get(map, key);
    if (found) {
        ptrdiff_t index = found - map->items;
        return &node_edit_items(arena, map)[index];
    }
    Node *keys = copy_nodes(arena, map->keys, map->count, 1);
    Node *items = copy_nodes(arena, map->items, map->count, 1);
    keys[map->count] = (Node){.place = map->place, .value = value_text(key)};
    items[map->count].place = map->place;
    map->keys = keys;
    map->items = items;
    return &items[map->count++];
}
