/* The agent's hooks: their files, their daemon, and what comes of each one. */
#pragma once

#include "hook/serve.h"
#include "ledger.h"
#include "questions.h"
#include "runtime/mount.h"
#include "silence.h"

struct hook_daemon {
	struct sbx_stage stage;
	struct sbx_lines reports;
	int orders;
	int64_t first_ticket; /* it has the hooks from this one until the next daemon's */
	bool retired;
};

struct hooks {
	int listener; /* -1 if the harness has no hooks */
	struct {
		SBX_LIST(struct hook_daemon);
	} daemons;       /* oldest first; all but the last are retired */
	char *briefing;  /* a digest of what the last one was started with */
	char *complaint; /* the last trouble that the user was told of */
	int64_t next_ticket;
	struct {
		SBX_LIST(struct sbx_hook_report);
	} waiting; /* for the user or for a checkpoint; see hooks.c */
	struct ledger ledger;
	struct silence silence;
	struct sbx_events refusals; /* that the agent has not been told of */
	int64_t log_debt_ms;        /* see has_log_room() */
	int64_t unlogged;
};

/* hook_files.c: mounts sbx-hook, its socket, and the files that make the agent run it. */
SBX_MUST_CHECK int hooks_plan(struct supervisor *self, struct sbx_mounts *mounts,
                              struct sbx_error *err);
#define HOOK_SOCKET_NAME "hook.socket" /* in the sandbox's folder */

/* hook_settings.c: names the project's setting that may turn them off, or is NULL. Free it. */
SBX_MUST_CHECK char *hooks_find_off_switch(const struct supervisor *self);

/* hook_daemon.c */
void hooks_await(struct supervisor *self);
/* Replaces a daemon whose policy or rules have changed. */
void hooks_update(struct supervisor *self);
void hooks_stop(struct supervisor *self);
/* Lets the hook with the order's ticket return, if it still waits. */
void hook_release(struct supervisor *self, const struct sbx_hook_order *order);

/* hooks.c */
void hook_take_report(struct supervisor *self, const struct sbx_hook_report *news);
/* For the hooks from ticket `first` up to `end`, whose daemon has gone. */
void hooks_abandon(struct supervisor *self, int64_t first, int64_t end);

/* hook_alarms.c: what the user and the agent are told. */
void hooks_log_verdict(struct supervisor *self, const struct sbx_hook_report *report,
                       enum sbx_event_kind kind, const char *why);
/* "TOOL: TEXT". The caller frees it. */
SBX_NEVER_NULL char *hook_describe(const struct sbx_hook_report *report);
void hooks_note_answer(struct supervisor *self);
void hooks_note_tamper(struct supervisor *self, const struct sbx_hook_report *result, bool denied);
void hooks_note_unreachable(struct supervisor *self, const char *why);
/* Takes note of what the proxy reports: the agent's work, and refusals. */
void hooks_note_traffic(struct supervisor *self, const struct sbx_event *event);
/* Writes what the agent has yet to hear of refusals, which it then need not hear again. */
void hooks_tell_refusals(struct supervisor *self, char context[SBX_HOOK_CONTEXT_MAX_BYTES]);
