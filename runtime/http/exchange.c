#include "http/exchange.h"

#include "base/json.h"

#include <sys/stat.h>
#include <unistd.h>

// With the port, since a browser shares its cookies among all the servers of a host.
#define COOKIE_NAME "eslua_login_%u"

typedef struct AddedHeader {
    const char *name, *value;
    struct AddedHeader *next;
} AddedHeader;

static void on_answer(void *owner) {
    Exchange *exchange = owner;
    exchange->is_awaited = false;
    http_let_go(exchange->http, &exchange->held);
    MHD_resume_connection(exchange->connection);
}

Exchange *exchange_new(Peer *peer) {
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){.http = peer->http,
                           .connection = peer->connection,
                           .settings = http_settings_ref(peer->http->settings),
                           .file = -1,
                           .answered = {.deliver = on_answer, .owner = exchange}};
    return exchange;
}

void exchange_free(Exchange *exchange) {
    if (exchange->errand.release)
        exchange->errand.release(exchange->errand.work);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    if (exchange->body)
        g_string_free(exchange->body, true);
    if (exchange->file >= 0)
        close(exchange->file);
    http_let_go(exchange->http, &exchange->held);
    http_settings_unref(exchange->settings);
    arena_free(&exchange->arena);
    g_free(exchange);
}

void exchange_hand_over(Exchange *exchange) {
    exchange->is_awaited = true;
    MHD_suspend_connection(exchange->connection);
    exchange->route->handle(exchange);
}

void exchange_cancel(Exchange *exchange) {
    if (exchange->errand.cancel)
        exchange->errand.cancel(exchange->errand.work);
    exchange->errand.cancel = NULL;
}

const Caller *exchange_caller(const Exchange *exchange) {
    return exchange->caller;
}

const char *exchange_login(const Exchange *exchange) {
    return exchange->login;
}

Snapshot *exchange_snapshot(const Exchange *exchange) {
    return exchange->settings->snapshot;
}

Realm *exchange_realm(const Exchange *exchange) {
    return exchange->http->host.realm;
}

const char *exchange_rest(const Exchange *exchange) {
    return exchange->rest;
}

