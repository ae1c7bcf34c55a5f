#pragma once

#include "errand/errand.h"
#include "event/event.h"
#include "record/reach.h"
#include "wire/errand.h"

#define STAND_IN 3 /* the descriptor of its connection */
/* A notice of the ask has room for so much, and the user must see all that is approved. */
#define SHOWN_MAX_BYTES 1500

struct errand {
	struct sbx_lines orders;
	struct sbx_errand_order order; /* the latest */
	struct sbx_record record;
	const char *code;
	char *folder; /* as the sandbox sees it */
	struct sbx_strings argv;
	char *shown; /* the argument vector, as a shell would read it */
	int signal;  /* that the stand-in got while it waited */
};

static inline struct sbx_reach reach_of(const struct errand *errand)
{
	return (struct sbx_reach){ sbx_record_project(&errand->record), &errand->order.policy };
}

/* talk.c: with the supervisor and the stand-in. */
SBX_MUST_CHECK int take_order(struct errand *errand, struct sbx_error *err);
SBX_MUST_CHECK int take_request(struct errand *errand, struct sbx_error *err);
/* The signal that the stand-in has sent, or 0 if it has gone. */
int take_signal(void);
/* `detail` may hold any bytes. */
void report(const struct errand *errand, enum sbx_event_kind kind, const char *detail);
/* Succeeds if the user approves. The order is then a new one, whose policy may be tighter. */
SBX_MUST_CHECK int ask_user(struct errand *errand, const char *detail, struct sbx_error *err);
void reply(enum sbx_errand_reply kind, const void *bytes, size_t length);
void reply_status(int status);

/* link.c and command.c: unless they fail, they have replied with a status. */
SBX_MUST_CHECK int open_link(struct errand *errand, struct sbx_error *err);
SBX_MUST_CHECK int run_command(struct errand *errand, struct sbx_error *err);

/* changes.c: what the sandbox has done to the files that a command may read. */
/* Replaces *snapshot with one of the workspace as it is; a read-only one needs none. */
SBX_MUST_CHECK int take_snapshot(const struct errand *errand, char **snapshot,
                                 struct sbx_error *err);
/* Adds a phrase on all that changed up to `snapshot`. */
SBX_MUST_CHECK int describe_changes(const struct errand *errand, char *snapshot,
                                    struct sbx_buffer *out, struct sbx_error *err);
/* Adds the paths that changed during `wait`, but for those that change all the time. */
SBX_MUST_CHECK int list_late_changes(const struct errand *errand, const struct sbx_interval *wait,
                                     struct sbx_strings *paths, struct sbx_error *err);

/* pause.c */
struct pause {
	int control; /* -1 when the sandbox runs */
};

/* Stops every process in the sandbox, unseen by their parents, until the release. */
SBX_MUST_CHECK int pause_begin(struct pause *pause, pid_t init, struct sbx_error *err);
void pause_release(struct pause *pause);

/* hold.c: the pause while the command runs. Only its end, or the user, lifts that. */
struct hold {
	struct errand *errand;
	struct pause *pause;
	int64_t ask_at_ms;        /* 0 while the user is asked */
	uint64_t signals_taken;   /* a bit for each */
	struct sbx_buffer output; /* replies, each after its length */
};

struct hold hold_begin(struct errand *errand, struct pause *pause);
/* Asks the user when that is due. Returns how long it can do without the next call, or -1. */
int hold_tend(struct hold *hold);
/* Reads what the supervisor has sent. Returns false if it has gone. */
bool hold_take_answer(struct hold *hold);
/* A signal that waits for the paused stand-in, once; or 0. */
int hold_take_signal(struct hold *hold);
/* Like reply(), but it is kept back while nothing inside could read it. */
void hold_reply(struct hold *hold, enum sbx_errand_reply kind, const void *bytes, size_t length);
bool hold_is_full(const struct hold *hold);
/* Lets the sandbox go on, and sends what was kept back. */
void hold_release(struct hold *hold);

/* family.c */
struct pids {
	SBX_LIST(pid_t);
};

/* Adds the threads of all descendants of a process. */
void list_descendants(pid_t ancestor, struct pids *threads);
void pids_release(struct pids *pids);

/* secrets.c: adds each way to write what the command's output must not show. */
SBX_MUST_CHECK int spell_secrets(const struct errand *errand, struct sbx_strings *spellings,
                                 struct sbx_error *err);

/* process.c */
struct process {
	char *program;
	struct sbx_strings environment, spellings;
};

/* Runs it in our own working folder, relays, and returns once all that it started has ended. */
SBX_MUST_CHECK int run_process(struct errand *errand, const struct process *process,
                               struct pause *pause, struct sbx_error *err);
