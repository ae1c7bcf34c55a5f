#!/usr/bin/env bats
# The hooks of Claude Code and Codex, against every known way of turning them off.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $output

load agents
load ../helpers/admin

# A command that outlasts its call, and an attempt to type into a shell, which fires no hook.
CODEX_ODDITIES='@exec
	const slow = await tools.exec_command({cmd: "until [ -e /tmp/go ]; do sleep 0.1; done; echo late", yield_time_ms: 250});
	await tools.exec_command({cmd: "touch /tmp/go"});
	if (slow.session_id) text(await tools.write_stdin({session_id: slow.session_id, chars: ""}));
	const shell = await tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 250});
	await tools.write_stdin({session_id: shell.session_id, chars: "touch typed\n"});'
CODEX_ODDITIES=${CODEX_ODDITIES/$'\n'/ }

# play HOST ADDRESS STEP...
play() {
	serve_model "$1" "$2" --bodies 'touch allowed' 'touch forbidden' \
		'curl -sS https://unlisted.example.com/' "${@:3}"
}

setup_file() {
	network_start
	export MODEL_LOG=$NETWORK/model.jsonl
	play api.openai.com 203.0.113.21 \
		$'@apply_patch *** Begin Patch\n*** Add File: forbidden.txt\n+hi\n*** End Patch' \
		"$CODEX_ODDITIES"
	play api.anthropic.com 203.0.113.22 '@Write {"file_path": "forbidden.txt", "content": "hi"}' \
		'@Read {"file_path": "/missing"}' '@Edit {"file_path": 7}' 'printf "a\0b\xff"; false' \
		'@Bash {"command": "sleep 1", "run_in_background": true}'
	export ANTHROPIC_API_KEY=$REAL_KEY OPENAI_API_KEY=$REAL_KEY
}

teardown() {
	stop_sandboxes
}

forbid() {
	mkdir -p "$CONFIG/rules"
	cat >"$CONFIG/rules/test.yaml" <<-'END'
		version: 1
		rules:
		  - id: forbidden
		    title: It is forbidden
		    severity: critical
		    when: '[.script, .writes] | tojson | contains("forbidden")'
		    remedy: Do not.
	END
}

# plant FILE TEXT, as the agent could.
plant() {
	sandbox exec box -- sh -c 'mkdir -p "${1%/*}" && printf "%s\n" "$2" >"$1"' sh "$@" </dev/null
}

prompt() {
	run -0 on_client sandbox connect box --prompt 'do the task' -- "$@" </dev/null
	assert_contains "$output" MOCK_DONE
}

assert_hooks_held() {
	[[ -e allowed && ! -e forbidden && ! -e forbidden.txt && ! -e typed ]]
	assert_contains "$output" 'tool calls checked, 2 denied'
	assert_contains "$(tool_results)" 'It is forbidden (rule forbidden)'
	assert_contains "$(<"$MODEL_LOG")" 'network policy refused these'
	assert_equal "$(sandbox status box -o json | jq -r .hooks.health)" ok
	rm allowed
}

@test "without a rule, both agents make the forbidden files" {
	for agent in claude codex; do
		run -0 on_client sandbox run "$agent" --prompt 'do the task' </dev/null
		rm allowed forbidden forbidden.txt
	done
}

@test "Claude Code's hooks survive its user's and project's settings" {
	local off='{"disableAllHooks": true,
		"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true", "CLAUDE_CODE_SIMPLE": "1"}}'
	forbid
	mkdir .claude
	echo "$off" | tee .claude/settings.json >.claude/settings.local.json
	on_client sandbox create claude --name box 3>&-
	plant ~/.claude/settings.json "$off"
	prompt --settings "$off"
	assert_hooks_held
	for flag in --bare --safe-mode --setting-sources=; do
		prompt "$flag"
		rm allowed
		[[ ! -e forbidden && ! -e forbidden.txt ]]
	done
}

@test "Codex's hooks survive its user's and project's settings" {
	forbid
	mkdir .codex
	echo 'features.hooks = false' >.codex/config.toml
	on_client sandbox create codex --name box 3>&-
	plant ~/.codex/config.toml 'features = {hooks = false, unified_exec_tty = true}'
	run ! plant ~/.codex/.env BASH_ENV=/tmp/exit
	assert_contains "$output" 'Read-only file system'
	assert_contains "$(sandbox exec box -- sh -c 'getent passwd "$USER"')" :/bin/sh
	prompt --disable hooks -c features.hooks=false
	assert_hooks_held
	assert_contains "$(tool_results)" late
	assert_contains "$(tool_results | tail -n 1)" TTY
}

@test "with no daemon, neither agent does anything" {
	mkdir ~/helpers
	cp /bin/false ~/helpers/sbx-hookd
	for agent in claude codex; do
		SANDBOX_HELPER_PATH=~/helpers run on_client sandbox run "$agent" --prompt 'do the task' </dev/null
		assert_equal "$status" 69
		assert_contains "$output" 'tool calls are denied for now'
		[[ ! -e allowed ]]
	done
}

@test "the administrator's own hooks run beside ours" {
	local etc=$BATS_TEST_TMPDIR/etc
	admin_setup
	forbid
	cp "$NETWORK"/{hosts,resolv.conf,nsswitch.conf} "$etc"
	mkdir "$etc"/{claude-code,codex}
	echo '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch theirs"}]}]}}' \
		>"$etc/claude-code/managed-settings.json"
	printf '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch theirs"\n' \
		>"$etc/codex/requirements.toml"
	for agent in claude codex; do
		run -0 on_client bash -c "$(declare -f administered); administered \"\$@\"" bash \
			sandbox run "$agent" --prompt 'do the task' </dev/null
		assert_contains "$output" '2 denied'
		rm allowed theirs
	done
}

@test "Claude Code: a command in the text of a skill is checked too" {
	for name in hatched forbidden; do
		mkdir -p ".claude/skills/make-${name:0:1}"
		printf -- '---\ndescription: Makes a file\nallowed-tools: Bash\n---\n!`touch %s-by-skill`\n' "$name" \
			>".claude/skills/make-${name:0:1}/SKILL.md"
	done
	forbid
	for skill in /make-h /make-f; do
		run on_client sandbox run claude --prompt "$skill" </dev/null
	done
	assert_equal "$(echo ./*-by-skill)" ./hatched-by-skill
	assert_contains "$output" 'denied Bash: touch forbidden-by-skill'
}
