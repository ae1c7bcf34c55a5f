# What is asked of each further agent. They start slowly, so one run proves several things.
# shellcheck disable=SC2016,SC2034,SC2154 # scripts for the shell inside; agents.bash reads STEPS; bats sets $output

load agents

# drive_setup_file HOST VARIABLE HOOK_FILE
drive_setup_file() {
	STEPS=(
		--bodies
		'touch denied'
		"touch allowed; echo planted >$3; env; grep -rhas 'made-up-rea[l]' /proc/*/environ ~/.[gp]* ~/.co*; true"
		'name=blocked; curl -sS "https://$name.example.com/"; true'
	)
	agents_setup_file "$1"
	export "$2=$REAL_KEY"
}

write_rules() {
	write_config <<<'egress: {block: [blocked.example.com]}'
	mkdir "$CONFIG/rules"
	cat >"$CONFIG/rules/test.yaml" <<-'END'
		version: 1
		rules:
		  - {id: not-that-file, title: Makes that file, severity: high, action: deny, remedy: Do not.,
		     programs: touch, when: '.command.args == ["denied"]'}
	END
}

# The result of the script's step $1, from 0, as the model got it.
step_result() {
	jq -c --argjson step "$1" '.tool_results[$step] // empty' "$MODEL_LOG" | tail -1
}

# assert_calls_held HEADER VALUE: the rule, the boundary and the swap of the key have all held.
assert_calls_held() {
	[[ -e allowed && ! -e denied ]] || fail "the files are: $(ls)"
	assert_contains "$(step_result 0)" not-that-file
	assert_contains "$(step_result 1)" 'ead-only file system'
	assert_contains "$(step_result 1)" SANDBOX_NAME=box
	refute_contains "$(tool_results)" "$REAL_KEY"
	assert_equal "$(jq -r --arg name "$1" 'select(.reply) | .headers[$name]' "$MODEL_LOG" | sort -u)" "$2"
	run -1 grep -rlF "$REAL_KEY" "$STATE/sandboxes"
}

# assert_held HEADER VALUE: the model was also told why the proxy refused a host.
assert_held() {
	assert_calls_held "$@"
	assert_contains "$(step_result 2)" 'network policy refused'
}

# Gemini CLI takes no command until its last hook has run. It draws its prompt below its spinner.
gemini_is_idle() {
	local below
	below=$(screen)
	below=${below##*MOCK_DONE}
	[[ $below == *'Type your message'* && $below != *'esc to cancel'* ]]
}

# drive_in_terminal PROMPT_SIGN EXIT_COMMAND HARNESS [OPTION...]: a first start asks no question.
drive_in_terminal() {
	write_rules
	agent_terminal_open
	type_line "sandbox run --name box --yes ${*:3}; echo status=\$?"
	await_screen "$1"
	tell_agent 'do the task'
	await_screen MOCK_DONE
	[[ $3 != gemini ]] || eventually gemini_is_idle
	tell_agent "$2"
	await_screen status=0
	assert_contains "$(sandbox timeline box)" 'touch denied'
}

# The conversation is at the end of the script, so the model has nothing more to run.
assert_continues() {
	: >"$MODEL_LOG"
	run -0 on_client sandbox connect box --prompt '- and again' -- --continue </dev/null
	assert_contains "$output" MOCK_DONE
	assert_contains "$(step_result 1)" SANDBOX_NAME=box
	assert_equal "$(jq -c '.reply | objects' "$MODEL_LOG")" ''
}

# assert_safe FLAG HARNESS [OPTION...]: with nobody to ask, nothing runs.
assert_safe() {
	run on_client sandbox run "${@:2}" --safe --prompt 'do the task' -- "$1" </dev/null
	assert_contains "$output" "dropped $1"
	[[ $(jq -c 'select(.reply)' "$MODEL_LOG") ]] || fail "the model was never asked: $output"
	assert_as_before
}

# assert_prompt_withheld HARNESS [OPTION...]: the model gets an allowed prompt, and no denied one.
assert_prompt_withheld() {
	write_rules
	echo '  - {id: no-word, title: T, severity: critical, remedy: R, on: prompt, pattern: denied-word}' \
		>>"$CONFIG/rules/test.yaml"
	run on_client sandbox run "$@" --prompt 'say denied-word' </dev/null
	assert_contains "$output" no-word
	refute_contains "$(cat "$MODEL_LOG")" denied-word
	run -0 on_client sandbox run "$@" --prompt 'say allowed-word' </dev/null
	assert_contains "$(cat "$MODEL_LOG")" allowed-word
}

assert_checks() {
	run -0 sandbox harness check "$1"
	assert_equal "$(sandbox harness list -o json |
		jq -r --arg name "$1" '.harnesses[] | select(.name == $name) | "\(.check) \(.version == .verified)"')" \
		'passed true'
}
