// The value tree that YAML, JSON and Lua tables are read into. A tree lives in an arena and never
// changes: an edit makes a new node that shares the rest with the old one.
#pragma once

#include "base/problems.h"
#include "base/value.h"

// No tree is deeper, so code may recurse over one.
enum { TREE_MAX_DEPTH = 100 };

// The most values, not counting keys, and the most bytes of text that are read into one tree.
enum { TREE_MAX_VALUES = 10 * 1000 * 1000, TREE_MAX_BYTES = 256 * 1024 * 1024 };

typedef enum NodeKind { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

// What a node stands for on its way from one Lua state to another.
typedef enum __attribute__((packed)) NodeMark {
    MARK_NONE,
    MARK_OBJECT,   // a map that came from JSON, and stays one even if empty
    MARK_ROW,      // a map: a row that was read
    MARK_ERROR,    // a map: an error object
    MARK_INSTANCE, // an integer: the address of one of its parcel's instances
} NodeMark;

// A zeroed Node is an absent scalar. It stands for a value that was withheld, or refused with a
// problem, and nothing more is said about it.
typedef struct Node {
    NodeKind kind;
    bool untyped;   // until a schema says what it is: YAML without quotes, or an empty Lua table
    bool expanded;  // came from the environment, so no message may quote it
    bool defaulted; // filled in by a schema
    NodeMark mark;
    Place place;
    union {
        Value value; // a zero byte follows its bytes
        struct {
            const struct Node *items;
            const struct Node
                *keys; // of a map: one for each item, all different; text but in a parcel
            size_t count;
        };
    };
} Node;

// The accessors take NULL, and a node of any kind.

static inline bool node_is(const Node *node, ValueType type) {
    return node && node->kind == NODE_SCALAR && node->value.type == type;
}

// NULL unless it is text.
static inline const char *node_text(const Node *node) {
    return node_is(node, VALUE_TEXT) ? node->value.bytes : NULL;
}

// The number of items if it is a list or map as `kind` says, else 0.
static inline size_t node_count(const Node *node, NodeKind kind) {
    return node && node->kind == kind ? node->count : 0;
}

// NULL unless it is a map with that key.
const Node *node_get(const Node *map, const char *key);
const Node *node_find(const Node *map, Value key);

// About how much memory the whole tree takes.
size_t node_size(const Node *node);

// A total order in which numbers count by value, and a map's keys in any order.
int node_compare(const Node *a, const Node *b);

// For each of the nodes, the index of the first one that equals it. Free the result with g_free.
size_t *nodes_first_equals(const Node *nodes, size_t count);

// The text as a message may quote it: cut short where it could turn out to be a password.
const char *node_shown(Arena *arena, const Node *node);

// The way to a node, kept on the stack of a function that recurses. The root's is NULL.
typedef struct Path {
    const struct Path *parent;
    const Node *key; // in a map, or NULL
    size_t index;    // in a list
} Path;

static inline Path path_to_item(const Path *path, const Node *node, size_t index) {
    return (Path){path, node->kind == NODE_MAP ? &node->keys[index] : NULL, index};
}

// "orders[2].total: " to start a message with, or "" at the root. Lists count from 1.
const char *path_prefix(Arena *arena, const Path *path);

// A copy that shares nothing with the original but the file names of its places.
Node node_copy(Arena *arena, const Node *node);

// Gives a list or map a copy of its items, and returns that for editing.
Node *node_edit_items(Arena *arena, Node *node);

// The same for one item of a map. A new key, which must outlive the tree, gets an absent item.
Node *node_edit(Arena *arena, Node *map, const char *key);
