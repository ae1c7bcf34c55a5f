#pragma once

#include "audit/audit.h"
#include "base/variables.h"
#include "control/control.h"
#include "control/supervise.h"
#include "errands.h"
#include "event/event.h"
#include "harness/harness.h"
#include "hooks.h"
#include "runtime/runtime.h"
#include "timeline.h"
#include "view/view.h"
#include "watcher.h"
#include "workspace/snapshot.h"
#include "json/lines.h"

#define FIRST_CONNECTION 3 /* the descriptor that the command which starts us is on */
#define OUT_OF_MEMORY "a process was killed at the limit on memory; --memory sets that"

struct supervisor;

/* Handles a readable descriptor. */
typedef void handler(struct supervisor *self, int fd);

typedef void action(struct supervisor *self);

enum timer {
	TIMER_FLUSH,
	TIMER_RELOAD,
	TIMER_TIMEOUT,
	TIMER_MEMORY,
	TIMER_WATCHER,
	TIMER_SURVEY,
	TIMER_SYNC,
	TIMER_HOOKS,
	TIMER_QUESTIONS,
	TIMER_COUNT
};

struct alarm {
	int64_t due_ms;
	action *act; /* NULL when nothing is due */
};

struct loop {
	struct alarm timers[TIMER_COUNT];
	int epoll;
	struct {
		SBX_LIST(handler *);
	} handlers; /* by descriptor */
	bool stopping;
	int grace_ms; /* for what still runs then */
};

struct watched_name {
	int watch;
	char *name; /* NULL for every name in the folder */
};

struct log_file {
	int fd; /* -1 until the first line */
	int64_t size_bytes;
};

/* sbx-egressd, which runs from the sandbox's first connection on. */
struct egress {
	struct sbx_fds listeners;
	struct sbx_ca ca;
	int memory;    /* what outlives a restart of the daemon; -1 until the first start */
	int crossings; /* our end of the socket that takes connections to the daemon */
	bool attended; /* what the daemon was last told */
	struct sbx_stage daemon;
	struct sbx_lines events;
	int64_t started_ms;
};

/* The files that the policy came from, watched for as long as the network depends on them. */
struct policy_watch {
	int inotify; /* -1 until then */
	struct {
		SBX_LIST(struct watched_name);
	} names;
	bool has_begun;
	bool broken; /* it no longer resolves, so there is no network */
};

/* The limits on resources, as of the start. An amount of 0 is no limit. */
struct limits {
	double cores;
	int64_t memory_bytes, timeout_ms;
	char *cgroup;     /* its folder, or NULL */
	bool owns_cgroup; /* and systemd does not */
	int64_t oom_kills;
	int root; /* the sandbox's root folder, if we watch its memory ourselves */
};

struct client {
	int connection;
	bool is_starter; /* the command that started the sandbox */
	bool is_awaited; /* it is that one, and has yet to join */
	bool joined;
	bool attends; /* somebody there can answer an ask */
	int notices;  /* where its session takes them, or -1 */
};

/* A process that runs with nobody attached. */
struct job {
	int channel;
	struct sbx_fds outputs;   /* its terminal, or its stdout and stderr */
	char *modes;              /* of its terminal; NULL if it has none */
	int64_t log_offset_bytes; /* of the session that let it go, which the next one carries on */
	struct sbx_hook_state hooks; /* its counts when that session began */
};

struct workspace_stages {
	struct sbx_stage snapshot, gitdir;
};

/* A host port, which listens inside, or a published one, which listens on the host. */
struct port {
	struct sbx_crossing crossing;
	uint16_t number; /* where it listens */
	struct sbx_fds listeners;
};

#define SSH_MAX_RELAYS 32

struct ssh {
	int listener; /* -1 without a relay */
	struct sbx_stage relays[SSH_MAX_RELAYS];
	bool has_complained;
};

