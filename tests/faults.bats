#!/usr/bin/env bats
# A small sample of what `make test-faults` does.

load helpers/common

@test "a failed system call, a kill, a full disk and a truncated file are each survived" {
	run -0 "$TESTS/faults/faults.py" calls --only '^sbx-(runtime-native|init) .* (pivot_root|seccomp) ' --seed 1
	assert_contains "$output" 'did not run'
	run -0 "$TESTS/faults/faults.py" kills --kills 3 --seed 1
	run -0 "$TESTS/faults/faults.py" disk truncate --only '^undo (0|.*record.json 0 0.5)$' --seed 1
	assert_contains "$output" 'undo: refused'
	assert_contains "$output" 'undo: named the damage'
}

@test "a file or folder that the disk fails to open stops the start" {
	mkdir folder ~/stages
	echo precious >folder/file
	for name in file folder; do
		printf '#!/bin/sh\nexec strace -D -f -qq -o /dev/null -P %s -e inject=openat2:error=EIO %s "$@"\n' \
			"$name" "$BUILD/libexec/sandbox/sbx-snapshot" >~/stages/sbx-snapshot
		chmod +x ~/stages/sbx-snapshot
		SANDBOX_HELPER_PATH=~/stages run -1 sandbox run -- rm -r folder
		assert_contains "$output" "$name: Input/output error"
		assert_equal "$(<folder/file)" precious
	done
	run -0 sandbox run -- rm -r folder
}

@test "a lock that a killed git left on a ref is named, with the way out" {
	make_repository
	sandbox run --name copy --keep --copy -- sh -c 'touch new && git add new && git commit -qm new'
	mkdir .git/refs/heads/sandbox
	touch .git/refs/heads/sandbox/copy.lock
	run -1 sandbox pull copy --branch
	[[ $output == *'sandbox/copy.lock'*'remove that file if no git is running'* ]]
	rm .git/refs/heads/sandbox/copy.lock
	sandbox pull copy --branch
	assert_equal "$(git log -1 --format=%s sandbox/copy)" new
}

@test "a git that is killed is not taken for a missing repository" {
	make_repository
	git worktree add -q ../linked && cd ../linked
	sandbox run --name box --keep -- sh -c 'echo more >>README.md && git commit -qam more'
	sandbox run --name copy --keep --copy -- touch new
	for call in rev-parse config; do
		make_doomed_git "$call"
		PATH=~/bin:$PATH run -1 sandbox undo box --yes
		assert_contains "$output" "git $call was killed"
		PATH=~/bin:$PATH run -1 sandbox pull copy --apply
		assert_contains "$output" "git $call was killed"
		[[ ! -e new ]]
	done
	sandbox undo box --yes
	assert_equal "$(git status --short)$(git rev-parse HEAD)" "$(git rev-parse main)"
	rm .git
	run -0 sandbox pull copy --apply
	assert_contains "$output" 'which is no repository now'
}
