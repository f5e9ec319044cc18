// Fills the table at the top of the stack.
#pragma once

#include "config/config.h"

#include <lua.h>

// A NULL text leaves the field nil.
static inline void set_text(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

static inline void set_integer(lua_State *L, const char *field, lua_Integer integer) {
    lua_pushinteger(L, integer);
    lua_setfield(L, -2, field);
}

static inline void set_flag(lua_State *L, const char *field, bool flag) {
    lua_pushboolean(L, flag);
    lua_setfield(L, -2, field);
}

// Pops a value, and adds it to the end of the list below it.
static inline void append(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

// Pushes a new list of the texts.
static inline void push_texts(lua_State *L, NameList texts) {
    lua_createtable(L, (int)texts.count, 0);
    for (size_t i = 0; i < texts.count; i++) {
        lua_pushstring(L, texts.names[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}
