/*
 * Globs over paths in a project. The case of ASCII letters is ignored, a pattern without a slash
 * matches a name at any depth, and a part that is two stars spans any number of folders, or none:
 * at the end of a pattern it matches the folder before it too. A final slash changes nothing.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* Refuses what is no project glob (absolute, "~", "..", a backslash) and says why. */
SBX_MUST_CHECK int sbx_glob_check(const char *pattern, struct sbx_error *err);

/* Many patterns, which cost about as much to try as one. Threads may share a set. */
struct sbx_globs;

SBX_NEVER_NULL struct sbx_globs *sbx_globs_new(const struct sbx_strings *patterns);
/* A set that also matches a backup of what it names, such as NAME~ or NAME.bak. */
SBX_NEVER_NULL struct sbx_globs *sbx_globs_new_masks(const struct sbx_strings *patterns);
/* The position of the first pattern that matches `path`, relative to the project, or -1. */
int sbx_globs_match(const struct sbx_globs *globs, const char *path);
/* True if one matches `path` or a folder above it. */
bool sbx_globs_cover(const struct sbx_globs *globs, const char *path);
void sbx_globs_free(struct sbx_globs *globs);

/* Matches one pattern, split at its slashes, against all of a relative path. For fnmatch(3) flags.
 */
bool sbx_glob_match_parts(const struct sbx_strings *parts, const char *path, int flags);
