/* Giving freed memory back. The allocator would keep it for as long as the sandbox runs. */
#pragma once

#include "base/error.h"

/* Returns a descriptor that is readable when trim_now() is due. */
SBX_MUST_CHECK int trim_open(struct sbx_error *err);
/* For any thread that has freed something. */
void trim_soon(void);
void trim_now(void);