struct supervisor {
	struct sbx_launch launch;
	struct sbx_harness harness; /* zeroed for a plain command */
	struct sbx_record record;
	int folder; /* the sandbox's own, locked */
	int door;   /* the socket that commands connect to */
	int init, init_pidfd;
	char *container;            /* that sbx-init runs in, or NULL */
	struct sbx_session session; /* what each one is told */
	struct {
		SBX_LIST(struct client);
	} clients;
	struct {
		SBX_LIST(struct job);
	} jobs;
	struct workspace_stages closing; /* loaded ahead, in case the run is a short one */
	struct limits limits;
	struct {
		SBX_LIST(struct port);
	} ports;
	struct egress egress;
	struct ssh ssh;
	struct errands errands;
	struct hooks hooks;
	struct questions questions;
	struct policy_watch watch;
	struct watcher watcher;
	struct timeline timeline;
	struct log_file log, output;
	struct sbx_audit audit;
	char *audited_policy;         /* the digest that the audit log has last been told */
	struct sbx_strings announced; /* the refused destinations that sessions were told of */
	struct loop loop;
};

/* start.c: from the request on stdin to a confined sbx-init, or else to nothing left behind. */
SBX_MUST_CHECK int start_sandbox(struct supervisor *self, struct sbx_error *err);
/* Receives a stage's reply, unless the command that wants the sandbox gives up first. */
SBX_MUST_CHECK int await_stage(struct sbx_stage *stage, void *reply, struct sbx_error *err);

/* runtime.c: the sandbox's runtime, in the order of a start. */
SBX_MUST_CHECK int runtime_start(struct supervisor *self, const char *runtime,
                                 struct sbx_stage *stage, struct sbx_error *err);
/* The native one was started on a guess. This replaces it if the sandbox has another. */
SBX_MUST_CHECK int runtime_choose(struct supervisor *self, struct sbx_stage *stage,
                                  struct sbx_error *err);
void runtime_plan(const struct supervisor *self, struct sbx_plan *plan);
void runtime_adopt(struct supervisor *self, const struct sbx_started *started);

/* loop.c: sleeps until something happens, for as long as the sandbox should run. */
SBX_MUST_CHECK int run_loop(struct supervisor *self, struct sbx_error *err);
void loop_watch(struct supervisor *self, int fd, handler *on_readable);
/* Call it before closing the descriptor: another process may have a copy. */
void loop_unwatch(struct supervisor *self, int fd);
/* Replaces whatever that timer was set to. */
void loop_after(struct supervisor *self, enum timer timer, int64_t delay_ms, action *act);
/* `reason` is for the record, or NULL if the sandbox is simply no longer needed. */
void loop_stop(struct supervisor *self, const char *reason);
/* The same, but what runs inside gets a moment to save its work. */
void loop_stop_gently(struct supervisor *self, const char *reason);
void loop_stop_for_lost_init(struct supervisor *self);

/* clients.c: the commands that are connected. */
handler admit_client;
void add_client(struct supervisor *self, int connection, bool is_starter);
/* Stops the sandbox if no session and no job is left, unless it is meant to stay. */
void stop_if_unused(struct supervisor *self);

/* jobs.c */
/* Takes the descriptors of a DETACH message. Returns false if they are not a job's. */
bool adopt_job(struct supervisor *self, const struct sbx_control_message *handover,
               struct sbx_fds *fds);
/* Moves the newest job that has a terminal into a reply, or returns false. */
bool hand_job_over(struct supervisor *self, struct sbx_control_message *reply, struct sbx_fds *fds);
void end_jobs(struct supervisor *self);

/* limits.c */
void limits_plan(struct supervisor *self, struct sbx_plan *plan);
/* Binds sbx-init before it has a child, and so all that will run inside. */
SBX_MUST_CHECK int limits_impose(struct supervisor *self, pid_t init, struct sbx_error *err);
/* Once the loop is there: sets off what must be watched. */
action limits_follow;

