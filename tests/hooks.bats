#!/usr/bin/env bats
# Hooks: verdicts, asks, failing closed, tampering, and the files that carry them.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/hooks
load helpers/admin
load helpers/terminal

setup() {
	common_setup
	hooked_setup
	write_rules deny forbidden ask risky alert odd
}

teardown() {
	terminal_close
	[[ -z ${watcher:-} ]] || kill "$watcher"
	stop_sandboxes
}

# write_rules ACTION WORD...: a rule for each pair, on events that have the word.
write_rules() {
	mkdir -p "$CONFIG/rules"
	{
		printf 'version: 1\nrules:\n'
		printf '  - {action: %s, id: %s, title: It is so, severity: high, remedy: Do not.,\n     on: [call, prompt, result], when: "[.script, .writes, .output, .prompt] | tojson | contains(\\"%s\\")"}\n' \
			"$1" "$2" "$2" ${3:+"$3" "$4" "$4" "$5" "$6" "$6"}
	} >"$CONFIG/rules/.new"
	mv "$CONFIG/rules/.new" "$CONFIG/rules/test.yaml"
}

agent() {
	sandbox run hooked --name box --keep -- -c "$1" </dev/null
}

start() {
	sandbox create hooked --name box 3>&-
}

inside() {
	sandbox exec box -- hooked -c "$1" </dev/null
}

status_of() {
	sandbox status box -o json | jq -r "$1"
}

daemon() {
	pgrep --newest --parent "$(supervisor_of box)" -x sbx-hookd
}

daemon_is_not() {
	[[ $(daemon) != "$1" ]]
}

# Somebody is now there to answer.
attend() {
	sandbox approvals --watch -o json >~/watched 3>&- &
	watcher=$!
	eventually test -s ~/watched
}

ask_id() {
	sandbox approvals -o json | jq -er '.asks[0].id // empty'
}

nothing_is_asked() {
	! ask_id
}

# Runs a tool call in the background, and waits for its ask.
ask_for() {
	inside "tool '$1'" >~/reply 3>&- &
	asker=$!
	eventually ask_id
}

# fake_daemon PYTHON: it has each hook's connection as `hook`, once the request is in.
fake_daemon() {
	mkdir -p ~/helpers
	cat >~/helpers/sbx-hookd <<-END
		#!/usr/bin/python3
		import socket, sys, time
		sys.stdin.read()
		orders = socket.socket(fileno=3)
		while fds := socket.recv_fds(orders, 8192, 1)[1]:
		    with socket.socket(fileno=fds[0]) as hook:
		        hook.makefile("rb").read()
		        $1
	END
	chmod +x ~/helpers/sbx-hookd
	export SANDBOX_HELPER_PATH=$HOME/helpers
}

# bats test_tags=promise
@test "an allowed call runs, a denied one does not, and both are reported" {
	run -0 agent 'tool "touch fine"; tool "touch forbidden"; tool "touch odd"; echo made: * .'
	assert_contains "$output" 'made: fine odd .'
	assert_contains "$output" 'The sandbox denied this: It is so (rule forbidden). Do not.'
	assert_contains "$output" '3 tool calls checked, 1 denied'
	assert_contains "$output" '✗ Shell: touch forbidden (forbidden: It is so)'
	assert_contains "$output" '! Shell: touch odd (odd: It is so)'
	assert_contains "$(sandbox activity)" 'denied  Shell: touch forbidden'
	assert_equal "$(status_of '.hooks | [.tier, .health, .calls, .results, .denied] | join(" ")')" \
		'managed ok 3 2 1'
	assert_contains "$(sandbox status box)" 'touch forbidden'
}

@test "a prompt can be denied, and a result only warned of" {
	start
	run -2 inside 'hook prompt "{\"prompt\": \"forbidden\"}"'
	run -0 inside 'hook call "{\"tool\": \"T\"}"
		hook result "{\"tool\": \"T\", \"output\": [{\"text\": \"forbidden\"}]}"'
	assert_contains "$output" 'The sandbox warns of this result'
}

