// Writes a CSV file that appears whole or not at all, in constant memory.
#pragma once

#include "drivers/rowset.h"

typedef struct CsvFile CsvFile;

// Starts a hidden draft beside `path`. Whatever is at `path` stays until csv_file_finish. A new
// file that `is_private` is for its owner alone.
CsvFile *csv_file_create(const char *path, bool is_private, Error *error);

bool csv_file_add_header(CsvFile *file, const Field *fields, size_t width, Error *error);
bool csv_file_add_row(CsvFile *file, const Value *values, size_t width, Error *error);

// Adds bytes that are CSV already.
bool csv_file_add_text(CsvFile *file, const char *text, size_t size, Error *error);

// The path at which all that has been added can be read, until csv_file_finish.
const char *csv_file_draft(CsvFile *file, Error *error);

// Puts the draft, flushed to the disk, in the place of the old file, whose permissions it keeps.
bool csv_file_finish(CsvFile *file, Error *error);

// Removes a draft that was not finished. NULL is fine.
void csv_file_close(CsvFile *file);