/* cgroup.c */
/* Moves sbx-init to a cgroup with as many of the limits as it can have, if one is to be had. */
void cgroup_enter(struct limits *limits, pid_t init);
/* True if the cgroup's file, such as memory.max, holds a limit. `cgroup` may be NULL. */
bool cgroup_has_limit(const char *cgroup, const char *file);
action cgroup_follow;
/* Call it once no process is left but sbx-init. */
action cgroup_leave;

/* memory.c: the limit on memory where there is no cgroup. */
action memory_check;
/* The number that follows `label` in a file of the kernel's, or 0. */
int64_t number_after(const struct sbx_buffer *text, const char *label);

/* reload.c: following edits of the policy. */
/* Resolves the policy again, acts on what changed, and watches for the next edit. */
action reload_policy;
/* The same, unless edits are followed already. Call it before the policy decides anything. */
action follow_policy;

/* stints.c: where the undo point is. */
void begin_stint(struct supervisor *self, const struct sbx_taken *taken,
                 const struct sbx_gitdir *gitdir);

/* work.c: the stages that see to the project, before and after the sandbox. */
SBX_MUST_CHECK int workspace_stages_start(struct workspace_stages *stages,
                                          const struct sbx_call *gitdir, struct sbx_error *err);
void workspace_stages_release(struct workspace_stages *stages);
void ask_gitdir(struct sbx_stage *stage, const struct sbx_record *record,
                const struct sbx_hazards *hazards, const struct sbx_mounts *view);
/* True if the command that started the sandbox is going to delete it, as that loses nothing. */
bool is_fleeting(const struct sbx_record *record, bool disposable);
/* Once nothing runs inside: takes the last snapshot, carries commits out, frees the folder. */
SBX_MUST_CHECK int gather_work(struct sbx_record *record, struct workspace_stages *stages,
                               bool disposable, struct sbx_error *err);

/* workspace.c: all that depends on the kind of workspace, in the order of a start. */
struct workspace {
	struct workspace_stages stages;
	struct sbx_taken taken;
	struct sbx_gitdir gitdir;
	bool ready; /* an earlier start made the copy */
};

SBX_MUST_CHECK int workspace_claim(struct supervisor *self, struct sbx_error *err);
/* Sets the walk of the project going. */
SBX_MUST_CHECK int workspace_begin(struct supervisor *self, struct workspace *workspace,
                                   struct sbx_error *err);
SBX_MUST_CHECK int workspace_prepare(struct supervisor *self, struct workspace *workspace,
                                     const struct sbx_view *view, struct sbx_error *err);
/* Turns mounts that were planned for the project itself into those for the workspace. */
void workspace_redirect(const struct sbx_record *record, struct sbx_mounts *mounts);
void workspace_release(struct workspace *workspace);

/* record.c */

/* Locks the sandbox's folder, and loads or makes its record. */
SBX_MUST_CHECK int open_record(struct supervisor *self, struct sbx_error *err);
/* From here on, whatever is killed, the next command knows that there is work to gather. */
SBX_MUST_CHECK int go_live(struct supervisor *self, const struct workspace *workspace,
                           struct sbx_error *err);
/* After a start that failed. */
SBX_MUST_CHECK int give_record_up(struct supervisor *self, struct sbx_error *err);
/* A sandbox whose record cannot be written is stopped. */
action save_record;
/* After a stop that failed: keeps the cause for the next command. Returns -1. */
int leave_failure(const struct supervisor *self, const struct sbx_error *err);
/* For a record that its supervisor left live: says why, there and in the logs. */
void close_abandoned_run(int folder, struct sbx_record *record);

/* plan.c */

struct start {
	struct sbx_stage runtime, authority;
	struct workspace workspace;
	struct sbx_view view;
	struct sbx_plan plan;
};

/* Fills in all but `runtime`. */
SBX_MUST_CHECK int make_plan(struct supervisor *self, struct start *start, struct sbx_error *err);

