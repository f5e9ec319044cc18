// What comes of a request.
#pragma once

#include "base/log.h"
#include "base/tree.h"

typedef enum Verdict {
    VERDICT_OK,
    VERDICT_UNKNOWN, // there is no such procedure
    VERDICT_INVALID, // the params or the kind are at fault
    VERDICT_BUSY,    // it did not run: the queue is full, or it was cancelled there
    VERDICT_FAILED,  // it ran; the error's code says more
    VERDICT_COUNT
} Verdict;

// "ok", "unknown", "invalid", "busy" or "failed".
const char *verdict_name(Verdict verdict);

typedef struct Answer {
    Verdict verdict;
    Error error;   // unless it is ok. It may hold SQL text and a script's position
    Node result;   // null unless it is ok. JSON can hold it
    Node messages; // a list of {level, text}, without the error
} Answer;

// {ok, result, messages} for a caller outside the process, sharing the answer's memory. A failure
// is the last message, with the level "error" and a `code`. No message has SQL text or a position.
Node answer_public(const Answer *answer, Arena *arena);

// The same, with these words for a failure.
Node answer_with_text(const Answer *answer, const char *failure, Arena *arena);
