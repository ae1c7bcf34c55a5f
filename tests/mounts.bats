#!/usr/bin/env bats
# The native runtime's covers, its verb `mount`, and the requests and faults that stop it.
# shellcheck disable=SC2016,SC2154 # scripts expand inside; bats sets $stderr

load helpers/common
load helpers/plan

setup() {
	plan_setup
}

# request MEMBERS MOUNT... writes one for the verb `mount`.
request() {
	local IFS=,
	echo "{${1:+$1,}\"mounts\":[${*:2}]}" >../more.json
}

# Sends it, behind any words given, and prints the project's files in which the secret then shows.
in_sight() {
	"$@" "$BUILD/tests/run-plan" "$PLAN" --then ../more.json sh -c "cd $APP; grep -rl secret | sort | xargs"
}

hide() {
	mount_of hide "$APP/$1" '' "${2:-}"
}

made() {
	jq -r --arg app "$APP/" '.mounts // empty | map(.target | ltrimstr($app)) | join(" ")' <<<"$stderr"
}

amend_plan() {
	local whole
	whole=$(<"$PLAN")
	jq "$@" <<<"$whole" >"$PLAN"
}

# stops_at CALL PATTERN MESSAGE [ERRNO]: no command runs if the first call that matches fails.
stops_at() {
	local nth traced=(strace -f -o ~/calls -e "trace=$1") command=("$BUILD/tests/run-plan" "$PLAN" touch "$APP/ran")
	run -0 "${traced[@]}" "${command[@]}"
	rm ran
	nth=$(awk -v call="$1(" -v pattern="$2" 'index($2, call) == 1 && ++n[$1] && $0 ~ pattern { print n[$1]; exit }' ~/calls)
	run -1 "${traced[@]}" -e "inject=$1:error=${4:-EIO}:when=$nth" "${command[@]}"
	assert_contains "$output" "$3"
	test ! -e ran
}

