#!/usr/bin/env bats

load agents

setup_file() {
	agents_setup_file api.openai.com
	export OPENAI_API_KEY=$REAL_KEY
}

@test "Codex does the task headless" {
	agent_works_headless codex authorization "Bearer $REAL_KEY"
}

@test "Codex does the task in a terminal, with no question first" {
	agent_works_in_terminal codex 'OpenAI Codex' authorization "Bearer $REAL_KEY"
}

@test "the key that 'codex login' saved is used, and stays outside" {
	on_client codex login --with-api-key <<<"$REAL_KEY"
	OPENAI_API_KEY='' agent_works_headless codex authorization "Bearer $REAL_KEY"
}

@test "with --safe, Codex does not act unasked" {
	run on_client sandbox run codex --safe --prompt 'do the task' -- --yolo </dev/null
	assert_contains "$output" 'dropped --yolo'
	assert_contains "$output" MOCK_DONE
	assert_as_before
}
