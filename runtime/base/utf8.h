// UTF-8 text in which, unlike for GLib, a zero byte is a character.
#pragma once

#include <glib.h>
#include <stdbool.h>

static inline bool is_utf8(const char *text, size_t size) {
    const char *end = text + size, *stop;
    for (; !g_utf8_validate_len(text, (size_t)(end - text), &stop); text = stop + 1)
        if (*stop)
            return false;
    return true;
}

static inline size_t utf8_length(const char *text, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += (text[i] & 0xC0) != 0x80;
    return count;
}
