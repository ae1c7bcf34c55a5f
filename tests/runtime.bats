#!/usr/bin/env bats
# sbx-runtime-native and sbx-init by themselves, and the confinement of daemons.
# shellcheck disable=SC2016,SC2154 # scripts expand inside; bats sets $stderr

load helpers/common
load helpers/plan

setup() {
	plan_setup
}

# Runs a command that leaves the file "ran", while strace injects a fault.
planned_with_fault() {
	strace -f -o /dev/null -e "trace=${1%%:*}" -e "inject=$1" \
		"$BUILD/tests/run-plan" "$PLAN" sh -c "touch $APP/ran && ${2:-true}"
}

@test "each kind of mount shows what it should, and only writable ones change the host" {
	mkdir ../docs ../store keys
	echo doc >../docs/a
	echo stored >../store/a
	echo secret | tee .env >keys/id
	plan "$(mount_of read_only /docs "$HOME/docs")" "$(mount_of hide "$APP/.env")" \
		"$(mount_of hide "$APP/keys")" "$(mount_of text /etc/motd '' '"text":"hi%0A"')" \
		"$(mount_of layer /store "$HOME/store" "\"layer\":\"$HOME/layers/one\"")"
	run -0 --separate-stderr planned 'cat /docs/a .env /etc/motd; ls keys; echo new >made
		echo more >>/store/a; for f in /docs/a .env keys/x /etc/motd /x; do touch $f; done 2>&1 |
		grep -cE "Read-only|denied"'
	assert_equal "$output" $'doc\nhi\n5'
	assert_equal "$(cat made ../store/a .env)" $'new\nstored\nsecret'
	run -0 --separate-stderr planned 'cat /store/a'
	assert_equal "$output" $'stored\nmore'
}

@test "at one target the later mount wins" {
	plan "$(mount_of text /etc/hosts '' '"text":"first"')" \
		"$(mount_of text /etc/hosts '' '"text":"second"')"
	run -0 --separate-stderr planned 'cat /etc/hosts'
	assert_equal "$output" second
}

@test "a hidden scaffold shows only the mounts below it, and is read-only" {
	mkdir -p vault/a/open vault/shut
	plan "$(mount_of hide "$APP/vault" '' '"scaffold":true')" \
		"$(mount_of writable "$APP/vault/a/open" "$PROJECT/vault/a/open")"
	run -1 --separate-stderr planned 'ls vault; touch vault/a/open/made vault/made'
	assert_equal "$output" $'a\ntouch: cannot touch \'vault/made\': Read-only file system'
	assert_equal "$(find vault -name made)" vault/a/open/made
}

@test "a read-only mount is so all the way down" {
	mkdir -p ../docs/below
	plan "$(mount_of read_only /docs "$HOME/docs")"
	run -1 unshare -rm sh -c 'mount -t tmpfs none ../docs/below && touch ../docs/below/control &&
		"$0" "$1" touch /docs/below/control' "$BUILD/tests/run-plan" "$PLAN"
	assert_contains "$output" "'/docs/below/control': Read-only file system"
}

@test "only an optional mount may be missing, and no mount point is made in the project" {
	plan "$(mount_of read_only /gone "$HOME/gone" '"optional":true')" \
		"$(mount_of hide "$APP/gone" '' '"optional":true')"
	run -0 planned 'test ! -e /gone'
	plan "$(mount_of read_only /gone "$HOME/gone")"
	run -1 planned true
	assert_contains "$output" "$HOME/gone: No such file"
	plan "$(mount_of scratch "$APP/new/folder")"
	run -1 planned true
	assert_contains "$output" "cannot mount on $APP/new/folder"
	assert_equal "$(ls -A)" ""
}

@test "no link is followed to a source or a target" {
	mkdir real
	ln -s real link
	plan "$(mount_of read_only /docs "$PROJECT/real")" "$(mount_of scratch "$APP/real")"
	run -0 planned true
	plan "$(mount_of read_only /docs "$PROJECT/link")"
	run -1 planned true
	assert_contains "$output" bad_source
	plan "$(mount_of scratch "$APP/link")"
	run -1 planned true
	assert_contains "$output" bad_target
}

@test "paths that are not plain are refused" {
	for target in / relative /a/../b /a//b; do
		plan "$(mount_of scratch "$target")"
		run -1 planned true
		assert_contains "$output" "needs a target"
	done
}

