#pragma once

#include "base/base.h"

/* `digits` unpredictable lowercase hex digits, at most 256. The caller frees them. */
SBX_NEVER_NULL char *sbx_random_hex(size_t digits);