/* share.c: what the sandbox gets of ours. */

/* Listens on `name` in the sandbox's folder, and mounts that at `inside`. Returns the listener. */
SBX_MUST_CHECK int share_socket(struct supervisor *self, int (*listen_on)(int, const char *),
                                const char *name, const char *inside, struct sbx_mounts *mounts,
                                struct sbx_error *err);
/*
 * Closes such a socket, or a connection to it. That also closes any descriptor that waits in it,
 * and one with SO_LINGER would hold us for as long as the sandbox likes.
 */
void close_shared(int *socket);
#define AUTO_SHARED __attribute__((cleanup(close_shared)))
/* Closes and removes it, if there is one. */
void withdraw_socket(struct supervisor *self, int *listener, const char *name);
SBX_MUST_CHECK int share_stage(const char *stage, const char *inside, struct sbx_mounts *mounts,
                               struct sbx_error *err);
/* The text that is to be at `inside`, or NULL. */
struct sbx_mount *find_shared_text(const struct sbx_mounts *mounts, const char *inside);
/* Takes `text`, which replaces any other there. */
void share_text(struct sbx_mounts *mounts, const char *inside, char *text);

/* aside.c: starts `differ` on what `run` did, if the next call needs that. */
SBX_MUST_CHECK int ask_for_changes(struct sbx_stage *differ, const struct sbx_record *record,
                                   const struct sbx_interval *run, struct sbx_error *err);
/* Takes what `run` did to the files that run on opening the folder out of the project. */
SBX_MUST_CHECK int set_sensitive_aside(struct sbx_record *record, const struct sbx_interval *run,
                                       struct sbx_stage *differ, struct sbx_error *err);

/* hazards.c: the mounts that make a folder safe to share. */
SBX_MUST_CHECK int cover_project(struct supervisor *self, const struct sbx_view *view,
                                 const struct sbx_hazards *hazards, const struct sbx_gitdir *gitdir,
                                 struct sbx_mounts *mounts, struct sbx_error *err);
SBX_MUST_CHECK int cover_links(struct supervisor *self, const char *folder,
                               const struct sbx_hazards *hazards, struct sbx_mounts *mounts,
                               struct sbx_error *err);
SBX_MUST_CHECK int cover_grants(struct supervisor *self, const struct sbx_view *view,
                                const struct sbx_gitdir *gitdir, struct sbx_mounts *mounts,
                                struct sbx_error *err);

/* past.c: hides the file system's snapshots of what `mounts` hide, and of the project's `secrets`.
 */
void cover_past(const char *project, const struct sbx_view *view, const struct sbx_strings *secrets,
                struct sbx_mounts *mounts);

/* credentials.c */
void make_placeholders(struct supervisor *self);
/* The credential that is the harness's model key, or NULL. A login is none. */
const struct sbx_credential *model_credential(const struct supervisor *self);
/* Mounts the certificates that the sandbox trusts, and names them in its environment. */
SBX_MUST_CHECK int share_trust(struct supervisor *self, struct sbx_mounts *mounts,
                               struct sbx_error *err);

/* java.c */
#define PEM_BEGIN "-----BEGIN CERTIFICATE-----"
#define PEM_END "-----END CERTIFICATE-----"
SBX_MUST_CHECK int share_trust_with_java(struct supervisor *self, const char *pem,
                                         struct sbx_mounts *mounts, struct sbx_error *err);

/* environment.c */
void set_entry(struct supervisor *self, const char *entry); /* NAME=VALUE */
void set_variable(struct supervisor *self, const char *name, const char *value);
void build_environment(struct supervisor *self, const struct sbx_view *view);

/* home.c: the sandbox's home, and the harness's files in it and beside it. */
SBX_MUST_CHECK int furnish_home(struct supervisor *self, struct sbx_mounts *mounts,
                                struct sbx_error *err);
