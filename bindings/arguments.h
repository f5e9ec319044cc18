// Checks of an action's arguments. Each raises _ERR_BAD_ARGUMENT, saying what `what` must be.
// None of them runs a metamethod, so no script code runs in the middle of an action.
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

// With its article, for messages: "a string", "a time", "nil".
const char *describe_argument(lua_State *L, int index);

_Noreturn void raise_wrong_argument(lua_State *L, int index, const char *what, const char *wanted);

// A string with no zero byte in it.
const char *check_text(lua_State *L, int index, const char *what);

lua_Integer check_integer(lua_State *L, int index, const char *what, lua_Integer least);
bool check_boolean(lua_State *L, int index, const char *what);

// The place of a string among `choices`, which end with NULL.
int check_choice(lua_State *L, int index, const char *what, const char *const *choices);

// Seconds, or text such as "5min", as microseconds above zero.
int64_t check_duration(lua_State *L, int index, const char *what);

// The length of a table that has the keys 1 to n and no others.
size_t check_list(lua_State *L, int index, const char *what);

// Refuses arguments past the first `most`, which would otherwise be ignored in silence.
void check_argument_count(lua_State *L, int most);

// The value at `index` is absent, nil, or a table with no keys but `names`, which end with NULL.
void check_options(lua_State *L, int index, const char *const *names);

// Pushes that option and returns its index; or pushes nothing and returns 0 if it is not set.
int push_option(lua_State *L, int index, const char *name);

// NULL if it is not set. Otherwise the text stays on the stack, which keeps it alive.
const char *text_option(lua_State *L, int options, const char *name);

// False unless that option is true.
bool flag_option(lua_State *L, int options, const char *name);

// As check_options, for those that stand where a key may, and may be one without its {key = }.
void check_options_or_key(lua_State *L, int index, const char *const *names);
