/* One stay in a sandbox, from the banner to the question about its changes. */
#pragma once

#include "control/control.h"
#include "launch.h"
#include "relay.h"

struct session {
	struct launch *launch;
	struct sbx_session facts;
	struct relay_request relay;
	bool quiet; /* a plain command in a script: say only what happened */
	bool assume_yes;
	bool remove; /* the sandbox at the end, as far as that loses nothing */
};

/* Runs the process in the sandbox that `launch` has ordered. Returns its exit status, or -1. */
SBX_MUST_CHECK int session_run(struct session *session, struct sbx_error *err);
void session_release(struct session *session);

/* banner.c */
void print_banner(const struct session *session);

/* traffic.c: the hosts reached and refused since the session began, and what else was logged. */
SBX_MUST_CHECK int print_traffic(const struct session *session, struct sbx_error *err);

/* ending.c: the summary, keep or undo, and what is left of the sandbox. */
SBX_MUST_CHECK int end_session(const struct session *session, struct sbx_record *record,
                               struct sbx_error *err);
