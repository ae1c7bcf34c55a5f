/* What `prepare` leaves for `finish`. */
#pragma once

#include "seed.h"

struct checkout {
	char *top;
	char *identity; /* of its .git */
};
SBX_SHAPED(checkout)

struct session {
	int64_t state;
	char *project; /* its identity */
	struct {
		SBX_LIST(struct checkout);
	} checkouts;
	struct landmarks guarded; /* for the user's global settings */
	struct sbx_strings known; /* the identities of the repositories in the project */
};
SBX_SHAPED(session)

#define SESSION_FILE "session.json"
#define RESULT_FILE "result.json"

extern const struct sbx_stored stored_session;

/* The identity of the folder that the site has open, whatever its mode. The caller frees it. */
SBX_MUST_CHECK char *session_identify(const struct site *site);
SBX_MUST_CHECK int session_load(struct session *session, const char *folder, struct sbx_error *err);
/* For a verb that runs beside the sandbox. Another folder at the project's path is not ours. */
SBX_MUST_CHECK int session_join(struct session *session, const struct site *site,
                                struct sbx_error *err);

SBX_MUST_CHECK int prepare(struct site *site, const struct sbx_gitdir_request *request,
                           struct sbx_gitdir *reply, struct sbx_error *err);
SBX_MUST_CHECK int finish(struct site *site, const struct sbx_gitdir_request *request,
                          struct sbx_carried *reply, struct sbx_error *err);
SBX_MUST_CHECK int synchronise(struct site *site, const struct sbx_gitdir_request *request,
                               struct sbx_carried *reply, struct sbx_error *err);
SBX_MUST_CHECK int patrol(struct site *site, const struct sbx_gitdir_request *request,
                          struct sbx_gitdir *reply, struct sbx_error *err);
SBX_MUST_CHECK int restore(struct site *site, const struct sbx_gitdir_restore_request *request,
                           struct sbx_carried *reply, struct sbx_error *err);

/* Adds the mount that hides a path of the project. */
void hide(const struct site *site, struct sbx_gitdir *reply, const char *path, bool is_secret);
/* Lists, sorted, those of the request and the project's own .git, which no walk looks at. */
void list_repositories(const struct sbx_gitdir_request *request, struct sbx_strings *paths);
/* Whether something is at `path` in the project, and was not at the start. */
bool is_new(const struct site *site, const struct session *session, const char *path);
/* Quarantines those of `repositories`, and the project's root, that the run has made. */
SBX_MUST_CHECK int quarantine_new(const struct site *site, const struct session *session,
                                  const struct sbx_strings *repositories, struct sbx_error *err);

/* Whether the .git at `path` is a file that leads, on the host, to nothing. */
bool is_own_worktree(const struct session *session, int project, const char *path);

/* global.c: gives every repository inside the caller's name and habits, and guards them. */
SBX_MUST_CHECK int share_global_config(const struct site *site, struct sbx_gitdir *reply,
                                       struct landmarks *guarded, struct sbx_error *err);

/* neighbours.c: adds the absolute path of each .git, `top`'s too, that a neighbour has made. */
SBX_MUST_CHECK int list_planted(const struct sbx_gitdir_request *request, const char *top,
                                struct sbx_strings *planted, struct sbx_error *err);
