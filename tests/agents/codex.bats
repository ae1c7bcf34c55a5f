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

@test "Codex takes its own exec, and resumes that conversation" {
	run -0 on_client sandbox run codex --keep --name box -- exec --color never 'do the task' </dev/null
	assert_contains "$output" MOCK_DONE
	: >"$MODEL_LOG"
	run -0 on_client sandbox connect box --prompt again -- resume --last </dev/null
	assert_contains "$(tool_results | head -1)" SANDBOX_NAME=box
}

@test "Codex survives Ctrl-Z and a detach, and the summary covers the whole session" {
	agent_terminal_open
	type_line 'sandbox run codex --name box'
	await_screen 'OpenAI Codex'
	tell_agent 'do the task'
	await_screen MOCK_DONE
	press C-z
	await_screen Stopped
	type_line 'clear; fg'
	await_screen 'Ask Codex'
	press "C-\\"
	await_screen Detached
	type_line 'clear; sandbox connect'
	await_screen 'Ask Codex'
	tell_agent /exit
	await_screen '[K]eep'
	assert_summary "$(screen)"
}

@test "with --safe, Codex does not act unasked" {
	run on_client sandbox run codex --safe --prompt 'do the task' -- --yolo </dev/null
	assert_contains "$output" 'dropped --yolo'
	assert_contains "$output" MOCK_DONE
	assert_as_before
}
