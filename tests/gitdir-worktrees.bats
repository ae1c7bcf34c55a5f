#!/usr/bin/env bats
# The worktrees that a sandbox adds in the project.
# shellcheck disable=SC2016,SC2154

load helpers/common
load helpers/git
load helpers/terminal

TREE=.claude/worktrees/x

setup() {
	common_setup
	make_repository
}

teardown() {
	terminal_close
	stop_sandboxes
}

# Leaves a commit, and a file that differs from what is staged of it.
work_in_worktree() {
	run -0 in_box "git worktree add -qb side $TREE; cd $TREE; $(commit_of a)
		echo staged >b; git add b; echo later >b; ${1:-}"
}

again() {
	sandbox start box
	sandbox exec box -- sh -ec "$1"
	sandbox stop box
}

@test "a worktree's commits come out, its files stay, and no alarm is raised" {
	work_in_worktree
	assert_contains "$output" "$TREE is the sandbox's worktree of the branch side"
	refute_contains "$output" quarantined
	refute_contains "$output" 'to check before'
	assert_equal "$(subjects side)" 'a first'
	assert_equal "$(<$TREE/b)" later
	assert_equal "$(git -C $TREE rev-parse --absolute-git-dir)" "$PWD/.git"
	[[ ! -e .git/worktrees ]]
}

@test "a worktree works after each restart, with what was staged" {
	work_in_worktree
	again true
	again "cd $TREE; git status --porcelain | grep -qx 'AM b'; git commit -qm b; git fsck"
	assert_equal "$(subjects side)" 'b a first'
	assert_equal "$(git show side:b)" staged
	refute_contains "$(sandbox review box)" /.git
	again "git worktree remove --force $TREE"
	[[ ! -e $TREE ]]
}

@test "of what runs on opening, a worktree keeps only what the project's commits have" {
	echo true | tee .envrc plugin.js
	git add -A && git commit -qm more
	work_in_worktree 'echo new | tee .exrc CLAUDE.md; git worktree add -q ../../../.opencode/plugin'
	[[ -f $TREE/.envrc && ! -e $TREE/.exrc && ! -e .opencode/plugin/plugin.js ]]
	assert_contains "$(sandbox review box)" 'matches CLAUDE.md'
}

@test "no other sandbox gets the worktree, and undo takes it away" {
	work_in_worktree
	assert_equal "$(inside 'git worktree list | wc -l' 2>/dev/null)" 1
	sandbox undo box --yes
	[[ ! -e $TREE ]]
	again 'git worktree list | wc -l | grep -qx 1'
}

@test "a worktree is not joined to one of yours that has taken its name" {
	work_in_worktree
	git worktree add -q "$HOME/x"
	sandbox start box
	[[ ! -e $TREE/.git && ! -e $TREE/.git.quarantined ]]
}

@test "a pointer that its worktree does not name is quarantined, and none is written elsewhere" {
	work_in_worktree 'cd ../../..; echo "$PWD/.git/refs/.git" >.git/worktrees/x/gitdir'
	[[ -f $TREE/.git.quarantined ]]
	sandbox start box
	[[ ! -e .git/refs/.git ]]
}

@test "a worktree beside the project keeps its sandbox, with a live mount or a copy" {
	for mode in mount copy; do
		mkdir -p "$CONFIG" && echo "workspace: {mode: $mode}" >"$CONFIG/config.yaml"
		inside 'git worktree add -q --detach ../gone; git worktree remove ../gone' --name spent --rm
		run -1 sandbox status spent
		run -0 inside 'git worktree add -q --detach ../fix; echo work >../fix/new' --name "$mode" --rm
		assert_contains "$output" "worktree $HOME/fix"
		sandbox prune --yes
		run -0 sandbox teardown --dry-run
		assert_contains "$output" "uncommitted work in the worktree $HOME/fix"
		sandbox start "$mode"
		sandbox exec "$mode" -- tar -cC ../fix . | tar -xC "$BATS_TEST_TMPDIR"
		assert_equal "$(<"$BATS_TEST_TMPDIR/new")" work
		sandbox stop "$mode" --yes
		assert_contains "$(sandbox teardown --dry-run 2>&1)" "worktree $HOME/fix"
		sandbox start "$mode"
		sandbox exec "$mode" -- sh -c 'rm -r ../fix && git worktree prune'
		sandbox stop "$mode" --yes
		refute_contains "$(sandbox teardown --dry-run 2>&1)" "worktree $HOME/fix"
		rm "$BATS_TEST_TMPDIR/new"
	done
}

