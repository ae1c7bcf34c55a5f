#include "base/process.h"

#include "base/list.h"
#include "base/path.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SLOTS (3 + SBX_SPAWN_MAX_FDS)

/* The descriptors that a child will get, each above every slot so that no dup2 clobbers one. */
struct handover {
	int fds[SLOTS];
};

static void handover_release(struct handover *handover)
{
	for (size_t i = 0; i < SLOTS; i++)
		sbx_close(&handover->fds[i]);
}

static int lift(int fd)
{
	return fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, SLOTS);
}

/* Returns the child's end of a standard stream, and gives `ours` the other end of a pipe. */
static int open_stream(enum sbx_stream stream, int slot, int *ours)
{
	SBX_AUTO_FD int theirs = -1;
	int ends[2];

	if (stream == SBX_STREAM_INHERIT || stream == SBX_STREAM_STDERR)
		return lift(stream == SBX_STREAM_STDERR ? STDERR_FILENO : slot);
	if (stream == SBX_STREAM_NULL) {
		theirs = open("/dev/null", O_RDWR | O_CLOEXEC);
	} else if (pipe2(ends, O_CLOEXEC) == 0) {
		theirs = ends[slot != STDIN_FILENO];
		*ours = ends[slot == STDIN_FILENO];
	}
	return lift(theirs);
}

/* Runs in its parent's memory, so it makes nothing but system calls. Returns an errno value. */
static int become(const struct sbx_spawn *spawn, const struct handover *handover)
{
	int slots = 3 + (int)spawn->fd_count;
	sigset_t none;

	for (int slot = 0; slot < slots; slot++)
		if (dup2(handover->fds[slot], slot) < 0)
			return errno;
	closefrom(slots);
	if ((spawn->directory && chdir(spawn->directory) < 0) ||
	    (spawn->new_session && setsid() < 0))
		return errno;
	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execve(spawn->program, (char **)spawn->argv,
	       spawn->environment ? (char **)spawn->environment : environ);
	return errno;
}

/*
 * Returns an errno value. posix_spawn(3) spends over a hundred system calls on resetting signal
 * handlers, and we have none while we start a child.
 */
static int launch(pid_t *pid, const struct sbx_spawn *spawn, const struct handover *handover)
{
	volatile int failure = 0;
	// NOLINTBEGIN(clang-analyzer-*fork)
	pid_t child = vfork();

	if (child == 0) {
		failure = become(spawn, handover);
		_exit(SBX_EXIT_ERROR);
	}
	// NOLINTEND(clang-analyzer-*fork)
	if (child < 0)
		return errno;
	if (failure)
		SBX_RETRY(waitpid(child, NULL, 0));
	else
		*pid = child;
	return failure;
}

static void close_pipes(struct sbx_child *child)
{
	sbx_close(&child->in);
	sbx_close(&child->out);
	sbx_close(&child->errors);
}

int sbx_child_start(struct sbx_child *child, const struct sbx_spawn *spawn, struct sbx_error *err)
{
	const enum sbx_stream streams[] = { spawn->in, spawn->out, spawn->errors };
	int *ours[] = { &child->in, &child->out, &child->errors };
	SBX_AUTO(handover) handover;
	int failure = 0;

	if (spawn->fd_count > SBX_SPAWN_MAX_FDS)
		sbx_bug("too many descriptors for a child");
	memset(&handover, -1, sizeof(handover));
	*child = (struct sbx_child){ .in = -1, .out = -1, .errors = -1 };
	for (int slot = 0; !failure && slot < 3 + (int)spawn->fd_count; slot++) {
		handover.fds[slot] = slot < 3 ? open_stream(streams[slot], slot, ours[slot])
		                              : lift(spawn->fds[slot - 3]);
		if (handover.fds[slot] < 0)
			failure = errno ? errno : EBADF;
	}
	errno = failure ? failure : launch(&child->pid, spawn, &handover);
	if (errno == 0)
		return 0;
	close_pipes(child);
	return sbx_fail_errno(err, "start %s", spawn->program);
}

static int collect(int *fd, struct sbx_buffer *buffer, size_t max_bytes, struct sbx_error *err)
{
	ssize_t got = sbx_buffer_read(buffer, *fd);

	if (got < 0)
		return sbx_fail_errno(err, "read from a child process");
	if (buffer->length > max_bytes)
		return sbx_fail(err, "too_large", "a child process wrote more than %zu KiB",
		                max_bytes / SBX_KIB);
	if (got == 0)
		sbx_close(fd);
	return 0;
}