@test "what is planted in the home neither redirects a mount nor blocks the start" {
	mkdir ../elsewhere
	echo here >marker
	plan "$(mount_of text /home/me/.config/tool.json '' '"text":"ours"')" \
		"$(mount_of link /home/me/tool /usr/bin/true)"
	for plant in "ln -s $HOME/elsewhere src" 'ln -s /tmp src' 'mkfifo src' 'echo mine >src' \
		'mkdir -p src/app .config/tool.json/x tool; chmod 0 src .config .' \
		"mkdir .config; ln -s $HOME/elsewhere/x .config/tool.json; ln -s /usr/bin/false tool"; do
		rm -rf "${INNER_HOME:?}"/{src,.config,tool}
		(cd "$INNER_HOME" && eval "$plant")
		run -0 --separate-stderr planned '/home/me/tool && cat marker /home/me/.config/tool.json'
		assert_equal "$output" $'here\nours'
	done
	assert_equal "$(ls -A ../elsewhere)" ""
	assert_equal "$(find "$INNER_HOME" -type f -name 'src.moved-*' -exec cat {} +)" mine
}

@test "20,000 files can be hidden" {
	seq 20000 | xargs touch
	echo secret | tee 1 20000 >shown
	plan "$(seq -s, -f "$(mount_of hide "$APP/%g")" 20000)"
	run -0 --separate-stderr planned 'grep -l secret 1 20000 shown'
	assert_equal "$output" shown
}

@test "a file is hidden however deep it lies" {
	name=$(printf '%0200d' 0)
	path=$APP
	for _ in {1..45}; do
		mkdir "$name"
		cd "$name"
		path+=/$name
	done
	echo secret | tee .env >shown
	cd "$PROJECT"
	plan "$(mount_of hide "$path/.env")"
	run -0 --separate-stderr planned 'find . -type f -size +0 -printf %f'
	assert_equal "$output" shown
}

@test "mount hides files in a running sandbox, and names those that were in sight" {
	echo secret | tee old new >shown
	plan "$(mount_of hide "$APP/old")"
	echo "{\"mounts\":[$(mount_of hide "$APP/old"),$(mount_of hide "$APP/new")]}" >../more.json
	run -0 --separate-stderr "$BUILD/tests/run-plan" "$PLAN" --then ../more.json \
		grep -rl secret "$APP"
	assert_equal "$output" "$APP/shown"
	assert_contains "$stderr" "{\"mounts\":[$(mount_of hide "$APP/new")]}"
}

@test "the folders above a cover stay in place, and files still move in and out of them" {
	mkdir -p first/deep later free
	echo secret | tee first/deep/.env >later/.env
	plan "$(mount_of hide "$APP/first/deep/.env")"
	echo "{\"mounts\":[$(mount_of hide "$APP/later/.env")]}" >../more.json
	run -0 --separate-stderr "$BUILD/tests/run-plan" "$PLAN" --then ../more.json sh -c "cd $APP
		for folder in first/deep first later free /home/me/src; do mv \$folder \$folder-2; done 2>&1 | grep -c busy
		touch file && ln file first/deep && ! chmod 700 /sys/.pins && ! ls /sys/.pins/shelf"
	assert_equal "${lines[0]}" 4
	assert_equal "$(echo *)" "file first free-2 later"
}

@test "uid 0 of a user namespace is an ordinary user" {
	run -0 --separate-stderr unshare -r "$BUILD/tests/run-plan" "$PLAN" \
		sh -c "id -u; touch $APP/made"
	assert_equal "$output" 1000
	test -O made
}

@test "the command does not start if any wall cannot be built" {
	need_landlock
	for call in unshare mount fsopen fsconfig fsmount open_tree move_mount mount_setattr pivot_root \
		umount2 sethostname setsid close_range prctl execveat seccomp sendto bind \
		landlock_create_ruleset landlock_add_rule landlock_restrict_self; do
		run ! planned_with_fault "$call:error=EIO"
		assert_contains "$output" "Input/output error"
		[[ ! -e ran ]] || fail "it ran without $call"
	done
	run -0 planned_with_fault acct:error=EIO
	test -e ran
}

@test "a missing kernel feature is named as unsupported, with a fix" {
	for fault in unshare:error=EPERM unshare:error=ENOSPC fsopen:error=ENOSYS seccomp:error=EINVAL; do
		run -3 planned_with_fault "$fault"
		assert_contains "$output" '"code":"unsupported"'
		assert_contains "$output" '"hint":"'
	done
}

