/* An agent's file of settings: TOML if its name says so, and else JSON, which may have comments. */
#pragma once

#include "json/each.h"

#define SBX_DOCUMENT_MAX_BYTES (64 * SBX_MIB)

/* Gives an object, which the caller releases. A blank file is an empty one. */
SBX_MUST_CHECK int sbx_document_parse(const char *path, const char *text, jv *document,
                                      struct sbx_error *err);
void sbx_document_print(const char *path, jv document, struct sbx_buffer *out);
/* What follows the JSON string whose first quote is at `at`. */
const char *sbx_document_after_string(const char *at);

/* Which of the old values a merge leaves alone. Else a list is appended to, and a scalar replaced.
 */
enum sbx_merge_keeps {
	SBX_KEEP_NOTHING,
	SBX_KEEP_LISTS,
	SBX_KEEP_SCALARS,
};

/* Takes `old`, which may be invalid, and borrows `new`. Objects are merged member by member. */
SBX_MUST_CHECK jv sbx_document_merge(jv old, jv new, enum sbx_merge_keeps keeps);

/* In `member`, a dot leads into an object unless a backslash is before it. */

/* Borrows `document`. The result is invalid if there is none. */
SBX_MUST_CHECK jv sbx_document_get(jv document, const char *member);
/* The same, where the key "{{project}}" stands for `project`. */
SBX_MUST_CHECK jv sbx_document_get_for(jv document, const char *member, const char *project);
/* A document with that one member. It takes `value`. */
SBX_MUST_CHECK jv sbx_document_of(const char *member, jv value);
