/* The repositories of a sandbox that works on a copy. Nothing leaves them until a pull asks. */
#pragma once

#include "intake.h"
#include "session.h"
#include "workspace/pull.h"

/* One checkout, and what the sandbox did in it. */
struct source {
	const struct sbx_export_request *request;
	const struct session *session;
	int files; /* the request's folder, opened before root became the project's owner */
	struct repo repo;
	bool is_main; /* it holds the project, where any other lies in that */
	struct intake intake;
	const char *start, *head; /* commits; NULL on an unborn branch */
	char *rewritten;          /* owns `head`, if that is not the sandbox's own commit */
	char *worktree;           /* for a branch: source_furnish() with the request's files */
	struct state side;        /* as refs: the tips that a branch of `head` would not have */
	struct state filtered;    /* what a branch must leave out, for want of a filter */
	struct changes tags;      /* that it made or moved, all as new ones */
};

typedef int source_visitor(struct source *source, void *reply, struct sbx_error *err);

/* Returns the path in the repository, or NULL if another holds it. The caller frees it. */
SBX_MUST_CHECK char *source_path(const struct source *source, const char *project_path);
/* Gives a working tree with the request's rules, and with `paths`, which may be NULL. */
SBX_MUST_CHECK char *source_furnish(const struct source *source, const struct sbx_strings *paths,
                                    struct sbx_error *err);

/* export_tips.c: fills in `side` and `tags`. */
SBX_MUST_CHECK int source_find_tips(struct source *source, struct sbx_error *err);

/*
 * Visits each checkout. With `troubles`, one that cannot be read is noted there instead of failing
 * the call.
 */
SBX_MUST_CHECK int sources_visit(struct site *site, const struct sbx_export_request *request,
                                 source_visitor *visit, void *reply, struct sbx_strings *troubles,
                                 struct sbx_error *err);

SBX_MUST_CHECK int survey(struct site *site, const struct sbx_export_request *request,
                          struct sbx_history *reply, struct sbx_error *err);
SBX_MUST_CHECK int export_work(struct site *site, const struct sbx_export_request *request,
                               struct sbx_exported *reply, struct sbx_error *err);
/* export_commit.c: sets *commit to `head`, or to a commit on it with the request's files. */
SBX_MUST_CHECK int commit_files(struct source *source, char **commit, struct sbx_exported *reply,
                                struct sbx_error *err);
/* export_frozen.c: the index edits that take back what the commit `to` has done since `from`, where
 * the sandbox could not see, write or filter. */
SBX_MUST_CHECK int frozen_list_edits(const struct source *source, const char *from, const char *to,
                                     struct changes *edits, struct sbx_error *err);
/* Fills in `filtered`. */
SBX_MUST_CHECK int frozen_find_filtered(struct source *source, struct sbx_exported *reply,
                                        struct sbx_error *err);
/* If new commits of `head` write such paths, moves it to a copy of that history which does not. */
SBX_MUST_CHECK int frozen_rewrite(struct source *source, struct sbx_strings *notices,
                                  struct sbx_error *err);