@test "without Landlock, or with its first version, it starts, warns, and renames work" {
	for fault in error=ENOSYS retval=1; do
		run -0 planned_with_fault "landlock_create_ruleset:$fault" \
			'mkdir /tmp/a; touch /tmp/b; ln /tmp/b /tmp/a'
		assert_contains "$output" "it needs Landlock"
		refute_contains "$output" '"landlock"'
	done
}

@test "without nftables it starts, warns, and connections fail at once" {
	run -1 planned_with_fault sendto:error=EOPNOTSUPP:when=1 'bash -c ": </dev/tcp/203.0.113.9/80"'
	assert_contains "$output" "programs that ignore the proxy variables have no network"
	assert_contains "$output" "Network is unreachable"
}

@test "Landlock stops a write that a read-only mount lets through" {
	need_landlock
	mkdir ../docs
	mkfifo ../docs/pipe
	plan "$(mount_of read_only /docs "$HOME/docs")"
	run -0 planned_with_fault landlock_create_ruleset:error=ENOSYS 'true 1<>/docs/pipe'
	run ! planned 'true 1<>/docs/pipe'
	assert_contains "$output" "Permission denied"
}

@test "a recent Landlock closes the host's sockets that no cover hides" {
	((LANDLOCK_ABI >= 9)) || skip "this kernel has no Landlock ABI 9"
	client="python3 -c 'import socket as s; s.socket(s.AF_UNIX, s.SOCK_DGRAM).connect(\"late\")'"
	run -1 python3 -c 'import socket as s, subprocess, sys
server = s.socket(s.AF_UNIX, s.SOCK_DGRAM); server.bind("late")
subprocess.run(sys.argv[1], shell=True, check=True); print("outside works", flush=True)
sys.exit(subprocess.call(sys.argv[2:]))' "$client" "$BUILD/tests/run-plan" "$PLAN" sh -c "cd $APP && $client"
	assert_contains "$output" "outside works"
	assert_contains "$output" "Permission denied"
}

@test "what a terminal's process leaves in the background outlives the terminal" {
	run -0 --separate-stderr "$BUILD/tests/run-plan" "$PLAN" --terminal \
		'(until [ -e /tmp/go ]; do :; done; touch /tmp/alive) & echo >/dev/tty && test -O $(tty)' \
		timeout 30 sh -c 'touch /tmp/go; until [ -e /tmp/alive ]; do :; done'
	assert_equal "$output" "exited 0"
}

@test "a stop is reported, and closing the channel hangs up on the stopped process" {
	run -0 --separate-stderr "$BUILD/tests/run-plan" "$PLAN" --terminal \
		'trap "touch /tmp/hung-up; exit" HUP; kill -TSTP 0; while :; do :; done' \
		timeout 30 sh -c 'until [ -e /tmp/hung-up ]; do :; done'
	assert_equal "$output" "stopped 148"
}

@test "sbx-init refuses to run as anything but a first process" {
	run -2 "$BUILD/libexec/sandbox/sbx-init"
	assert_contains "$output" "only a runtime can start this"
}

@test "a confined daemon keeps what it was granted and nothing else" {
	need_landlock
	mkdir granted
	touch other
	run -0 "$BUILD/tests/try-daemon" free granted
	refute_contains "$output" =no
	refused='read=no write=no chmod=no unix=no signal=no exec=no'
	run -0 "$BUILD/tests/try-daemon" online granted
	assert_equal "$output" "resolve=yes granted=yes internet=yes $refused"
	run -0 "$BUILD/tests/try-daemon" offline granted
	assert_contains "$output" "granted=yes internet=no $refused"
}

@test "the command does not start without its walls" {
	for call in unshare pivot_root seccomp; do
		run ! strace -f -o /dev/null -e "trace=$call" -e "inject=$call:error=EIO" \
			sandbox run -- touch ran
		assert_contains "$output" "Input/output error"
		test ! -e ran
	done
	run -3 strace -f -o /dev/null -e trace=unshare -e inject=unshare:error=EPERM \
		sandbox run -- touch ran
	assert_contains "$output" "cannot create the sandbox's namespaces"
	sandbox run -- touch ran
	test -e ran
}

@test "gdb works on one's own children" {
	run -0 sandbox run -- gdb -nx -batch -ex run /bin/true
	assert_contains "$output" "exited normally"
}
