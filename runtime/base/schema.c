// The table of keywords, and those that combine schemas.
#include "base/schema_keywords.h"

#include "base/datetime.h"
#include "base/json.h"
#include "base/schema_types.h"

#include <stdarg.h>

// A step is one schema applied to one value, or a like share of a pattern's work. A text counts as
// the values that would fill its memory.
enum { SPARE_STEPS = 1000 * 1000, STEPS_PER_VALUE = 100 };

// Schemas under way at once, each of which takes some of the stack.
enum { DEEPEST = 1000 };

static bool apply_schema(Check check, const Node *schema);

bool check_refuse(const Check *check, Place place, const char *format, ...) {
    *check->refused = true;
    if (!check->problems)
        return false;
    g_autoptr(GString) text = g_string_new(path_prefix(check->arena, check->path));
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    problems_add(check->problems, place, "%s", text->str);
    return false;
}

bool check_is_over(const Check *check) {
    return check->trial->steps_left < 0 ||
           (check->problems ? problems_overflow(check->problems) : *check->refused);
}

static void edit_value(Check check, const Node *schema) {
    if (!check_is_over(&check) && apply_schema(check, schema))
        *check.node = schema_type_guess(check.arena, *check.node);
    else
        *check.node = (Node){.place = check.node->place};
}

static void judge_value(Check check, const Node *schema) {
    Node copy = *check.node;
    char text[DATETIME_TEXT_SIZE];
    if (node_is(&copy, VALUE_TIME) || node_is(&copy, VALUE_DATE))
        copy.value = value_bytes(VALUE_TEXT, text, datetime_format(copy.value, text));
    else if (node_is(&copy, VALUE_BLOB))
        copy.value.type = VALUE_TEXT;
    check.node = &copy;
    apply_schema(check, schema);
}

// The schema `true` leaves even a YAML scalar as it is.
void check_whole(Check check, const Node *schema) {
    if (!node_is(check.node, VALUE_ABSENT) && !check_is_set_to(&check, schema, true))
        (check.edits ? edit_value : judge_value)(check, schema);
}

bool check_holds(Check check, const Node *schema) {
    bool refused = false;
    check.refused = &refused;
    check.problems = NULL;
    check.edits = false;
    check_whole(check, schema);
    return !refused;
}

const char *check_list_choices(const Check *check, const Node *nodes, size_t count,
                               Suggestion *suggestion) {
    if (!check->problems)
        return "";
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *text = node_text(&nodes[i]);
        Value json = value_text("...");
        Error ignored;
        if (!text)
            json_write(check->arena, &nodes[i], &json, &ignored);
        g_string_append(list, i == 0 ? "" : i + 1 < count ? ", " : " or ");
        g_string_append(list, text ? text : json.bytes);
        if (text && suggestion->wrong)
            suggest_offer(suggestion, text);
    }
    return arena_strdup(check->arena, list->str);
}

bool check_is_set_to(const Check *check, const Node *argument, bool boolean) {
    Node typed = schema_type_guess(check->arena, *argument);
    return node_is(&typed, VALUE_BOOLEAN) && typed.value.boolean == boolean;
}

typedef struct KnownVerdict {
    const Node *items, *schema;
    bool holds;
} KnownVerdict;

static guint hash_verdict(const void *key) {
    const KnownVerdict *verdict = key;
    return g_direct_hash(verdict->items) * 31 + g_direct_hash(verdict->schema);
}

static gboolean same_question(const void *a, const void *b) {
    const KnownVerdict *one = a, *other = b;
    return one->items == other->items && one->schema == other->schema;
}

// Branches that refer to one type would otherwise double the work at each level of a nested value.
static bool holds_once_asked(const Check *check, const Node *schema) {
    Trial *trial = check->trial;
    if (!trial->verdicts)
        trial->verdicts = g_hash_table_new_full(hash_verdict, same_question, g_free, NULL);
    KnownVerdict verdict = {.items = check->node->items, .schema = schema};
    const KnownVerdict *known = g_hash_table_lookup(trial->verdicts, &verdict);
    if (known)
        return known->holds;
    verdict.holds = check_holds(*check, schema);
    g_hash_table_add(trial->verdicts, g_memdup2(&verdict, sizeof verdict));
    return verdict.holds;
}