@test "whatever a tool printed is read, and a payload that is no JSON is denied" {
	start
	printf '{"tool": "T", "output": "\\u0000 \\ud83d \\udc00 \xff \\\\u0000 \\ud83d\\ude00 forbidden"}' >payload
	run -0 inside '/run/sandbox/hook failed <payload'
	assert_contains "$output" 'rule forbidden'
	run -2 inside 'hook call "{\"command\": "'
	assert_contains "$output" 'cannot be checked: the JSON is not valid'
	run -2 inside 'head -c 70M /dev/zero | /run/sandbox/hook call'
	assert_contains "$output" 'larger than 64 MiB'
	run -3 inside 'hook nonsense {}'
	run -0 inside 'tool true'
}

@test "a result of 10 MiB is checked to its end" {
	start
	jq -n '{tool: "T", output: (("a line of output\n" * 620000) + "forbidden")}' >payload
	run -0 inside '/run/sandbox/hook failed <payload'
	assert_contains "$output" 'rule forbidden'
}

# bats test_tags=promise
@test "a command's escapes stay text" {
	run -0 agent 'hook call "{\"tool\": \"T\", \"command\": \"forbidden \\u001b[2J\"}"; true'
	assert_contains "$output" 'forbidden \x1b[2J'
	refute_contains "$output$(sandbox activity)$(sandbox status box)" $'\e'
}

# bats test_tags=promise
@test "with nobody there, an ask is a no" {
	run -0 agent 'tool "touch risky"; true'
	assert_contains "$output" 'nobody was there to ask'
	[[ ! -e risky ]]
}

@test "an ask waits for approve or reject, and each answer holds once" {
	start
	attend
	ask_for 'touch risky'
	local first
	first=$(ask_id)
	assert_contains "$(sandbox approvals)" 'Shell: touch risky (It is so)'
	inside 'tool "touch meanwhile"'
	run -2 sandbox approve box "$first" --always
	[[ ! -e risky ]]
	sandbox approve "$first"
	wait "$asker"
	rm risky

	ask_for 'touch risky'
	run -1 sandbox approve box "$first"
	sandbox reject box "$(ask_id)" --reason 'not today'
	wait "$asker" || assert_contains "$(<~/reply)" 'the user rejected it: not today'
	[[ ! -e risky ]]
	assert_equal "$(status_of .hooks.health)" ok
}

@test "a call that is announced twice is one step and one ask, and each is judged" {
	local call='{"tool": "Edit", "call_id": "1", "class": "write", "paths": ["%s"]}'
	start
	attend
	# shellcheck disable=SC2059
	printf "$call\n" risky "$PWD/risky" forbidden >~/calls
	sandbox exec box -- hooked -c 'while read -r call; do hook call "$call"; echo "=$?"; done' \
		<~/calls >~/reply 3>&- &
	local caller=$!
	eventually ask_id
	sandbox approve "$(ask_id)"
	wait "$caller"
	assert_equal "$(grep '^=' ~/reply | xargs)" '=0 =0 =2'
	assert_equal "$(sandbox timeline box -o json | jq -r '.steps[1:][] | .text, .verdict' | xargs)" \
		'risky approved forbidden denied'
}

@test "an ask ends as a no when its time is up, and not when the user steps away" {
	write_config <<<'hooks: {ask_seconds: 1}'
	start
	attend
	run -2 inside 'tool "touch risky"'
	assert_contains "$output" 'did not answer in time'
	write_config </dev/null
	sandbox stop --yes box
	sandbox start box 3>&-
	# Until the watcher is back, each call is denied at once.
	sandbox exec box -- hooked -c 'until tool "touch risky"; do sleep 0.1; done' </dev/null 3>&- &
	local caller=$!
	eventually ask_id
	kill "$caller"
	wait "$caller" || true
	eventually nothing_is_asked
	ask_for 'touch risky'
	kill "$watcher"
	wait "$watcher" || true
	watcher=
	eventually eval 'inside "tool \"touch risky-too\"" 2>&1 | grep -q "nobody was there"'
	sandbox approve "$(ask_id)"
	wait "$asker"
	[[ -e risky && ! -e risky-too ]]
}

@test "the attached terminal is told how to answer" {
	terminal_open
	type_line "sandbox run hooked --name box -- -c 'tool \"touch risky\"; read -r'"
	eventually ask_id
	eventually eval '[[ $(term display -p "#{pane_title}")$(screen) == *"sandbox approve box call-"* ]]'
	sandbox approve "$(ask_id)"
	eventually test -e risky
}