const char *exchange_header(const Exchange *exchange, const char *name) {
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

const char *exchange_cookie(const Exchange *exchange) {
    char name[sizeof COOKIE_NAME + sizeof "65535"];
    g_snprintf(name, sizeof name, COOKIE_NAME, exchange->http->port);
    return MHD_lookup_connection_value(exchange->connection, MHD_COOKIE_KIND, name);
}

Value exchange_body(const Exchange *exchange) {
    return exchange->body ? value_bytes(VALUE_TEXT, exchange->body->str, exchange->body->len)
                          : value_text("");
}

int exchange_file(const Exchange *exchange) {
    return exchange->file;
}

Arena *exchange_arena(Exchange *exchange) {
    return &exchange->arena;
}

void exchange_attach(Exchange *exchange, Errand errand) {
    exchange->errand = errand;
}

void exchange_add_header(Exchange *exchange, const char *name, const char *value) {
    if (strpbrk(value, "\r\n"))
        return;
    AddedHeader *header = arena_new(&exchange->arena, AddedHeader, 1);
    *header = (AddedHeader){arena_strdup(&exchange->arena, name),
                            arena_strdup(&exchange->arena, value), exchange->headers};
    exchange->headers = header;
}

void exchange_set_login(Exchange *exchange, const char *login) {
    bool is_secure = exchange->settings->certificate ||
                     (exchange->settings->behind_proxy &&
                      g_strcmp0(exchange_header(exchange, "X-Forwarded-Proto"), "http") != 0);
    exchange_add_header(exchange, "Set-Cookie",
                        arena_printf(&exchange->arena,
                                     COOKIE_NAME "=%s; Path=/; HttpOnly; SameSite=Strict%s%s",
                                     exchange->http->port, login ? login : "",
                                     is_secure ? "; Secure" : "", login ? "" : "; Max-Age=0"));
}

void exchange_conclude(Exchange *exchange, unsigned status, struct MHD_Response *response) {
    if (!response)
        g_error("out of memory");
    for (const AddedHeader *header = exchange->headers; header; header = header->next)
        MHD_add_response_header(response, header->name, header->value);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (!MHD_get_response_header(response, "Cache-Control"))
        MHD_add_response_header(response, "Cache-Control", "no-store");
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", "1");
    exchange->status = status;
    exchange->response = response;
    if (exchange->is_awaited)
        loop_post(&exchange->answered);
}

// The bytes are in the exchange's arena.
static void answer_with(Exchange *exchange, unsigned status, const char *type, const char *bytes,
                        size_t size) {
    exchange_add_header(exchange, "Content-Type", type);
    exchange_conclude(exchange, status,
                      MHD_create_response_from_buffer(size, (char *)bytes, MHD_RESPMEM_PERSISTENT));
}

void exchange_answer(Exchange *exchange, unsigned status, const char *type, const void *bytes,
                     size_t size) {
    answer_with(exchange, status, type, arena_copy(&exchange->arena, bytes, size), size);
}

void exchange_answer_file(Exchange *exchange, unsigned status, const char *type, int descriptor) {
    struct stat file;
    if (fstat(descriptor, &file) != 0) {
        close(descriptor);
        exchange_refuse(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR, "the file cannot be read");
        return;
    }
    exchange_add_header(exchange, "Content-Type", type);
    exchange_conclude(exchange, status,
                      MHD_create_response_from_fd64((uint64_t)file.st_size, descriptor));
}

void exchange_answer_json(Exchange *exchange, unsigned status, const Node *tree) {
    Value text;
    Error error;
    if (json_write(&exchange->arena, tree, &text, &error))
        answer_with(exchange, status, "application/json", text.bytes, text.size);
    else
        exchange_refuse(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error.message);
}

static ErrorCode code_of(unsigned status) {
    switch (status) {
    case MHD_HTTP_UNAUTHORIZED:
    case MHD_HTTP_FORBIDDEN:
        return ERR_ACCESS;
    case MHD_HTTP_NOT_FOUND:
        return ERR_NOT_FOUND;
    case MHD_HTTP_CONTENT_TOO_LARGE:
    case MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE:
    case MHD_HTTP_SERVICE_UNAVAILABLE:
        return ERR_LIMIT;
    default:
        return status < MHD_HTTP_INTERNAL_SERVER_ERROR ? ERR_BAD_ARGUMENT : ERR_BAD_VALUE;
    }
}

Node assent_tree(Arena *arena) {
    Node tree = {.kind = NODE_MAP, .count = 0};
    node_edit(arena, &tree, "ok")->value = value_boolean(true);
    node_edit(arena, &tree, "result")->value = value_null();
    *node_edit(arena, &tree, "messages") = (Node){.kind = NODE_LIST, .count = 0};
    return tree;
}

Node refusal_tree(Arena *arena, unsigned status, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    Node tree = assent_tree(arena), *message = arena_new(arena, Node, 1);
    message->kind = NODE_MAP;
    node_edit(arena, message, "level")->value = value_text("error");
    node_edit(arena, message, "text")->value = value_copy(arena, value_text(valid));
    node_edit(arena, message, "code")->value = value_text(error_code_name(code_of(status)));
    node_edit(arena, &tree, "ok")->value = value_boolean(false);
    *node_edit(arena, &tree, "messages") = (Node){.kind = NODE_LIST, .items = message, .count = 1};
    return tree;
}

void exchange_assent(Exchange *exchange) {
    Node tree = assent_tree(&exchange->arena);
    exchange_answer_json(exchange, MHD_HTTP_OK, &tree);
}

void exchange_refuse(Exchange *exchange, unsigned status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Node tree = refusal_tree(&exchange->arena, status, text);
    exchange_answer_json(exchange, status, &tree);
}
