#!/usr/bin/env bats
# The admin's audit log, with a private /etc and /dev/log.
# shellcheck disable=SC2016 # agents expand their own scripts

load helpers/common
load helpers/admin
load helpers/hooks
load helpers/syslog

setup() {
	common_setup
	admin_setup
	hooked_setup
	syslog_setup
	LOGS=$BATS_TEST_TMPDIR/logs
	mkdir -m 1777 "$LOGS"
}

teardown() {
	stop_sandboxes
	syslog_stop
}

filed() {
	cat "$LOGS"/*.jsonl | jq -r "$@"
}

@test "both sinks get the same numbered events, from the start to the pull" {
	syslog_start
	audited sandbox run -- true
	write_admin <<<"audit: {syslog: true, folder: $LOGS}"
	audited sandbox run hooked --copy --name box -p 'tool "touch a"; tool "rm -rf /"; curl -s blocked.example.net; true'
	audited sandbox pull box --apply
	assert_equal "$(filed '[.sequence, .event, .verdict, .host | values] | join(" ")')" '1 started
2 call allowed
3 call denied
4 denied
5 refused blocked.example.net
6 stopped
1 pull'
	assert_equal "$(filed -c 'select(.event == "started") | [.format, .sandbox, .harness, .workspace, .project]')" \
		"[1,\"box\",\"hooked\",\"copy\",\"$PROJECT\"]"
	eventually grep -q '"pull"' "$SYSLOG"
	diff <(sed -E 's/^<86>sandbox\[[0-9]+\]: //' "$SYSLOG") "$LOGS"/*.jsonl
}

@test "events hold no secret, and the agent's text stays text" {
	token=ghp_$(printf 'a1B2c3D4e5F6%.0s' 1 2 3)
	task='tool "echo $PASSED $SET '$token' plain"
		hook call "{\"tool\": \"a\\n\\u001b[2J\\u202e\", \"class\": \"shell\", \"command\": \"$(printf "é%.0s" {1..900})\"}"'
	export PASSED=passed-password
	write_admin <<<"audit: {folder: $LOGS}"
	audited sandbox run hooked --env PASSED --env SET=set-password -p "$task"
	run -1 grep -E 'password|ghp_|plain' "$LOGS"/*
	write_admin <<<"audit: {folder: $LOGS, details: true}"
	audited sandbox run hooked --env PASSED --env SET=set-password -p "$task"
	assert_equal "$(filed 'select(.tool == "Shell").detail | values')" 'echo [secret] [secret] [secret] plain'
	assert_equal "$(filed 'select(.cut).tool')" 'a%0A%1B[2J%E2%80%AE'
	LC_ALL=C run -1 grep '[^ -~]' "$LOGS"/*
}

@test "no key, file, variable or grant of the user's gets around it" {
	write_admin <<<"audit: {folder: $LOGS}"
	echo 'audit: {folder: /tmp}' >../overlay.yaml
	run -1 audited sandbox run --policy ../overlay.yaml -- true
	assert_contains "$output" audit
	mkdir ~/stages
	ln -s /bin/false ~/stages/sbx-policy-resolve
	write_config <<<"filesystem: {allow_write: [$LOGS]}"
	SANDBOX_HELPER_PATH=~/stages SANDBOX_NAME=box USER=other XDG_STATE_HOME=~/other \
		audited sandbox run --pack open -- sh -c "rm -f $LOGS/*; true"
	assert_equal "$(filed .event)" $'started\nstopped'
	refute_contains "$(filed .user)" other

	SANDBOX_DISABLE=1 audited sandbox wrap hooked -- -c true
	assert_equal "$(filed 'select(.event == "unsandboxed").code')" SANDBOX_DISABLE

	rm "$ADMIN/admin.yaml"
	audited sandbox run -- sh -c "rm $LOGS/*"
}

@test "a runtime that may supervise elsewhere needs the admin's word" {
	write_admin <<<"audit: {folder: $LOGS}"
	run -1 administered sandbox policy show --runtime elsewhere
	assert_contains "$output" 'the audit log does not cover the runtime elsewhere'
	administered sandbox policy show --runtime container
	write_admin <<<"{audit: {folder: $LOGS}, allowed_runtimes: [elsewhere]}"
	administered sandbox policy show --runtime elsewhere
}

@test "while a sink cannot be written nothing starts or is pulled, unless the admin chose alert" {
	audited sandbox run --copy --name box -- touch a
	for sink in 'syslog: true' 'folder: /nonexistent' "folder: $HOME/bin"; do
		write_admin <<<"audit: {$sink}"
		run -1 audited sandbox run -- touch ran
		assert_contains "$output" 'the audit log cannot be written'
	done
	run -1 audited sandbox pull box --apply
	SANDBOX_DISABLE=1 run -1 audited sandbox wrap hooked -- -c 'touch ran'
	[[ ! -e ran && ! -e a ]]
	assert_equal "$(sandbox list --jq '.sandboxes[].name')" box
	audited sandbox review box
	assert_equal "$(audited sandbox doctor --jq '.checks[] | select(.name == "audit").status')" fail

	write_admin <<<'audit: {syslog: true, on_failure: alert}'
	run -0 audited sandbox run hooked -p 'tool "touch ran"'
	assert_contains "$output" 'the audit log cannot be written'
	audited sandbox pull box --apply
	[[ -e ran && -e a ]]
}

@test "when the sink goes away the next call does not run, and the sandbox stops with its work" {
	syslog_start
	write_admin <<<'audit: {syslog: true}'
	audited sandbox run hooked --detach --name box -p '
		tool "touch first"; until [[ -e go ]]; do sleep 0.02; done; tool "touch second"; sleep 600' 3>&-
	eventually test -e first
	syslog_stop
	touch go
	eventually has_ended box
	[[ -e first && ! -e second ]]
	assert_contains "$(sandbox status box)" 'the audit log cannot be written'
}

@test "a syslog that has stopped reading is a failure, not a hang" {
	syslog_start
	kill -STOP "$SYSLOG_PID"
	write_admin <<<'audit: {syslog: true}'
	run ! audited sandbox run hooked -p 'while tool true; do :; done; sleep 600'
	assert_contains "$output" 'cannot send to /dev/log'
}

@test "entering a sandbox is logged, and so is the end of one that was killed" {
	write_admin <<<"audit: {folder: $LOGS}"
	audited sandbox create --name box 3>&-
	audited sandbox exec box -- true
	kill_supervisor box
	audited sandbox review box
	assert_equal "$(filed '[.event, .code | values] | join(" ")')" $'started\njoined\nstopped killed'
}

@test "the end of a run whose supervisor met a full disk is written as a failure" {
	write_admin <<<"audit: {folder: $LOGS}"
	mkdir -p "$STATE"
	audited bash -ec 'mount -t tmpfs -o size=4m,mode=700 none "$STATE"
		sandbox create --name box
		sandbox exec box -- sh -c "echo work >file"
		cat /dev/zero >"$STATE/filler" || sandbox stop box || rm "$STATE/filler"
		sandbox review box' 3>&-
	assert_equal "$(filed '[.event, .code | values] | join(" ")' | tail -1)" 'stopped failed'
}

@test "retention deletes the user's old files and nothing else, and a planted link is not written" {
	today=$(date -u +%F)
	touch -d '40 days ago' "$LOGS"/{0-2020-01-01-a.jsonl,7-2020-01-01-a.jsonl,0-notes.txt}
	touch -d '20 days ago' "$LOGS/0-2020-01-02-a.jsonl"
	ln -s "$HOME/victim" "$LOGS/0-$today-link.jsonl"
	printf '{"half' >"$LOGS/0-$today-a.jsonl"
	write_admin <<<"audit: {folder: $LOGS, retention: 30d}"
	audited sandbox run -- true
	assert_equal "$(cd "$LOGS" && echo *)" \
		"0-2020-01-02-a.jsonl 0-$today-a.jsonl 0-$today-link.jsonl 0-notes.txt 7-2020-01-01-a.jsonl"
	assert_equal "$(tail -n +2 "$LOGS/0-$today-a.jsonl" | jq -r .event)" $'started\nstopped'
	[[ ! -e ~/victim ]]

	for keys in 'syslog: true, retention: 30d' "folder: $LOGS, retention: 0d" 'details: true'; do
		write_admin <<<"audit: {$keys}"
		run -1 audited sandbox run -- true
		assert_contains "$output" ': needs audit.'
	done
}

# Runs a script inside with the launch that the filter $1 makes of the real one.
run_edited() {
	printf '#!/bin/bash\njq -c %q | %q "$@"\n' "$1" "$BUILD/libexec/sandbox/sbx-supervise" >"$ADMIN/helpers/sbx-supervise"
	chmod +x "$ADMIN/helpers/sbx-supervise"
	run administered sandbox run -- sh -c "$2"
}

@test "a launch made by hand gets around neither the limits nor the log" {
	local free='.policy.admin.deny_read = [] | .policy.audit.folder = null'
	mkdir "$ADMIN/helpers" ~/vault
	echo canary >~/vault/file
	write_config <<<'filesystem: {allow_read: [~/vault]}'
	write_admin <<<'helpers: [/etc/sandbox/helpers]'
	run_edited . 'cat ~/vault/file'
	assert_contains "$output" canary
	write_admin <<<"{helpers: [/etc/sandbox/helpers], deny_read: [$HOME/vault], audit: {folder: $LOGS}}"
	run_edited "$free" 'cat ~/vault/file; echo ran'
	assert_contains "$output" ran
	refute_contains "$output" canary
	assert_contains "$(filed .event)" started
	run_edited ".luggage.mounts = [{kind: \"read_only\", source: \"$HOME/vault\", target: \"/mnt/v\"}]" true
	assert_contains "$output" 'the admin file allows no mount'
	run_edited "$free"' | .policy.remote.carried = "/tmp"' true
	assert_contains "$output" "no sandbox of another machine's"
	sed -i 's/^{/{allowed_runtimes: [native, ssh], /' "$ADMIN/admin.yaml"
	run_edited "$free"' | .policy.remote.carried = "/tmp"' true
	assert_contains "$output" "the policy's audit is not the admin file's"
}
