/*
 * Our block in a shell's start-up file, as text. Each of its lines ends with a comment that names
 * its harness, so we never take a line of the user's for ours, whatever became of the markers.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "harness/harness.h"

enum dialect {
	DIALECT_SH, /* bash and zsh, which some people give one file */
	DIALECT_FISH,
};

/* Adds the lines that wrap a harness. */
SBX_MUST_CHECK int block_compose(const struct sbx_harness *harness, enum dialect dialect,
                                 struct sbx_buffer *lines, struct sbx_error *err);

/* Adds the names of the harnesses that `text` wraps, sorted. */
void block_harnesses(const char *text, struct sbx_strings *names);

/* The dialect of the lines in `text`. */
enum dialect block_dialect(const char *text);

/*
 * `text` with `lines` in the place of those of `harness`; with `lines` NULL, without them. The
 * block comes with its first line, at the end, and goes with its last. The caller frees the result.
 */
SBX_NEVER_NULL char *block_edit(const char *text, const char *harness, const char *lines);

/* True if nothing follows the block. */
bool block_is_last(const char *text);
