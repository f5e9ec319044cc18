// Holds a tree against a JSON Schema (2020-12), which is itself a tree. The keywords that it knows
// are the table in schema.c. Messages name a value's path and never quote the value.
#pragma once

#include "base/pattern.h"
#include "base/tree.h"

// For a schema of eslua's own. Returns the tree with its YAML scalars typed and its defaults filled
// in. Each value that the schema refuses adds a problem, and is absent in the result.
Node schema_check(Arena *arena, const Node *schema, Node tree, Problems *problems);

typedef struct SchemaPattern {
    const char *source;
    const Pattern *pattern;
    const struct SchemaPattern *next;
} SchemaPattern;

// A user's schema, once base/schema_prepare.h has passed it.
typedef struct Schema {
    const Node *root;  // NULL allows anything
    const Node *types; // where "#/$defs/" leads if the root's own $defs lack the name; or NULL
    const SchemaPattern *patterns;
} Schema;

// Judges the tree as it is, with times and dates as their ISO text; messages call it `name`. Then
// fills in its defaults, and makes integers, dates and times of what the schema says are such.
// Fails with ERR_BAD_VALUE, or with ERR_LIMIT if the work is out of proportion to the tree.
bool schema_accept(Arena *arena, const Schema *schema, const char *name, Node *tree, Error *error);

// False for NULL, and for a schema that has nothing but a description and the like.
bool schema_constrains(const Node *part);

// The schema that the argument of a $ref names, or NULL.
const Node *schema_resolve(const Schema *schema, const Node *reference);

typedef bool SchemaTest(const Node *part, void *argument);

// The first that passes the test, of `part` and of those that describe the same value through
// $ref, allOf, anyOf and oneOf. `part` may be NULL.
const Node *schema_seek(const Schema *schema, const Node *part, SchemaTest *test, void *argument);

// These ask of all those parts: whether one names the type; the first argument of a keyword; and
// the first schema of a property.
bool schema_names_type(const Schema *schema, const Node *part, const char *type);
const Node *schema_keyword(const Schema *schema, const Node *part, const char *keyword);
const Node *schema_property(const Schema *schema, const Node *part, const char *name);
