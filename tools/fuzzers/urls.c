// What says where a database is: hiding a URL's passwords, and reading an ODBC connection string.
#include "fuzzer.h"

#include "config/secrets.h"
#include "drivers/odbc/attributes.h"

// Whatever follows a password, it does not show.
static void check_hiding(const char *text, Arena *arena) {
    static const char secret[] = "hunter2";
    static const char *const starts[] = {
        "postgresql://me:", "postgresql://host?password=", "odbc:PWD=", "odbc:UID=me;PWD={"};
    url_without_secrets(arena, text);
    for (size_t i = 0; i < G_N_ELEMENTS(starts) && !strstr(text, secret); i++) {
        const char *url = arena_printf(arena, "%s%s%s@host", starts[i], secret, text);
        g_assert_null(strstr(url_without_secrets(arena, url), secret));
    }
}

// NULL if it cannot be read.
static const char *rewrite(const char *text, Arena *arena, Error *error) {
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(Attribute));
    Attributes attributes = {items, arena};
    return attributes_read(&attributes, text, error) ? attributes_write(&attributes) : NULL;
}

static void check(const char *text, size_t size, Arena *arena, Error *error) {
    (void)size;
    check_hiding(text, arena);
    const char *written = rewrite(text, arena, error);
    if (written)
        g_assert_cmpstr(rewrite(written, arena, error), ==, written);
}
