// The one error type. A function that can fail takes an Error last and returns false or NULL.
// An Error owns no memory, so it can sit on a stack that Lua unwinds.
//
// Messages end up in logs: they name columns and causes, never a row's values or a password.
// Words that are not ours to vouch for make the error sensitive, and are hushed before any log.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum ErrorCode {
    ERR_NO_DATA,
    ERR_DATABASE_ROWS_LIMIT,
    ERR_DUPLICATE_KEY,
    ERR_NOT_NULL,
    ERR_CONSTRAINT,
    ERR_BAD_VALUE,
    ERR_BAD_ARGUMENT,
    ERR_NOT_FOUND,
    ERR_ACCESS,
    ERR_CLOSED,
    ERR_TIMEOUT,
    ERR_CANCELLED,
    ERR_LIMIT,
    ERR_DEADLOCK,
    ERR_CONNECTION,
    ERR_OUTCOME_UNKNOWN,
    ERR_DATABASE,
    ERROR_CODE_COUNT
} ErrorCode;

// A text field is empty, and `row` is 0, where it is not known.
typedef struct Error {
    ErrorCode code;
    size_t row;        // place in the list that was written, from 1
    bool is_sensitive; // a trigger or a routine may have worded the message
    char sqlstate[6];
    char database[128];
    char table[256];
    char column[256];
    char message[1024];
    char sql[2048];
} Error;

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

// Starts the error afresh. The arguments may point into the error itself.
void error_set(Error *error, ErrorCode code, const char *format, ...) PRINTF_LIKE(3, 4);

// For `return fail(error, ERR_..., "...")`. A macro, so that analysers see the false.
#define fail(...) (error_set(__VA_ARGS__), false)

// Rewrites the message, which may be among the arguments, and keeps the other fields.
void error_reword(Error *error, ErrorCode code, const char *format, ...) PRINTF_LIKE(3, 4);

// The same error with a message that may be logged or stored.
Error error_hushed(const Error *error);

// Fills a text field unless a lower layer, which knew better, already has. `text` may be NULL.
#define error_note(error, field, text) error_fill((error)->field, sizeof((error)->field), text)
void error_fill(char *field, size_t size, const char *text);

// The name that scripts see, such as "_ERR_NO_DATA".
const char *error_code_name(ErrorCode code);
