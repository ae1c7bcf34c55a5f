#pragma once

#include "record/copy.h"
#include "store/compare.h"
#include "workspace/pull.h"

/* One sandbox's copy, locked. */
struct job {
	struct sbx_record record;
	struct sbx_copy copy;
	int lock;
	char *store_path;
	struct sbx_store store;    /* open only between job_take() and the next one */
	struct sbx_strings frozen; /* sorted: held back, or run by git on the host */
	char *scratch;             /* a folder for this call alone */
};

/* job.c */

/* It completes a change to the project that was cut short. */
SBX_MUST_CHECK int job_open(struct job *job, const char *sandbox, struct sbx_error *err);
/* The same, for bringing `offer` back. It fails if another pull has moved the base since. */
SBX_MUST_CHECK int job_open_offer(struct job *job, const struct sbx_offer *offer,
                                  struct sbx_error *err);
/* Takes a snapshot of `tree`, opens the store, and reads it. `notes` and `since` may be NULL. */
SBX_MUST_CHECK int job_take(struct job *job, char *tree, char *notes, char *since,
                            struct sbx_snapshot *snapshot, struct sbx_error *err);
/* Stores a snapshot of `root`, and keeps it for as long as the sandbox. */
SBX_MUST_CHECK int job_keep(struct job *job, struct sbx_snapshot *snapshot, struct sbx_error *err);
/* A request to sbx-gitdir with its places, and with what is frozen. */
struct sbx_export_request job_request(const struct job *job);
void job_note_delivery(struct job *job, const struct sbx_offer *offer, const char *destination);
SBX_MUST_CHECK int job_save(const struct job *job, struct sbx_error *err);
void job_release(struct job *job);

/* sift.c: which of the copy's changes can be offered. */

struct sieve {
	struct job *job;
	const struct sbx_strings *disposable; /* sorted; NULL on the pass that only asks */
	bool with_ignored;
	struct sbx_strings asked, ignored, stranded;
	struct sbx_strings written; /* of the ignored: the files that the copy has */
};

SBX_MUST_CHECK int sift(struct sieve *sieve, const struct sbx_entry *base,
                        const struct sbx_entry *tip, struct sbx_entry *result,
                        struct sbx_error *err);
void sieve_release(struct sieve *sieve);
/* Whether git would take a folder with these entries, sorted by name, for a repository. */
bool is_bare_layout(const struct sbx_tree *tree);

/* merge.c */

enum side {
	BASE,
	THEIRS,
	OURS,
	SIDES
};

/* What is merged at the new name of a file. At its old name, nothing is. */
struct move {
	char *path;
	struct sbx_entry sides[SIDES];
};

struct moves {
	SBX_LIST(struct move);    /* sorted by path */
	struct sbx_strings above; /* the folders on the way to them, sorted */
};

struct merge {
	struct sbx_store *store;
	bool by_line; /* or else a file that both sides changed is a conflict */
	bool force;   /* theirs wins a conflict, unless that would cost a secret */
	bool follows_renames;
	struct sbx_strings *conflicts;
	struct moves moves;
	const char *project, *top; /* with the top of a working tree, git's attributes count */
};

/* Makes the change from BASE to THEIRS in OURS. New objects go to the store's own draft. */
SBX_MUST_CHECK int merge_entry(const struct merge *merge, const char *path,
                               const struct sbx_entry sides[SIDES], struct sbx_entry *result,
                               struct sbx_error *err);

/* driver.c: how the attribute "merge" has git treat a file that both sides changed. */
enum driver {
	DRIVER_TEXT,
	DRIVER_UNION,
	DRIVER_NONE
};

enum driver driver_for(const struct merge *merge, const char *path);

/* moves.c */

/* Fills in the merge's moves, and adds the conflicts that renames cause. */
SBX_MUST_CHECK int moves_plan(struct merge *merge, const struct job *job,
                              const struct sbx_entry sides[SIDES], struct sbx_error *err);
const struct move *moves_find(const struct moves *moves, const char *path);
void moves_release(struct moves *moves);

/*
 * lay.c: fills the request's folder with the rules for its paths, and with `content` those of them
 * that `root` has. It then drops the paths that no snapshot covers from the request.
 */
SBX_MUST_CHECK int lay_out(const struct job *job, const struct sbx_entry *root, bool content,
                           struct sbx_export_request *request, struct sbx_error *err);

/* apply.c */
SBX_MUST_CHECK int finish_interrupted(struct job *job, struct sbx_error *err);

int run_survey(const void *untyped, void *reply, struct sbx_error *err);
int run_apply(const void *untyped, void *reply, struct sbx_error *err);
int run_revert(const void *untyped, void *reply, struct sbx_error *err);
int run_branch(const void *untyped, void *reply, struct sbx_error *err);
int run_patch(const void *untyped, void *reply, struct sbx_error *err);