int sbx_child_exchange(struct sbx_child *child, const void *input, size_t length,
                       struct sbx_buffer *out, struct sbx_buffer *errors, size_t max_bytes,
                       struct sbx_error *err)
{
	size_t sent = 0;

	if (length == 0)
		sbx_close(&child->in);
	else if (fcntl(child->in, F_SETFL, O_NONBLOCK) < 0)
		return sbx_fail_errno(err, "write to a child process");
	while (child->in >= 0 || child->out >= 0 || child->errors >= 0) {
		struct pollfd ready[] = {
			{ .fd = child->in, .events = POLLOUT },
			{ .fd = child->out, .events = POLLIN },
			{ .fd = child->errors, .events = POLLIN },
		};

		if (SBX_RETRY(poll(ready, SBX_COUNT(ready), -1)) < 0)
			return sbx_fail_errno(err, "wait for a child process");
		if (ready[0].revents) {
			ssize_t written =
				write(child->in, (const char *)input + sent, length - sent);

			sent += SBX_MAX(written, 0);
			/* A child that stops reading says why in its exit status. */
			if (sent == length || (written < 0 && errno != EAGAIN))
				sbx_close(&child->in);
		}
		if ((ready[1].revents && collect(&child->out, out, max_bytes, err) < 0) ||
		    (ready[2].revents && collect(&child->errors, errors, max_bytes, err) < 0))
			return -1;
	}
	return 0;
}

int sbx_exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int sbx_child_wait(struct sbx_child *child)
{
	pid_t pid = child->pid;
	int status;

	if (pid <= 0)
		return SBX_EXIT_ERROR;
	close_pipes(child);
	child->pid = 0;
	return SBX_RETRY(waitpid(pid, &status, 0)) < 0 ? SBX_EXIT_ERROR : sbx_exit_status(status);
}

static _Thread_local struct sbx_child dismissed;

void sbx_child_dismiss(struct sbx_child *child)
{
	sbx_child_wait(&dismissed);
	close_pipes(child);
	dismissed = *child;
	child->pid = 0;
}

void sbx_child_release(struct sbx_child *child)
{
	if (child->pid > 0)
		kill(child->pid, SIGKILL);
	sbx_child_wait(child);
	sbx_child_wait(&dismissed);
}

char *sbx_program_find(const char *name, const char *search_path)
{
	SBX_AUTO(sbx_strings) folders = { 0 };

	sbx_strings_split(&folders, search_path, ':');
	SBX_EACH(folder, &folders) {
		SBX_AUTO_FREE char *path = sbx_path_join(*folder, name);
		struct stat status;

		if (**folder == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		    access(path, X_OK) == 0)
			return SBX_TAKE(path);
	}
	return NULL;
}

static void drop_from_variable(const char *variable, const char *distrusted)
{
	SBX_AUTO(sbx_strings) folders = { 0 };
	SBX_AUTO(sbx_strings) kept = { 0 };

	if (!getenv(variable))
		return;
	sbx_strings_split(&folders, getenv(variable), ':');
	SBX_EACH(folder, &folders) {
		SBX_AUTO_FREE char *real = **folder == '/' ? realpath(*folder, NULL) : NULL;

		/* Only resolved names are kept: a link on the way could be the sandbox's. */
		if (real && !sbx_path_within(*folder, distrusted) &&
		    !sbx_path_within(real, distrusted))
			sbx_strings_add(&kept, real);
	}

	SBX_AUTO_FREE char *joined = sbx_strings_join(&kept, ":");

	/* An empty PATH would mean the current folder. */
	if ((*joined ? setenv(variable, joined, 1) : unsetenv(variable)) < 0)
		sbx_bug("out of memory");
}

const char *sbx_program_user_path(void)
{
	static char *path;

	if (!path)
		path = sbx_strdup(getenv("PATH") ? getenv("PATH") : "");
	return path;
}

void sbx_program_restore_path(void)
{
	if (*sbx_program_user_path() && setenv("PATH", sbx_program_user_path(), 1) < 0)
		sbx_bug("out of memory");
}

void sbx_program_distrust(const char *folder)
{
	sbx_program_user_path(); /* while it is whole */
	drop_from_variable("PATH", folder);
	drop_from_variable("SANDBOX_HELPER_PATH", folder);
}
