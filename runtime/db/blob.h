// One cell that may be too large for a script. A key that finds no row is ERR_NO_DATA.
#pragma once

#include "db/record.h"

// Writes one cell to a file, which appears whole or not at all. `*size` is -1 for NULL, and then
// no file is written.
bool table_read_blob(const Target *target, const Record *key, const char *column, const char *path,
                     int64_t *size, Error *error);

// The cell's SHA-256 in hexadecimal, in the target's arena; NULL for NULL.
bool table_digest_blob(const Target *target, const Record *key, const char *column, Value *digest,
                       Error *error);

// Stores a file's bytes in one cell.
bool table_update_blob(const Target *target, const Record *key, const char *column,
                       const char *path, int64_t *size, Error *error);
