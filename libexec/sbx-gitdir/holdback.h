/* What must not reach the user's refs and index: a write to a masked path, or to a filtered one. */
#pragma once

#include "intake.h"

struct holdback {
	const struct repo *repo;
	const struct intake *intake;
	const struct state *user;
	const struct state *masked; /* as index entries, like the next */
	struct state filtered;      /* what the sandbox wrote without the filter that it needs */
	struct state accepted;      /* the part of `user` whose commits need no check */
	char *file; /* for commits with plain text; named after the tips, so a repeat replaces it */
	bool taints; /* some new commit may write one of those paths */
};

/* Why commits must stay off the user's branches. */
struct taint {
	char *reason;       /* NULL if they need not */
	bool is_plain_text; /* no ref at all may reach them: `git push --mirror` sends every one */
};

void holdback_release(struct holdback *holdback);
void taint_release(struct taint *taint);

bool holdback_meets_mask(const struct holdback *holdback, const char *path);
/* The rest needs this first, once the user's repository has the objects of `wanted`. */
SBX_MUST_CHECK int holdback_survey(struct holdback *holdback, const struct changes *wanted,
                                   struct sbx_error *err);
/* Whether it stages content without the filter that it needs. */
bool holdback_is_unfiltered(const struct holdback *holdback, const struct change *change);
/* Judges the new commits of a ref's value. */
SBX_MUST_CHECK int holdback_judge(const struct holdback *holdback, const char *value,
                                  struct taint *taint, struct sbx_error *err);
/* Writes `file`, a git-bundle(1) of any `refs`. It needs only what a ref has after `changes`. */
SBX_MUST_CHECK int holdback_save(const struct holdback *holdback, const struct changes *refs,
                                 const struct changes *changes, struct sbx_error *err);

/*
 * An entry that stayed behind when `changes` move HEAD would make the user's next commit revert the
 * file, so this adds it as HEAD has it.
 */
SBX_MUST_CHECK int holdback_follow_head(const struct holdback *holdback, struct changes *changes,
                                        struct sbx_error *err);
/* Names the unfiltered entries that the index still lacks after `changes`. */
void holdback_explain_index(const struct holdback *holdback, const struct changes *changes);
