/* Where one call of the stage works, and as whom. */
#pragma once

#include "base/file.h"
#include "workspace/gitdir.h"

struct site {
	const char *project, *sandbox;
	const char *outside;  /* `folder`, as other processes name it */
	char *folder, *cache; /* for our own use only, once site_become_owner() has run */
	char *scratch;        /* see site_scratch() */
	int root;             /* the project, even once it is moved */
	int lock;             /* on `folder` */
	bool as_other_user;
	const struct sbx_gitdir_request *request; /* in `prepare` */
	struct sbx_strings *notices;              /* those of the reply */
};

void site_release(struct site *site);

/* The working tree whose .git serves the project: itself, a folder above it, or NULL. */
SBX_MUST_CHECK char *site_find_top(const struct site *site);

/* For just before our own writes to the user's repository. Git's are guarded by its anchor. */
SBX_MUST_CHECK int site_check_in_place(const struct site *site, struct sbx_error *err);
/* Whether a move of the project explains the failure in *err, which then says so. */
bool site_went_astray(const struct site *site, struct sbx_error *err);

/* Root becomes the project's owner for good: that user's git settings are not root's to trust. */
SBX_MUST_CHECK int site_become_owner(struct site *site, struct sbx_error *err);

/* A new empty folder that git can reach and no sandbox can. It lasts as long as the site. */
SBX_MUST_CHECK char *site_scratch(struct site *site, struct sbx_error *err);
