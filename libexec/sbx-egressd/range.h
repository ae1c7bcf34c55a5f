/*
 * A range of bytes could hold part of a value, which no scrubbing finds. So the server is asked for
 * a margin on either side, and that is cut off once the whole is scrubbed. Nothing here does I/O.
 */
#pragma once

#include "base/error.h"

/* The Range to send in place of `asked`, or NULL for none. The caller frees it. */
SBX_MUST_CHECK char *range_widen(const char *asked, int64_t margin_bytes);

/* What the client gets of a partial reply. */
struct excerpt {
	int64_t skipped_bytes; /* of the reply's body, before it */
	int64_t length_bytes;  /* 0 if the client asked for what lies past the end */
	char content_range[80];
};

SBX_MUST_CHECK int range_narrow(const char *asked, const char *content_range, int64_t margin_bytes,
                                struct excerpt *excerpt, struct sbx_error *err);
