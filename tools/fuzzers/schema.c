// A user's JSON Schema with its patterns. The input is the schema as YAML, and a value as JSON.
#include "fuzzer.h"

#include "base/json.h"
#include "base/schema_prepare.h"
#include "base/yaml.h"

static bool prepare(Preparer *preparer, Node *root) {
    void (*const steps[])(Preparer *, const char *, Node *) = {
        schema_prepare_keywords, schema_prepare_parts, schema_prepare_values};
    preparer->schema.root = root;
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && problems_count(preparer->problems) == 0; i++)
        steps[i](preparer, "request", root);
    return problems_count(preparer->problems) == 0;
}

static void check(const char *text, size_t size, Arena *arena, Error *error) {
    const char *json = second_part(text, size);
    const Node *given = json_read(arena, json, strlen(json), error);
    if (!given)
        return;
    Problems problems = {0};
    const Node *written = yaml_read(arena, "eslua.yaml", text, strlen(text), &problems);
    Node root = written ? *written : (Node){0}, value = *given;
    Preparer preparer = {.arena = arena, .problems = &problems};
    Value spelled;
    if (written && prepare(&preparer, &root) &&
        schema_accept(arena, &preparer.schema, "params", &value, error))
        g_assert_true(json_write(arena, &value, &spelled, error) || error->code == ERR_LIMIT);
    g_free(problems_report(&problems));
}
