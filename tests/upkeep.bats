#!/usr/bin/env bats
# What becomes of a sandbox's snapshots over time, and when its store fails.
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load helpers/common
load helpers/git

teardown() {
	stop_sandboxes
}

# Prints how many bytes the store keeps after a collection.
collect() {
	sandbox helper snapshot collect <<<"{\"store\": \"$(echo "$STATE"/projects/*/snapshots)\"}" |
		grep -oP '"kept_bytes":\K\d+'
}

# Gives the sandbox "box" 30 versions of a file of 100 kB, each followed by a command.
churn() {
	for _ in {1..30}; do
		sandbox exec box -- sh -c 'head -c 100000 /dev/urandom >data'
		"$@" >/dev/null
	done
}

@test "a sandbox that is reviewed again and again does not keep every snapshot" {
	echo original >data
	in_box true && sandbox start box
	churn sandbox review box
	(($(collect) < 2000000))
	sandbox undo box --yes
	assert_equal "$(<data)" original
}

@test "nor does one that is restarted" {
	echo original >data
	in_box true && sandbox start box
	churn sandbox restart box
	(($(collect) < 2000000))
	sandbox undo box --yes
	assert_equal "$(<data)" original
}

@test "nor does a copy, which can still be pulled and that undone" {
	echo original >data
	inside true --copy --name box --keep && sandbox start box
	churn sandbox review box
	(($(collect) < 2000000))
	sandbox pull box --apply
	assert_equal "$(stat -c %s data)" 100000
	sandbox undo box --yes
	assert_equal "$(<data)" original
}

@test "undo gives back an edit that a forced redo overwrote" {
	echo original >file
	in_box 'echo agent >file'
	sandbox undo box --yes
	echo mine >file
	sandbox redo box --yes --force
	assert_equal "$(<file)" agent
	sandbox undo box --yes
	assert_equal "$(<file)" mine
}

@test "a planted repository is quarantined even if the snapshots are lost" {
	make_repository
	in_box true && sandbox start box
	sandbox exec box -- sh -ec "$(commit_of a)"
	kill_supervisor box
	git init -q planted # as if it came too late for anything but the last walk
	rm -r "$STATE"/projects/*/snapshots/objects
	run -0 sandbox delete box --yes
	assert_contains "$output" damaged
	[[ ! -e planted/.git && -d planted/.git.quarantined ]]
	assert_equal "$(subjects)" "a first"
}
