// The keywords for any value, for numbers and for text.
#include "base/schema_keywords.h"

#include "base/datetime.h"
#include "base/decimal_math.h"
#include "base/duration.h"
#include "base/json.h"
#include "base/schema_types.h"
#include "base/size.h"
#include "base/utf8.h"
#include "base/zone.h"

static bool apply_one_of_types(const Check *check, const Node *types) {
    for (size_t i = 0; i < types->count; i++)
        if (schema_type_take(check->arena, node_text(&types->items[i]), check->node))
            return true;
    g_autoptr(GString) phrases = g_string_new(NULL);
    for (size_t i = 0; i < types->count; i++)
        g_string_append_printf(phrases, "%s%s", i > 0 ? ", or " : "",
                               schema_type_phrase(node_text(&types->items[i])));
    return check_refuse(check, check->node->place, "must be %s", phrases->str);
}

bool apply_type(const Check *check, const Node *argument) {
    if (argument->kind == NODE_LIST)
        return apply_one_of_types(check, argument);
    Node *node = check->node;
    const char *type = node_text(argument);
    if (schema_type_take(check->arena, type, node))
        return true;
    Node unquoted = *node;
    unquoted.untyped = node_text(node) && check->problems;
    const char *advice = "";
    if (node_is(node, VALUE_NULL))
        advice = ", but has no value";
    else if (schema_type_take(check->arena, type, &unquoted))
        advice = ", without quotes";
    return check_refuse(check, node->place, "must be %s%s", schema_type_phrase(type), advice);
}

// Our own keyword, for a value whose type only a database knows: 007 may be meant as text.
bool apply_verbatim(const Check *check, const Node *argument) {
    if (check_is_set_to(check, argument, true) &&
        !schema_type_take(check->arena, "null", check->node))
        schema_type_take(check->arena, "string", check->node);
    return true;
}

static bool apply_choices(const Check *check, const Node *choices, size_t count) {
    Node guessed = schema_type_guess(check->arena, *check->node);
    for (size_t i = 0; i < count; i++) {
        Node choice = schema_type_guess(check->arena, choices[i]);
        if (node_compare(&choice, &guessed) == 0)
            return true;
    }
    if (count == 0)
        return check_refuse(check, check->node->place, "is not allowed");
    Suggestion suggestion = {.wrong = node_text(check->node)};
    const char *list = check_list_choices(check, choices, count, &suggestion);
    return check_refuse(check, check->node->place, "must be %s%s", list, suggest_hint(&suggestion));
}

bool apply_enum(const Check *check, const Node *argument) {
    return apply_choices(check, argument->items, argument->count);
}

bool apply_const(const Check *check, const Node *argument) {
    return apply_choices(check, argument, 1);
}

static bool is_duration(const char *text, Error *error) {
    Duration duration;
    return duration_parse(text, &duration, error);
}

static bool is_size(const char *text, Error *error) {
    size_t bytes;
    return size_parse(text, &bytes, error);
}

static bool is_zone(const char *text, Error *error) {
    return zone_find(text, error) != NULL;
}

static bool has_layout(const char *text, const char *layout) {
    for (; *layout; text++, layout++)
        if (*layout == '9' ? !g_ascii_isdigit(*text) : g_ascii_toupper(*text) != *layout)
            return false;
    return true;
}

// RFC 3339 has one spelling, where datetime_parse takes many.
static size_t measure_date_time(const char *text) {
    static const char start[] = "9999-99-99T99:99:99";
    if (!has_layout(text, start) || has_layout(text + strlen("9999-99-99T"), "24"))
        return 0;
    const char *end = text + strlen(start);
    if (has_layout(end, ".9"))
        end += 1 + strspn(end + 1, "0123456789");
    if (has_layout(end, "Z"))
        return (size_t)(end - text) + 1;
    bool has_offset = has_layout(end, "+99:99") || has_layout(end, "-99:99");
    return has_offset ? (size_t)(end - text) + strlen("+99:99") : 0;
}

bool format_read_time(const char *format, Value text, Value *time) {
    static const char date[] = "9999-99-99";
    size_t size = 0;
    if (g_strcmp0(format, "date-time") == 0)
        size = measure_date_time(text.bytes);
    else if (g_strcmp0(format, "date") == 0 && has_layout(text.bytes, date))
        size = strlen(date);
    if (size == 0 || size != text.size)
        return false;
    g_autofree char *upper = g_ascii_strup(text.bytes, text.size);
    return datetime_parse(upper, size, time);
}

static bool apply_time_format(const Check *check, const char *format) {
    Value time;
    return format_read_time(format, check->node->value, &time) ||
           check_refuse(check, check->node->place, "must be %s",
                        strcmp(format, "date") == 0
                            ? "a date, such as 2026-03-01"
                            : "a time with its offset, such as 2026-03-01T12:00:00Z");
}

