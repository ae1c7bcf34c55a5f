#!/usr/bin/env bats
# sbx-snapshot where it takes root: other users' files, and a disk that is really full.

load ../helpers/common
load ../helpers/snapshot

setup() {
	((EUID == 0)) || skip "needs root"
	snapshot_setup
}

@test "root restores another user's project without taking it over" {
	put src/main.c && put edited && ln -s edited link
	chown -hR 61234:61235 .
	begin_run
	rm -r src link && put edited new
	end_run
	undo
	assert_equal "$(find . -printf '%U:%G\n' | sort | uniq -c | xargs)" '5 61234:61235'
}

# Takes a snapshot into a store on a disk of 4 MiB.
take_on_small_disk() {
	mkdir -p "$HOME/disk"
	# shellcheck disable=SC2016 # the inner shell expands them
	STORE=$HOME/disk/store request '"holder": "one"' |
		unshare --mount sh -c 'mount -t tmpfs -o size=4M none "$1" && "$2" take' sh "$HOME/disk" "$SNAPSHOT"
}

@test "short of space, large files are named as uncovered; with no room for the rest, it is refused" {
	put small && head -c 6M /dev/urandom >large
	run -0 take_on_small_disk
	assert_contains "$output" '"uncovered":["large"]'
	split -b 500K large
	run -1 take_on_small_disk
	assert_contains "$output" '"code":"no_space"'
}
