/*
 * try-call [--daemon | --watcher] NAME... - make system calls, and print "NAME ok" or "NAME ERRNO"
 * for each
 *
 * Most are given arguments that the kernel itself turns down, with another errno than a filter's.
 * Those that set modes work on a file called "victim" in the current folder. With an option, it
 * is first confined as a daemon that has no rights, or that may watch folders.
 */
#include "confine/daemon.h"
#include "confine/filter.h"

#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/openat2.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define HIGH_BIT (1L << 32)
#define SMC_PROTOCOL 256
#define BCACHEFS_SUBVOLUME(number, size) _IOC(_IOC_WRITE, 0xbc, number, size)
#define NEW_FILE (O_WRONLY | O_CREAT)

static long foreign_getpid(void)
{
	long result = 20;

#ifdef __x86_64__
	__asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11");
#endif
	return result;
}

static long try_call(const char *name)
{
	const struct open_how how = { .flags = NEW_FILE, .mode = 04755 };
	static int pair[2];
	static struct rlimit limit;
	const struct {
		const char *name;
		long number, arguments[4];
	} calls[] = {
		{ "unshare", SYS_unshare, { CLONE_NEWUSER | CLONE_VFORK } },
		{ "clone", SYS_clone, { CLONE_NEWUSER | CLONE_FS } },
		{ "clone3", SYS_clone3 },
		{ "setns", SYS_setns, { -1 } },
		{ "tiocsti", SYS_ioctl, { -1, TIOCSTI } },
		{ "tiocsti-high", SYS_ioctl, { -1, HIGH_BIT | TIOCSTI } },
		{ "tioclinux", SYS_ioctl, { -1, HIGH_BIT | TIOCLINUX } },
		{ "btrfs-snapshot", SYS_ioctl, { -1, BTRFS_IOC_SNAP_CREATE } },
		{ "btrfs-snapshot-2", SYS_ioctl, { -1, BTRFS_IOC_SNAP_CREATE_V2 } },
		{ "btrfs-delete", SYS_ioctl, { -1, BTRFS_IOC_SNAP_DESTROY_V2 } },
		{ "other-ioctl", SYS_ioctl, { -1, FIONREAD } },
		{ "keyctl", SYS_keyctl, { -1 } },
		{ "add_key", SYS_add_key },
		{ "request_key", SYS_request_key },
		{ "io_uring", SYS_io_uring_setup },
		{ "bpf", SYS_bpf, { -1 } },
		{ "perf", SYS_perf_event_open },
		{ "userfaultfd", SYS_userfaultfd, { -1 } },
		{ "syslog", SYS_syslog, { -1 } },
		{ "vsock", SYS_socket, { AF_VSOCK, -1 } },
		{ "smc", SYS_socket, { AF_INET, -1, SMC_PROTOCOL } },
		{ "inet", SYS_socket, { AF_INET, SOCK_STREAM } },
		{ "chmod-plain", SYS_fchmodat, { AT_FDCWD, (long)"victim", 0755 } },
		{ "chmod-setuid", SYS_fchmodat, { AT_FDCWD, (long)"victim", 04755 } },
		{ "chmod-setgid", SYS_fchmodat, { AT_FDCWD, (long)"victim", 02755 } },
		{ "fchmod", SYS_fchmod, { -1, 04755 } },
		{ "fchmodat2", SYS_fchmodat2, { AT_FDCWD, (long)"victim", 04755 } },
		{ "openat", SYS_openat, { AT_FDCWD, (long)"opened", NEW_FILE, 04755 } },
		{ "tmpfile", SYS_openat, { AT_FDCWD, (long)".", O_TMPFILE | O_WRONLY, 04755 } },
		{ "openat2", SYS_openat2, { AT_FDCWD, (long)"opened2", (long)&how, sizeof(how) } },
		{ "mknodat", SYS_mknodat, { AT_FDCWD, (long)"node", S_IFREG | 04755 } },
#ifdef __x86_64__
		{ "old-chmod", SYS_chmod, { (long)"victim", 04755 } },
		{ "old-creat", SYS_creat, { (long)"created", 04755 } },
		{ "old-mknod", SYS_mknod, { (long)"old-node", S_IFREG | 04755 } },
		{ "old-open", SYS_open, { (long)"old-opened", NEW_FILE, 04755 } },
#endif
		{ "tiocsetd", SYS_ioctl, { -1, TIOCSETD } },
		{ "bcachefs-snapshot", SYS_ioctl, { -1, BCACHEFS_SUBVOLUME(16, 32) } },
		{ "bcachefs-snapshot-2", SYS_ioctl, { -1, BCACHEFS_SUBVOLUME(29, 48) } },
		{ "tipc-pair", SYS_socketpair, { AF_TIPC, -1 } },
		{ "io_uring_enter", SYS_io_uring_enter, { -1 } },
		{ "io_uring_register", SYS_io_uring_register, { -1 } },
		{ "stream-pair", SYS_socketpair, { AF_UNIX, SOCK_STREAM, 0, (long)pair } },
		{ "datagram-pair", SYS_socketpair, { AF_UNIX, SOCK_DGRAM, 0, (long)pair } },
		{ "inet6", SYS_socket, { AF_INET6, -1 } },
		{ "netlink", SYS_socket, { AF_NETLINK, SOCK_RAW } },
		{ "truncating", SYS_openat, { -1, (long)"victim", O_RDONLY | O_TRUNC } },
		{ "set-owner", SYS_fcntl, { -1, F_SETOWN } },
		{ "set-owner-ex", SYS_fcntl, { -1, F_SETOWN_EX } },
		{ "set-owner-ioctl", SYS_ioctl, { -1, FIOSETOWN } },
		{ "process", SYS_clone, { CLONE_SIGHAND } },
		{ "tgkill", SYS_tgkill, { -1, -1 } },
		{ "own-limits", SYS_prlimit64, { 0, RLIMIT_CORE, 0, (long)&limit } },
		{ "other-limits", SYS_prlimit64, { -1 } },
		{ "dumpable", SYS_prctl, { PR_SET_DUMPABLE, 1 } },
		{ "inotify", SYS_inotify_init1 },
		{ "look",
		  SYS_newfstatat,
		  { AT_FDCWD, (long)"shut/file", (long)&(struct stat){ 0 } } },
	};

	if (sbx_equal(name, "i386"))
		return foreign_getpid();
	for (size_t i = 0; i < SBX_COUNT(calls); i++) {
		const long *with = calls[i].arguments;

		if (sbx_equal(name, calls[i].name))
			return syscall(calls[i].number, with[0], with[1], with[2], with[3], 0L, 0L);
	}
	sbx_bug("no such call");
}

int main(int argc, char **argv)
{
	if (argc > 1 && *argv[1] == '-') {
		struct sbx_daemon_rights rights = { .watches = sbx_equal(*++argv, "--watcher") };
		struct sbx_error err;

		if (sbx_confine_daemon(&rights, &err) < 0) {
			puts(err.message);
			return SBX_EXIT_ERROR;
		}
	}
	while (*++argv)
		printf("%s %s\n", *argv, try_call(*argv) < 0 ? strerrorname_np(errno) : "ok");
	return 0;
}
