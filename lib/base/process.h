/* Child processes: an argument vector, chosen descriptors, and never a shell. */
#pragma once

#include "base/buffer.h"

#define SBX_SPAWN_MAX_FDS 8

enum sbx_stream {
	SBX_STREAM_NULL,
	SBX_STREAM_PIPE,
	SBX_STREAM_INHERIT,
	SBX_STREAM_STDERR, /* our own stderr */
};

struct sbx_spawn {
	const char *program; /* an absolute path */
	const char *const *argv;
	const char *const *environment; /* NULL for our own */
	const char *directory;          /* NULL for our own */
	enum sbx_stream in, out, errors;
	const int *fds; /* the child's descriptors 3, 4 and so on; it gets no others */
	size_t fd_count;
	bool new_session; /* out of reach of the terminal's signals */
};

/* Our ends of the pipes, or -1. Without a pid there is no child, so a zeroed one is valid. */
struct sbx_child {
	pid_t pid;
	int in, out, errors;
};

SBX_MUST_CHECK int sbx_child_start(struct sbx_child *child, const struct sbx_spawn *spawn,
                                   struct sbx_error *err);

/*
 * Writes `input` and closes the child's stdin, while collecting its stdout and stderr to their
 * end. A buffer may be NULL if its stream is no pipe. Fails once either passes `max_bytes`.
 */
SBX_MUST_CHECK int sbx_child_exchange(struct sbx_child *child, const void *input, size_t length,
                                      struct sbx_buffer *out, struct sbx_buffer *errors,
                                      size_t max_bytes, struct sbx_error *err);

/* Closes the pipes and waits. Returns the status as a shell gives it: 128 + N for signal N. */
int sbx_child_wait(struct sbx_child *child);
/* For a child that is about to exit, when its status does not matter. Any release reaps it. */
void sbx_child_dismiss(struct sbx_child *child);
/* Kills and reaps a child that nobody has waited for. */
void sbx_child_release(struct sbx_child *child);

/* A status from waitpid(2) as a shell gives it. */
int sbx_exit_status(int wait_status);

/* The first executable `name` in a list of folders like PATH, or NULL. The caller frees it. */
SBX_MUST_CHECK char *sbx_program_find(const char *name, const char *search_path);

/*
 * Takes `folder`, which a sandbox can write, out of PATH and SANDBOX_HELPER_PATH, along with
 * every relative entry, so that neither we nor our children run a program from it.
 */
void sbx_program_distrust(const char *folder);
/* PATH as it was before any of that, which is what a sandbox is to get. */
const char *sbx_program_user_path(void);
/* Goes back to it, for a command that is about to hand over to one that starts a sandbox. */
void sbx_program_restore_path(void);
