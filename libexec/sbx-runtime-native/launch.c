#include "launch.h"

#include "kernel.h"

#include "base/places.h"
#include "init/protocol.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>

#define KEPT_FD (SBX_INIT_GATE_FD + 1)

struct launch {
	struct tree *tree;
	int program, gate, keep;
	int user_namespace; /* -1 if we are in it already */
	struct sbx_error *err;
	bool failed;
};

/* Returns the program's descriptor, which has moved out of the way of the others. */
static int arrange_descriptors(const struct launch *launch)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	int program = fcntl(launch->program, F_DUPFD_CLOEXEC, KEPT_FD + 1);
	int gate = fcntl(launch->gate, F_DUPFD_CLOEXEC, KEPT_FD + 1);
	int keep = fcntl(launch->keep < 0 ? null : launch->keep, F_DUPFD_CLOEXEC, KEPT_FD + 1);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (dup2(null, fd) < 0)
			return -1;
	if (dup2(gate, SBX_INIT_GATE_FD) < 0 || dup2(keep, KEPT_FD) < 0 ||
	    close_range(KEPT_FD + 1, ~0U, CLOSE_RANGE_CLOEXEC) < 0)
		return -1;
	return program;
}

/* The capabilities that are left go at the exec, since the user inside is never uid 0. */
static int become_user(const struct launch *launch)
{
	struct ids ids = launch->tree->identity->inside;
	int capability = 0;

	if (launch->user_namespace >= 0 &&
	    (setgroups(0, NULL) < 0 || setns(launch->user_namespace, CLONE_NEWUSER) < 0 ||
	     setresgid(ids.gid, ids.gid, ids.gid) < 0 || setresuid(ids.uid, ids.uid, ids.uid) < 0))
		return -1;
	while (prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0)
		capability++;
	return errno == EINVAL && capability > 0 ? 0 : -1;
}

static int exec_init(const struct launch *launch, struct sbx_error *err)
{
	bool by_root = launch->tree->identity->by_root;
	char *argv[] = { "sbx-init", by_root ? SBX_INIT_NO_SETUID : NULL, NULL };
	int program;

	if (system_add_proc(launch->tree, err) < 0)
		return -1;
	if (setsid() < 0 || become_user(launch) < 0 || (program = arrange_descriptors(launch)) < 0)
		return sbx_fail_errno(err, "prepare the sandbox's first process");
	execveat(program, "", argv, (char *[]){ NULL }, AT_EMPTY_PATH);
	sbx_fail_errno(err, "run sbx-init");
	return sbx_hint(err, "every user must be allowed to read and run it");
}

static int run_child(void *argument)
{
	struct launch *launch = argument;

	launch->failed = exec_init(launch, launch->err) < 0;
	return SBX_EXIT_ERROR;
}

int launch_init(struct tree *tree, int keep, pid_t *pid, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_LIBEXEC, "sbx-init");
	SBX_AUTO_FD int program = open(path, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int user_namespace = -1;
	int ends[2];

	if (program < 0 || sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "start %s", path);

	SBX_AUTO_FD int ours = ends[0];
	SBX_AUTO_FD int theirs = ends[1];

	if (tree->identity->by_root &&
	    (user_namespace = identity_namespace(tree->identity, err)) < 0)
		return -1;

	struct launch launch = { tree, program, theirs, keep, user_namespace, err };

	if ((*pid = kernel_vfork(run_child, &launch, CLONE_NEWPID)) < 0)
		return sbx_fail_errno(err, "create a PID namespace");
	return launch.failed ? -1 : sbx_take_fd(&ours);
}

int launch_open_gate(int gate, const struct tree *tree, bool fixed_cores, struct sbx_error *err)
{
	struct sbx_fds ruleset = { { tree->landlock.ruleset }, tree->landlock.ruleset >= 0 };

	/* If sbx-init has given up, it says why on the control socket. */
	if (sbx_init_send(gate, SBX_INIT_GO, fixed_cores, &ruleset) < 0 && errno != EPIPE)
		return sbx_fail_errno(err, "let sbx-init go on");
	return 0;
}
