// What the configuration can name, a script can also spell out. One schema checks both.
#pragma once

#include "config/config.h"

// Holds `tree` against the entry `kind` of the configuration's $defs, as schema_check does.
Node config_check_definition(const Config *config, Arena *arena, const char *kind, Node tree,
                             Problems *problems);
