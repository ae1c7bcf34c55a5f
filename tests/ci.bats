#!/usr/bin/env bats
# Unattended runs: --patch-out, --results, --fail-on and --trust-policy.

load helpers/common
load helpers/admin
load helpers/hooks
load helpers/ci

setup() {
	hooked_repository_setup
}

teardown() {
	stop_sandboxes
}

# The recipe's agent is a shell with hooks here; tests/agents has the real one.
stand_in_for_claude() {
	sed 's/^name: hooked/name: claude/' "$CONFIG/harnesses/hooked.yaml" >"$CONFIG/harnesses/claude.yaml"
	commit_policy
}

# shellcheck disable=SC2016 # the agent expands it
@test "the manual's recipe commits the agent's work, and its results outlast the sandbox" {
	stand_in_for_claude
	echo TOKEN=hunter2hunter2 >.env
	TASK='tool "echo $STAGE >stage"; cp .env seen; head -c 9 /dev/urandom >blob; curl -s blocked.example.net; true' run -0 recipe
	assert_equal "$(git show agent/task:stage)" ci
	assert_equal "$(git show --format= --name-only)" $'blob\nseen\nstage'
	assert_equal "$(sandbox list --jq '.sandboxes | length')" 0
	cd ../results
	assert_equal "$(jq -c '[.format, .status, .flagged, .tool_calls]' result.json)" '[1,0,false,1]'
	assert_equal "$(jq -r '.changes[].path' review.json)" $'blob\nseen\nstage'
	assert_equal "$(jq -r '.steps[] | select(.kind == "call").text' timeline.json)" 'echo ci >stage'
	grep blocked.example.net events.jsonl
	run -1 grep -r hunter2 .
}

@test "the recipe stops at a change that can run code, and keeps the evidence" {
	stand_in_for_claude
	before=$(tree_state)
	TASK='echo evil >.envrc; exit 7' run -5 recipe
	assert_contains "$output" 'fails --fail-on high'
	assert_equal "$(tree_state)" "$before"
	assert_equal "$(jq -c '[.status, .process_status, .flagged]' ../results/result.json)" '[5,7,true]'
	grep +evil ../results/changes.patch
}

@test "the recipe starts nothing once the policy has been edited or dropped" {
	stand_in_for_claude
	echo 'profile: open' >>.sandbox.yaml
	TASK=true run -1 recipe
	assert_contains "$output" 'no policy file of the project has the digest'
	rm .sandbox.yaml
	TASK=true run -1 recipe
	[[ ! -e ../results ]]
}

@test "--trust-policy is for one sandbox, and within the admin's limits" {
	commit_policy
	run -0 sandbox run --trust-policy "sha256:${POLICY_DIGEST^^}" -- printenv STAGE
	run -1 sandbox run -- printenv STAGE
	run -2 sandbox run --trust-policy abc -- true
	admin_setup
	write_admin <<<'locked: [env]'
	run -1 administered sandbox run --trust-policy "$POLICY_DIGEST" -- printenv STAGE
	assert_contains "$output" admin.locked
	write_admin <<<'locked: [project_trust]'
	run -1 administered sandbox run --trust-policy "$POLICY_DIGEST" -- true
	assert_contains "$output" '--trust-policy is refused'
}

@test "a patch is written whatever the status, and is empty without changes" {
	sandbox run --patch-out none.patch -- true
	[[ -f none.patch && ! -s none.patch ]]
	run -3 sandbox run --patch-out ../failed.patch --results ../out/ -- sh -c 'echo a >a; exit 3'
	cmp ../failed.patch ../out/changes.patch
	[[ ! -e a ]]
	run -124 sandbox run --timeout 5s --patch-out ../late.patch -- sh -c 'echo a >a; sleep 600'
	cmp ../failed.patch ../late.patch
}

@test "--fail-on weighs changes to the project itself, and those that were set aside" {
	sandbox run --fail-on medium -- touch plain
	sandbox run --fail-on critical --name box -- sh -c 'echo x >.envrc'
	run -5 sandbox review box --fail-on HIGH
	run -5 sandbox run --fail-on high -- sh -c 'echo y >.envrc'
	write_config <<<'workspace: {snapshot: false}'
	run -1 sandbox run --fail-on high -- true
	assert_contains "$output" 'no snapshot was taken'
}

@test "results are not written through a link that the sandbox left" {
	mkdir -p ~/granted/out ~/private
	write_config <<<'filesystem: {allow_write: [~/granted]}'
	sandbox run --patch-out ~/granted/out/fine -- touch a
	run -1 sandbox run --name one --results ~/granted/results -- sh -c 'touch a; ln -s ~/private ~/granted/results'
	assert_contains "$output" 'is there already'
	run -1 sandbox run --name two --patch-out ~/granted/out/p -- sh -c 'touch a; cd ~/granted; mv out old; ln -s ~/private out'
	assert_contains "$output" 'was replaced during the run'
	assert_equal "$(ls -A ~/private)" ''
	sandbox pull two --apply
	[[ -e a ]]
}

@test "what is wrong with the options is said before anything runs" {
	while IFS='|' read -r flags message; do
		# shellcheck disable=SC2086 # several words
		run ! sandbox run $flags -- echo it ran </dev/null
		assert_contains "$output" "$message"
		refute_contains "$output" 'it ran'
	done <<-END
		--patch-out README.md|is there already
		--results no/such|cannot write in the folder
		--results x --patch-out x|a name each
		--fail-on low|medium, high or critical
		--fail-on high --detach|contradicts --detach
		--fail-on high --no-snapshot|contradicts --no-snapshot
		--results x --scope agent|contradicts --scope
		--patch-out x --workspace mount|works on a copy
	END
}
