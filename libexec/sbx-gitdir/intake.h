/* Reading a private git directory. Git never runs there, only in a copy of its plain files. */
#pragma once

#include "state.h"

/* Commits that no ref names, such as the HEAD of a worktree, appear below this. */
#define RESCUED "refs/rescued/"

#define OBJECT_MAX_BYTES (16384 * SBX_MIB)

struct intake {
	int private;
	char *bundle, *scratch;
	struct sbx_git git;   /* holds the sandbox's objects, unchecked */
	struct config config; /* the sandbox's, without what that includes */
	struct state base, theirs;
	struct changes changes; /* what the sandbox did */
	const char *unfinished; /* the operation that it left half done, if any */
};

/* Fails if anything in the directory is not as git would have left it. */
SBX_MUST_CHECK int intake_read(struct intake *intake, const struct repo *repo, const char *bundle,
                               struct sbx_error *err);
/* Only the state that the directory began with. */
SBX_MUST_CHECK int intake_read_base(const struct repo *repo, const char *bundle, struct state *base,
                                    struct sbx_error *err);
/* Adds to the user's repository the objects of Git LFS whose content fits their name. */
SBX_MUST_CHECK int intake_carry_large_files(const struct intake *intake, const struct repo *repo,
                                            struct sbx_error *err);
void intake_release(struct intake *intake);
