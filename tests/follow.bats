#!/usr/bin/env bats
# sbx-snapshot follow.

load helpers/common

mark() {
	echo '{"mark": {"kind": "idle"}}' >&"${COPROC[1]}"
	read -r <&"${COPROC[0]}"
}

last() {
	tail -1 "$HOME/log" | jq -r "$1"
}

follow() {
	local take="\"project\": \"$PWD\", \"store\": \"$HOME/store\", \"holder\": \"test\"" since
	since=$(sandbox helper snapshot take <<<"{$take}" | jq .snapshot)
	coproc sandbox helper snapshot follow 3>&-
	echo "{\"log\": \"$HOME/log\", \"take\": {$take, \"since\": $since}, \"tree\": $since, \"begins_run\": true}" >&"${COPROC[1]}"
	mark
}

@test "after random changes, a checkpoint is what a whole walk finds" {
	run -0 python3 "$TESTS/follow_property.py" 21 60
	((output > 40))
	# Small packs are joined.
	(($(find "$HOME/store" -name '*.idx' | wc -l) < 32))
}

@test "the same with too few watches" {
	run -0 unshare --map-root-user sh -c \
		"echo 3 >/proc/sys/user/max_inotify_watches && python3 '$TESTS/follow_property.py' 2 20"
	((output > 10))
}

@test "a change is not lost when the kernel's queue overflows, nor in a closed folder" {
	local folders=$(($(</proc/sys/fs/inotify/max_queued_events) / 2 + 10))
	((folders < 20000)) || skip "the queue of this machine is too long to fill quickly"
	seq "$folders" | xargs mkdir closed
	follow
	seq -f %g/file "$folders" | xargs touch
	mark
	assert_equal "$(last .file_count)" "$folders"
	touch closed/new && chmod 0 closed
	mark
	assert_equal "$(last '.files[].path' | xargs) $(stat -c %a closed)" 'closed closed/new 0'
	chmod 700 closed
	kill "$COPROC_PID"
}

@test "a write through a second name shows in its step, though that name is gone" {
	mkdir -p kept gone/below
	echo old >kept/file && ln kept/file gone/below/name
	follow
	echo new >gone/below/name && rm -r gone
	mark
	assert_contains "$(last '.files[].path')" kept/file
	kill "$COPROC_PID"
}
