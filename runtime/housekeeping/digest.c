#include "housekeeping/digest.h"

#include <string.h>

// A collision could cost a row, so it is not a weak hash.
Digest digest_of(const Value *row, const size_t *slots, size_t count) {
    Digest digest = {0};
    const Value *first = &row[slots ? slots[0] : 0];
    if (count == 1 && first->type == VALUE_INTEGER) {
        memcpy(digest.bytes, &first->integer, sizeof first->integer);
        return digest;
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < count; i++) {
        Value value = row[slots ? slots[i] : i];
        int64_t head[] = {value.type, value_has_bytes(value)        ? value.size
                                      : value.type == VALUE_BOOLEAN ? value.boolean
                                      : value.type == VALUE_NULL    ? 0
                                                                    : value.integer};
        g_checksum_update(checksum, (const guchar *)head, sizeof head);
        if (value_has_bytes(value))
            g_checksum_update(checksum, (const guchar *)value.bytes, value.size);
    }
    guint8 whole[32];
    gsize size = sizeof whole;
    g_checksum_get_digest(checksum, whole, &size);
    memcpy(digest.bytes, whole, sizeof digest.bytes);
    return digest;
}

static guint hash_digest(const void *digest) {
    int64_t head;
    memcpy(&head, digest, sizeof head);
    return g_int64_hash(&head);
}

static gboolean same_digest(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Digest)) == 0;
}

GHashTable *digest_table_new(GDestroyNotify free_key) {
    return g_hash_table_new_full(hash_digest, same_digest, free_key, NULL);
}