static bool apply_ref(const Check *check, const Node *argument) {
    const Node *target = schema_resolve(check->trial->schema, argument);
    if (!target)
        return check_refuse(check, argument->place, "the schema's $ref is not among its $defs");
    if (check->problems || check->node->kind == NODE_SCALAR || check->node->count == 0)
        return apply_schema(*check, target);
    return holds_once_asked(check, target) || check_refuse(check, argument->place, "does not fit");
}

static bool apply_all_of(const Check *check, const Node *argument) {
    for (size_t i = 0; i < argument->count; i++)
        if (!apply_schema(*check, &argument->items[i]))
            return false;
    return true;
}

// Where only one of the branches is for a value of this type, its own words say more.
static bool refuse_branches(const Check *check, const Node *branches, const char *keyword) {
    const Node *only = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < branches->count && check->problems; i++) {
        const Node *type = schema_keyword(check->trial->schema, &branches->items[i], "type");
        Node copy = *check->node;
        if (!node_text(type) || schema_type_take(check->arena, node_text(type), &copy)) {
            only = &branches->items[i];
            candidates++;
        }
    }
    if (candidates != 1)
        return check_refuse(check, check->node->place, "must fit one of the %zu schemas of its %s",
                            branches->count, keyword);
    apply_schema(*check, only);
    return false;
}

static bool apply_any_of(const Check *check, const Node *argument) {
    for (size_t i = 0; i < argument->count; i++)
        if (check_holds(*check, &argument->items[i]))
            return true;
    return refuse_branches(check, argument, "anyOf");
}

static bool apply_one_of(const Check *check, const Node *argument) {
    size_t first = 0;
    for (size_t i = 0; i < argument->count; i++) {
        if (!check_holds(*check, &argument->items[i]))
            continue;
        if (first > 0)
            return check_refuse(check, check->node->place,
                                "must fit only one schema of its oneOf, but fits %zu and %zu",
                                first, i + 1);
        first = i + 1;
    }
    return first > 0 || refuse_branches(check, argument, "oneOf");
}

static bool apply_not(const Check *check, const Node *argument) {
    return !check_holds(*check, argument) ||
           check_refuse(check, check->node->place, "must not fit the schema of its \"not\"");
}

// They are applied in this order, so a value is typed before it is measured.
static const struct {
    const char *name;
    Keyword *apply; // NULL: it constrains nothing
} keywords[] = {
    {"$ref", apply_ref},
    {"type", apply_type},
    {"verbatim", apply_verbatim},
    {"enum", apply_enum},
    {"const", apply_const},
    {"format", apply_format},
    {"minimum", apply_minimum},
    {"maximum", apply_maximum},
    {"exclusiveMinimum", apply_exclusive_minimum},
    {"exclusiveMaximum", apply_exclusive_maximum},
    {"multipleOf", apply_multiple_of},
    {"minLength", apply_min_length},
    {"maxLength", apply_max_length},
    {"pattern", apply_pattern},
    {"minItems", apply_min_items},
    {"maxItems", apply_max_items},
    {"minProperties", apply_min_properties},
    {"maxProperties", apply_max_properties},
    {"prefixItems", apply_prefix_items},
    {"items", apply_items},
    {"uniqueItems", apply_unique_items},
    {"required", apply_required},
    {"properties", apply_properties},
    {"additionalProperties", apply_additional_properties},
    {"allOf", apply_all_of},
    {"anyOf", apply_any_of},
    {"oneOf", apply_one_of},
    {"not", apply_not},
    {"description", NULL},
    {"default", NULL},
    {"$defs", NULL},
    {"$schema", NULL},
    {"$comment", NULL},
    {"title", NULL},
    {"examples", NULL},
    {"deprecated", NULL},
    {"readOnly", NULL},
    {"writeOnly", NULL},
};

