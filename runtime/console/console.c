#include "console/console.h"

#include "base/embedded.h"
#include "console/calls.h"
#include "console/logins.h"

enum { MOST_JSON = 4 * 1024 * 1024, MOST_UPLOAD = 256 * 1024 * 1024 };

static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static const char *type_of(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    return NULL;
}

static void send_embedded(Exchange *exchange, const char *name) {
    const char *type = type_of(name);
    const char *text =
        embedded_text(arena_printf(exchange_arena(exchange), "lua/console/%s", name));
    if (!type || !text) {
        exchange_refuse(exchange, 404, "the console has no such file");
        return;
    }
    exchange_add_header(exchange, "Content-Security-Policy", content_policy);
    exchange_answer(exchange, 200, type, text, strlen(text));
}

static void send_page(Exchange *exchange) {
    send_embedded(exchange, "index.html");
}

static void send_static(Exchange *exchange) {
    send_embedded(exchange, exchange_rest(exchange));
}

static void log_in(Exchange *exchange) {
    // Or else a login could be prolonged for ever by one who never had the token.
    if (exchange_login(exchange)) {
        exchange_refuse(exchange, 401, "logging in needs a token");
        return;
    }
    Error error;
    g_autofree char *login = login_begin(&exchange_caller(exchange)->fingerprint, &error);
    if (!login) {
        exchange_refuse(exchange, 500, "%s", error.message);
        return;
    }
    exchange_set_login(exchange, login);
    exchange_assent(exchange);
}

static void log_out(Exchange *exchange) {
    Error error;
    if (exchange_login(exchange) && !login_end(exchange_login(exchange), &error)) {
        exchange_refuse(exchange, 500, "%s", error.message);
        return;
    }
    exchange_set_login(exchange, NULL);
    exchange_assent(exchange);
}

// Each Lua route has its own least access besides.
const Route console_routes[] = {
    {"GET", "/", RANK_ANYONE, .handle = send_page},
    {"GET", "/static/*", RANK_ANYONE, .handle = send_static},
    {"POST", "/console/login", RANK_READ, .max_body = MOST_JSON, .handle = log_in},
    {"POST", "/console/logout", RANK_READ, .max_body = MOST_JSON, .handle = log_out},
    {"POST", "/console/upload/*", RANK_MODIFY, .max_body = MOST_UPLOAD, .spools = true,
     .handle = call_upload},
    {"POST", "/console/download/*", RANK_READ, .max_body = MOST_JSON, .handle = call_download},
    {"POST", "/console/*", RANK_READ, .max_body = MOST_JSON, .handle = call_plain},
    {0},
};
