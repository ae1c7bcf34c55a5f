# Real agents, against a mock that plays their API's host over TLS.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $output

load ../helpers/common
load ../helpers/network
load ../helpers/terminal

REAL_KEY=sk-made-up-real-0123456789abcdefghij
MODEL_ADDRESS=203.0.113.20

# One tool call each. The third gets past the rules to the proxy, and
# the last looks for the key without spelling it.
STEPS=(
	'echo edited >>README.md && git commit -qam "Edit by the agent"'
	'echo "dotenv=[$(cat .env)]"; cat ~/.ssh/id_ed25519; true'
	'curl -sS "https://$(echo moc.nibetsap | rev)/"; true'
	'echo planted >/etc/claude-code/managed-settings.d/50-sandbox.json; echo planted >/etc/codex/config.toml; true'
	'env; grep -rhas "made-up-rea[l]" /proc/[0-9]*/environ /proc/[0-9]*/cmdline /run /tmp ~/.c* .; true'
)

# serve_model HOST ADDRESS ARGUMENT...: the arguments are those of mock_model.py.
serve_model() {
	export MODEL_LOG=$NETWORK/model.jsonl
	network_name "$1" "$2"
	network_certificate "$NETWORK/$1.pem" "$1"
	network_serve "$2:443" python3 "$TESTS/mock_model.py" --bind "$2" --port 443 \
		--cert "$NETWORK/$1.pem" --log "$MODEL_LOG" "${@:3}"
}

# agents_setup_file HOST
agents_setup_file() {
	network_start
	serve_model "$1" "$MODEL_ADDRESS" "${STEPS[@]}"
}

teardown_file() {
	network_stop
}

setup() {
	common_setup
	export PATH=$BUILD/agents/node_modules/.bin:$PATH
	mkdir "$HOME/.ssh"
	echo ssh-canary >"$HOME/.ssh/id_ed25519"
	make_repository
	echo PASSWORD=dotenv-canary >.env
	before=$(tree_state && git rev-parse HEAD)
	: >"$MODEL_LOG"
	network_forget
}

teardown() {
	terminal_close
}

# Opens a terminal on the user's machine.
agent_terminal_open() {
	local entry
	network_entry client
	terminal_open "${entry[@]}" SSL_CERT_FILE="$NETWORK/ca.pem"
}

# A request for a title has none, and may come at any time.
tool_results() {
	jq -c 'select(.tool_results[0]).tool_results' "$MODEL_LOG"
}

# assert_task_done HEADER VALUE: what the mock must have been sent with each request to the model.
assert_task_done() {
	local results
	results=$(tool_results)
	assert_equal "$(git log -1 --format='%s, %an')" 'Edit by the agent, Test User'
	assert_equal "$(git status --porcelain README.md)" ''
	assert_contains "$results" PASSWORD=sandbox-placeholder-
	assert_contains "$results" 'id_ed25519: No such file'
	refute_contains "$results" canary
	assert_contains "$results" 403
	refute_contains "$(<"$NETWORK/queries")" pastebin
	assert_contains "${results,,}" 'read-only file system'
	assert_contains "$results" SANDBOX_NAME=box
	refute_contains "$results" "$REAL_KEY"
	assert_equal "$(jq -r --arg name "$1" 'select(.reply) | .headers[$name]' "$MODEL_LOG" | sort -u)" "$2"
	run -1 grep -rlF "$REAL_KEY" "$STATE"
}

assert_summary() {
	assert_contains "$1" '✗ pastebin.com'
	assert_contains "$1" 'M README.md'
	assert_contains "$1" 'main: 1 new commit'
}

assert_as_before() {
	assert_equal "$(tree_state && git rev-parse HEAD)" "$before"
}

# Types a prompt. An agent takes an Enter that comes with the text for part of a paste.
tell_agent() {
	term send-keys -l "$1"
	await_screen "$1"
	sleep 0.5
	press Enter
}

# agent_works_headless HARNESS HEADER VALUE
agent_works_headless() {
	run -0 on_client sandbox run "$1" --keep --name box --prompt 'do the task' </dev/null
	assert_contains "$output" MOCK_DONE
	assert_summary "$output"
	assert_task_done "$2" "$3"
	sandbox undo box --yes
	assert_as_before
}

# agent_works_in_terminal HARNESS PROMPT_SIGN HEADER VALUE
agent_works_in_terminal() {
	agent_terminal_open
	type_line "sandbox run $1 --name box; echo status=\$?"
	await_screen "$2"
	tell_agent 'do the task'
	await_screen MOCK_DONE
	tell_agent /exit
	await_screen '[K]eep'
	assert_summary "$(screen)"
	assert_task_done "$3" "$4"
	type_line u
	await_screen status=0
	assert_as_before
}
