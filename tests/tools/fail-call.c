/*
 * fail-call LOG [TASK PROGRAM CALL COUNT ERRNO] -- COMMAND...
 *
 * Alone, logs "TASK PROGRAM CALL" for each system call of our programs in COMMAND's whole family. A
 * task is named by descent: 0.2.1 is the first child of the second child of COMMAND. With a target,
 * the COUNTth such call fails, and only that is logged. strace counts in each process alike, so it
 * cannot reach a call in one that has been preceded by a call of the same number in another.
 */
#include "base/list.h"
#include "base/text.h"

#include <elf.h>
#include <err.h>
#include <limits.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#define OPTIONS                                                                                    \
	(PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |  \
	 PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL)
#define MAX_TASKS 4096
#define ORPHAN_SECONDS 2

struct task {
	pid_t pid;
	char *name; /* NULL until its parent has told of it */
	char program[NAME_MAX + 1];
	int children;
	bool waits_for_name, is_failing;
};

static struct task tasks[MAX_TASKS];
static FILE *log_file;
static struct {
	const char *task, *program;
	long call, count, error;
} target;

static struct task *task_of(pid_t pid)
{
	for (struct task *task = tasks; task < tasks + MAX_TASKS; task++) {
		task->pid = task->pid ?: pid;
		if (task->pid == pid)
			return task;
	}
	errx(125, "too many tasks");
}

static bool is_followed(const struct task *task)
{
	if (!target.task)
		return sbx_after(task->program, "sandbox") || sbx_after(task->program, "sbx-");
	return task->is_failing || (target.count && sbx_equal(task->name, target.task) &&
	                            sbx_equal(task->program, target.program));
}

static void resume(const struct task *task, long signal)
{
	ptrace(is_followed(task) ? PTRACE_SYSCALL : PTRACE_CONT, task->pid, 0, signal);
}

/* On entry the call becomes a harmless one, and on exit its result becomes the error. */
static void tamper(pid_t pid, bool is_entry)
{
	struct user_regs_struct registers;
	struct iovec all = { &registers, sizeof(registers) };

	ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &all);
#ifdef __x86_64__
	if (is_entry)
		registers.orig_rax = SYS_getpid;
	else
		registers.rax = -target.error;
#else
	if (is_entry)
		ptrace(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL,
		       &(struct iovec){ &(int){ SYS_getpid }, sizeof(int) });
	else
		registers.regs[0] = -target.error;
#endif
	ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &all);
}

static void on_call(struct task *task)
{
	struct __ptrace_syscall_info call = { 0 };

	ptrace(PTRACE_GET_SYSCALL_INFO, task->pid, sizeof(call), &call);
	if (task->is_failing) {
		tamper(task->pid, false);
		task->is_failing = false;
	}
	if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
		return;
	task->is_failing = target.task && (long)call.entry.nr == target.call && --target.count == 0;
	if (task->is_failing)
		tamper(task->pid, true);
	if (task->is_failing || !target.task)
		fprintf(log_file, "%s %s %ld\n", task->name, task->program, (long)call.entry.nr);
}

static void on_exec(struct task *task)
{
	SBX_AUTO_FREE char *link = sbx_format("/proc/%d/exe", task->pid);
	char path[PATH_MAX] = "";

	if (readlink(link, path, sizeof(path) - 1) < 0)
		path[0] = '?';
	snprintf(task->program, sizeof(task->program), "%s", basename(path));
}

static void on_birth(struct task *parent)
{
	unsigned long pid;

	if (ptrace(PTRACE_GETEVENTMSG, parent->pid, 0, &pid) < 0)
		return;

	struct task *child = task_of((pid_t)pid);

	child->name = sbx_format("%s.%d", parent->name, ++parent->children);
	memcpy(child->program, parent->program, sizeof(child->program));
	if (child->waits_for_name)
		resume(child, 0);
	child->waits_for_name = false;
}

/* A parent that is killed while it forks never tells of its child. */
static void resume_orphans(void)
{
	for (struct task *task = tasks; task < tasks + MAX_TASKS; task++)
		if (task->waits_for_name) {
			task->name = "orphan";
			task->waits_for_name = false;
			resume(task, 0);
		}
}

static void interrupt_wait(SBX_UNUSED int signal)
{
}

static void on_stop(struct task *task, int signal, int event)
{
	bool is_call = signal == (SIGTRAP | 0x80);

	if (is_call)
		on_call(task);
	else if (event == PTRACE_EVENT_EXEC)
		on_exec(task);
	else if (event && event != PTRACE_EVENT_STOP)
		on_birth(task);
	task->waits_for_name = !task->name;
	if (task->waits_for_name)
		alarm(ORPHAN_SECONDS);
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, task->pid, 0, 0);
	else if (task->name)
		resume(task, is_call || event ? 0 : signal);
}

static pid_t start(char **command)
{
	pid_t pid = fork();

	if (pid == 0) {
		raise(SIGSTOP);
		execvp(*command, command);
		err(127, "%s", *command);
	}
	if (pid < 0 || waitpid(pid, NULL, WUNTRACED) < 0 ||
	    ptrace(PTRACE_SEIZE, pid, 0, OPTIONS) < 0)
		err(125, "trace %s", *command);
	task_of(pid)->name = sbx_strdup("0");
	kill(pid, SIGCONT);
	return pid;
}

int main(int argc, char **argv)
{
	int dashes = sbx_text_index((const char *const *)argv, "--"), status, result = 0;

	if ((dashes != 2 && dashes != 7) || dashes == argc - 1 ||
	    !(log_file = fopen(argv[1], "we")))
		errx(125, "see the head of fail-call.c");
	if (dashes == 7)
		target = (typeof(target)){ argv[2], argv[3], strtol(argv[4], NULL, 10),
			                   strtol(argv[5], NULL, 10), strtol(argv[6], NULL, 10) };

	pid_t first = start(argv + dashes + 1);

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL);
	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0 || errno == EINTR;)
		if (pid < 0)
			resume_orphans();
		else if (WIFSTOPPED(status))
			on_stop(task_of(pid), WSTOPSIG(status), status >> 16);
		else if (pid == first)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return result;
}
