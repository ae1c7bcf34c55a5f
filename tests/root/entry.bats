#!/usr/bin/env bats
# A container's way into the walls, when the engine is root's.
# shellcheck disable=SC2016 # scripts expand inside

load ../helpers/common
load ../helpers/plan
load ../helpers/entry

ID=61235
LOOK='exec 2>&1; id -u; id -G; grep ^Cap /proc/self/status | cut -f2 | uniq; touch made; cat /open /roots'
DENIED='cat: /roots: Permission denied'

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	plan_setup
	entry_setup
	echo open >"$IMAGE/open"
	install -m 640 "$IMAGE/open" "$IMAGE/roots"
}

# Makes the plan that of a user, whose engine only passes requests on.
hand_over() {
	ENGINE=$HOME/client
	printf '#!/bin/sh\nprintf "%%s\\n" "$@" >~/requests\n' >"$ENGINE"
	chmod a+x "$ENGINE" "$BATS_RUN_TMPDIR"
	mkfifo ~/requests
	plan_image "$@"
	chown -R $ID:$ID "$HOME" "$INNER_HOME"
}

# As `planned`, by that user, behind any further words. Root serves the request, with its own group
# as a further one.
planned_by_user() {
	local server status=0
	setpriv --groups 0 xargs -d '\n' -a ~/requests "$TESTS/helpers/folder-engine.sh" &
	server=$!
	"${@:2}" setpriv --reuid $ID --regid $ID --clear-groups "$BUILD/tests/run-plan" "$PLAN" \
		sh -c "cd $APP && $1" || status=$?
	kill "$server" 2>/dev/null || true
	return "$status"
}

@test "root's container has neither root's ids nor its capabilities, and leaves no setuid file" {
	run -1 setpriv --groups 0 "$BUILD/tests/run-plan" "$PLAN" sh -c "cd $APP; $LOOK; chmod u+s made"
	assert_equal "${lines[*]:1:5}" "1000 1000 0000000000000000 open $DENIED"
	assert_contains "${lines[6]}" "Operation not permitted"
	assert_equal "$(stat -c %u:%a made)" 0:644
}

@test "a user's container on root's engine has that user's ids alone" {
	hand_over
	run -1 planned_by_user "$LOOK"
	assert_equal "${lines[*]:1}" "$ID $ID 0000000000000000 open $DENIED"
	assert_equal "$(stat -c %u:%g made)" $ID:$ID
}

@test "the command does not start if the entry point cannot stop being root" {
	for call in setgroups setns:when=5 setresgid setresuid; do
		stops_at $call "prepare the sandbox's first process"
	done
	hand_over
	for call in setgroups setresgid setresuid; do
		stops_at $call "become uid $ID in the container" planned_by_user
	done
	CONTAINERS_FAULT=acct:error=EIO run -0 planned_by_user 'touch ran'
	test -e ran
}

@test "an engine whose processes cannot be seen is refused" {
	hand_over
	run -3 planned_by_user 'touch ran' unshare --pid --fork --mount-proc
	assert_contains "$output" "the engine's processes cannot be seen from here"
	test ! -e ran
	run -0 planned_by_user 'touch ran' unshare --fork
}

@test "a mount in a closed folder of the image does not open that folder" {
	mounts=("$(mount_of scratch /shut/room)" "$(mount_of scratch /ajar/room)")
	mkdir -m 700 "$IMAGE/shut"
	mkdir -m 755 "$IMAGE/ajar"
	touch "$IMAGE"/{shut,ajar}/file
	plan_image "${mounts[@]}"
	run -0 --separate-stderr planned 'echo /shut/* /ajar/*'
	assert_equal "$output" '/shut/room /ajar/file /ajar/room'
	hand_over "${mounts[@]}"
	run -0 --separate-stderr planned_by_user 'echo /shut/* /ajar/*'
	assert_equal "$output" '/shut/room /ajar/file /ajar/room'
}
