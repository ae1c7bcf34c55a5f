#!/usr/bin/env bats
# run --count, and compare.

load helpers/common
load helpers/admin
load helpers/hooks

setup() {
	hooked_repository_setup
}

teardown() {
	stop_sandboxes
}

# shellcheck disable=SC2016 # the agent expands it
@test "three copies do a task each in their own way, and the table says how" {
	before=$(tree_state)
	run -0 --separate-stderr sandbox run hooked --count 3 --name try --prompt '
		case $SANDBOX_NAME in
		try-1) tool "seq 3 >a"; tool "echo bye >README.md" ;;
		try-2) tool "echo x >.envrc"; tool "rm -rf /"; curl -s http://blocked.example.net; exit 3 ;;
		esac' 3>&-
	assert_equal "$output" $'try-1\ntry-2\ntry-3'
	run -0 sandbox compare --wait
	assert_equal "$(tr -s ' ' <<<"$output")" "NAME STATE FILES LINES FLAGGED STEPS DENIED REFUSED PULL
try-1 done 2 +4 -1 0 2 0 0 sandbox pull try-1 --apply
try-2 failed (3) 1 +1 -0 1 high 2 1 1 sandbox pull try-2 --apply
try-3 done 0 +0 -0 0 0 0 0 -"
	assert_equal "$(tree_state)" "$before"

	run -1 sandbox pull try-2 --apply
	assert_contains "$output" 'can run code on this machine'
	sh -c "$(env -C / sandbox compare try --jq '.sandboxes[0].pull')"
	assert_equal "$(cat README.md)" bye
	[[ ! -e .envrc ]]
}

@test "a copy that is still at work shows its work so far, and --wait outlasts a kill" {
	sandbox run --count 2 --name slow -- sh -c 'touch a; sleep 600' 3>&-
	has_begun() {
		[[ $(sandbox compare --jq '[.sandboxes[] | .state, .files] | join(" ")') == 'running 1 running 1' ]]
	}
	eventually has_begun
	sandbox compare --wait --jq '.sandboxes[].state' >../states 3>&- &
	sandbox stop --yes slow-1
	kill -0 $!
	kill_supervisor slow-2
	wait $!
	assert_equal "$(cat ../states)" $'interrupted\ninterrupted'
}

@test "no copy sees another, the project, or a secret" {
	echo TOKEN=hunter2hunter2 >.env
	sandbox run --count 2 --name peek -- sh -c "cat .env >seen; ls '$STATE/sandboxes' >>seen; cat README.md >>seen" 3>&-
	sandbox compare --wait
	run -0 sandbox review peek-2 --diff
	assert_contains "$output" +hello
	refute_contains "$output" hunter2
	refute_contains "$output" peek-1
	[[ ! -e seen ]]
}

@test "what is wrong with --count is said before any copy starts" {
	run -1 sandbox compare
	assert_contains "$output" 'no sandbox works on a copy'
	sandbox run --keep --name try-2 -- true
	while IFS='|' read -r flags message; do
		# shellcheck disable=SC2086 # several words
		run ! sandbox run hooked $flags </dev/null
		assert_contains "$output" "$message"
	done <<-END
		--count 3|--count needs a task
		--count 17 -p true|from 1 to 16
		--count 2 -p true --workspace mount|works on a copy
		--count 2 -p true --patch-out p|contradicts --patch-out
		--count 3 -p true --name try|try-2 already
	END
	assert_equal "$(sandbox list --jq '.sandboxes[].name')" try-2
	run -1 sandbox compare try-2
	assert_contains "$output" 'not on a copy'

	admin_setup
	write_admin <<<'allowed_harnesses: [codex]'
	run -1 administered sandbox run hooked --count 2 -p true
	assert_contains "$output" admin.allowed_harnesses
}
