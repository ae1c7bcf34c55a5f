#!/usr/bin/env bats
# sandbox timeline, review --step and undo --to.
# shellcheck disable=SC2016 # scripts for the shell inside

load helpers/common
load helpers/hooks
load helpers/terminal

setup() {
	hooked_repository_setup
	echo draft >notes.txt
}

teardown() {
	terminal_close
	stop_sandboxes
}

# agent SCRIPT [OPTION...]. In the script, `begin ID` and `end ID` fire the two hooks of a call.
agent() {
	sandbox run hooked --name box --keep "${@:2}" -- -c '
		begin() { hook call "{\"tool\":\"Shell\",\"class\":\"shell\",\"command\":\"echo $1\",\"call_id\":\"$1\"}"; }
		end() { hook result "{\"tool\":\"Shell\",\"class\":\"shell\",\"command\":\"echo $1\",\"call_id\":\"$1\"}"; }
		hook prompt "{\"prompt\":\"do it\"}"
		'"$1" </dev/null
}

agent_again() {
	sandbox start box
	sandbox exec box -- hooked -c "$1" </dev/null
	sandbox stop --yes box
}

# One word for each call and each change between calls: "1:a,b between:c".
changes() {
	sandbox timeline box -o json | jq -r '[.steps[] | select(.kind == "call" or .kind == "between")
		| "\(.number // .kind):\([.files[]?.path] | join(","))"] | join(" ")'
}

whole_state() {
	tree_state
	git log --format=%s
	git status --porcelain --branch
}

# bats test_tags=promise,local
@test "each call is a step, and undo goes to any of them with git's state" {
	local states=() step
	local commands=('echo one >a; mkdir -p d/e; ln -s a link' 'git add a; chmod +x notes.txt'
		'git commit -qm second; mv d moved; echo two >>a' 'git switch -qc topic; rm notes.txt')
	cp -a . "$HOME/model"
	for step in true "${commands[@]}"; do
		states+=("$(cd "$HOME/model" && bash -c "$step" && whole_state)")
	done
	agent "$(printf 'tool %q\n' "${commands[@]}")"
	assert_equal "$(changes)" '1:a,d/e,link 2:notes.txt 3:a,d/e,moved/e 4:notes.txt'
	for step in 2 0 3 1; do
		sandbox undo box --to "$step" --yes
		assert_equal "$(whole_state)" "${states[step]}"
	done
	sandbox redo box --yes
	assert_equal "$(whole_state)" "${states[3]}"
	run -0 sandbox review box
	assert_contains "$output" 'A moved/e'
	refute_contains "$output" 'D notes.txt'
	sandbox undo box --yes
	assert_equal "$(whole_state)" "${states[0]}"
	run -1 sandbox undo box --to 1 --yes
	assert_contains "$output" 'sandbox redo box'
}

@test "the timeline shows prompts, verdicts and files, and the agent's text stays text" {
	agent 'tool "echo new >notes.txt"; tool "rm -rf /"
		hook call "{\"tool\":\"Odd\",\"command\":\"\\u001b[2Jgone\"}"; touch "$(printf "x\033y")"'
	run -0 sandbox timeline
	assert_contains "${lines[1]}" '> do it'
	assert_contains "${lines[2]}" 'Shell echo new >notes.txt'
	assert_contains "${lines[3]}" 'M notes.txt'
	assert_contains "${lines[5]}" '✗ denied'
	assert_contains "$output" 'A x\x1by'
	refute_contains "$output" $'\e'
	run -0 sandbox review box --step 1 --diff
	assert_contains "$output" $'-draft\n+new'
	refute_contains "$output" 'x\x1by'
	for step in 4 -1 two ''; do
		run -2 sandbox undo box --to "$step" --yes
		assert_contains "$output" 'from 0, the start, to 3'
	done
}

