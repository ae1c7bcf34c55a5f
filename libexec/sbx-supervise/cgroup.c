/* A cgroup v2 for the sandbox: a scope of systemd's, or without systemd one beside our own. */
#include "supervisor.h"

#include "base/path.h"
#include "base/process.h"

#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/statfs.h>

#define CGROUPS "/sys/fs/cgroup"
#define PREFIX "sandbox-"
#define PERIOD_US 100000
#define MIN_QUOTA_US 1000
#define PATIENCE_MS 2000
#define RETRY_MS 2

static long long quota_us(const struct limits *limits)
{
	return SBX_MAX((long long)(limits->cores * PERIOD_US), MIN_QUOTA_US);
}

/* The folder of a process's cgroup, or NULL. The caller frees it. */
static char *cgroup_of(pid_t pid)
{
	SBX_AUTO_FREE char *path = sbx_format("/proc/%d/cgroup", pid);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	sbx_buffer_add_text(&text, "\n");
	if (sbx_file_read(AT_FDCWD, path, 64 * SBX_KIB, &text, &ignored) < 0)
		return NULL;

	const char *line = strstr(text.data, "\n0::/");
	const char *name = line ? strchr(line, '/') + 1 : NULL;

	return name ? sbx_format(CGROUPS "/%.*s", (int)strcspn(name, "\n"), name) : NULL;
}

static bool read_file(const char *cgroup, const char *file, struct sbx_buffer *text)
{
	SBX_AUTO_FREE char *path = sbx_path_join(cgroup, file);
	struct sbx_error ignored;

	return sbx_file_read(AT_FDCWD, path, 64 * SBX_KIB, text, &ignored) == 0;
}

static bool write_number(const char *cgroup, const char *file, long long number)
{
	SBX_AUTO_FREE char *path = sbx_path_join(cgroup, file);
	SBX_AUTO_FD int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && dprintf(fd, "%lld", number) > 0;
}

/* Delegation keeps systemd from ending the whole scope when one process runs out of memory. */
static bool ask_systemd(const struct limits *limits, pid_t init, const char *unit)
{
	SBX_AUTO_FREE char *busctl =
		sbx_program_find("busctl", "/usr/bin:/bin:/run/current-system/sw/bin");
	SBX_AUTO_FREE char *words = sbx_format(
		"busctl --%s --timeout=2 call org.freedesktop.systemd1 /org/freedesktop/systemd1 "
		"org.freedesktop.systemd1.Manager StartTransientUnit ssa(sv)a(sa(sv)) %s fail 6 "
		"PIDs au 1 %d Delegate b true CollectMode s inactive-or-failed "
		"CPUQuotaPerSecUSec t %llu MemoryMax t %llu MemorySwapMax t %llu 0",
		geteuid() ? "user" : "system", unit, init,
		limits->cores > 0 ? 1000000ULL / PERIOD_US * quota_us(limits) : ~0ULL,
		limits->memory_bytes ? (unsigned long long)limits->memory_bytes : ~0ULL,
		limits->memory_bytes ? 0 : ~0ULL);
	SBX_AUTO(sbx_strings) argv = { 0 };
	struct sbx_child child = { 0 };
	struct sbx_error ignored;

	sbx_strings_split(&argv, words, ' ');

	struct sbx_spawn spawn = { busctl, (const char *const *)argv.items };

	return busctl && sbx_child_start(&child, &spawn, &ignored) == 0 &&
	       sbx_child_wait(&child) == 0;
}

/* systemd answers first, and then sets the scope up and moves the process. */
static char *enter_scope(const struct limits *limits, pid_t init)
{
	SBX_AUTO_FREE char *unit = sbx_format(PREFIX "%d.scope", init);

	if (!ask_systemd(limits, init, unit))
		return NULL;
	for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms += RETRY_MS) {
		SBX_AUTO_FREE char *cgroup = cgroup_of(init);

		if (cgroup && sbx_equal(sbx_path_name(cgroup), unit))
			return SBX_TAKE(cgroup);
		poll(NULL, 0, RETRY_MS);
	}
	return NULL;
}