@test "a worktree that lasts only until the stop is named, with a live mount or a copy" {
	local mode granted=$BATS_TEST_TMPDIR/granted
	mkdir "$granted"
	write_config <<<"filesystem: {allow_write: [$granted]}"
	for mode in mount copy; do
		run -0 inside "for folder in /tmp/x /var/tmp/y /tmp/gone ~/fix $granted/$mode; do
				git worktree add -q --detach \$folder
			done; git worktree remove /tmp/gone" --workspace "$mode"
		assert_equal "$(grep -o '[^ ]* lasts only until' <<<"$output" | cut -d' ' -f1 | sort | xargs)" \
			'/tmp/x /var/tmp/y'
		run -0 inside 'git worktree add -q --detach /tmp/x' --workspace "$mode" --name spent --rm
		assert_contains "$output" 'the worktree /tmp/x lasts only until the sandbox stops'
		run -1 sandbox status spent
	done
}

@test "so is one among the caches, which keeps no sandbox" {
	local mode
	for mode in mount copy; do
		run -0 inside "git worktree add -q --detach ~/.cache/$mode" --workspace "$mode" --rm
		assert_contains "$output" "$HOME/.cache/$mode lasts only until the project's caches are pruned"
		refute_contains "$output" 'stays there'
	done
}

@test "stop names a worktree that went with /tmp" {
	sandbox create --name box
	run -0 sandbox stop box
	assert_equal "$output" 'Stopped box.'
	sandbox start box
	sandbox exec box -- git worktree add -q --detach /tmp/x
	run -0 sandbox stop box
	assert_contains "$output" 'the worktree /tmp/x lasts only until the sandbox stops'
}

@test "a worktree that goes with the home is named, and then no longer claimed" {
	local mode emptying
	for mode in mount copy; do
		mkdir -p "$CONFIG" && echo "workspace: {mode: $mode}" >"$CONFIG/config.yaml"
		for emptying in recreate 'delete --keep-snapshot'; do
			inside 'git worktree add -q --detach ../fix' --name box --keep
			assert_contains "$(sandbox teardown --dry-run 2>&1)" "worktree $HOME/fix"
			# shellcheck disable=SC2086 # a command and its flag
			run -0 sandbox $emptying box --yes
			assert_contains "$output" "box holds uncommitted work in the worktree $HOME/fix"
			refute_contains "$output" 'keeps its copy'
			run -0 sandbox teardown --dry-run
			assert_contains "$output" 'box, on'
			refute_contains "$output" "worktree $HOME/fix"
			sandbox delete box --yes
		done
	done
}

# bats test_tags=promise
@test "a worktree in the home of a copy's sandbox keeps it, until the home is emptied" {
	run -0 inside 'git worktree add -q --detach ~/fix' --copy --name box --rm
	assert_contains "$output" 'box is kept'
	run -0 sandbox recreate box --yes
	assert_contains "$output" 'the home of box holds uncommitted work in the worktree'
	refute_contains "$(sandbox teardown --dry-run 2>&1)" worktree
}

# Agrees to the question $2 of the command $1, and declines the question $3.
spare_worktree() {
	sandbox create --name box
	sandbox exec box -- sh -c 'git worktree add -q --detach ../fix; echo work >../fix/new'
	terminal_open
	type_line "sandbox $1 box; echo \"status \$?\""
	await_screen "$2"
	type_line y
	await_screen "$3"
	type_line n
	await_screen 'status 1'
	screen_shows "worktree $HOME/fix"
	assert_equal "$(<"$STATE/sandboxes/box/home/fix/new")" work
}

@test "recreate asks again once stopping brings a worktree to light" {
	spare_worktree recreate 'Recreate box?' 'Empty it all the same?'
}

@test "so does delete --keep-snapshot" {
	spare_worktree 'delete --keep-snapshot' 'Stop and delete box?' 'Delete box?'
}

@test "worktrees past the limit keep their sandbox too" {
	inside 'for n in $(seq 256); do
			mkdir -p .git/worktrees/a$n; echo "$HOME/gone$n/.git" >.git/worktrees/a$n/gitdir
		done; git worktree add -q --detach ../fix' --name box --rm
	assert_contains "$(sandbox teardown --dry-run 2>&1)" "uncommitted work in the worktree $HOME"
}
