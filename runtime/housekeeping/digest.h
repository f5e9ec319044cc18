// Short stand-ins for rows and keys, by which they are told apart in memory.
#pragma once

#include "base/value.h"

#include <glib.h>

typedef struct Digest {
    uint8_t bytes[16];
} Digest;

// Of the values in those slots, or of the first `count` if `slots` is NULL.
Digest digest_of(const Value *row, const size_t *slots, size_t count);

// A table whose keys are Digests.
GHashTable *digest_table_new(GDestroyNotify free_key);