# bats test_tags=promise,local
@test "changes between calls are shown apart, and stay unless they are undone too" {
	agent 'tool "echo 1 >a"; tool "mkdir d; echo 2 >d/b"; echo mine | tee d/mine >notes.txt; tool "echo 3 >a"'
	assert_equal "$(changes)" '1:a 2:d/b between:d/mine,notes.txt 3:a'
	run -0 sandbox undo box --to 1 --yes
	assert_contains "$output" '2 files changed between tool calls'
	assert_equal "$(cat a d/* notes.txt | xargs)" '1 mine mine'
	terminal_open
	type_line 'sandbox undo box --to 1; echo status=$?'
	await_screen '[K]eep them'
	type_line u
	await_screen 'Undo?'
	type_line y
	await_screen status=0
	assert_equal "$(echo * && cat notes.txt)" $'README.md a notes.txt\ndraft'
}

@test "an edit that overlaps an undone step stops the undo, during the run or after it" {
	agent 'tool "echo 1 >a"; tool "echo 2 | tee a >b"; echo mine >>a; tool "echo 3 >c"'
	run -1 sandbox undo box --to 1 --yes
	assert_contains "$output" 'edited since: a'
	echo later >>b
	run -1 sandbox undo box --to 1 --yes --between undo
	assert_contains "$output" 'edited since: b'
	assert_equal "$(cat a b c | xargs)" '2 mine 2 later 3'
	sandbox undo box --to 1 --yes --force
	assert_equal "$(cat a && echo *)" $'1\nREADME.md a notes.txt'
	sandbox redo box --yes
	assert_equal "$(cat a b c | xargs)" '2 mine 2 later 3'
}

@test "redo takes back the latest undo, and a whole undo takes no undo for an edit" {
	agent 'tool "echo 1 | tee a >b"; tool "echo 2 >a"; tool "echo 3 >a"'
	echo mine >notes.txt
	sandbox undo box --yes -- b
	sandbox undo box --to 2 --yes
	run -0 sandbox undo box --to 2 --yes
	assert_contains "$output" 'nothing to undo'
	run -0 sandbox review box
	assert_contains "$output" 'step 2'
	sandbox redo box --yes
	assert_equal "$(cat a && echo *)" $'3\nREADME.md a notes.txt'
	sandbox undo box --to 1 --yes
	sandbox undo box --yes
	assert_equal "$(echo * && cat notes.txt)" $'README.md notes.txt\nmine'
}

@test "calls side by side, and calls that never end, get their own changes" {
	agent 'begin slow; begin quick; touch q; end quick; touch s; end slow
		begin lost; touch l; begin next; touch n; end next; touch nobody
		begin last; touch z'
	assert_equal "$(changes)" '1:s 2:q 3:l 4:n between:nobody 5:z'
	assert_equal "$(sandbox timeline box -o json | jq -c '[.steps[] | select(.overlapped) | .number]')" '[1,2]'
	sandbox undo box --to 1 --between undo --yes
	assert_equal "$(echo *)" 'README.md notes.txt s'
}

@test "steps go on across restarts and undos, and outlast a collection" {
	agent 'for n in {1..40}; do tool "echo $n >a"; done'
	sandbox undo box --to 30 --yes
	echo mine >notes.txt
	agent_again 'tool "echo again >>a; git add a; git commit -qm second"'
	assert_contains "$(changes)" '40:a between:notes.txt 41:a'
	sandbox helper snapshot collect <<<"{\"store\": \"$(echo "$STATE"/projects/*/snapshots)\"}"
	sandbox undo box --to 3 --yes
	assert_equal "$(cat a notes.txt | xargs) $(git log --format=%s)" '3 mine first'
	sandbox undo box --yes
	assert_equal "$(echo * && cat notes.txt)" $'README.md notes.txt\nmine'
}