bool apply_format(const Check *check, const Node *argument) {
    static const struct {
        const char *name, *phrase;
        bool (*accepts)(const char *text, Error *error);
    } formats[] = {
        {"eslua-duration", "a duration, such as 30s or 5min", is_duration},
        {"eslua-size", "an amount of memory, such as 256MB or 1GB", is_size},
        {"eslua-zone", "a time zone, such as UTC, local, +01:00 or Europe/Berlin", is_zone},
    };
    const char *text = node_text(check->node);
    if (text && g_str_has_prefix(argument->value.bytes, "date"))
        return apply_time_format(check, argument->value.bytes);
    for (size_t i = 0; text && i < G_N_ELEMENTS(formats); i++) {
        Error error;
        if (g_strcmp0(formats[i].name, node_text(argument)) != 0 ||
            formats[i].accepts(text, &error))
            continue;
        // The parser's message says more, but quotes the text.
        if (node_shown(check->arena, check->node) == text)
            return check_refuse(check, check->node->place, "%s", error.message);
        return check_refuse(check, check->node->place, "must be %s", formats[i].phrase);
    }
    return true;
}

static const char *spell_bound(const Check *check, const Node *bound) {
    return check_list_choices(check, bound, 1, &(Suggestion){0});
}

static int compare_to_bound(const Check *check, Node number, const Node *bound) {
    Node limit = schema_type_guess(check->arena, *bound);
    return node_compare(&number, &limit);
}

// `side` is -1 if nothing may be below the bound, and 1 if nothing may be above it.
static bool apply_bound(const Check *check, const Node *bound, int side, bool exclusive) {
    Node number = *check->node;
    if (!schema_type_take(check->arena, "number", &number))
        return true;
    int excess = compare_to_bound(check, number, bound) * side;
    if (excess < 0 || (excess == 0 && !exclusive))
        return true;
    const char *limit = spell_bound(check, bound), *way = side < 0 ? "more" : "less";
    return exclusive ? check_refuse(check, number.place, "must be %s than %s", way, limit)
                     : check_refuse(check, number.place, "must be %s or %s", limit, way);
}

bool apply_minimum(const Check *check, const Node *argument) {
    return apply_bound(check, argument, -1, false);
}

bool apply_maximum(const Check *check, const Node *argument) {
    return apply_bound(check, argument, 1, false);
}

bool apply_exclusive_minimum(const Check *check, const Node *argument) {
    return apply_bound(check, argument, -1, true);
}

bool apply_exclusive_maximum(const Check *check, const Node *argument) {
    return apply_bound(check, argument, 1, true);
}

bool apply_multiple_of(const Check *check, const Node *argument) {
    Node number = *check->node;
    if (!schema_type_take(check->arena, "number", &number))
        return true;
    Arena arena = {0};
    Value unit = schema_type_guess(&arena, *argument).value;
    bool is_multiple = decimal_is_multiple(&arena, decimal_from_number(&arena, number.value),
                                           decimal_from_number(&arena, unit));
    arena_free(&arena);
    return is_multiple || check_refuse(check, number.place, "must be a multiple of %s",
                                       spell_bound(check, argument));
}

bool check_least(const Check *check, size_t count, const Node *bound, const char *things) {
    if (compare_to_bound(check, (Node){.value = value_integer((int64_t)count)}, bound) >= 0)
        return true;
    if (count == 0)
        return check_refuse(check, check->node->place, "must not be empty");
    return check_refuse(check, check->node->place, "must have at least %s %s",
                        spell_bound(check, bound), things);
}

bool check_most(const Check *check, size_t count, const Node *bound, const char *things) {
    return compare_to_bound(check, (Node){.value = value_integer((int64_t)count)}, bound) <= 0 ||
           check_refuse(check, check->node->place, "must have at most %s %s",
                        spell_bound(check, bound), things);
}

bool apply_min_length(const Check *check, const Node *argument) {
    return !node_text(check->node) ||
           check_least(check, utf8_length(check->node->value.bytes, check->node->value.size),
                       argument, "characters");
}

bool apply_max_length(const Check *check, const Node *argument) {
    return !node_text(check->node) ||
           check_most(check, utf8_length(check->node->value.bytes, check->node->value.size),
                      argument, "characters");
}

bool apply_pattern(const Check *check, const Node *argument) {
    if (!node_text(check->node))
        return true;
    const char *source = argument->value.bytes;
    const SchemaPattern *known = check->trial->schema->patterns;
    while (known && strcmp(known->source, source) != 0)
        known = known->next;
    if (!known)
        return check_refuse(check, argument->place, "only a user's schema can have a pattern");
    return pattern_is_found(known->pattern, check->node->value, &check->trial->steps_left) ||
           check_refuse(check, check->node->place, "must match the pattern %s", source);
}
