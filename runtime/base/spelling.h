// The text of a value that is held as a number.
#pragma once

#include "base/datetime.h"

// For any value but a boolean, whose spelling depends on the database. NULL and BLOBs stay as they
// are.
Value spell_as_text(Value value, Arena *arena);

// For an integer, a float, a time or a date. The result points into `text`.
Value spell_scalar(Value value, char text[static DATETIME_TEXT_SIZE]);
