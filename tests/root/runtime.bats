#!/usr/bin/env bats
# The native runtime when the machine's root starts it.
# shellcheck disable=SC2016 # scripts expand inside

load ../helpers/common
load ../helpers/plan

OWNER=61235:61236

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	plan_setup
}

@test "a file that only root may read stays closed, unless its mount is owned" {
	mkdir -m 755 ../system
	(umask 077 && echo secret >../system/key)
	chmod 700 "$HOME"
	plan "$(mount_of read_only /system "$HOME/system")" \
		"$(mount_of read_only /tools "$HOME/system" '"owned":true')"
	run -0 --separate-stderr planned 'id -u; id -G; cat /tools/key'
	assert_equal "$output" $'1000\n1000\nsecret'
	run -1 planned 'cat /system/key'
	assert_contains "$output" "Permission denied"
}

@test "the uid on the host belongs to no account" {
	mkdir -m 777 ../open
	plan "$(mount_of writable /open "$HOME/open")"
	run -0 planned 'touch /open/made'
	assert_equal "$(stat -c %U:%G ../open/made)" UNKNOWN:UNKNOWN
}

@test "new files belong to the project's owner, whoever that is" {
	run -0 planned 'touch roots'
	assert_equal "$(stat -c %u:%g roots)" 0:0
	echo old >other-group
	chown "$OWNER" .
	chown "${OWNER%:*}:0" other-group
	run -0 planned 'touch theirs /home/me/own && echo new >>other-group && rm -f roots'
	assert_equal "$(stat -c %u:%g theirs "$INNER_HOME/own")" "$OWNER"$'\n0:0'
}

@test "no setuid or setgid file can be left behind" {
	calls=(chmod-setuid chmod-setgid fchmod fchmodat2 openat tmpfile mknodat)
	cp "$BUILD/tests/try-call" .
	touch victim
	run -0 --separate-stderr planned "./try-call chmod-plain openat2 ${calls[*]}"
	assert_equal "$output" "$(printf 'chmod-plain ok\nopenat2 ENOSYS\n' &&
		printf '%s EPERM\n' "${calls[@]}")"
	assert_equal "$(find . -perm /6000)" ""
	run -0 ./try-call openat2 "${calls[@]}"
	refute_contains "$output" EPERM
	assert_equal "$(find . -perm /6000 | wc -l)" 4
}

@test "the filter refuses calls that settings may or may not close to other users" {
	calls=(bpf perf userfaultfd syslog)
	cp "$BUILD/tests/try-call" .
	run -0 ./try-call "${calls[@]}"
	refute_contains "$output" EPERM
	run -0 --separate-stderr planned "./try-call ${calls[*]}"
	assert_equal "$output" "$(printf '%s EPERM\n' "${calls[@]}")"
}

need_idmapped_layers() {
	printf '%s\n' 5.19 "$(uname -r)" | sort -CV || skip "root has no layers before Linux 5.19"
}

@test "layers and later mounts work on another user's files" {
	need_idmapped_layers
	mkdir store
	echo secret | tee .env >store/a
	chown -R "$OWNER" .
	chmod -R go= .
	plan "$(mount_of layer "$APP/store" "$PROJECT/store" "\"owned\":true,\"layer\":\"$HOME/layer\"")"
	echo "{\"mounts\":[$(mount_of hide "$APP/.env")]}" >../more.json
	run -0 --separate-stderr "$BUILD/tests/run-plan" "$PLAN" --then ../more.json \
		sh -c "cd $APP && echo more >>store/a && cat .env store/a"
	assert_equal "$output" $'secret\nmore'
	assert_equal "$(cat store/a)" secret
}

@test "a layer that the kernel refuses, as it does root's before Linux 5.19, needs a copy" {
	need_idmapped_layers
	mkdir store
	plan "$(mount_of layer "$APP/store" "$PROJECT/store" "\"owned\":true,\"layer\":\"$HOME/layer\"")"
	strace -f -o ~/calls -e trace=fsopen "$BUILD/tests/run-plan" "$PLAN" true
	runtime=$(awk '/"overlay"/ { print $1 }' ~/calls)
	run -1 strace -f -o /dev/null -e trace=fsopen \
		-e "inject=fsopen:error=EINVAL:when=$(grep -c "^$runtime *fsopen" ~/calls)" \
		"$BUILD/tests/run-plan" "$PLAN" true
	assert_contains "$output" '"code":"needs_copy"'
}

@test "a project that cannot be idmapped needs a copy" {
	run -1 unshare -m sh -c 'mount -t ramfs none "$PROJECT" && "$0" "$1" true' \
		"$BUILD/tests/run-plan" "$PLAN"
	assert_contains "$output" '"code":"needs_copy"'
	assert_contains "$output" "$PROJECT"
}

@test "root in a namespace with no other uid is refused, whatever number it shows" {
	for uid in 0 1000; do
		run -3 unshare --map-user="$uid" --map-group="$uid" "$BUILD/tests/run-plan" "$PLAN" true
		assert_contains "$output" "no uid to spare"
	done
}

@test "the command does not start if root's rights cannot be given up" {
	for call in setfsuid setgroups setns setresgid setresuid; do
		run ! strace -f -o /dev/null -e "trace=$call" -e "inject=$call:error=EIO" \
			"$BUILD/tests/run-plan" "$PLAN" touch "$APP/ran"
		assert_contains "$output" '{"error":'
		[[ ! -e ran ]] || fail "it ran without $call"
	done
	run -0 planned 'touch ran'
}

@test "an ordinary user's sandbox starts whatever access times the host's /proc keeps" {
	echo '{"hostname":"box","home":"/"}' >plan.json
	for flag in noatime strictatime nodiratime; do
		run -1 unshare -m sh -c 'mount -o "remount,bind,$0" /proc && exec "$@"' "$flag" \
			setpriv --reuid 61235 --regid 61235 --clear-groups \
			"$BUILD/tests/run-plan" plan.json true
		assert_contains "$output" "true: command not found in the sandbox"
	done
}
