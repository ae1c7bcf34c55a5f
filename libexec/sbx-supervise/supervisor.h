#pragma once

#include "control/control.h"
#include "control/supervise.h"
#include "event/event.h"
#include "harness/harness.h"
#include "json/lines.h"
#include "runtime/runtime.h"
#include "view/view.h"
#include "workspace/snapshot.h"

#include <poll.h>

struct event_log {
	int fd; /* -1 until the first event */
	int64_t size_bytes;
};

/* sbx-egressd, which runs from the sandbox's first connection on. */
struct egress {
	struct sbx_fds listeners;
	struct sbx_ca ca;
	int memory; /* what outlives a restart of the daemon; -1 until the first start */
	struct sbx_stage daemon;
	struct sbx_lines events;
	int64_t started_ms;
};

struct client {
	int connection;
	bool joined;
};

struct supervisor {
	struct sbx_launch launch;
	struct sbx_harness harness; /* zeroed for a plain command */
	struct sbx_record *record;
	int folder; /* the sandbox's own, locked */
	int door;   /* the socket that commands connect to */
	int init, init_pidfd;
	struct sbx_session session; /* what each one is told */
	struct {
		SBX_LIST(struct client);
	} clients;
	struct egress egress;
	struct event_log log;
};

/* start.c: from the request on stdin to a confined sbx-init, or else to nothing left behind. */
SBX_MUST_CHECK int start_sandbox(struct supervisor *self, struct sbx_error *err);

/* serve.c: until the sandbox should stop. */
SBX_MUST_CHECK int serve_sandbox(struct supervisor *self, struct sbx_error *err);

/* work.c: the stages that see to the project, before and after the sandbox. */
struct workspace_stages {
	struct sbx_stage snapshot, gitdir;
};

SBX_MUST_CHECK int workspace_stages_start(struct workspace_stages *stages,
                                          const struct sbx_call *gitdir, struct sbx_error *err);
void workspace_stages_release(struct workspace_stages *stages);
void ask_gitdir(struct sbx_stage *stage, const struct sbx_record *record,
                const struct sbx_hazards *hazards);
/* Once nothing runs inside: takes the last snapshot, carries commits out, frees the folder. */
SBX_MUST_CHECK int gather_work(struct sbx_record *record, struct workspace_stages *stages,
                               struct sbx_error *err);

/* hazards.c: the mounts that make a folder safe to share. */
SBX_MUST_CHECK int cover_project(struct supervisor *self, const struct sbx_view *view,
                                 const struct sbx_hazards *hazards, const struct sbx_gitdir *gitdir,
                                 struct sbx_mounts *mounts, struct sbx_error *err);
SBX_MUST_CHECK int cover_grants(struct supervisor *self, const struct sbx_view *view,
                                struct sbx_mounts *mounts, struct sbx_error *err);

/* credentials.c */
void make_placeholders(struct supervisor *self);
/* The credential that is the harness's model key, or NULL. */
const struct sbx_credential *model_credential(const struct supervisor *self);
/* Mounts the certificates that the sandbox trusts, and names them in its environment. */
SBX_MUST_CHECK int share_trust(struct supervisor *self, struct sbx_mounts *mounts,
                               struct sbx_error *err);

/* environment.c */
void set_entry(struct supervisor *self, const char *entry); /* NAME=VALUE */
void set_variable(struct supervisor *self, const char *name, const char *value);
void build_environment(struct supervisor *self, const struct sbx_view *view);

/* home.c: the sandbox's home, and the harness's files in it and beside it. */
SBX_MUST_CHECK int furnish_home(struct supervisor *self, struct sbx_mounts *mounts,
                                struct sbx_error *err);

/* egress.c */
#define EGRESS_POLL_COUNT (SBX_SOCKET_MAX_FDS)
/* Fills EGRESS_POLL_COUNT slots; after the poll, egress_handle() takes the same ones. */
void egress_watch(const struct egress *egress, struct pollfd *slots);
void egress_handle(struct supervisor *self, const struct pollfd *slots);
void egress_stop(struct supervisor *self);

/* log.c */
void log_open(struct supervisor *self);
void log_event(struct supervisor *self, const struct sbx_event *event);
SBX_PRINTF(2) void log_notice(struct supervisor *self, const char *format, ...);
