#!/usr/bin/env bats
# What is left of root's rights in a sandbox and in a daemon.
# shellcheck disable=SC2016 # scripts expand inside

load ../helpers/common
load ../helpers/plan
load ../helpers/calls

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	plan_setup
}

@test "the older calls make no setuid file either" {
	[[ $(uname -m) == x86_64 ]] || skip "only x86-64 has them"
	touch victim
	refused_by in_sandbox EPERM old-{chmod,creat,mknod,open}
	assert_equal "$(find . -perm /6000 | wc -l)" 4
}

@test "root's daemon looks into another user's closed folder only if it watches" {
	install -d -m 700 -o 61235 shut
	touch shut/file
	refused_by in_daemon EACCES look
	assert_equal "$(in_watcher look)" 'look ok'
}

@test "the uid on the host passes over those that an account or a group has" {
	mkdir -m 777 ../open
	plan "$(mount_of writable /open "$HOME/open")"
	echo taken:x:2100000000:1::/: >../passwd
	echo taken:x:2100000001: >../group
	run -0 planned 'touch /open/first'
	run -0 unshare -m sh -c 'mount --bind ../passwd /etc/passwd && mount --bind ../group /etc/group &&
		"$0" "$1" touch /open/second' "$BUILD/tests/run-plan" "$PLAN"
	assert_equal "$(stat -c %u:%g ../open/{first,second} | xargs)" '2100000000:2100000000 2100000002:2100000002'
}

@test "a folder of ours that is given to the sandbox takes nothing along that its links lead to" {
	mkdir -p "$STATE" ../outside
	touch ../outside/file
	plan "$(mount_of writable /given "$STATE/own" '"owned":true')"
	run -0 --separate-stderr unshare -m sh -ec 'mount -t ramfs none "$STATE"; mkdir -p "$STATE/own/deep"
		cd "$STATE/own"; touch deep/file; ln -s ~/outside ~/outside/file .
		"$0" "$1" touch /given/deep/file; stat -c %u . deep/file file outside | uniq' "$BUILD/tests/run-plan" "$PLAN"
	assert_equal "$output" 2100000000
	assert_equal "$(find ../outside ! -user 0)" ''
}

@test "a read-only folder that cannot be idmapped shows only what everybody may read" {
	mkdir ../tools
	plan "$(mount_of read_only /tools "$HOME/tools" '"owned":true')"
	run -1 unshare -m sh -ec 'mount -t ramfs none ~/tools; cd ~/tools; echo open >open; install -m 600 open shut
		"$0" "$1" sh -c "cat /tools/open /tools/shut 2>&1"' "$BUILD/tests/run-plan" "$PLAN"
	assert_equal "${lines[*]:1}" 'open cat: /tools/shut: Permission denied'
}
