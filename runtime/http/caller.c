#include "http/caller.h"

#include <gnutls/crypto.h>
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
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, secret, strlen(secret), fingerprint.bytes) < 0)
        g_error("GnuTLS cannot compute SHA-256");
    return fingerprint;
}

bool fingerprints_equal(const Fingerprint *a, const Fingerprint *b) {
    return gnutls_memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
