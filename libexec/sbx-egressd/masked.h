/* The keys in the project's masked files, which no request that we read may carry. */
#pragma once

#include "egress/egress.h"
#include "leaks.h"

/* Reads the files. That is no longer possible once we are confined. */
void masked_read(const struct sbx_egress_config *config);
/* NULL if they hold none. */
const struct leaks *masked_keys(void);