@test "a read-only folder in memory is hidden, though it has the mode of a cover" {
	mkdir keys
	in_memory=(unshare -rm sh -c 'mount -t tmpfs -o mode=555 none keys && echo secret >keys/id &&
		mount -o remount,bind,ro keys && exec "$@"' sh)
	((EUID != 0)) || in_memory[1]=-m
	request ''
	run -0 --separate-stderr in_sight "${in_memory[@]}"
	assert_equal "$output" keys/id
	request '' "$(hide keys)"
	run -0 --separate-stderr in_sight "${in_memory[@]}"
	assert_equal "$output" ''
	request ''
	plan "$(hide keys)"
	run -0 --separate-stderr in_sight "${in_memory[@]}"
	assert_equal "$output" ''
}

@test "a folder that is hidden already gets no second cover" {
	mkdir old new
	plan "$(hide old)"
	request '' "$(hide old)" "$(hide new)"
	run -0 --separate-stderr in_sight
	assert_equal "$(made)" new
}

@test "one mount that fails is reported, and leaves none of the others unmade" {
	echo secret | tee a z >shown
	request '' "$(hide a)" "$(hide missing)" "$(hide z)"
	run -0 --separate-stderr in_sight
	assert_equal "$output" shown
	assert_contains "$stderr" "cannot hide $APP/missing: No such file"
}

@test "a running sandbox takes no link and no scaffold" {
	mkdir folder
	for mount in "$(mount_of link "$APP/folder" /usr)" "$(hide folder '"scaffold":true')"; do
		request '' "$mount"
		run -0 --separate-stderr in_sight
		assert_contains "$stderr" "a running sandbox takes no link or scaffold, as at $APP/folder"
	done
	request '' "$(hide folder)"
	run -0 --separate-stderr in_sight
	assert_equal "$(made)" folder
}

@test "only_bare covers what has no mount, with the topmost cover, and skips what is gone" {
	mkdir real
	ln -s real link
	echo secret | tee bare covered >real/file
	plan "$(hide covered '"text":"first"')"
	mounts=("$(mount_of read_only "$APP/bare" "$PROJECT/bare")" "$(hide bare)" "$(hide covered '"text":"secret"')")
	request '"only_bare":true' "${mounts[@]}" "$(hide gone)" "$(hide link/file)" "$(hide real/file/below)"
	run -0 --separate-stderr in_sight
	assert_equal "$(made): $output" 'bare: real/file'
	request '' "${mounts[@]}"
	run -0 --separate-stderr in_sight
	assert_equal "$(made): $output" 'bare bare covered: covered real/file'
}

@test "lift takes off the one cover that it names, and none that a link leads to" {
	mkdir real
	echo secret | tee asked other stacked >real/file
	ln -s other link
	ln -s real way
	plan "$(hide asked)" "$(hide other)" "$(hide real/file)" "$(hide stacked)" "$(hide stacked '"text":"top"')"
	request '"lift":true' "$(hide asked)" "$(hide stacked)" "$(hide link)" "$(hide gone)"
	run -0 --separate-stderr in_sight
	assert_equal "$(made): $output" 'asked stacked: asked'
	request '"lift":true' "$(hide way/file)"
	run -0 --separate-stderr in_sight
	assert_equal "$output" ''
	assert_contains "$stderr" "cannot uncover $APP/way/file: Not a directory"
}

# Its handle is to a child that still runs, or that has ended and awaits its parent, or is reaped.
mount_with_child() {
	python3 -c 'import os, subprocess, sys
state = sys.argv[1]
child = subprocess.Popen("cat", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
handle = os.pidfd_open(child.pid)
if state != "running":
    child.kill()
    os.waitid(os.P_PIDFD, handle, os.WEXITED | (os.WNOWAIT if state == "ended" else 0))
os.set_inheritable(os.dup(child.stdin.fileno()), True)
os.dup2(handle, 3)
os.set_inheritable(3, True)
os.execv(sys.argv[2], sys.argv[2:])' "$1" "$BUILD/libexec/sandbox/sbx-runtime-native" mount <../more.json
}

@test "mount says so when the sandbox has ended, and does nothing without a handle" {
	request '' "$(hide file)"
	run -1 mount_with_child reaped
	assert_contains "$output" '"code":"gone"'
	run -1 mount_with_child ended
	assert_contains "$output" '"code":"gone"'
	run -1 mount_with_child running
	assert_contains "$output" 'cannot join the sandbox'
	run -2 sh -c '"$0" mount <../more.json 3<&-' "$BUILD/libexec/sandbox/sbx-runtime-native"
	assert_contains "$output" "descriptor 3 must be sbx-init's pidfd"
}

@test "a source and a layer need plain paths too" {
	for source in '' relative "$HOME/../home"; do
		plan "$(mount_of read_only /docs "$source")"
		run -1 planned true
		assert_contains "$output" 'the mount on /docs needs a source'
		plan "$(mount_of layer /docs "$PROJECT" "${source:+\"layer\":\"$source\"}")"
		run -1 planned true
		assert_contains "$output" 'the mount on /docs needs a layer'
	done
	plan "$(mount_of layer /docs "$PROJECT" "\"layer\":\"$HOME/layer\"")"
	run -0 planned true
}

@test "a link replaces nothing of the project's" {
	echo mine >file
	plan "$(mount_of link "$APP/file" /usr)"
	run -1 planned true
	assert_contains "$output" "cannot mount on $APP/file: File exists"
	assert_equal "$(ls -A) $(<file)" 'file mine'
	echo old >"$INNER_HOME/file"
	plan "$(mount_of link /home/me/file /usr)"
	run -0 planned 'test -L /home/me/file'
	ln -sf /usr file
	plan "$(mount_of link "$APP/file" /usr)"
	run -0 planned true
}

@test "no host name adds a line or a name to /etc/hosts" {
	for name in '' 'box other' $'box\n10.0.0.1' 'box#'; do
		amend_plan --arg name "$name" '.hostname = $name'
		run -1 planned true
		assert_contains "$output" 'is no host name'
	done
	plan
	run -0 planned true
}

@test "no home or user name adds a line or a field to /etc/passwd" {
	account() { planned 'sed -n 2p /etc/passwd | cut -d: -f1,6-; wc -l </etc/passwd' 2>/dev/null | xargs; }
	! getent passwd "$EUID" || skip "needs a uid with no account, for USER to count"
	assert_equal "$(USER=me account)" 'me:/home/me:/bin/sh 3'
	for name in root me:x:0 $'me\nyou'; do
		assert_equal "$(USER=$name account)" 'sandbox:/home/me:/bin/sh 3'
	done
	for home in /home/a:b /home/a%0Ab; do
		amend_plan --arg home "$home" '.home = $home'
		assert_equal "$(USER=me account)" 'me:/:/bin/sh 3'
	done
}

@test "the command does not start without a cover, the pins above it, or a read-only root" {
	mkdir deep
	touch deep/.env
	plan "$(hide deep/.env)"
	stops_at mknodat hidden-file 'cannot make the covers for hidden files'
	stops_at move_mount "-$(stat -c %i deep)\"" "cannot keep $APP/deep in place: Input/output error"
	stops_at fchmodat sys/.pins "cannot enter the sandbox's root: Input/output error"
	stops_at mount_setattr 'AT_EMPTY_PATH, ' "cannot enter the sandbox's root: Input/output error"
}

@test "the command does not start if sbx-init stays open to tracing, or in the host's folder" {
	stops_at prctl PR_SET_DUMPABLE 'cannot protect sbx-init from tracing'
	stops_at chdir '"/"' "cannot enter the sandbox's root"
}

@test "the command does not start without a limit that the plan asks for" {
	amend_plan '. + {fixed_cores: true, scratch_bytes: 1048576}'
	stops_at seccomp 'len=[0-9][0-9]?,' 'cannot install the seccomp filter: Input/output error'
	stops_at fspick . 'cannot limit the size of /tmp'
}

@test "the size of the scratch folders bounds their empty files too" {
	run -0 planned 'cd /tmp && seq 300 | xargs touch'
	amend_plan '.scratch_bytes = 1048576'
	run -123 planned 'cd /tmp && seq 300 | xargs touch'
	assert_contains "$output" 'No space left on device'
}
