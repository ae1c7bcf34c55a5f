#include "confine/daemon.h"

#include "confine/filter.h"
#include "confine/landlock.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#define OPEN_TO_CHANGE (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)
#define SOCKET_TYPE_BITS 0xf

// clang-format off
/* Calls that touch only the process itself and the descriptors that it holds. */
static const int harmless[] = {
	SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_splice, SYS_lseek,
	SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fcntl, SYS_ftruncate, SYS_fsync,
	SYS_fdatasync, SYS_getdents64, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat,
	SYS_faccessat2, SYS_readlinkat, SYS_openat,

	SYS_accept, SYS_accept4, SYS_bind, SYS_connect, SYS_shutdown, SYS_getsockname,
	SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_sendto, SYS_sendmsg, SYS_sendmmsg,
	SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg,

	SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
	SYS_timerfd_create, SYS_timerfd_settime, SYS_signalfd4,

	SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,

	SYS_futex, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
	SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
	SYS_exit, SYS_exit_group,

	SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
	SYS_getrandom, SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
	SYS_uname, SYS_sysinfo,
#ifdef __x86_64__
	SYS_poll, SYS_select, SYS_epoll_wait, SYS_pipe, SYS_dup2, SYS_access, SYS_readlink, SYS_time,
#endif
};
// clang-format on

static int filter_calls(const struct sbx_daemon_rights *rights, struct sbx_error *err)
{
	const uint32_t self = getpid();
	const int watching = rights->watches ? SBX_FILTER_ALLOW : ENOSYS;
	const int internet = rights->network ? SBX_FILTER_ALLOW : EACCES;
	const struct sbx_filter_rule guarded[] = {
		{ SYS_openat, EACCES, { SBX_ARG_HAS_ANY(2, OPEN_TO_CHANGE) } },
		{ SYS_inotify_init1, watching },
		{ SYS_inotify_add_watch, watching },
		{ SYS_socket, internet, { SBX_ARG_IS(0, AF_INET) } },
		{ SYS_socket, internet, { SBX_ARG_IS(0, AF_INET6) } },
		/* For the machine's own addresses; without privilege it changes nothing. */
		{ SYS_socket,
		  internet,
		  { SBX_ARG_IS(0, AF_NETLINK), SBX_ARG_IS(2, NETLINK_ROUTE) } },
		{ SYS_socket, EAFNOSUPPORT },
		/* One of a pair of datagram sockets could send to any named socket. */
		{ SYS_socketpair, EACCES, { SBX_ARG_HAS_ANY(1, SOCKET_TYPE_BITS & ~SOCK_STREAM) } },
		{ SYS_socketpair, SBX_FILTER_ALLOW, { SBX_ARG_IS(0, AF_UNIX) } },
		{ SYS_clone, SBX_FILTER_ALLOW, { SBX_ARG_HAS_ANY(0, CLONE_THREAD) } },
		{ SYS_kill, SBX_FILTER_ALLOW, { SBX_ARG_IS(0, self) } },
		{ SYS_tgkill, SBX_FILTER_ALLOW, { SBX_ARG_IS(0, self) } },
		/* A descriptor's owner gets its signals. */
		{ SYS_fcntl, EPERM, { SBX_ARG_IS(1, F_SETOWN) } },
		{ SYS_fcntl, EPERM, { SBX_ARG_IS(1, F_SETOWN_EX) } },
		{ SYS_prlimit64, SBX_FILTER_ALLOW, { SBX_ARG_IS(0, 0) } },
		{ SYS_prctl, SBX_FILTER_ALLOW, { SBX_ARG_IS(0, PR_SET_NAME) } },
		{ SYS_ioctl, SBX_FILTER_ALLOW, { SBX_ARG_IS(1, FIONREAD) } },
		{ SYS_ioctl, SBX_FILTER_ALLOW, { SBX_ARG_IS(1, FIONBIO) } },
		{ SYS_ioctl, SBX_FILTER_ALLOW, { SBX_ARG_IS(1, SIOCOUTQ) } },
	};
	struct sbx_filter_rule rules[SBX_COUNT(guarded) + SBX_COUNT(harmless)] = { 0 };

	memcpy(rules, guarded, sizeof(guarded));
	for (size_t i = 0; i < SBX_COUNT(harmless); i++)
		rules[SBX_COUNT(guarded) + i].call = harmless[i];
	/* ENOSYS makes libc fall back from a newer call, such as clone3, to one that is listed. */
	return sbx_filter_install(rules, SBX_COUNT(rules), ENOSYS, err);
}

static int limit_files(const struct sbx_strings *readable, struct sbx_error *err)
{
	SBX_AUTO(sbx_landlock) landlock = { .ruleset = -1 };

	if (sbx_landlock_open(&landlock, 1, err) < 0)
		return -1;
	SBX_EACH(path, readable) {
		SBX_AUTO_FD int file = open(*path, O_PATH | O_CLOEXEC);

		/* A fault that passes would otherwise shut the daemon out for good. */
		if (file < 0 && !sbx_errno_is_absence(errno))
			return sbx_fail_errno(err, "open %s", *path);
		if (file >= 0 && sbx_landlock_grant(&landlock, file, SBX_LANDLOCK_READ, err) < 0)
			return sbx_prefix(err, "%s", *path);
	}
	return landlock.ruleset < 0 ? 0 : sbx_landlock_enforce(landlock.ruleset, err);
}

static int drop_privilege(const struct sbx_daemon_rights *rights, struct sbx_error *err)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = { 0 }, held[SBX_COUNT(kept)];

	if (rights->watches && syscall(SYS_capget, &header, held) == 0)
		kept->permitted = kept->effective =
			held->effective & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
	/* A core dump would put credentials on the disk. */
	if (syscall(SYS_capset, &header, kept) < 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
		return sbx_fail_errno(err, "give up privilege");
	return 0;
}

int sbx_confine_daemon(const struct sbx_daemon_rights *rights, struct sbx_error *err)
{
	if (limit_files(&rights->read, err) < 0 || drop_privilege(rights, err) < 0)
		return -1;
	return filter_calls(rights, err);
}