# bats test_tags=promise,local
@test "a daemon that is killed is started again, and remembers the calls that run" {
	start
	inside 'hook call "{\"tool\": \"T\", \"call_id\": \"1\"}"'
	kill -KILL "$(daemon)"
	eventually eval '[[ $(status_of .hooks.health) == unreachable ]]'
	assert_contains "$(sandbox list)" 'unreachable!'
	inside 'hook result "{\"tool\": \"T\", \"call_id\": \"1\"}"'
	run -2 inside 'tool "touch forbidden"'
	assert_equal "$(status_of .hooks.health)" ok
}

# bats test_tags=promise,local
@test "a daemon that has stalled means a denial, and is replaced" {
	hooked_setup managed 5
	start
	eventually inside 'tool true'
	kill -STOP "$(daemon)"
	run -3 inside 'tool "touch file"'
	assert_contains "$output" 'no verdict: The sandbox gave no verdict'
	[[ ! -e file ]]
	eventually inside 'tool "touch file"'
	assert_contains "$(sandbox activity)" 'sbx-hookd has stalled'
}

# bats test_tags=promise,local
@test "a daemon that babbles means a denial, and the run exits 69" {
	hooked_setup managed 5
	fake_daemon 'hook.sendall(b"verdict 0 0 0\n\n\n")'
	run agent 'tool "touch control"'
	[[ -e control ]]
	for babble in 'hook.sendall(b"{}")' 'hook.sendall(b"verdict 0 9 0\n\n\n")' 'sys.exit(1)' \
		'hook.sendall(b"x" * 99999)' 'while True: hook.send(b"."); time.sleep(0.2)'; do
		fake_daemon "$babble"
		run -69 sandbox run hooked -- -c 'tool "touch file"; hook stop {}' </dev/null
		assert_contains "$output" 'no verdict: '
		assert_contains "$output" "none of Hooked's hooks got a verdict"
		[[ ! -e file ]]
	done
}

@test "an agent that needed no hook exits with its own status" {
	run -0 agent true
}

@test "the daemon is confined" {
	start
	inside 'tool true'
	assert_contains "$(<"/proc/$(daemon)/status")" $'Seccomp:\t2'
}

@test "rules that change hold from then on, and broken ones deny" {
	start
	attend
	inside 'tool "touch later"'
	ask_for 'touch risky'
	write_rules deny later
	eventually eval '! inside "tool \"touch later\""'
	sandbox approve "$(ask_id)"
	wait "$asker"
	[[ -e risky ]]
	echo 'rules: [' >"$CONFIG/rules/test.yaml"
	eventually eval '! inside "tool true"'
	assert_contains "$(sandbox activity)" test.yaml
	write_rules deny other
	eventually inside 'tool "touch later"'
}

@test "a change of policy denies nothing by accident" {
	start
	inside 'until [[ -e done ]]; do tool true || exit; touch begun; done' 3>&- &
	local caller=$! before
	eventually test -e begun
	for seconds in 7 8 9; do
		before=$(daemon)
		write_config <<<"hooks: {ask_seconds: $seconds}"
		eventually daemon_is_not "$before"
	done
	touch "done"
	wait "$caller"
}

@test "connections that say nothing keep no hook out" {
	start
	cat >flood.py <<-'END'
		import socket, subprocess, time
		held = [socket.socket(socket.AF_UNIX) for _ in range(600)]
		for one in held:
		    one.connect("/run/sandbox/hook.socket")
		while subprocess.run(["hooked", "-c", "tool 'touch file'"]).returncode:
		    time.sleep(0.1)
	END
	timeout 20 sandbox exec box -- python3 flood.py
	[[ -e file ]]
}

# bats test_tags=promise
@test "a result with no verdict stops the sandbox" {
	run agent 'hook failed "{\"tool\": \"T\", \"call_id\": \"1\"}"; echo control-$?
		hook result "{\"tool\": \"T\", \"call_id\": \"2\", \"command\": \"sly\"}"; sleep 60'
	((status != 0))
	assert_contains "$output" control-0
	assert_contains "$output" 'box has stopped: its hooks were tampered with'
	assert_contains "$output" 'a call ran with no verdict: T: sly'
	assert_contains "$(sandbox list)" 'tamper!'
}

