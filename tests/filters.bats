#!/usr/bin/env bats
# Single rules of the seccomp filters. They are data, so line coverage says nothing of them.

load helpers/common
load helpers/plan
load helpers/calls

setup() {
	plan_setup
}

@test "a sandbox loads no line discipline, makes no bcachefs snapshot, and has no odd socket pair" {
	refused_by in_sandbox EPERM tiocsetd bcachefs-snapshot bcachefs-snapshot-2
	refused_by in_sandbox EAFNOSUPPORT tipc-pair
	run -0 --separate-stderr in_sandbox stream-pair datagram-pair netlink
	assert_equal "${lines[*]}" 'stream-pair ok datagram-pair ok netlink ok'
}

@test "a sandbox cannot work a ring that it was handed" {
	[[ $("$BUILD/tests/try-call" io_uring) != *ENOSYS ]] || skip "this kernel has no io_uring"
	refused_by in_sandbox ENOSYS io_uring_enter io_uring_register
}

@test "a daemon has no socket that reaches out, and truncates no file" {
	refused_by in_daemon EACCES inet inet6 netlink datagram-pair truncating
	refused_by in_daemon EAFNOSUPPORT vsock
	assert_equal "$(in_daemon stream-pair)" 'stream-pair ok'
}

@test "a daemon starts no process, touches no other, and cannot have its memory dumped" {
	refused_by in_daemon EPERM set-owner set-owner-ex
	refused_by in_daemon ENOSYS set-owner-ioctl tiocsti process clone3 tgkill other-limits dumpable
	assert_equal "$(in_daemon own-limits other-ioctl | xargs)" 'own-limits ok other-ioctl EBADF'
}

@test "only a daemon that watches has inotify" {
	refused_by in_daemon ENOSYS inotify
	refute_contains "$(in_watcher inotify)" ENOSYS
}

@test "a daemon whose confinement fails at any step is told so" {
	with_fault() { strace -o ~/calls -e "inject=$1:error=EIO" "$BUILD/tests/try-call" --daemon stream-pair; }
	stops_at() {
		run -1 with_fault "$1"
		assert_equal "$output" "cannot $2: Input/output error"
	}
	run -0 with_fault acct
	assert_equal "$output" 'stream-pair ok'
	need_landlock
	grep -q '^prctl(PR_SET_DUMPABLE, \(0\|SUID_DUMP_DISABLE\))' ~/calls
	stops_at landlock_create_ruleset:when=1 "ask for Landlock's version"
	stops_at landlock_create_ruleset:when=2 'create a Landlock ruleset'
	stops_at landlock_restrict_self 'enforce the Landlock rules'
	stops_at capset 'give up privilege'
	stops_at seccomp 'install the seccomp filter'
}
