#!/usr/bin/env bats
# A container's way into the walls: `sbx-init --enter` and the verb `furnish`, with no real engine.
# shellcheck disable=SC2016,SC2154 # scripts expand inside; bats sets $stderr

load helpers/common
load helpers/plan
load helpers/entry

setup() {
	plan_setup
	entry_setup
}

@test "a container's first process gives up the engine's privilege, and joins the sandbox's walls" {
	look='id -u; cat /proc/sys/kernel/hostname; grep -E "^(Cap|NoNewPrivs|Seccomp:)" /proc/self/status | cut -f2 | uniq'
	echo secret >.env
	plan_image "$(mount_of hide "$APP/.env")"
	run -0 --separate-stderr planned "cat .env; $look; touch made"
	assert_equal "$output" "$((EUID ? EUID : 1000))"$'\nbox\n0000000000000000\n1\n2'
	assert_contains "$stderr" '"environment":["FLAVOUR=plain"]'
	test -O made
	names=(/proc/self/ns/{user,mnt,pid,net,ipc,uts,cgroup})
	run -0 --separate-stderr planned "readlink ${names[*]}"
	assert_equal "$(readlink "${names[@]}" | sort -u - <(echo "$output") | wc -l)" 14
}

@test "the command does not start if the entry point cannot take one of its steps" {
	stops_at unshare 'create namespaces in the container'
	stops_at open_tree "open the container's files"
	for nth in 1 2 3 4; do
		stops_at "setns:when=$nth" "move the container into the sandbox's namespaces"
	done
	stops_at close_range "prepare the sandbox's first process"
	stops_at execveat 'run sbx-init'
	stops_at seccomp 'install the seccomp filter'
	CONTAINERS_FAULT=acct:error=EIO run -0 planned 'touch ran'
	test -e ran
}

@test "an entry point that is not the container's first process is refused" {
	CONTAINERS_INIT=1 run -3 planned 'touch ran'
	assert_contains "$output" 'the container has no PID namespace to itself'
	test ! -e ran
	run -0 planned 'touch ran'
}

@test "an image shows read-only, without the engine's door, its pipes, or what a mount replaces" {
	mkdir -p "$IMAGE"/{opt/{tool,data},sys/firmware}
	echo image | tee "$IMAGE"/{top,etc/{release,passwd},opt/{tool,data}/file} >/dev/null
	mkfifo "$IMAGE"/{pipe,opt/pipe}
	chmod a+w "$IMAGE"/{top,etc/release,opt/tool}
	plan_image "$(mount_of scratch /opt/data)"
	run -0 --separate-stderr planned 'cat /top /etc/release /opt/tool/file; find /opt | sort | xargs
		ls -d /.sandbox /pipe /sys/firmware 2>&1 | grep -c "No such"; grep -c image /etc/passwd
		touch /top /etc/release /opt/tool/new /opt/new made 2>&1 | grep -c Read-only'
	assert_equal "${lines[*]}" 'image image image /opt /opt/data /opt/tool /opt/tool/file 3 0 4'
	test -e made -a -e "$IMAGE/.sandbox/door"
}

@test "a link in the image leads neither a mount nor a reader to the host" {
	mkdir ../outside
	echo secret >../outside/file
	ln -s "$HOME/outside" "$IMAGE/opt"
	ln -s "$HOME/outside" "$IMAGE/srv"
	plan_image "$(mount_of text /opt/note '' '"text":"ours"')"
	assert_equal "$(<"$IMAGE/srv/file")" secret
	run -1 planned 'ls /opt; readlink /srv; cat /srv/file'
	assert_equal "${lines[*]:1}" "note $HOME/outside cat: /srv/file: No such file or directory"
	assert_equal "$(ls ../outside)" file
}

@test "hooks need a shell of the image's own, that the user can run" {
	refuses() {
		run -3 "$BUILD/tests/run-plan" "$PLAN" touch "$APP/ran"
		assert_contains "$output" "the image has no /bin/sh, which the agent's hooks need"
		test ! -e ran
	}
	rm "$IMAGE/bin"
	mkdir "$IMAGE/bin"
	run -0 "$BUILD/tests/run-plan" "$PLAN" true
	plan_image "$(mount_of read_only /run/sandbox/hook "$BUILD/libexec/sandbox/sbx-hook")"
	refuses
	cp /bin/sh ../host-shell
	ln -s "$HOME/host-shell" "$IMAGE/bin/sh"
	refuses
	install -D -m 644 /bin/sh "$IMAGE$HOME/host-shell"
	refuses
	chmod 755 "$IMAGE$HOME/host-shell"
	run -0 "$BUILD/tests/run-plan" "$PLAN" true
}

@test "a file can be hidden in a running container" {
	echo secret | tee .env >shown
	echo "{\"mounts\":[$(mount_of hide "$APP/.env")]}" >../more.json
	run -0 --separate-stderr "$BUILD/tests/run-plan" "$PLAN" --then ../more.json grep -rl secret "$APP"
	assert_equal "$output" "$APP/shown"
}
