#include "bindings/handlers.h"

#include "base/log.h"
#include "base/suggest.h"
#include "bindings/actions.h"
#include "bindings/errors.h"
#include "bindings/parcels.h"
#include "events/messages.h"

// In the registry: the functions, by their numbers. A callback's number is below zero.
static const char handlers_name[] = "eslua.handlers";

void handler_replace(lua_State *L, int64_t handler, int index) {
    index = lua_absindex(L, index);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, handlers_name);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, handler);
    lua_pop(L, 1);
}

int64_t handler_add(lua_State *L, int index) {
    int64_t handler = ++host_of(L)->latest_handler;
    handler_replace(L, handler, index);
    return handler;
}

int64_t handler_add_callback(lua_State *L, int index) {
    int64_t handler = -++host_of(L)->latest_handler;
    handler_replace(L, handler, index);
    return handler;
}

static bool is_for_callback(const Message *message) {
    return !message->procedure && message->handler < 0;
}

void handler_remove(lua_State *L, int64_t handler) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, handlers_name);
    lua_pushnil(L);
    lua_rawseti(L, -2, handler);
    lua_pop(L, 1);
}

// Pops a value.
static bool pop_has_entries(lua_State *L) {
    int top = lua_gettop(L);
    lua_pushnil(L);
    bool has_entries = lua_istable(L, top) && lua_next(L, top);
    lua_settop(L, top - 1);
    return has_entries;
}

bool has_handlers(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, handlers_name);
    return pop_has_entries(L);
}

static void push_procedures(lua_State *L) {
    lua_pushglobaltable(L);
    lua_pushliteral(L, "RPC");
    lua_rawget(L, -2);
    lua_remove(L, -2);
}

bool has_procedures(lua_State *L) {
    push_procedures(L);
    return pop_has_entries(L);
}

static void push_procedure(lua_State *L, const char *name) {
    push_procedures(L);
    int procedures = lua_gettop(L);
    if (lua_istable(L, procedures) && lua_getfield(L, procedures, name) == LUA_TFUNCTION) {
        lua_remove(L, procedures);
        return;
    }
    Suggestion suggestion = {.wrong = name};
    for (lua_pushnil(L); lua_istable(L, procedures) && lua_next(L, procedures); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && lua_isfunction(L, -1))
            suggest_offer(&suggestion, lua_tostring(L, -2));
    raise_as(L, ERR_NOT_FOUND, "instance %s has no procedure RPC.%s%s", task_name(host_of(L)->task),
             name, suggest_hint(&suggestion));
}

typedef struct Delivery {
    const Message *message;
    bool is_dropped; // its handler has been removed
    Parcel *answer;
} Delivery;

static int deliver(lua_State *L) {
    Delivery *delivery = lua_touserdata(L, 1);
    const Message *message = delivery->message;
    lua_settop(L, 0);
    if (message->procedure) {
        push_procedure(L, message->procedure);
    } else {
        luaL_getsubtable(L, LUA_REGISTRYINDEX, handlers_name);
        delivery->is_dropped = lua_rawgeti(L, 1, message->handler) == LUA_TNIL;
        lua_remove(L, 1);
    }
    if (delivery->is_dropped)
        return 0;
    lua_call(L, push_parcel(L, message->arguments), LUA_MULTRET);
    if (message->awaited)
        delivery->answer = parcel_ref(check_parcel(L, 1));
    return 0;
}

const char *push_error_text(lua_State *L, int index) {
    index = lua_absindex(L, index);
    host_require(L, "eslua.failure");
    lua_getfield(L, -1, "for_log");
    lua_remove(L, -2);
    lua_pushvalue(L, index);
    lua_call(L, 1, 1);
    return lua_tostring(L, -1);
}

static int copy_value(lua_State *L) {
    Parcel **copy = lua_touserdata(L, 1);
    *copy = parcel_ref(check_parcel(L, 2));
    return 0;
}

