// Who is asking: the holder of one of the tokens.
#pragma once

#include "config/config.h"

// Each includes those before it. No token has the first.
typedef enum Rank { RANK_ANYONE, RANK_READ, RANK_MODIFY, RANK_ADMIN } Rank;

// The configuration's word for it: "admin".
const char *rank_name(Rank rank);

// Stands for a token's secret, and does not give it away. What outlives a request keeps this, so
// that it ends when a reload takes the token away.
typedef struct Fingerprint {
    uint8_t bytes[32];
} Fingerprint;

typedef struct Caller {
    const char *name; // the token's
    Rank rank;
    const NameList *procedures; // NULL: all of them
    Fingerprint fingerprint;
} Caller;

// A query needs RANK_READ and an update RANK_MODIFY, and either must be given to the token.
bool caller_may_call(const Caller *caller, const ProcedureConfig *procedure);

// 256 random bits in hexadecimal, to be freed with g_free; or NULL, with errno set.
char *secret_new(void);

Fingerprint fingerprint_of(const char *secret);

// In constant time.
bool fingerprints_equal(const Fingerprint *a, const Fingerprint *b);
