/* One of the user's repositories, as seen from one working tree. */
#pragma once

#include "config.h"
#include "site.h"

#define SHALLOW_MAX_BYTES (64 * SBX_MIB)

struct repo {
	struct site *site;
	char *top;             /* the working tree: the project, or a folder above or below it */
	char *gitdir, *common; /* they differ in a linked worktree */
	char *empty;           /* stands in for the working tree, so that git reads none of it */
	struct sbx_git git;
	struct config config;
	bool sha256, partial, sparse;
};

/* Fails with "not_a_repository" if git will not use top/.git. `identity` is what that had when
 * it was last opened, or NULL. */
SBX_MUST_CHECK int repo_open(struct repo *repo, struct site *site, const char *top,
                             const char *identity, struct sbx_error *err);
/* The two halves of that. After the first, git can be run. */
SBX_MUST_CHECK int repo_find(struct repo *repo, struct site *site, const char *top,
                             const char *identity, struct sbx_error *err);
SBX_MUST_CHECK int repo_read_config(struct repo *repo, struct sbx_error *err);
/* Opens `top` if it still has the git directory `identity`; else fails with "not_a_repository". */
SBX_MUST_CHECK int repo_reopen(struct repo *repo, struct site *site, const char *top,
                               const char *identity, struct sbx_error *err);
void repo_release(struct repo *repo);

/* Whether a sandbox can see `path`, which is relative to the working tree. */
bool repo_shows(const struct repo *repo, const char *path);
/* Such a path relative to the project, or NULL if it lies outside. The caller frees it. */
SBX_MUST_CHECK char *repo_to_project(const struct repo *repo, const char *path);

/* The files of a nested repository are walked, and a second name would make each a hazard. */
bool repo_may_link(const struct repo *repo);

/* Lays out an empty git directory that borrows objects from the folders named in `alternates`. */
SBX_MUST_CHECK int repo_borrow(const struct repo *repo, const char *gitdir, const char *alternates,
                               struct sbx_error *err);
/* The same, for our own use in a scratch folder, and *git to run there. The caller frees it. */
SBX_MUST_CHECK char *repo_make_scratch(const struct repo *repo, struct sbx_git *git,
                                       struct sbx_error *err);
/* Lets such a repository read the objects in folder/name as well. */
SBX_MUST_CHECK int repo_borrow_too(const struct repo *repo, const char *scratch, const char *folder,
                                   const char *name, struct sbx_error *err);
