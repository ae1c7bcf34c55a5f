/* sbx-supervise, which owns one running sandbox. */
#pragma once

#include "bring/bring.h"
#include "login/login.h"
#include "record/record.h"

/* Which snapshot undo goes back to, when a sandbox starts again. */
enum sbx_undo_point {
	SBX_UNDO_POINT_AUTO, /* a new one, unless that would lose the way back from pending work */
	SBX_UNDO_POINT_NEW,  /* a new one: the work so far is accepted */
	SBX_UNDO_POINT_OLD,  /* the old one, even if its work was accepted */
};

struct sbx_launch {
	char *name;
	bool create;
	bool stay;       /* running, when it has no session */
	bool disposable; /* to be deleted when it stops, as far as that loses nothing */
	bool accept_sensitive;
	enum sbx_undo_point undo_point;
	struct sbx_recipe recipe;
	struct sbx_policy policy;
	struct sbx_luggage luggage;
	struct sbx_credentials credentials; /* it makes each placeholder that is empty */
	struct sbx_grant grant;             /* of the one among them that expires */
	struct sbx_login_files login_files; /* replace those in the home */
	struct sbx_strings key_environment; /* NAME=VALUE, as the credentials need */
	char *model_key;                    /* the name of the credential to the model */
	char *llm;                          /* its provider */
	char *api_url;                      /* where the harness finds its model */
	char *model_origin;                 /* where its key was found */
	char *search_path;                  /* the user's PATH, with the project's own folders */
	char *image;                        /* what it runs in, if its runtime has images */
	char *target;                       /* the machine that it runs on, if that is another */
};
SBX_SHAPED(sbx_launch)

struct sbx_sandbox_name {
	char *name;
};
SBX_SHAPED(sbx_sandbox_name)

/*
 * sbx_launch -> sbx_sandbox_name, once the sandbox has stopped, which it does when its last session
 * ends. Descriptor 3 is the control connection of the first; see control.h.
 */
extern const struct sbx_call sbx_supervise_run;
/* sbx_sandbox_name, both ways. Gathers the work that a supervisor could not. */
extern const struct sbx_call sbx_supervise_settle;

/*
 * Locks a sandbox that is not running and loads its record, with its work gathered. Returns the
 * lock, or fails with "busy". SBX_LOCK_BRIEFLY also outwaits one that is on its way down.
 */
SBX_MUST_CHECK int sbx_sandbox_acquire(const char *name, enum sbx_lock_wait wait,
                                       struct sbx_record *record, struct sbx_error *err);

/* Loads the record of a sandbox, running or not, as it truly is: `live` only if it does run. */
SBX_MUST_CHECK int sbx_sandbox_inspect(const char *name, struct sbx_record *record,
                                       struct sbx_error *err);

/* Like sbx_live_claim(), but it first clears away any holder that no longer runs. */
SBX_MUST_CHECK int sbx_sandbox_claim_project(const struct sbx_record *record,
                                             struct sbx_error *err);
