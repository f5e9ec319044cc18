#include "bindings/answering.h"

#include "bindings/actions.h"
#include "bindings/errors.h"
#include "bindings/families.h"
#include "bindings/handlers.h"
#include "bindings/trees.h"
#include "requests/backend.h"
#include "requests/declaration.h"

Request *request_at_hand(lua_State *L) {
    const Host *host = host_of(L);
    return host->joined ? host->joined : realm_purpose(instance_realm(host->instance))->owner;
}

typedef struct Attempt {
    Work *work;
    Error *error;
    bool is_loaded, is_delivered;
} Attempt;

static void push_function(lua_State *L, Attempt *attempt, Arena *arena) {
    const ProcedureConfig *procedure = attempt->work->procedure;
    host_require(L, "eslua.source");
    lua_getfield(L, -1, "load");
    lua_pushstring(L, procedure_script(host_of(L)->config, procedure, arena));
    lua_call(L, 1, 1);
    attempt->is_loaded = true;
    lua_call(L, 0, 1);
    if (!lua_isfunction(L, -1))
        raise_as(L, ERR_BAD_VALUE, "the procedure's script must return a function of the params");
}

static int call_function(lua_State *L) {
    Attempt *attempt = lua_touserdata(L, 1);
    Arena *arena = push_tree_arena(L);
    push_function(L, attempt, arena);
    push_tree(L, &attempt->work->params);
    lua_call(L, 1, 1);
    Node result = check_tree(L, -1, arena);
    attempt->is_delivered = work_deliver_copy(attempt->work, &result, attempt->error);
    return 0;
}

// Takes the Error to fill, and what was raised.
static int read_failure(lua_State *L) {
    Error *error = lua_touserdata(L, 1);
    if (is_error(L, 2))
        to_error(L, 2, error);
    else
        error_set(error, ERR_DATABASE, "%s", push_error_text(L, 2));
    return 0;
}

static bool run_function(Work *work, void *state, Error *error) {
    lua_State *L = state;
    int top = lua_gettop(L);
    Attempt attempt = {.work = work, .error = error};
    lua_pushcfunction(L, read_failure);
    lua_pushlightuserdata(L, error);
    lua_pushcfunction(L, call_function);
    lua_pushlightuserdata(L, &attempt);
    action_end(L);
    if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
        attempt.is_delivered = false;
        bool is_read = lua_pcall(L, 2, 0, 0) == LUA_OK;
        if (!is_read && stopping_is_due(host_of(L)))
            error_set(error, ERR_CANCELLED, "cancelled");
        else if (!is_read)
            error_set(error, ERR_LIMIT, "not enough memory");
    }
    lua_settop(L, top);
    close_dropped(L);
    // A compiler's message quotes the script, so it is kept from callers as a database's is.
    if (!attempt.is_loaded)
        error_note(error, database,
                   work->procedure->database ? work->procedure->database->name : "none");
    return attempt.is_delivered;
}

bool answer_here(Work *work, void *state, Error *error) {
    Host *host = host_of(state);
    Request *outer = host->joined;
    host->joined = work_request(work);
    bool ok = work_transact(work, host->session, run_function, state, error);
    host->joined = outer;
    return ok;
}

// core.answer(): the body of a request's own instance.
static int core_answer(lua_State *L) {
    Session *session = action_begin(L, 0);
    Work *work = request_work(request_at_hand(L));
    Error error;
    bool ok = work_transact(work, session, run_function, L, &error);
    if (!ok)
        instance_stop_reason(host_of(L)->instance, &error);
    work_report(work, ok, &error);
    // What it has opened or submitted is not waited for.
    if (!ok)
        instance_stop(host_of(L)->instance, NULL);
    return 0;
}

void open_answering(lua_State *L) {
    static const luaL_Reg core[] = {{"answer", core_answer}, {0}};
    add_core_actions(L, core);
}
