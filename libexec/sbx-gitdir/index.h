/* Editing an index. */
#pragma once

#include "state.h"

/* Like repo_make_scratch(), with a copy of the index that is in `folder`. */
SBX_MUST_CHECK char *index_borrow(const struct repo *repo, const char *folder, struct sbx_git *git,
                                  struct sbx_error *err);
/* Writes the file `draft`: the index that is in `folder`, with `changes` made. */
SBX_MUST_CHECK int index_draft(const struct repo *repo, const char *folder,
                               const struct changes *changes, const char *draft,
                               struct sbx_error *err);

/* Gives each path among `changes` its new value, in the index of the scratch repository `git`. */
SBX_MUST_CHECK int index_edit(const struct repo *repo, const struct sbx_git *git,
                              const struct changes *changes, struct sbx_error *err);

/* Git's lock on the user's index, and the file that will replace it. */
struct index_lock {
	int folder; /* the git directory, even once it is moved */
	bool held;
};

#define INDEX_LOCK_INIT                                                                            \
	{                                                                                          \
		.folder = -1                                                                       \
	}

/* Fails with "busy" if git is at work there. It takes over a lock that a killed call left. */
SBX_MUST_CHECK int index_lock_take(struct index_lock *lock, const struct repo *repo,
                                   struct sbx_error *err);
/* Drafts the user's index with `changes` made. */
SBX_MUST_CHECK int index_lock_draft(struct index_lock *lock, const struct repo *repo,
                                    const struct changes *changes, struct sbx_error *err);
SBX_MUST_CHECK int index_lock_commit(struct index_lock *lock, const struct repo *repo,
                                     struct sbx_error *err);
void index_lock_release(struct index_lock *lock);
