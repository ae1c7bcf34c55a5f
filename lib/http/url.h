/* The path of a request, as the server may come to read it. Nothing here does I/O. */
#pragma once

#include "base/buffer.h"

/* Servers differ in these. A reading is any sum of them. */
enum sbx_url_reading {
	SBX_URL_SPLITS_ESCAPES = 1,   /* %2F and a backslash part segments too */
	SBX_URL_DROPS_PARAMETERS = 2, /* a segment ends at a semicolon */
	SBX_URL_READINGS = 4,
};

/* Appends `length` bytes of `text`, with each %NN as the byte that it stands for. */
void sbx_url_decode(const char *text, size_t length, struct sbx_buffer *out);

/*
 * The decoded segments of a target's path, joined by single slashes with none around them. NULL if
 * there is no telling where it leads: it has a dot segment, a control character, or an escape that
 * a second reader would act on. The caller frees it.
 */
SBX_MUST_CHECK char *sbx_url_path(const char *target, unsigned reading);