/* A supervisor that was killed could not remove its own. */
static void remove_abandoned(const char *parent)
{
	SBX_AUTO_FD int folder = open(parent, O_PATH | O_CLOEXEC);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (sbx_folder_list(folder, ".", &names, &ignored) < 0)
		return;
	SBX_EACH(name, &names) {
		const char *digits = sbx_after(*name, PREFIX);
		char *end;
		long pid = digits ? strtol(digits, &end, 10) : 0;

		if (pid > 0 && !*end && kill((pid_t)pid, 0) < 0 && errno == ESRCH)
			unlinkat(folder, *name, AT_REMOVEDIR);
	}
}

/* Only the root cgroup may have both processes and children with limits. */
static char *enter_sibling(const struct limits *limits, pid_t init, const char *own)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(own);
	SBX_AUTO_FREE char *cgroup = sbx_format("%s/" PREFIX "%d", parent, getpid());

	remove_abandoned(parent);
	if (mkdir(cgroup, 0755) < 0)
		return NULL;

	bool has_cores = limits->cores > 0 && write_number(cgroup, "cpu.max", quota_us(limits));
	bool has_memory =
		limits->memory_bytes && write_number(cgroup, "memory.max", limits->memory_bytes);

	if (has_memory)
		write_number(cgroup, "memory.swap.max", 0);
	if ((has_cores || has_memory) && write_number(cgroup, "cgroup.procs", init))
		return SBX_TAKE(cgroup);
	rmdir(cgroup);
	return NULL;
}

void cgroup_enter(struct limits *limits, pid_t init)
{
	struct statfs system;

	if (statfs(CGROUPS, &system) < 0 || system.f_type != CGROUP2_SUPER_MAGIC)
		return;

	SBX_AUTO_FREE char *own = cgroup_of(getpid());

	/* To leave a cgroup is to shed its limits. */
	if (!own || strstr(own, "/..") || cgroup_has_limit(own, "memory.max") ||
	    cgroup_has_limit(own, "cpu.max"))
		return;
	limits->owns_cgroup = access("/run/systemd/system", F_OK) < 0;
	limits->cgroup =
		limits->owns_cgroup ? enter_sibling(limits, init, own) : enter_scope(limits, init);
}

bool cgroup_has_limit(const char *cgroup, const char *file)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	return cgroup && read_file(cgroup, file, &text) && number_after(&text, "") > 0;
}

static void note_kills(struct supervisor *self)
{
	SBX_AUTO(sbx_buffer) events = { 0 };

	read_file(self->limits.cgroup, "memory.events", &events);
	for (int64_t kills = number_after(&events, "\noom_kill "); self->limits.oom_kills < kills;
	     self->limits.oom_kills++)
		log_notice(self, OUT_OF_MEMORY);
}

static void on_memory_event(struct supervisor *self, int inotify)
{
	char events[4 * SBX_KIB];

	if (read(inotify, events, sizeof(events)) > 0)
		note_kills(self);
}

/* Without a watch, the kills are still noted at the end. */
void cgroup_follow(struct supervisor *self)
{
	SBX_AUTO_FREE char *path = sbx_path_join(self->limits.cgroup, "memory.events");
	SBX_AUTO_FD int inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

	if (inotify >= 0 && inotify_add_watch(inotify, path, IN_MODIFY) >= 0)
		loop_watch(self, sbx_take_fd(&inotify), on_memory_event);
}

void cgroup_leave(struct supervisor *self)
{
	struct pollfd ended = { self->init_pidfd, POLLIN };

	if (!self->limits.cgroup)
		return;
	note_kills(self);
	if (self->limits.owns_cgroup && poll(&ended, 1, PATIENCE_MS) > 0)
		rmdir(self->limits.cgroup);
}
