// The attributes of a connection string, and what unixODBC's files add to them.
#pragma once

#include "base/arena.h"

#include <glib.h>

typedef struct Attribute {
    const char *key;
    const char *value; // without its braces
    bool braced;
} Attribute;

// Keys match in any letter case, and each is there once.
typedef struct Attributes {
    GArray *items; // of Attribute
    Arena *arena;
} Attributes;

// Adds those of `text`, in place of any with the same keys. Fails with ERR_CONNECTION.
bool attributes_read(Attributes *attributes, const char *text, Error *error);

void attributes_set(Attributes *attributes, const char *key, const char *value, bool braced);
void attributes_remove(Attributes *attributes, const char *key);

// The string's own value, or else the data source's, or else "".
const char *attributes_get(const Attributes *attributes, const char *key);

// The file of the driver that they name, or else the name itself.
const char *attributes_library(const Attributes *attributes);

char *attributes_write(const Attributes *attributes);

// The names of the installed drivers or of the data sources, for a message.
const char *installed_drivers(Arena *arena);
const char *installed_sources(Arena *arena);
