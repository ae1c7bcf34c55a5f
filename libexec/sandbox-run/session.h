/* One stay in a sandbox, from the banner to the question about its changes. */
#pragma once

#include "base/variables.h"
#include "control/control.h"
#include "launch.h"
#include "relay.h"
#include "results.h"

struct session {
	struct launch launch;
	struct sbx_session facts;
	struct sbx_harness harness; /* zeroed if the sandbox has none */
	struct handle handle;

	/* What to run: `command`, or else a shell, or else the sandbox's agent. */
	struct sbx_strings command;
	bool shell;
	struct sbx_strings arguments;
	const char *prompt;

	bool terminal;
	bool detach; /* at once, with the output going to the log */
	bool quiet;  /* a plain command in a script: say only what happened */
	bool assume_yes;
	bool remove;            /* the sandbox at the end, as far as that loses nothing */
	bool remove_by_default; /* unless the policy keeps headless sandboxes */

	bool in_group;                 /* whoever starts the group says how to follow it */
	const struct results *results; /* or NULL */

	bool saw_exit;               /* of its process, which comes after all its output */
	int64_t tool_calls, denials; /* once its process has ended */
};

#define SESSION_INIT                                                                               \
	{                                                                                          \
		.launch = LAUNCH_INIT, .handle = HANDLE_INIT                                       \
	}

static inline const char *session_name(const struct session *session)
{
	return session->launch.order.name;
}

/* Begins the session on launch.connection: fills in `facts`, `harness` and `handle`. */
SBX_MUST_CHECK int session_join(struct session *session, enum sbx_control_verb verb,
                                struct sbx_error *err);
/* Returns 1 if the sandbox runs on, 0 if it has stopped, or -1. */
SBX_MUST_CHECK int session_leave(struct session *session, struct sbx_error *err);

/* process.c */

/* The user's shell has put the real value into a word such as "Bearer $TOKEN". This takes it out.
 */
void session_conceal(const struct session *session, struct sbx_strings *argv);
/* For a session that is to run anything but the agent. */
SBX_MUST_CHECK int session_check_command(const struct session *session, struct sbx_error *err);
/* Runs the policy's setup command, if that is this session's to do. */
SBX_MUST_CHECK int session_set_up(struct session *session, struct sbx_error *err);
/* That, and then the session's own. Returns its exit status, RELAY_DETACHED, or -1. */
SBX_MUST_CHECK int session_run_process(struct session *session, struct sbx_error *err);
/* True if it was the timeout that has just ended a process with `status`. */
bool session_timed_out(const struct session *session, int status);
/* Reports a failure to spawn, and returns the status that a shell would. */
int report_spawn_failure(const struct sbx_error *err);

/* session.c: all of the above, with the process in the middle. Returns its exit status, or -1. */
SBX_MUST_CHECK int session_run(struct session *session, struct sbx_error *err);
/* The same with no process, for a sandbox that is to stay. */
SBX_MUST_CHECK int session_start_only(struct session *session, struct sbx_error *err);
void session_release(struct session *session);

/* contest.c: a command that lost a race for its sandbox, before anything ran, starts over. */
struct contest {
	int64_t began_ms;
};

/* For a failure to join. Returns -1. */
int mark_if_contested(const struct session *session, struct sbx_error *err);
bool should_try_again(struct contest *contest, const struct sbx_error *err);

/* banner.c */
void print_banner(const struct session *session);

/* traffic.c: the hosts reached and refused since the session began, and what else was logged. */
SBX_MUST_CHECK int print_traffic(const struct session *session, struct sbx_error *err);

/* verdicts.c: returns `status`, or SBX_STATUS_NO_HOOKS if the agent ended well with no verdict. */
int session_count_hooks(struct session *session, int status);

/* tidy.c: prunes, at most once an hour, if the policy that the session started has limits. */
void prune_if_due(const struct session *session);

/* ending.c: once the sandbox has stopped: the summary, keep or undo, and what is left of it. */
SBX_MUST_CHECK int end_session(const struct session *session, struct sbx_error *err);
