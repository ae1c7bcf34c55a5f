/*
 * Holding the sandbox still while its files are checked and a command reads them. A tracer does
 * it: a shell would see SIGSTOP, any process could undo that, and not every sandbox has a cgroup.
 * The tracer is a process of its own, and the kernel lets go of all when it exits.
 */
#include "errand.h"

#include "base/clock.h"

#include <linux/kcmp.h>
#include <poll.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#define SETTLE_MS 10000
/* A thread may be deep in a write, or else the parent in a vfork(2) that we have stopped. */
#define DISK_WAIT_MS 500

static int by_number(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

/* Its letter in ps(1). */
static char state_of(pid_t thread)
{
	SBX_AUTO_FREE char *path = sbx_format("/proc/%d/task/%d/stat", thread, thread);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error gone;

	if (sbx_file_read(AT_FDCWD, path, 4 * SBX_KIB, &text, &gone) < 0 || !text.length)
		return 'X';
	return strrchr(text.data, ')')[2];
}

static int seize(pid_t thread, struct sbx_error *err)
{
	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) == 0)
		ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
	else if (!strchr("ZX", state_of(thread)))
		return sbx_fail(
			err, "busy",
			"the sandbox cannot be paused: process %d is being debugged, or may not be",
			thread);
	return 0;
}

/*
 * A session's leader passes on the user's signals, so once it has started its process it runs on.
 * It alone shares sbx-init's open input, which nothing inside can get hold of.
 */
static bool is_leader_at_work(pid_t init, pid_t thread)
{
	SBX_AUTO(pids) job = { 0 };

	if (syscall(SYS_kcmp, init, thread, KCMP_FILE, (long)STDIN_FILENO, (long)STDIN_FILENO) == 0)
		list_descendants(thread, &job);
	return job.count;
}

/* Seizes those that are not `known`. Returns 1 if there was none and all stand still, 0, or -1. */
static int make_pass(pid_t init, struct pids *known, const char *still_states,
                     struct sbx_error *err)
{
	SBX_AUTO(pids) threads = { 0 };
	size_t sorted = known->count;
	bool is_still = true;

	/* First, so that what they forked before they stopped is on the list. */
	SBX_EACH(thread, known)
		is_still &= strchr(still_states, state_of(*thread)) != NULL;
	list_descendants(init, &threads);
	SBX_EACH(thread, &threads) {
		if (sorted && bsearch(thread, known->items, sorted, sizeof(*thread), by_number))
			continue;
		if (is_leader_at_work(init, *thread))
			continue;
		if (seize(*thread, err) < 0)
			return -1;
		*SBX_PUSH(known) = *thread;
	}
	if (!known->count)
		return sbx_fail(err, "unsupported",
		                "the sandbox cannot be paused: /proc lists none of its processes");
	SBX_SORT(known, by_number);
	return is_still && known->count == sorted;
}

static int seize_all(pid_t init, struct sbx_error *err)
{
	int64_t start_ms = sbx_clock_ms(CLOCK_MONOTONIC);
	SBX_AUTO(pids) known = { 0 };

	for (int64_t spent_ms = 0; spent_ms < SETTLE_MS;
	     spent_ms = sbx_clock_ms(CLOCK_MONOTONIC) - start_ms) {
		int is_still =
			make_pass(init, &known, spent_ms < DISK_WAIT_MS ? "tZX" : "tZXD", err);

		if (is_still)
			return is_still < 0 ? -1 : 0;
		poll(NULL, 0, 1);
	}
	return sbx_fail(err, "busy",
	                "the sandbox cannot be paused: its processes do not hold still");
}

/* It sends an error, which is empty if all went well. */
static _Noreturn void trace(pid_t init, int control)
{
	SBX_AUTO_FREE char *path = sbx_format("/proc/%d", init);
	struct sbx_error err = { 0 };
	sigset_t all;

	/* We are in the command's process group, and must outlast what is sent to that. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* A thread has one tracer, so the commands of one sandbox take turns. */
	if (sbx_lock(AT_FDCWD, path, SBX_LOCK_WAIT, &err) >= 0 && seize_all(init, &err) == 0)
		err = (struct sbx_error){ 0 };
	if (sbx_socket_send(control, &err, sizeof(err), NULL) == 0 && !*err.code)
		SBX_RETRY(poll(&(struct pollfd){ control, POLLIN }, 1, -1));
	_exit(SBX_EXIT_OK);
}

int pause_begin(struct pause *pause, pid_t init, struct sbx_error *err)
{
	int ends[2];

	if (sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "make a socket");
	pause->control = ends[0];
	if (fork() == 0) {
		close(ends[0]);
		close(STDOUT_FILENO);
		trace(init, ends[1]);
	}
	close(ends[1]);
	if (sbx_socket_receive(pause->control, err, sizeof(*err), NULL) != sizeof(*err))
		return sbx_fail(err, "stage_failed", "the sandbox cannot be paused");
	return *err->code ? -1 : 0;
}

void pause_release(struct pause *pause)
{
	sbx_close(&pause->control);
}
