// What a route is, and what its handler may do with an exchange: one request and its answer.
#pragma once

#include "events/instance.h"
#include "http/caller.h"

typedef struct Exchange Exchange;

// Called on the server's one thread, so it must not block. The caller has been checked and the
// whole body has come. It answers exactly once, now or later and from any thread, and that is its
// last use of the exchange. Until then any one thread at a time may call the functions below.
typedef void Handler(Exchange *exchange);

// The first row that matches is taken. A table ends with a zeroed row.
typedef struct Route {
    const char *method; // "GET" serves HEAD too
    const char *path;   // a "*" at its end stands for any rest
    Rank least;
    bool for_procedures; // only then may a token that lists its procedures use it
    bool spools;         // the body goes to a temporary file
    size_t max_body;
    Handler *handle;
} Route;

// Gives the token that a login was made with; false if there is no such login. It is called on the
// server's thread, for each request and each WebSocket message that comes with the cookie.
typedef bool LoginFinder(const char *login, Fingerprint *token);

// The texts and objects that these return last until the answer.

// NULL on a route for RANK_ANYONE.
const Caller *exchange_caller(const Exchange *exchange);

// The value of the login cookie if that is how the caller was found, else NULL.
const char *exchange_login(const Exchange *exchange);

// The configuration that was in force when the request came.
Snapshot *exchange_snapshot(const Exchange *exchange);

// The server's realm, which is the parent for those of requests.
Realm *exchange_realm(const Exchange *exchange);

// What the "*" of the route's path stood for, decoded. It is UTF-8.
const char *exchange_rest(const Exchange *exchange);

// NULL if there is none.
const char *exchange_header(const Exchange *exchange, const char *name);

// A zero byte follows it. It is empty on a route that spools.
Value exchange_body(const Exchange *exchange);

// On a route that spools: a file without a name, at its start. The exchange closes it.
int exchange_file(const Exchange *exchange);

// Freed with the exchange, after the answer has been sent.
Arena *exchange_arena(Exchange *exchange);

// Work that goes on after the handler has returned. Both functions run on the server's thread and
// must not block. `cancel` is called at most once, when the caller has gone or the server's grace
// time is over; an answer is still owed, and may be under way. `release` is called last, always.
typedef struct Errand {
    void (*cancel)(void *work);
    void (*release)(void *work);
    void *work;
} Errand;

// Only from within the handler, where it may also follow the answer.
void exchange_attach(Exchange *exchange, Errand errand);

// For the answer to come. It copies both, and drops a value that has a line break. Every answer has
// "X-Content-Type-Options: nosniff", and "Cache-Control: no-store" unless that is added here.
void exchange_add_header(Exchange *exchange, const char *name, const char *value);

// Has the answer set the login cookie to these letters and digits, or with NULL remove it.
void exchange_set_login(Exchange *exchange, const char *login);

// The ways to answer.

// It copies the bytes.
void exchange_answer(Exchange *exchange, unsigned status, const char *type, const void *bytes,
                     size_t size);

// With all of a regular file, whose descriptor it takes over.
void exchange_answer_file(Exchange *exchange, unsigned status, const char *type, int descriptor);

void exchange_answer_json(Exchange *exchange, unsigned status, const Node *tree);

// With {"ok": true, "result": null, "messages": []}.
void exchange_assent(Exchange *exchange);
// With {"ok": false, "result": null, "messages": [{"level": "error", "text": ...}]}.
void exchange_refuse(Exchange *exchange, unsigned status, const char *format, ...)
    PRINTF_LIKE(3, 4);