enum { KEYWORD_COUNT = G_N_ELEMENTS(keywords) };

bool schema_constrains(const Node *part) {
    for (size_t i = 0; i < KEYWORD_COUNT && node_count(part, NODE_MAP) > 0; i++)
        if (keywords[i].apply && node_get(part, keywords[i].name))
            return true;
    return false;
}

// Puts each argument at its keyword's place. False if there is one without a place.
static bool sort_arguments(const Node *schema, const Node *arguments[static KEYWORD_COUNT]) {
    for (size_t i = 0; i < node_count(schema, NODE_MAP); i++) {
        const char *name = schema->keys[i].value.bytes;
        size_t place = 0;
        while (place < KEYWORD_COUNT &&
               (keywords[place].name[0] != name[0] || strcmp(keywords[place].name, name) != 0))
            place++;
        if (place == KEYWORD_COUNT)
            return false;
        arguments[place] = &schema->items[i];
    }
    return schema->kind == NODE_MAP;
}

static bool apply_keywords(const Check *check) {
    const Node *arguments[KEYWORD_COUNT] = {0};
    if (!sort_arguments(check->schema, arguments))
        return check_refuse(check, check->schema->place,
                            "its schema must be a mapping of supported keywords");
    for (size_t i = 0; keywords[i].apply; i++)
        if (arguments[i] && !keywords[i].apply(check, arguments[i]))
            return false;
    return true;
}

static bool apply_schema(Check check, const Node *schema) {
    Trial *trial = check.trial;
    const Node *node = check.node;
    trial->steps_left -=
        1 + (int64_t)(node->kind == NODE_SCALAR ? node_size(node) / sizeof *node - 1 : node->count);
    if (trial->depth == DEEPEST)
        trial->steps_left = -1;
    if (check_is_over(&check))
        return false;
    if (schema->kind == NODE_SCALAR && !node_is(schema, VALUE_NULL))
        return check_is_set_to(&check, schema, true) ||
               check_refuse(&check, node->place, "is not allowed");
    check.schema = schema;
    trial->depth++;
    bool is_of_use = apply_keywords(&check);
    trial->depth--;
    return is_of_use;
}

Node schema_check(Arena *arena, const Node *schema, Node tree, Problems *problems) {
    Trial trial = {.schema = &(Schema){.root = schema}, .steps_left = INT64_MAX};
    bool refused = false;
    check_whole((Check){&trial, arena, problems, &refused, .edits = true, .node = &tree}, schema);
    g_clear_pointer(&trial.verdicts, g_hash_table_unref);
    return tree;
}

bool schema_accept(Arena *arena, const Schema *schema, const char *name, Node *tree, Error *error) {
    if (!schema->root)
        return true;
    int64_t steps = SPARE_STEPS + STEPS_PER_VALUE * (int64_t)(node_size(tree) / sizeof *tree);
    Trial trial = {.schema = schema, .steps_left = steps};
    Arena passing = {0};
    Problems problems = {0};
    bool refused = false;
    Path path = {.key = &(Node){.value = value_text(name)}};
    Check check = {&trial, &passing, &problems, &refused, .path = &path, .node = tree};
    check_whole(check, schema->root);
    if (!refused) {
        check.arena = arena;
        check_complete(check, schema->root);
    }
    g_clear_pointer(&trial.verdicts, g_hash_table_unref);
    arena_free(&passing);

    g_autofree char *report = problems_report(&problems);
    if (trial.steps_left < 0)
        return fail(error, ERR_LIMIT,
                    "%s: checking it against its schema takes too long; a pattern or an anyOf may "
                    "have too many ways to try",
                    name);
    if (!refused)
        return true;
    g_autoptr(GString) line = g_string_new(g_strchomp(report));
    g_string_replace(line, "\n", "; ", 0);
    return fail(error, ERR_BAD_VALUE, "%s", line->str);
}