/* `text` with its placeholders filled in. The caller frees it. */
SBX_NEVER_NULL char *fill_in(const struct supervisor *self, const char *text);
/* The same for a file's text, or NULL if the file is not for this sandbox. */
SBX_MUST_CHECK char *harness_file_text(const struct supervisor *self,
                                       const struct sbx_harness_file *file);

/* Opens the folder of `path` in a home, and makes what is missing of it. */
SBX_MUST_CHECK int make_parents(int home, const char *path);

/* luggage.c: the user's set-up. Call it once the harness's own files are among `mounts`. */
SBX_MUST_CHECK int unpack_luggage(struct supervisor *self, struct sbx_mounts *mounts,
                                  struct sbx_error *err);

/* egress.c */
/* Has the daemon started by the next connection. */
void egress_await(struct supervisor *self);
/* Gives a running daemon the present policy, or ends it if there is none. */
void egress_update(struct supervisor *self);
/* Borrows `fds`. If no daemon takes them, the connection is simply closed. */
void egress_hand_over(struct supervisor *self, const struct sbx_crossing *crossing,
                      const struct sbx_fds *fds);
/* Has the daemon report what it has summed, and each destination anew. It never blocks. */
void egress_begin_step(struct supervisor *self);
void egress_stop(struct supervisor *self);

/* asks.c */
/* Logs an event of the daemon's, and keeps track of the asks. */
void take_event(struct supervisor *self, const struct sbx_event *event);
/* Call it when a client's `attends` has changed. */
action update_attendance;
void amend_policy(struct supervisor *self, const struct sbx_amendment *amendment);

/* ports.c */
/* Opens and closes ports until they are the policy's. */
action ports_update;
action ports_close;

/* ssh.c: the user's SSH agent. */
SBX_MUST_CHECK int ssh_plan(struct supervisor *self, struct sbx_mounts *mounts,
                            struct sbx_error *err);
action ssh_await, ssh_stop;
/* Cuts the connections to it if the policy no longer allows them. */
action ssh_update;

/* log.c */
void log_open(struct supervisor *self);
void log_output(struct supervisor *self, const char *bytes, size_t length);
void log_event(struct supervisor *self, const struct sbx_event *event);
/* Logs a sentence for the user, and has it reach every session at once. */
SBX_PRINTF(2) void log_notice(struct supervisor *self, const char *format, ...);

/* audit.c */
SBX_MUST_CHECK int audit_start(struct supervisor *self, struct sbx_error *err);
/* Both return false, and stop the sandbox, if what they tell of must not go ahead. */
bool audit(struct supervisor *self, const struct sbx_audit_event *event);
bool audit_verdict(struct supervisor *self, const struct sbx_hook_report *report);
void audit_logged(struct supervisor *self, const struct sbx_event *logged);
action audit_policy;

/* notices.c */
/* Tells the sessions of an event, if it is one that cannot wait. */
void announce(struct supervisor *self, const struct sbx_event *event);

/* remote.c: makes the copy that goes to the target, and becomes sbx-remote. */
SBX_MUST_CHECK int remote_prepare(struct supervisor *self, struct workspace *workspace,
                                  struct sbx_view *view, struct sbx_error *err);
SBX_MUST_CHECK int remote_hand_over(struct supervisor *self, struct sbx_error *err);

/* True on a target: the project and the files of the policy are on another machine. */
static inline bool is_guest(const struct supervisor *self)
{
	return self->launch.policy.remote.carried;
}

/* admin.c: with an admin file, the launch gets the policy that its recipe resolves to. */
SBX_MUST_CHECK int keep_to_admin_file(struct supervisor *self, struct sbx_error *err);
/* reload.c: takes from each credential the hosts that the policy does not bind it to. */
void narrow_credentials(struct sbx_launch *launch);
/* reload.c: exchanges the policy for *policy; or, with a `fault`, cuts the network. */
void impose_policy(struct supervisor *self, struct sbx_policy *policy, const char *fault);
