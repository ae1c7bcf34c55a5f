#!/usr/bin/env bats
# On each machine of tests/vm/run. The stock one is the control for the others.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load ../helpers/common

teardown() {
	stop_sandboxes
}

# Asserts that the text $3 holds $2 on the machine that lacks the feature $1, and on no other.
said_only_without() {
	if [[ $(</run/machine) == "no-$1" ]]; then
		assert_contains "$3" "$2"
	else
		refute_contains "$3" "$2"
	fi
}

@test "doctor warns of what is off, and of nothing that is on" {
	run -0 --separate-stderr sandbox doctor -o json
	assert_equal "$(jq .ok <<<"$output")" true
	for feature in landlock nftables inotify; do
		said_only_without "$feature" warn \
			"$(jq -r --arg name "$feature" '.checks[] | select(.name == $name).status' <<<"$output")"
	done
}

@test "a run says what is off" {
	output=$(sandbox run -- sleep 2 2>&1)
	said_only_without landlock "it needs Landlock" "$output"
	said_only_without nftables "programs that ignore the proxy variables have no network" "$output"
	said_only_without inotify fs.inotify.max_user_watches "$output"
}

@test "every promise is kept" {
	run -0 --separate-stderr sandbox doctor --prove -o json
	assert_equal "$(jq -c '[.checks[] | select(.status != "kept")]' <<<"$output")" '[]'
	(($(jq '.checks | length' <<<"$output") > 20))
}

@test "a secret that is saved during a run is hidden, and a new repository is kept from the host" {
	reads() { [[ $(sandbox exec box -- cat "$1") == "$2" ]]; }
	make_repository
	sandbox create --name box
	echo plain >notes.txt
	echo secret >late.key
	reads notes.txt plain
	eventually reads late.key ''
	sandbox exec box -- git init -q nested
	eventually test ! -d nested/.git
}
