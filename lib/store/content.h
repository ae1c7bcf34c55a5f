/* The content of a file or a link, into the store and out of it. */
#pragma once

#include "store/tree.h"

/*
 * Reads up to `length` bytes of a regular file, and sets the id of `entry` and its SBX_IN_PIECES
 * mark. With `draft` NULL nothing is stored. `piece` is left holding the last piece that was read.
 */
SBX_MUST_CHECK int sbx_content_add(const struct sbx_store *store, struct sbx_draft *draft, int file,
                                   size_t length, struct sbx_buffer *piece, struct sbx_entry *entry,
                                   struct sbx_error *err);

/* Replaces the content of `ids` with the ids of the blobs that make up the entry, in order. */
SBX_MUST_CHECK int sbx_content_pieces(const struct sbx_store *store, const struct sbx_entry *entry,
                                      struct sbx_buffer *ids, struct sbx_error *err);

/* Writes the content to `file`; with -1, only checks that all of it is there and sound. */
SBX_MUST_CHECK int sbx_content_write(const struct sbx_store *store, const struct sbx_entry *entry,
                                     int file, struct sbx_error *err);

/* Reads an entry that is in one piece. Any other gives an empty text. */
SBX_MUST_CHECK int sbx_content_read(const struct sbx_store *store, const struct sbx_entry *entry,
                                    struct sbx_buffer *out, struct sbx_error *err);
