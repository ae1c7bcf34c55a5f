/* Commands that run while we go on. */
#pragma once

#include "base/process.h"
#include "json/lines.h"

#include <poll.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum job_kind {
	JOB_LOOK,     /* changes nothing, so it may be ended at any time */
	JOB_CHANGE,   /* is always left to finish */
	JOB_TERMINAL, /* the same, and it has our terminal */
};

struct job;

struct job_order {
	const char *const
		*words; /* what follows "sandbox", or else an absolute path and its words */
	enum job_kind kind;
	void (*on_line)(void *context, const char *line); /* without it, the output is collected */
	void (*on_end)(void *context, const struct job *job);
	void *context;
};

struct job {
	struct job *next;
	struct job_order order;
	char *title; /* as the user would type it */
	struct sbx_child child;
	int ended; /* a pidfd */
	struct sbx_lines lines;
	struct sbx_buffer errors;
	int status;
};

/* A command that cannot start ends like one that failed. The job lasts until on_end returns. */
struct job *job_start(const struct job_order *order);
/* All that it wrote on stdout. */
const struct sbx_buffer *job_output(const struct job *job);
/* Replaces *value with that, or with nothing. Keys that `shape` lacks are skipped. */
SBX_MUST_CHECK int job_parse(const struct job *job, const struct sbx_shape *shape, void *value,
                             struct sbx_error *err);
/* Adds the lines of its stderr, and then those of its stdout. */
void job_lines(const struct job *job, struct sbx_strings *lines);
/* An on_end that prints those on stderr. */
void job_print(void *unused, const struct job *job);
/* Sends it a signal and forgets it: no handler is called again. *job may be NULL, and is then. */
void job_cancel(struct job **job, int signal);

/* Cancels all of that kind. */
void jobs_signal(enum job_kind kind, int signal);
/* Gives all of that kind another on_end. */
void jobs_hand_over(enum job_kind kind, void (*on_end)(void *context, const struct job *job));
/* The latest of that kind that still runs, or NULL. */
const struct job *job_find(enum job_kind kind);

/* As poll(2) on `own`; then it calls the handlers of the jobs that have news. */
void jobs_poll(struct pollfd *own, size_t own_count, int timeout_ms);
