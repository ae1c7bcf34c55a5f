/* sbx-supervise, which owns one running sandbox. */
#pragma once

#include "egress/egress.h"
#include "record/record.h"

struct sbx_launch {
	char *name;
	bool create;                       /* a new sandbox, of which `request` is the origin */
	struct sbx_policy_request request;
	struct sbx_policy policy;
	struct sbx_credentials credentials; /* names, values and hosts; it makes the placeholders */
	char *api_url;                      /* where the harness finds its model */
	char *search_path;                  /* the user's PATH, with the project's own folders */
	char *program;
};
SBX_SHAPED(sbx_launch)

struct sbx_sandbox_name {
	char *name;
};
SBX_SHAPED(sbx_sandbox_name)

/*
 * sbx_launch -> sbx_record, once the sandbox has stopped, which it does when its last session
 * ends. Descriptor 3 is the control connection of the first; see control.h.
 */
extern const struct sbx_call sbx_supervise_run;
/* sbx_sandbox_name -> sbx_record. Gathers the work of a sandbox whose supervisor was killed. */
extern const struct sbx_call sbx_supervise_settle;

/*
 * Locks a sandbox that is not running and loads its record, with its work gathered. Returns the
 * lock, or fails with "busy".
 */
SBX_MUST_CHECK int sbx_sandbox_acquire(const char *name, enum sbx_lock_wait wait,
                                       struct sbx_record *record, struct sbx_error *err);

/* Like sbx_live_claim(), but it first clears away any holder that no longer runs. */
SBX_MUST_CHECK int sbx_sandbox_claim_project(const struct sbx_record *record,
                                             struct sbx_error *err);