# bats test_tags=promise,local
@test "on a copy, undo takes the copy and its commits back, and leaves the project alone" {
	local before
	before=$(whole_state)
	agent 'tool "echo 1 >a; git add a; git commit -qm one"; tool "echo 2 | tee a >b; git commit -qam two"' --copy
	assert_equal "$(changes)" '1:a 2:a,b'
	sandbox undo box --to 1 --yes
	run -0 agent_again 'echo "[$(cat a; echo *; git log --format=%s; git status --porcelain; git fsck 2>&1)]" | xargs'
	assert_contains "$output" '[1 README.md a notes.txt one first ?? notes.txt]'
	sandbox redo box --yes
	assert_equal "$(whole_state)" "$before"
	sandbox pull box --branch
	assert_contains "$(git log --format=%s sandbox/box)" two
	assert_equal "$(git show sandbox/box:b)" 2
}

# bats test_tags=promise,local
@test "going back brings no repository of the agent's, and nothing that runs on opening" {
	# With its watcher stopped, nothing is quarantined before the checkpoint.
	agent 'tool "touch ready"; until [ -e go ]; do sleep 0.02; done
		tool "echo id >.envrc; git init -q sub; git init -q --bare --template= bare; touch plain"
		tool "rm -rf .envrc sub bare plain"' 3>&- &
	local run=$!
	eventually test -e ready
	eventually pkill -STOP -P "$(supervisor_of box)" -x sbx-watchd
	touch go
	wait "$run"
	assert_contains "$(changes)" sub/.git
	run -0 sandbox undo box --to 2 --yes
	assert_contains "$output" '.envrc stays as it is'
	assert_contains "$output" 'sub/.git stays as it is'
	[[ -e plain && ! -e .envrc && ! -e sub/.git && ! -e bare/HEAD ]]
	sandbox undo box --to 3 --yes
	sandbox undo box --to 2 --yes --accept-sensitive
	[[ -e .envrc && ! -e sub/.git ]]
}

# bats test_tags=promise,local
@test "a secret that is hidden is in no step's patch, and stays" {
	echo KEY=canary-1 >.env
	agent 'begin a; touch ready; until [ -e go ]; do sleep 0.02; done; end a' 3>&- &
	local run=$!
	eventually test -e ready
	echo KEY=canary-2 >.env
	echo shown >plain
	touch go
	wait "$run"
	run -0 sandbox review box --step 1 --diff
	assert_contains "$output" +shown
	refute_contains "$output" canary
	sandbox undo box --to 0 --yes
	assert_equal "$(cat .env)" KEY=canary-2
}

has_first_step() {
	[[ -e a && $(changes) == 1:a* ]]
}

@test "a killed follower or supervisor costs no change" {
	agent 'tool "touch a"; until [ -e go ]; do sleep 0.02; done; tool "touch b"; begin c; touch c; sleep 60' 3>&- &
	local run=$! follower
	eventually has_first_step
	follower=$(pgrep -P "$(supervisor_of box)" -f 'sbx-snapshot follow')
	kill -KILL "$follower"
	# Until the supervisor has reaped it, the next mark would still go to it.
	eventually test ! -e "/proc/$follower"
	touch go
	eventually test -e c
	kill_supervisor box
	wait "$run" || true
	printf '{"kind":"ca' >>"$STATE/sandboxes/box/timeline.jsonl"
	assert_contains "$(changes)" '2:b 3: between:c'
	sandbox undo box --to 0 --between undo --yes
	assert_equal "$(echo *)" 'README.md notes.txt'
}

@test "without a snapshot calls are listed, and without hooks there are no steps" {
	sandbox run --name plain --keep -- touch p
	run -0 sandbox timeline plain
	assert_contains "$output" 'No agent has made a tool call'
	run -1 sandbox undo plain --to 0 --yes
	agent 'tool "touch a"' --no-snapshot
	assert_equal "$(changes)" '1:'
	run -1 sandbox undo box --to 0 --yes
	assert_contains "$output" 'without a snapshot'
}

@test "a log of a later format is refused, and a whole undo does without it" {
	agent 'tool "touch a"'
	sed -i '1s/1/2/' "$STATE/sandboxes/box/timeline.jsonl"
	run -1 sandbox timeline box
	assert_contains "$output" 'format that this release cannot read'
	sandbox undo box --yes
	[[ ! -e a ]]
}