Parcel *copy_error(lua_State *L, int index, const char *text) {
    index = lua_absindex(L, index);
    Parcel *copy = NULL;
    lua_pushcfunction(L, copy_value);
    lua_pushlightuserdata(L, &copy);
    lua_pushvalue(L, index);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK)
        lua_pop(L, 1);
    Value line = value_text(text);
    return copy ? copy : parcel_of(&line, 1);
}

// Of a call that failed, and for which nobody waits.
static void note_if_lost(const Host *host, const Message *message, const char *why) {
    if (!message->procedure || message->awaited)
        return;
    g_autofree char *what = g_strdup_printf("RPC.%s of instance %s failed: %s", message->procedure,
                                            task_name(host->task), why);
    instance_note_loss(host->instance, what);
}

static void name_subject(const Message *message, char *text, size_t size) {
    if (message->procedure)
        g_snprintf(text, size, "RPC.%s", message->procedure);
    else if (is_for_callback(message))
        g_strlcpy(text, "a callback of SUBMIT", size);
    else if (message->arguments) // the reason and the table
        g_snprintf(text, size, "the handler for table %s",
                   node_text(&message->arguments->values.items[1]));
    else
        g_strlcpy(text, "a timer", size);
}

static int describe_error(lua_State *L) {
    push_error_text(L, 1);
    return 1;
}

// Pops the error. The message is answered even if there is no memory left to describe that.
static void answer_with_error(lua_State *L, const Message *message) {
    const Host *host = host_of(L);
    char what[256];
    name_subject(message, what, sizeof what);
    lua_pushcfunction(L, describe_error);
    lua_pushvalue(L, -2);
    bool described = lua_pcall(L, 1, 1, 0) == LUA_OK;
    bool stops = !described && stopping_is_due(host);
    const char *text = described ? lua_tostring(L, -1) : stops ? "cancelled" : "not enough memory";
    note_if_lost(host, message, text);
    if (!instance_answer(host->instance, true, message->awaited ? copy_error(L, -2, text) : NULL))
        log_write(LOG_ERROR, "%s of instance %s failed: %s", what, task_name(host->task), text);
    if (stops)
        lua_error(L);
    lua_pop(L, 2);
}

static bool run_message(lua_State *L, const Message *message) {
    Host *host = host_of(L);
    Delivery delivery = {.message = message};
    instance_begin_work(host->instance);
    action_continue(L);
    session_set_aside(host->session);
    action_end(L);

    lua_pushcfunction(L, deliver);
    lua_pushlightuserdata(L, &delivery);
    host->in_handler = true;
    bool ok = lua_pcall(L, 1, 0, 0) == LUA_OK;
    host->in_handler = false;
    if (is_for_callback(message))
        handler_remove(L, message->handler);
    if (!ok) // memory can run out even after the answer is made
        parcel_unref(delivery.answer);

    // A transaction that a failed handler dropped must not keep its locks until some later day.
    host->session->may_have_garbage |= !ok && host->session->open_transactions > 0;
    close_dropped(L);
    session_take_up(host->session);
    action_end(L);
    bool stops = !ok && stopping_is_due(host);
    if (stops && !(host->stopping.exiting && host->stopping.exit_status == 0))
        note_if_lost(host, message, "the instance was stopped during the call");
    if (ok)
        instance_answer(host->instance, false, delivery.answer);
    else if (!stops)
        answer_with_error(L, message);
    else if (instance_is_adopted(host->instance)) // the REPL goes on, so its caller must not wait
        instance_answer(host->instance, true, copy_error(L, -1, "cancelled"));
    if (stops)
        lua_error(L);
    instance_end_work(host->instance);
    return !delivery.is_dropped;
}

size_t run_messages(lua_State *L, size_t most) {
    Host *host = host_of(L);
    size_t count = 0;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    for (const Message *message; most > 0 && (message = instance_take_message(host->instance));
         most--)
        count += run_message(L, message);
    return count;
}
