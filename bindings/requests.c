// REQUEST and SUBMIT, and what `eslua request` and `eslua check` need.
#include "base/json.h"
#include "bindings/actions.h"
#include "bindings/answering.h"
#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/families.h"
#include "bindings/fields.h"
#include "bindings/handlers.h"
#include "bindings/owners.h"
#include "bindings/trees.h"
#include "events/messages.h"
#include "requests/declaration.h"

static Asker asker_of(lua_State *L) {
    const Host *host = host_of(L);
    return (Asker){.session = host->session,
                   .fence = instance_launch(host->instance)->fence,
                   .within = request_at_hand(L),
                   .is_awaited = host->in_handler,
                   .run_here = answer_here,
                   .state = L};
}

static void let_go(void *owner) {
    g_clear_pointer((Request **)owner, request_unref);
}

// The answer lasts until the calling C function returns or raises.
static const Answer *perform(lua_State *L, const char *name, const Node *params) {
    static const OwnerType type = {"request", sizeof(Request *), .release = let_go};
    Request **owner = push_local_owner(L, &type);
    Asker asker = asker_of(L);
    *owner = request_perform((Submission){
        .snapshot = asker.session->snapshot, .name = name, .params = params, .asker = &asker});
    return request_answer(*owner);
}

static int request(lua_State *L) {
    action_begin(L, 2);
    lua_settop(L, 2);
    const char *name = check_text(L, 1, "the procedure's name");
    Node params = check_tree(L, 2, push_tree_arena(L));
    const Answer *answer = perform(L, name, &params);
    if (answer->verdict != VERDICT_OK) {
        Error error = answer->error;
        if (answer->verdict != VERDICT_UNKNOWN)
            error_reword(&error, error.code, "procedure %s: %s", name, error.message);
        raise_error(L, &error);
    }
    if (node_is(&answer->result, VALUE_NULL))
        lua_pushnil(L);
    else
        push_tree(L, &answer->result);
    return 1;
}

typedef struct Promise {
    Instance *instance;
    int64_t handler;
} Promise;

// So that an empty map is still one when a script passes it on.
static void mark_objects(Arena *arena, Node *node) {
    if (node->kind == NODE_SCALAR)
        return;
    node->mark = node->kind == NODE_MAP ? MARK_OBJECT : MARK_NONE;
    Node *items = node_edit_items(arena, node);
    for (size_t i = 0; i < node->count; i++)
        mark_objects(arena, &items[i]);
}

static void keep_promise(const Answer *answer, void *argument) {
    g_autofree Promise *promise = argument;
    Parcel *parcel = parcel_new();
    Arena passing = {0};
    Node whole = answer_with_text(answer, answer->error.message, &passing);
    Node *copy = arena_new(&parcel->arena, Node, 1);
    *copy = node_copy(&parcel->arena, &whole);
    arena_free(&passing);
    mark_objects(&parcel->arena, copy);
    if (node_is(&answer->result, VALUE_NULL)) // it is nil, as from REQUEST
        *node_edit(&parcel->arena, copy, "result") = (Node){0};
    parcel->values.items = copy;
    parcel->values.count = 1;
    parcel->size = node_size(copy);
    instance_keep_promise(promise->instance, promise->handler, parcel);
    parcel_unref(parcel);
    instance_unref(promise->instance);
}

static int submit(lua_State *L) {
    static const char *const fields[] = {"name", "kind", "params", NULL};
    action_begin(L, 2);
    lua_settop(L, 2);
    if (!lua_istable(L, 1))
        raise_wrong_argument(L, 1, "the request", "a table with name, and perhaps kind and params");
    if (!lua_isfunction(L, 2))
        raise_wrong_argument(L, 2, "the callback", "a function");
    check_options(L, 1, fields);
    int name = push_option(L, 1, "name"), kind = push_option(L, 1, "kind");
    int given = push_option(L, 1, "params");
    if (!name)
        raise_as(L, ERR_BAD_ARGUMENT, "the request has no name");
    Node params = given ? check_tree(L, given, push_tree_arena(L)) : (Node){0};
    Asker asker = asker_of(L);
    Submission submission = {.snapshot = asker.session->snapshot,
                             .name = check_text(L, name, "the request's name"),
                             .kind = kind ? check_text(L, kind, "the request's kind") : NULL,
                             .params = &params,
                             .asker = &asker,
                             .answered = keep_promise};
    int64_t handler = handler_add_callback(L, 2);
    Instance *self = host_of(L)->instance;
    submission.argument = g_memdup2(&(Promise){instance_ref(self), handler}, sizeof(Promise));
    instance_promise(self);
    request_unref(request_submit(&submission));
    return 0;
}

// core.request(name, json): the verdict, and the answer as JSON.
static int core_request(lua_State *L) {
    action_begin(L, 2);
    lua_settop(L, 2);
    const char *name = check_text(L, 1, "the procedure's name");
    size_t size;
    const char *json = luaL_checklstring(L, 2, &size);
    Arena *arena = push_tree_arena(L);
    Answer refusal = {.verdict = VERDICT_INVALID, .messages = {.kind = NODE_LIST, .count = 0}};
    const Node *params = json_read(arena, json, size, &refusal.error);
    if (!params)
        error_reword(&refusal.error, ERR_BAD_ARGUMENT, "params: %s", refusal.error.message);
    const Answer *answer = params ? perform(L, name, params) : &refusal;
    Node whole = answer_with_text(answer, answer->error.message, arena);
    Value text;
    if (!json_write(arena, &whole, &text, &refusal.error))
        raise_error(L, &refusal.error);
    lua_pushstring(L, verdict_name(answer->verdict));
    lua_pushlstring(L, text.bytes, text.size);
    lua_pushstring(L, answer->verdict == VERDICT_OK ? NULL : answer->error.message);
    return 3;
}

static int core_procedures(lua_State *L) {
    const Config *config = host_of(L)->config;
    lua_newtable(L);
    for (size_t i = 0; i < config->procedure_count; i++) {
        const ProcedureConfig *procedure = &config->procedures[i];
        Place place = procedure->source->place;
        lua_newtable(L);
        set_text(L, "name", procedure->name);
        set_text(L, "description", procedure->description);
        set_text(L, "kind", procedure_kind_name(procedure->kind));
        set_text(L, "backend", backend_key(procedure->backend));
        set_text(L, "database", procedure->database ? procedure->database->name : NULL);
        lua_pushfstring(L, "%s:%d:%d", place.file, place.line, place.column);
        lua_setfield(L, -2, "place");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// core.probe_procedure(name): raises if its database finds fault with it.
static int core_probe_procedure(lua_State *L) {
    Session *session = action_begin(L, 1);
    Error error;
    const ProcedureConfig *procedure =
        procedure_find(session->config, check_text(L, 1, "the name"), &error);
    if (!procedure || !procedure_probe(procedure, session, host_scratch(L), &error))
        raise_error(L, &error);
    return 0;
}

void open_requests(lua_State *L) {
    static const luaL_Reg actions[] = {{"REQUEST", request}, {"SUBMIT", submit}, {0}};
    static const luaL_Reg core[] = {{"request", core_request},
                                    {"procedures", core_procedures},
                                    {"probe_procedure", core_probe_procedure},
                                    {0}};
    add_globals(L, actions);
    add_core_actions(L, core);
}
