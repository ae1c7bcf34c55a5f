/* The host's side of sbx-init's protocol. What comes back is the sandbox's word, and is checked. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/socket.h"
#include "init/listener.h"

#include <sys/ioctl.h>
#include <termios.h>

/* How long a process may take over a signal that is meant to end it. */
#define SBX_GRACE_MS 3000

/* The control socket. Closing it ends the sandbox. */

/* Waits until sbx-init is confined, and takes its listeners and a pidfd for it. */
SBX_MUST_CHECK int sbx_init_await(int control, struct sbx_fds *listeners, int *pidfd,
                                  struct sbx_error *err);
/* Returns a new channel, on which one process can be spawned. It never waits for the sandbox. */
SBX_MUST_CHECK int sbx_init_open_channel(int control, struct sbx_error *err);
/* Gets what sbx_loopback_sockets() makes inside. */
SBX_MUST_CHECK int sbx_init_make_sockets(int control, struct sbx_fds *sockets,
                                         struct sbx_error *err);
/*
 * Kills every process inside, and returns once none is left. sbx-init then exits. With a grace,
 * they first get SIGTERM and that long to obey it.
 */
SBX_MUST_CHECK int sbx_init_stop(int control, int pidfd, int grace_ms, struct sbx_error *err);

/* A channel. Closing it hangs up on the process, if that still runs. */

struct sbx_process {
	struct sbx_strings argv; /* argv[0] is looked up inside, in the PATH of `environment` */
	struct sbx_strings environment;
	const char *directory;
	mode_t umask;
	bool terminal;        /* stdin and stdout are a new pty, which controls its session */
	bool terminal_errors; /* so is stderr */
	struct winsize size;
	const struct termios *modes; /* of the new pty; NULL for the kernel's defaults */
};

/* Our ends of its streams, all made inside. Those that it does not have are -1. */
struct sbx_streams {
	int terminal, in, out, errors;
};

/* Fails with "not_found" or "not_executable" where a shell would exit with 127 or 126. */
SBX_MUST_CHECK int sbx_init_spawn(int channel, const struct sbx_process *process,
                                  struct sbx_streams *streams, struct sbx_error *err);
/* Signals its process group. SIGCONT resumes one that stopped. */
SBX_MUST_CHECK int sbx_init_signal(int channel, int signal, struct sbx_error *err);

struct sbx_progress {
	enum {
		SBX_PROCESS_EXITED,
		SBX_PROCESS_STOPPED
	} state;
	int status; /* as a shell gives it; that of SIGKILL if the channel just closed */
};

/* Reads the next report, once the channel is readable. */
struct sbx_progress sbx_init_progress(int channel);
