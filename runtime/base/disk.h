// A full disk is ERR_LIMIT, whatever was being written.
#pragma once

#include "base/error.h"

#include <errno.h>

// The code for the errno of a call on a file.
static inline ErrorCode disk_error_code(int cause, ErrorCode otherwise) {
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? ERR_LIMIT : otherwise;
}
