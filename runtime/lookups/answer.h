// What both kinds of lookup do with a lease.
#pragma once

#include "db/lease.h"
#include "drivers/bundle.h"

// Readies a lease for many reads.
bool lookups_begin(Lease *lease, Error *error);

// Runs the bundle as one statement of the lease, and gives an answer for each set as a script sees
// it. `declared` is as in Reading. The bundle needs no receiver.
bool lookups_answer(Lease *lease, Bundle bundle, const TypeKind *declared, Arena *arena,
                    Rowset *answers, Error *error);
