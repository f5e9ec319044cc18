#include "console/calls.h"

#include "base/log.h"
#include "console/logins.h"
#include "events/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MOST_CALLS = 64 };

// What lua/eslua/console/dispatch.lua returns.
enum { RESULT_STATUS, RESULT_JSON, RESULT_CONTEXT, RESULT_COUNT };

typedef struct Call {
    Exchange *exchange;
    const char *way;
    const char *file;   // of an upload or a download
    const char *folder; // a private one, which holds a download
} Call;

static atomic_int calls_under_way;

// Returns its descriptor, or -1 if there is none. Nothing of it is left on the disk.
static int take_download(const Call *call) {
    if (!call->folder)
        return -1;
    int descriptor = open(call->file, O_RDONLY | O_CLOEXEC);
    unlink(call->file);
    rmdir(call->folder);
    return descriptor;
}

static bool keep_context(const Call *call, const Node *context, Error *error) {
    return !node_text(context) ||
           login_set_context(exchange_login(call->exchange), node_text(context), error);
}

static void answer(Instance *instance G_GNUC_UNUSED, const Outcome *outcome, void *argument) {
    const Call *call = argument;
    Exchange *exchange = call->exchange;
    int download = take_download(call);
    const Node *results = !outcome->failed && parcel_count(outcome->values) == RESULT_COUNT
                              ? outcome->values->values.items
                              : NULL;
    Error error;
    calls_under_way--;
    if (outcome->failed) {
        log_write(LOG_ERROR, "the console: %s", outcome->error.message);
        exchange_refuse(exchange, 500, "the server failed at this; its log says why");
    } else if (!results) {
        exchange_refuse(exchange, 503, "the work was cancelled, since the server is stopping");
    } else if (!keep_context(call, &results[RESULT_CONTEXT], &error)) {
        exchange_refuse(exchange, 500, "%s", error.message);
    } else if (download >= 0 && results[RESULT_STATUS].value.integer == 200) {
        exchange_add_header(exchange, "Content-Disposition", "attachment");
        exchange_answer_file(exchange, 200, "application/octet-stream", download);
        return;
    } else {
        Value json = results[RESULT_JSON].value;
        exchange_answer(exchange, (unsigned)results[RESULT_STATUS].value.integer,
                        "application/json", json.bytes, json.size);
    }
    if (download >= 0)
        close(download);
}

static void cancel(void *instance) {
    instance_stop(instance, NULL);
}

static void release(void *instance) {
    instance_unref(instance);
}

static Value text_or_absent(const char *text) {
    return text ? value_text(text) : (Value){0};
}

static Parcel *arguments_of(const Call *call, Value json) {
    const Caller *caller = exchange_caller(call->exchange);
    const char *login = exchange_login(call->exchange);
    g_autofree char *context = login ? login_context(login) : NULL;
    Value values[] = {value_text(exchange_rest(call->exchange)),
                      value_text(call->way),
                      json,
                      value_text(caller->name),
                      value_text(rank_name(caller->rank)),
                      text_or_absent(context),
                      text_or_absent(call->file)};
    return parcel_of(values, G_N_ELEMENTS(values));
}

static Instance *launch(Call *call, Value json, Error *error) {
    Launch launch = {.name = "console",
                     .module = "eslua.console.dispatch",
                     .arguments = arguments_of(call, json),
                     .limits = event_default_limits(),
                     .snapshot = exchange_snapshot(call->exchange),
                     .leads = true,
                     .keeps_results = true,
                     .ended = answer,
                     .argument = call};
    Realm *realm = realm_new_for(exchange_realm(call->exchange), (Purpose){.for_console = true});
    Instance *instance = instance_open(realm, &launch, NULL, error);
    realm_release(realm);
    parcel_unref(launch.arguments);
    return instance;
}

static void start(Call wanted, Value json) {
    Exchange *exchange = wanted.exchange;
    Call *call = (Call *)arena_copy(exchange_arena(exchange), &wanted, sizeof wanted);
    Error error;
    Instance *instance = NULL;
    if (++calls_under_way > MOST_CALLS)
        error_set(&error, ERR_LIMIT, "the console is busy with %d other calls", MOST_CALLS);
    else
        instance = launch(call, json, &error);
    if (instance) {
        exchange_attach(exchange, (Errand){cancel, release, instance});
        return;
    }
    calls_under_way--;
    take_download(call);
    exchange_refuse(exchange, 503, "%s", error.message);
}

void call_plain(Exchange *exchange) {
    start((Call){exchange, .way = "plain"}, exchange_body(exchange));
}

void call_download(Exchange *exchange) {
    Arena *arena = exchange_arena(exchange);
    char *folder = g_mkdtemp(arena_printf(arena, "%s/eslua-XXXXXX", g_get_tmp_dir()));
    if (!folder) {
        exchange_refuse(exchange, 500, "cannot make a temporary folder: %s", g_strerror(errno));
        return;
    }
    start((Call){exchange, .way = "download", .file = arena_printf(arena, "%s/download", folder),
                 .folder = folder},
          exchange_body(exchange));
}

void call_upload(Exchange *exchange) {
    g_autofree char *json =
        g_uri_unescape_string(exchange_header(exchange, "Eslua-Arguments"), NULL);
    if (!json) {
        exchange_refuse(exchange, 400, "the header Eslua-Arguments must hold percent-encoded JSON");
        return;
    }
    const char *file =
        arena_printf(exchange_arena(exchange), "/proc/self/fd/%d", exchange_file(exchange));
    start((Call){exchange, .way = "upload", .file = file}, value_text(json));
}
