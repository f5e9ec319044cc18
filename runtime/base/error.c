#include "base/error.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const code_names[ERROR_CODE_COUNT] = {
    [ERR_NO_DATA] = "_ERR_NO_DATA",
    [ERR_DATABASE_ROWS_LIMIT] = "_ERR_DATABASE_ROWS_LIMIT",
    [ERR_DUPLICATE_KEY] = "_ERR_DUPLICATE_KEY",
    [ERR_NOT_NULL] = "_ERR_NOT_NULL",
    [ERR_CONSTRAINT] = "_ERR_CONSTRAINT",
    [ERR_BAD_VALUE] = "_ERR_BAD_VALUE",
    [ERR_BAD_ARGUMENT] = "_ERR_BAD_ARGUMENT",
    [ERR_NOT_FOUND] = "_ERR_NOT_FOUND",
    [ERR_ACCESS] = "_ERR_ACCESS",
    [ERR_CLOSED] = "_ERR_CLOSED",
    [ERR_TIMEOUT] = "_ERR_TIMEOUT",
    [ERR_CANCELLED] = "_ERR_CANCELLED",
    [ERR_LIMIT] = "_ERR_LIMIT",
    [ERR_DEADLOCK] = "_ERR_DEADLOCK",
    [ERR_CONNECTION] = "_ERR_CONNECTION",
    [ERR_OUTCOME_UNKNOWN] = "_ERR_OUTCOME_UNKNOWN",
    [ERR_DATABASE] = "_ERR_DATABASE",
};

const char *error_code_name(ErrorCode code) {
    return code_names[code];
}

// Text that does not fit is cut between characters, and ends in "...".
static void copy_to_fit(char *field, size_t size, const char *text) {
    static const char ellipsis[] = "...";
    if (g_strlcpy(field, text, size) < size)
        return;
    char *cut = g_utf8_find_prev_char(field, field + size - strlen(ellipsis));
    memcpy(cut ? cut : field, ellipsis, sizeof ellipsis);
}

PRINTF_LIKE(2, 0) static void format_message(Error *error, const char *format, va_list arguments) {
    char message[sizeof error->message + 1];
    g_vsnprintf(message, sizeof message, format, arguments);
    copy_to_fit(error->message, sizeof error->message, message);
}

void error_set(Error *error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_message(error, format, arguments);
    va_end(arguments);
    error->code = code;
    error->row = 0;
    error->is_sensitive = false;
    error->sqlstate[0] = error->database[0] = error->table[0] = '\0';
    error->column[0] = error->sql[0] = '\0';
}

void error_reword(Error *error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_message(error, format, arguments);
    va_end(arguments);
    error->code = code;
}

Error error_hushed(const Error *error) {
    Error hushed = *error;
    if (error->is_sensitive)
        error_reword(&hushed, error->code,
                     "SQLSTATE %s, whose message is left out since it may hold a row's values",
                     error->sqlstate);
    hushed.is_sensitive = false;
    return hushed;
}

void error_fill(char *field, size_t size, const char *text) {
    if (text && !field[0])
        copy_to_fit(field, size, text);
}
