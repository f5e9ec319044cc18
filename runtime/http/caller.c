#include "http/caller.h"

#include <gnutls/gnutls.h>
#include <sys/random.h>

const char *rank_name(Rank rank) {
    static const char *const names[] = {[RANK_ANYONE] = "none",
                                        [RANK_READ] = "read",
                                        [RANK_MODIFY] = "modify",
                                        [RANK_ADMIN] = "admin"};
    return names[rank];
}

static bool is_given(const Caller *caller, const char *procedure) {
    for (size_t i = 0; caller->procedures && i < caller->procedures->count; i++)
        if (strcmp(caller->procedures->names[i], procedure) == 0)
            return true;
    return !caller->procedures;
}

bool caller_may_call(const Caller *caller, const ProcedureConfig *procedure) {
    return caller->rank >= (procedure->kind == PROCEDURE_QUERY ? RANK_READ : RANK_MODIFY) &&
           is_given(caller, procedure->name);
}

char *secret_new(void) {
    uint8_t bytes[32];
    return getentropy(bytes, sizeof bytes) == 0
               ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes)
               : NULL;
}

Fingerprint fingerprint_of(const char *secret) {
    Fingerprint fingerprint;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)secret, -1);
    g_checksum_get_digest(checksum, fingerprint.bytes, &(gsize){sizeof fingerprint.bytes});
    return fingerprint;
}

bool fingerprints_equal(const Fingerprint *a, const Fingerprint *b) {
    return gnutls_memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
