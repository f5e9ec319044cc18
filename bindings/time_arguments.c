#include "bindings/time_arguments.h"

#include "base/datetime.h"
#include "base/decimal.h"
#include "base/decimal_math.h"
#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/host.h"
#include "bindings/operators.h"

const Zone *check_zone(lua_State *L, int index) {
    if (index == 0 || lua_isnoneornil(L, index))
        return host_of(L)->config->zone;
    Error error;
    const Zone *zone = zone_find(check_text(L, index, "the zone"), &error);
    if (!zone)
        raise_as(L, ERR_BAD_ARGUMENT, "%s", error.message);
    return zone;
}

// In decimal, so that a float counts as its shortest spelling here too.
static bool to_micros(Value count, int64_t unit, int64_t *micros) {
    if (count.type == VALUE_INTEGER)
        return !__builtin_mul_overflow(count.integer, unit, micros);
    Arena arena = {0};
    Value product;
    Error ignored;
    bool fits =
        decimal_multiply(&arena, decimal_from_number(&arena, count),
                         decimal_from_number(&arena, value_integer(unit)), &product, &ignored) &&
        decimal_to_integer(decimal_round(&arena, product, 0), micros);
    arena_free(&arena);
    return fits;
}

static int64_t check_micros(lua_State *L, int index, const char *what, int64_t unit) {
    Value count = operand_at(L, index);
    int64_t micros;
    if (!value_is_number(count))
        raise_wrong_argument(L, index, what, "a number");
    if (!to_micros(count, unit, &micros) || micros == INT64_MIN)
        raise_as(L, ERR_BAD_VALUE, "%s is out of range, or NaN", what);
    return micros;
}

int64_t check_seconds(lua_State *L, int index, const char *what) {
    return check_micros(L, index, what, MICROS_PER_SECOND);
}

static Duration check_duration_text(lua_State *L, int index, const char *what) {
    Duration duration;
    Error error;
    if (!duration_parse(check_text(L, index, what), &duration, &error))
        raise_as(L, ERR_BAD_ARGUMENT, "%s", error.message);
    return duration;
}

static void add_part(lua_State *L, int64_t *sum, int64_t count, int64_t unit) {
    if (__builtin_mul_overflow(count, unit, &count) || __builtin_add_overflow(*sum, count, sum))
        raise_as(L, ERR_BAD_VALUE, "the step is out of range");
}

static void add_calendar_part(lua_State *L, int index, const char *name, int unit, int64_t *sum) {
    if (push_option(L, index, name))
        add_part(L, sum, check_integer(L, -1, name, LUA_MININTEGER), unit);
}

static void add_exact_part(lua_State *L, int index, const char *name, int seconds, int64_t *sum) {
    if (push_option(L, index, name))
        add_part(L, sum, check_micros(L, -1, name, seconds * MICROS_PER_SECOND), 1);
}

Duration check_step(lua_State *L, int index) {
    static const char *const parts[] = {"years", "months",  "weeks",   "days",
                                        "hours", "minutes", "seconds", NULL};
    if (lua_type(L, index) == LUA_TSTRING)
        return check_duration_text(L, index, "the step");
    if (!lua_istable(L, index))
        raise_wrong_argument(L, index, "the step", "a table such as {months = 1}, or \"1mo\"");
    check_options(L, index, parts);
    int top = lua_gettop(L);
    Duration step = {0};
    add_calendar_part(L, index, "years", 12, &step.months);
    add_calendar_part(L, index, "months", 1, &step.months);
    add_calendar_part(L, index, "weeks", 7, &step.days);
    add_calendar_part(L, index, "days", 1, &step.days);
    add_exact_part(L, index, "hours", 3600, &step.micros);
    add_exact_part(L, index, "minutes", 60, &step.micros);
    add_exact_part(L, index, "seconds", 1, &step.micros);
    if (lua_gettop(L) == top)
        raise_as(L, ERR_BAD_ARGUMENT, "the step is empty: is a value in it nil?");
    lua_settop(L, top);
    return step;
}

Duration check_period(lua_State *L, int index) {
    Duration period = {0};
    if (lua_type(L, index) == LUA_TSTRING)
        period = check_duration_text(L, index, "the period");
    else if (value_is_number(operand_at(L, index)))
        period.micros = check_seconds(L, index, "the period");
    else
        raise_wrong_argument(L, index, "the period", "text such as \"15min\", or seconds");
    int parts = (period.months > 0) + (period.days > 0) + (period.micros > 0);
    if (parts == 0)
        raise_as(L, ERR_BAD_ARGUMENT, "the period must be above zero");
    if (parts > 1)
        raise_as(L, ERR_BAD_ARGUMENT, "the period cannot mix months, days and shorter units");
    return period;
}