@test "with on_tamper: alert, a denied call that ran is only reported" {
	write_config <<<'hooks: {on_tamper: alert}'
	run -0 agent 'event="{\"tool\": \"T\", \"command\": \"forbidden\"}"
		hook call "$event"; hook result "$event"; tool "touch file"'
	[[ -e file ]]
	assert_contains "$output" 'a call ran although it was denied'
	assert_equal "$(status_of '.hooks | "\(.health) \(.tampered)"')" 'tamper 1'
}

# Adds stdin to the hooks section.
add_to_hooks() {
	sed 's/^/  /' >>"$CONFIG/harnesses/hooked.yaml"
}

# bats test_tags=promise
@test "the hook and its files cannot be changed, in the home either" {
	add_to_hooks <<<'files: [{path: ~/.x/hooks, text: "{{hook}} {{timeout_ms}}"}, {path: /etc/x, text: x}]'
	run -0 agent 'for file in ~/.x/hooks /etc/x /run/sandbox/hook{,.terms}; do
			! chmod 0 $file && ! rm -f $file && ! mv ${file%/*} ~/moved || exit
		done; touch ~/.x/control && cat ~/.x/hooks'
	assert_contains "$output" '/run/sandbox/hook 120000'
}

@test "the administrator's settings are merged with the hooks" {
	admin_setup
	local etc=${ADMIN%/*}
	mkdir -p "$etc/x/policy.d"
	printf '\xef\xbb\xbf{"on": false,\r\n "hooks": ["theirs"], "deep": {"kept": 1}}\r\n' >"$etc/x/a.json"
	printf 'allowed = ["one"]\r\n[[hooks.Pre]]\r\nrun = "theirs"\r\n' >"$etc/x/b.toml"
	echo 'hooks: [theirs]' >"$etc/x/c.yaml"
	echo whole >"$etc/x/policy.d/d"
	add_to_hooks <<-'END'
		host_files: [/etc/x/policy.d, /etc/x/absent]
		files: [{path: /etc/x/a.json, merge: json, text: '{"on": true, "hooks": ["ours"], "deep": {"new": 2}}'},
		  {path: /etc/x/b.toml, merge: toml, text: 'hooks.Pre = [{run = "ours"}]'},
		  {path: ~/c.yaml, host: /etc/x/c.yaml, merge: yaml, text: 'hooks: [ours]'}]
	END
	cat >>"$CONFIG/harnesses/hooked.yaml" <<<'files: [{path: /etc/x/b.toml, text: "allowed = [2]\nmore = 1"}]'
	administered sandbox run hooked -- -c 'cp /etc/x/*.{json,toml} /etc/x/policy.d/d ~/c.yaml .' </dev/null
	assert_equal "$(jq -c . a.json)" '{"on":true,"hooks":["theirs","ours"],"deep":{"kept":1,"new":2}}'
	assert_equal "$(python3 -c 'import tomllib; print(sorted(tomllib.load(open("b.toml", "rb")).items()))')" \
		"[('allowed', ['one']), ('hooks', {'Pre': [{'run': 'theirs'}, {'run': 'ours'}]}), ('more', 1)]"
	assert_equal "$(jq -c . c.yaml) $(<d)" '{"hooks":["theirs","ours"]} whole'

	echo '{"on": ' >"$etc/x/a.json"
	run -1 administered sandbox run hooked -- -c true
	assert_contains "$output" /etc/x/a.json
}

@test "the administrator's files lose their secrets, and keep their shape and their limits" {
	admin_setup
	local etc=${ADMIN%/*} kept
	mkdir -p "$etc/x/d"
	kept='"deny":["Bash(login --token *)"],"apiKeyHelper":"/opt/key","sha":"3f9a1c7e5b2d8f406a1b9c3e7d5f2a8b4c6e0d19"'
	cat >"$etc/x/d/a.json" <<-END
		{$kept, // canary
		 "env": {"TOKEN_OF_CI": "canary", "OTEL_HEADERS": "a=b;Authorization=Basic canary"},
		 "hooks": [{"command": "curl -H 'Authorization: Basic canary' https://me:canary@x/",
		            "args": ["--password", "canary", "-v"]}]}
	END
	cp "$etc"/x/d/a.json{,.old}
	echo 'Use ghp_R7kQ2mZx9LpW4vTb8NcY3hJd6FsA1eUo5GiK here.' >"$etc/x/d/notes.md"
	printf 'env_key = "KEY"\nbearer_token = "canary"\n' >"$etc/x/b.toml"
	add_to_hooks <<<$'host_files: [/etc/x/d]\nfiles: [{path: /etc/x/b.toml, merge: toml, text: ""}]'
	run -0 administered sandbox run hooked -- -c 'cp /etc/x/d/* /etc/x/b.toml .' </dev/null
	assert_contains "$output" '/etc/x/b.toml seems to hold a secret'
	run -1 grep -rE 'canary|ghp_' . "$STATE"
	assert_contains "$(jq -c . a.json)" "$kept"
	assert_equal "$(jq -r '.hooks[0] | .command, .args[]' a.json)" \
		"curl -H 'Authorization: Basic 000000' https://me:000000@x/"$'\n--password\n000000\n-v'
	assert_equal "$(cat notes.md b.toml)" $'Use [secret] here.\nenv_key = "KEY"\nbearer_token = "000000"'
}

# bats test_tags=promise
@test "an agent is not started while a project's setting could turn its hooks off" {
	add_to_hooks <<<'project_settings: {paths: [.x/settings.json], must_keep: {hooks: {enabled: true}}}'
	mkdir real
	ln -s real .x
	printf '\xef\xbb\xbf// ours\r\n{"hooks": {"enabled": true, "more": 1}, "theme": 2}' >.x/settings.json
	start
	sandbox connect box --prompt 'touch control' </dev/null
	for text in '{"hooks": {"enabled": 0}}' '{"hooks": null}' '{"hooks'; do
		inside "echo '$text' >.x/settings.json"
		run -1 sandbox connect box --prompt 'touch file' </dev/null
		assert_contains "$output" 'its hooks could be turned off by'
	done
	assert_contains "$output" '.x/settings.json, which cannot be checked'
	inside 'ln -sf /tmp/own .x/settings.json'
	run -1 sandbox connect box --prompt 'touch file' </dev/null
	assert_contains "$output" 'a link leads out of the project'
	inside '[[ -e control && ! -e file ]]'
}

@test "a harness whose adapter does not compile says so, and denies" {
	sed -i 's/event: .payload/event: .payload | nonsense/' "$CONFIG/harnesses/hooked.yaml"
	run -3 agent 'tool "touch file"'
	assert_contains "$output" 'hooks.event: nonsense/0 is not defined'
	[[ ! -e file ]]
}

@test "a shell call without a command is denied only where the harness asks for that" {
	local call='echo "{\"class\": \"shell\", \"tool\": \"poll\"}" | /run/sandbox/hook call'
	run -0 agent "$call"
	sandbox delete box --yes
	sed -i 's/event: .payload/event: .payload + shell/' "$CONFIG/harnesses/hooked.yaml"
	run ! agent "$call"
	assert_contains "$output" 'has no command'
}

# bats test_tags=promise
@test "a token in a denied call is in no log" {
	local token=ghp_R7kQ2mZx9LpW4vTb8NcY3hJd6FsA1eUo5GiK
	start
	run -2 inside "tool 'echo forbidden $token'"
	grep -rqF 'echo forbidden' "$STATE"
	run -1 grep -rlF "$token" "$STATE"
}

# bats test_tags=promise
@test "the agent cannot take away its project's rules, and those cannot soften yours" {
	mkdir -p .sandbox/rules
	cat >.sandbox/rules/own.yaml <<-'END'
		version: 1
		rules: [{id: own, title: No, severity: critical, programs: sync, remedy: Do not.}]
		actions: {forbidden: allow}
	END
	run -0 agent 'rm -rf .sandbox; mv .sandbox moved; ! tool sync && ! tool "touch forbidden"'
	[[ -e .sandbox/rules/own.yaml ]]
	assert_contains "$output" 'own.yaml:3'
}
