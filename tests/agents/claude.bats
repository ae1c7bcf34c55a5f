#!/usr/bin/env bats

load agents

setup_file() {
	agents_setup_file api.anthropic.com
	export ANTHROPIC_API_KEY=$REAL_KEY
}

@test "Claude Code does the task headless" {
	agent_works_headless claude x-api-key "$REAL_KEY"
}

@test "Claude Code does the task in a terminal, with no question first" {
	agent_works_in_terminal claude 'bypass permissions on' x-api-key "$REAL_KEY"
}

@test "a subscription's token is swapped like a key" {
	ANTHROPIC_API_KEY='' CLAUDE_CODE_OAUTH_TOKEN=$REAL_KEY \
		agent_works_headless claude authorization "Bearer $REAL_KEY"
}

@test "with --safe, Claude Code keeps its own prompts" {
	run on_client sandbox run claude --safe --prompt 'do the task' -- --dangerously-skip-permissions </dev/null
	assert_contains "$output" 'dropped --dangerously-skip-permissions'
	assert_contains "$output" MOCK_DONE
	assert_as_before
}

@test "Claude Code survives a detach, and continues its conversation after a stop" {
	agent_terminal_open
	type_line 'sandbox run claude --name box'
	await_screen 'bypass permissions on'
	tell_agent 'do the task'
	await_screen MOCK_DONE
	press "C-\\"
	await_screen Detached
	type_line 'clear; sandbox connect --yes'
	term clear-history
	await_screen 'bypass permissions on'
	tell_agent /exit
	await_screen 'sandbox connect box -- --continue'
	term clear-history
	type_line 'clear; sandbox connect box -- --continue'
	await_screen 'bypass permissions on'
	await_screen MOCK_DONE
}
