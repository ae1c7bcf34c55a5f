/*
 * Files that the user's git must pass through a filter that a sandbox lacks, as git-crypt's are.
 * What a sandbox stages there is plain text. No filter is ever run here.
 */
#pragma once

#include "intake.h"

/* Whether the user has any such filter; a sandbox has that of Git LFS. If not, no path is filtered.
 */
bool filtered_exist(const struct repo *repo);
/* Whether `path` is a .gitattributes, any change to which could take a filter off other files. */
bool is_attributes(const char *path);

/*
 * Adds to *filtered, as index entries, each .gitattributes among `paths`, and each that has such a
 * filter by the index at the sandbox's start, the user's index or working tree, one of the
 * sandbox's new tips, or the working tree `copy`, which may be NULL. The value is the filter's
 * name, or empty.
 */
SBX_MUST_CHECK int filtered_find(const struct repo *repo, const struct intake *intake,
                                 const char *copy, const struct sbx_strings *paths,
                                 struct state *filtered, struct sbx_error *err);
/* For a notice: why a path was held back, and what to do. The caller frees it. */
SBX_NEVER_NULL char *filtered_explain(const char *path);
/* Gives the notices for entries of filtered_find() that were left out of `place`. */
void filtered_tell(const struct repo *repo, const struct state *left, const char *place,
                   const char *when);
/* Call this before a bundle's index is replaced. */
SBX_MUST_CHECK int filtered_keep_first_index(const struct repo *repo, const char *bundle,
                                             struct sbx_error *err);

/* Adds the paths that the commits among `revisions` write, and each .gitattributes they delete. */
SBX_MUST_CHECK int list_written(const struct sbx_git *git, const struct sbx_buffer *revisions,
                                struct sbx_strings *paths, struct sbx_error *err);
