#!/usr/bin/env bats
# --runtime ssh, with an sshd in a second network namespace as the other machine.
# shellcheck disable=SC2016,SC2154 # the shell inside expands variables; bats sets $stderr

load helpers/common
load helpers/network
load helpers/remote
load helpers/hooks
load helpers/terminal
load helpers/admin

setup_file() {
	network_start
	remote_start "$NETWORK/far/bin"
}

setup() {
	network_setup
	remote_setup
	make_repository
}

teardown() {
	terminal_close
	[[ -z ${watcher:-} ]] || kill "$watcher"
	remote_teardown
	# What serves a guest holds its folder, and may write there after this machine is done.
	local guest
	for guest in "$FAR"/.local/state/sandbox/guests/*/; do
		[[ ! -d $guest ]] || flock -w 30 "$guest" true || true
	done
	chmod -R u+rwX "$FAR" || true
	rm -rf "$FAR/.local" || true
}

REAL=made-up-real-0123456789abcdef

says() {
	[[ $("${@:2}" 2>&1) == *"$1"* ]]
}

is_stopped() {
	[[ $(sandbox list -o json | jq -r '.sandboxes[].state') == stopped ]]
}

has_crossed() {
	(($(wire_bytes) > $1))
}

job_is() {
	[[ $(jq -r .job "$(far_folder box)/record.json") == "$1" ]]
}

@test "a command runs there on a copy without the secrets or their snapshots, and its work is pulled" {
	printf 'TOKEN=CANARY-0123456789\nPORT=80\n' >.env
	mkdir private && echo CANARY >private/notes
	mkdir -p {.,web}/.zfs/snapshot/daily && echo hello >web/page
	echo CANARY=80 | tee {.,web}/.zfs/snapshot/daily/{old,.env} private/.env >/dev/null
	echo TOKEN=CANARY-0123456789 >web/.env
	write_config <<<"filesystem: {deny_read: ['$PROJECT/private']}"
	run -3 sandbox run --name box -- sh -c 'pwd; echo "$HOME"; cat .env; ln -s README.md link
		echo more >>README.md; git commit -qam there; mkdir closed; echo x >closed/x; chmod 500 closed; exit 3'
	assert_equal "${lines[0]} ${lines[1]}" "$PROJECT $FAR"
	assert_contains "$output" TOKEN=sandbox-placeholder-
	assert_contains "$output" PORT=80
	assert_contains "$output" 'sandbox pull box --apply'
	grep -rq hello "$FAR"
	run -1 grep -r CANARY "$FAR"
	assert_equal "$(<README.md)" hello

	cut_wire
	sandbox pull box --branch
	assert_equal "$(git log -1 --format=%s sandbox/box~)" there
	sandbox pull box --apply
	assert_equal "$(cat link closed/x)" $'hello\nmore\nx'
	chmod -R u+w "$HOME"
}

@test "a credential is in no file, argument or environment there, and its host gets it" {
	echo 'SendEnv *' >>"$SSH/config"
	KEY=$REAL SSH_PRIVATE_KEY=$REAL sandbox create --name box --credential KEY=api.example.com
	KEY=$REAL XDG_STATE_HOME=~/other sandbox run --keep --credential KEY=api.example.com --env "HEADER=Bearer $REAL" -- true
	sandbox exec box -- sh -c 'curl -sS -H "x-api-key: $KEY" https://api.example.com'
	assert_equal "$(received '.headers["x-api-key"]')" "$REAL"
	run ! grep -rls "$REAL" "$FAR" "$STATE"
	local pid there=()
	for pid in $(pgrep -u $EUID); do
		! grep -qsz "^HOME=$FAR\$" "/proc/$pid/environ" || there+=("/proc/$pid/"{environ,cmdline})
	done
	((${#there[@]}))
	run ! grep -ls "$REAL" "${there[@]}"
	KEY=$REAL run -0 on_client ssh far.example.com env
	assert_contains "$output" "$REAL"
}

@test "a host key that is unknown or changed is refused, whatever the user's ssh allows" {
	echo 'StrictHostKeyChecking no' >>"$SSH/config"
	: >"$SSH/known_hosts"
	run -1 sandbox run -- true
	assert_contains "$output" 'Host key verification failed'
	echo "far.example.com $(<"$KEYS/mine.pub")" >"$SSH/known_hosts"
	run -1 sandbox run -- true
	assert_contains "$output" 'Host key verification failed'
	on_client ssh far.example.com true
	echo 'NoHostAuthenticationForLocalhost yes' >>"$SSH/config"
	: >"$SSH/known_hosts"
	(cd "$STATE/ssh" && on_client ssh -fNMS tunnel -L "2022:$FAR_ADDRESS:2222" far.example.com >/dev/null 2>&1 3>&-)
	run -1 sandbox run --target 127.0.0.1:2022 -- true
	assert_contains "$output" 'Host key verification failed'
	on_client ssh -oStrictHostKeyChecking=yes -p 2022 127.0.0.1 true
}

@test "two hosts of one name share no connection, and options that are meant for other uses do no harm" {
	cat >>"$SSH/config" <<-END
		HostName far.example.com
		StdinNull yes
		SessionType none
		ForkAfterAuthentication yes
		LogLevel QUIET
		Host elsewhere
		ProxyCommand head -n 1 >/dev/null
	END
	sandbox create --name box --target here
	run -1 sandbox run --target elsewhere -- true
	assert_contains "$output" 'cannot reach elsewhere: Connection closed'
}

@test "a target is no option or shell text, and what needs this machine is refused" {
	local target
	for target in "-oProxyCommand=touch $HOME/ran" 'tester@-oFoo' 'far.example.com;id' '$(id)' 'tester@' ''; do
		run -2 sandbox run --target="$target" -- true
	done
	run -2 sandbox run --host-port 5432 -- true
	assert_contains "$output" 'needs a sandbox on this machine'
	run -2 sandbox run --runtime native --target far.example.com -- true
	assert_contains "$output" 'add --runtime ssh'
	RUNTIME_CONFIG='' write_config </dev/null
	run -2 sandbox run -- true
	assert_contains "$output" 'pass --target'
	[[ ! -e $HOME/ran && ! -e $STATE/ssh ]]
	sandbox run --target tester@far.example.com:22 -- true
	run -0 ls "$FAR/.local/state/sandbox/guests"
	assert_equal "$output" ''
}

@test "the least busy target is chosen, and an install that is missing or different is named" {
	local other=$NETWORK/other
	far_machine "$FAR_ADDRESS:2200" "$other"
	echo 'PATH=~/bin:/usr/bin:/bin' >>"$other/.profile"
	run -1 sandbox run --target far.example.com:2200 -- true
	assert_contains "$output" "far.example.com:2200 has no 'sandbox' in PATH"
	assert_contains "$output" 'make install PREFIX=~/.local'
	echo 'if then' >>"$other/.profile"
	run -1 sandbox run --target far.example.com:2200 -- true
	assert_contains "$output" 'yntax error'
	sed -i '$d' "$other/.profile"
	mkdir "$other/bin"
	printf '#!/bin/sh\nprintf "\\nsbx-remote 9.9\\033[2J\\n"; cat\n' >"$other/bin/sandbox"
	chmod +x "$other/bin/sandbox"
	RUNTIME_CONFIG='remote: {targets: [far.example.com:2200, far.example.com]}' write_config </dev/null
	run -0 sandbox create --name first
	assert_contains "$output" 'far.example.com:2200 has sandbox 9.9\x1b[2J, and this machine has'
	# The load counts too, and it can rise by one between the looks at the two targets.
	sandbox create --name second
	ln -sf "$BUILD/bin/sandbox" "$other/bin"
	RUNTIME_CONFIG='remote: {targets: [far.example.com, far.example.com:2200]}' write_config </dev/null
	run -0 sandbox run -- printenv HOME
	assert_equal "$output" "$other"
}

@test "a copy over the limit is not sent" {
	head -c 1500000 /dev/urandom >large
	write_config <<<'workspace: {max_upload_mb: 1}'
	run -1 sandbox run --name box -- true
	assert_contains "$output" 'raise workspace.max_upload_mb'
	[[ ! -e $STATE/sandboxes/box && ! -e $(far_folder box) ]]
	write_config <<<'workspace: {max_upload_mb: 2}'
	sandbox run -- true
}

@test "a port or a login is refused and spoils nothing, and the policy is kept for the report" {
	sandbox create --name box --env COLOUR=green
	run -2 sandbox publish box 8080
	assert_contains "$output" 'only a sandbox on this machine shares ports'
	sandbox restart box
	grep -q COLOUR "$STATE/sandboxes/box/policy.json"
	run -2 sandbox login claude
	assert_contains "$output" 'SANDBOX_RUNTIME=native sandbox login claude'
	cut_wire
	eventually says unreachable sandbox list
	run -0 sandbox delete --yes box
	assert_contains "$output" 'may run on with its credentials'
	XDG_STATE_HOME=$(echo "$FAR"/.local/state/sandbox/guests/box-*/state) "$BUILD/bin/sandbox" stop --yes box
}

@test "a target with an admin file of its own takes no sandbox" {
	admin_setup
	mkdir ~/helpers
	cat >~/helpers/sbx-runtime-ssh <<-END
		#!/bin/bash
		[[ \$1 == connect ]] || exec "$BUILD/libexec/sandbox/sbx-runtime-ssh" "\$@"
		$(declare -f administered)
		administered sandbox helper remote serve <&3 >&3
	END
	chmod +x ~/helpers/*
	write_admin <<<'max_resources: {processes: 99}'
	SANDBOX_HELPER_PATH=~/helpers run -1 sandbox run -- true
	assert_contains "$output" 'its admin file is not the same'
}

@test "a seed that is cut short leaves nothing, and the next one is whole" {
	head -c 3000000 /dev/urandom >large
	cut_wire 1500000
	run -1 sandbox run --name box -- true
	assert_contains "$output" 'the connection to tester@far.example.com was lost'
	[[ ! -e $STATE/sandboxes/box ]]
	eventually test ! -e "$(far_folder box)"
	mend_wire
	assert_equal "$(sandbox run --name box -- sha256sum large)" "$(sha256sum large)"
}

@test "a run goes on when the link is cut, and a detached one without it" {
	sandbox run --name box -- sh -c 'echo began; until [ -e go ]; do sleep 0.02; done
		echo ended; echo work >work; exit 7' >~/said 2>&1 3>&- &
	eventually grep -q began ~/said
	cut_wire
	wait $! && fail "the command saw no cut"
	eventually grep -q 'box runs on there' ~/said
	eventually job_is running
	run -0 sandbox list
	assert_contains "$output" unreachable
	# A try that hangs does not pass for a sandbox that runs.
	local bytes
	bytes=$(wire_bytes)
	touch "$WIRE/silent" && rm "$WIRE/limit"
	sandbox list >~/listed 3>&- &
	eventually has_crossed "$bytes"
	eventually has_ended box # here, nothing holds its lock
	kill -0 $!
	cut_wire
	wait $!
	assert_contains "$(<~/listed)" unreachable
	run -1 sandbox exec box -- true
	assert_contains "$output" 'cannot reach tester@far.example.com'
	touch "$(far_folder box)/copy/go"
	eventually job_is finished
	eventually jq -e '.live | not' "$(far_folder box)/record.json"
	mend_wire
	assert_contains "$(sandbox logs box 2>&1)" $'ended\nThe run finished with status 7'
	eventually is_stopped
	assert_equal "$(sandbox list -o json | jq -r '.sandboxes[] | "\(.job_status) \(.target)"')" '7 tester@far.example.com'
	sandbox pull box --apply
	assert_equal "$(<work)" work

	sandbox delete --yes box
	rm go
	sandbox run --detach --name box -- sh -c 'echo early; until [ -e go ]; do sleep 0.02; done; echo late'
	kill_supervisor box
	sandbox exec box -- touch go
	run -0 --separate-stderr sandbox logs box -f
	assert_equal "$output" $'early\nlate'
}

@test "output and a status that go into a silent link are kept" {
	sandbox run --name box -- sh -c 'echo began; until [ -e go ]; do sleep 0.02; done
		seq 50000; echo complaint >&2; touch ended; exit 7' >~/said 2>&1 3>&- &
	eventually grep -q began ~/said
	touch "$WIRE/silent" "$(far_folder box)/copy/go"
	eventually test -e "$(far_folder box)/copy/ended"
	cut_wire
	wait $! && fail "the command saw no cut"
	refute_contains "$(<~/said)" complaint
	eventually job_is finished
	eventually jq -e '.live | not' "$(far_folder box)/record.json"
	mend_wire
	eventually is_stopped
	run -0 --separate-stderr sandbox logs box -f -n 60000
	assert_equal "$(grep -v began <<<"$output")" "$(seq 50000 && echo complaint)"
	assert_equal "$(sandbox list -o json | jq '.sandboxes[].job_status')" 7
}

@test "a sandbox that stops behind a silent link keeps its output, even if the link is back at once" {
	local script='echo began; until [ -e go ]; do sleep 0.02; done; rm go; echo last words; touch ~/said; sleep 600'
	sandbox run --name box -- sh -c "$script" >~/said 2>&1 3>&- &
	eventually grep -q began ~/said
	touch "$WIRE/silent" "$(far_folder box)/copy/go"
	eventually test -e "$(far_folder box)/home/said"
	kill "$(STATE=$(far_folder box)/../.. supervisor_of box)"
	eventually jq -e '.live | not' "$(far_folder box)/record.json"
	# The command is held back until there is a link again.
	local command
	command=$(ps -o ppid= -p "$(supervisor_of box)")
	kill -STOP "$command"
	cut_wire
	eventually flock -n "$STATE/sandboxes/box" true
	mend_wire
	kill -CONT "$command"
	wait $! && fail "the command saw no cut"
	refute_contains "$(<~/said)" 'last words'
	assert_contains "$(<~/said)" 'What did not arrive here: sandbox logs box'
	assert_contains "$(sandbox logs box)" 'last words'
}

@test "an earlier detached run is not taken for output that was lost" {
	sandbox run --detach --name box -- sh -c 'until rm go; do sleep 0.02; done'
	local entry
	network_entry client
	terminal_open "${entry[@]}"
	type_line 'sandbox connect box --rm; echo "status=$?"'
	eventually says 1 sandbox list --jq '.sandboxes[].sessions'
	type_line 'touch go'
	eventually job_is finished
	type_line exit
	await_screen status=0
	refute_contains "$(screen)" 'did not arrive'
	[[ ! -e $STATE/sandboxes/box ]]
}

@test "a run that is killed behind a silent link does not get the status of an earlier one" {
	sandbox run --detach --name box -- sh -c 'until [ -e began ]; do sleep 0.02; done'
	sandbox exec box -- sh -c 'touch began; until [ -e go ]; do sleep 0.02; done
		echo last words; touch said; sleep 600' >~/said 2>&1 3>&- &
	eventually says 'status 0' sandbox logs box
	touch "$WIRE/silent" "$(far_folder box)/copy/go"
	eventually test -e "$(far_folder box)/copy/said"
	STATE=$(far_folder box)/../.. kill_supervisor box
	cut_wire
	wait $! && fail "the command saw no cut"
	mend_wire
	eventually is_stopped
	run -0 sandbox logs box
	assert_contains "$output" 'last words'
	refute_contains "$output" 'status 0'
}

@test "the first look after a link returns is up to date" {
	sandbox create --name box
	sandbox exec box -- sh -c 'echo began; until [ -e go ]; do sleep 0.02; done; seq 300000; exit 5' >~/said 3>&- &
	eventually grep -q began ~/said
	cut_wire
	wait $! && fail "the command saw no cut"
	touch "$(far_folder box)/copy/go"
	eventually job_is finished
	mend_wire
	run -0 sandbox logs box -n 1
	assert_equal "$output" $'300000\nThe run finished with status 5.'
}

@test "a pull that is cut short changes nothing, and only changes cross" {
	head -c 2000000 /dev/urandom >large
	mkdir old && echo kept >old/file
	sandbox create --name box
	sandbox exec box -- sh -c 'mv old new; rm README.md; head -c 1000000 /dev/urandom >made'
	local before bytes
	before=$(tree_state)
	cut_wire 500000
	run -1 sandbox pull box --apply
	assert_contains "$output" 'was lost'
	assert_equal "$(tree_state)" "$before"
	sandbox exec box -- true 2>/dev/null && fail "the wire was not cut"
	mend_wire
	sandbox pull box --apply
	assert_equal "$(tree_state)" "$(tree_state "$(far_folder box)/copy")"

	bytes=$(wire_bytes)
	sandbox exec box -- sh -c 'echo more >>new/file'
	assert_contains "$(sandbox review box --diff)" +more
	sandbox restart box
	sandbox pull box --apply
	assert_equal "$(<new/file)" $'kept\nmore'
	(($(wire_bytes) - bytes < 200000))
}

@test "nothing crosses twice, though the target is slow to note what has" {
	sandbox create --name box
	sandbox exec box -- sh -c 'head -c 1000000 /dev/urandom >made'
	mkdir "$FAR/.local/slow"
	printf '#!/bin/sh\nexec strace -o /dev/null -e "inject=?renameat,?renameat2:delay_enter=1s" %s "$@"\n' \
		"$BUILD/bin/sandbox" >"$FAR/.local/slow/sandbox"
	chmod +x "$FAR/.local/slow/sandbox"
	echo 'PATH=~/.local/slow:$PATH' >>"$FAR/.profile"
	local bytes
	bytes=$(wire_bytes)
	sandbox review box
	sandbox review box
	((($(wire_bytes) - bytes) / 1000000 == 1))
}

@test "recreate and delete tell of work that was never pulled, and delete clears the target" {
	sandbox create --name box
	sandbox exec box -- sh -c 'echo work >work; touch ~/own'
	run -0 sandbox recreate --yes box
	assert_contains "$output" 'work that was not brought back'
	sandbox exec box -- sh -ec 'test ! -e ~/own; test -e work; echo more >more'
	run -0 sandbox delete --yes box
	assert_contains "$output" 'work that was not brought back'
	[[ ! -e $(far_folder box) ]]
}

@test "asks, edits of the policy, rules and the timeline are this machine's" {
	hooked_setup
	mkdir -p "$FAR/bin" .sandbox/rules
	run -1 sandbox create hooked
	assert_contains "$output" "there is no 'hooked'"
	mv "$HOME/bin/hooked" "$FAR/bin"
	cat >.sandbox/rules/ours.yaml <<-'END'
		version: 1
		rules:
		  - {id: ours, title: Not that, remedy: Leave it., severity: high, action: deny, when: 'arg("forbidden")', programs: [touch]}
	END
	sandbox create hooked --name box
	run -0 sandbox connect box --prompt 'tool "echo one >step"; tool "touch forbidden"; true'
	run -0 sandbox timeline box
	assert_contains "$output" 'echo one >step'
	refute_contains "$output" 'undo box --to'
	assert_contains "$(sandbox review box --step 1 --diff)" +one
	sandbox exec box -- test ! -e forbidden

	# The web server has an address of the target's own, which no wildcard opens.
	write_config <<<$'egress: {allow: ["*.example.com"]}\napprovals: {wait_seconds: 600}'
	run -22 sandbox exec box -- curl -fsS http://a.example.com
	assert_contains "$(sandbox activity)" a.example.com
	"$BUILD/bin/sandbox" approvals --watch -o json >~/watched 3>&- &
	watcher=$!
	eventually test -s ~/watched
	sandbox exec box -- curl -fsS http://b.example.com >~/reply 3>&- &
	eventually says b.example.com sandbox approvals
	sandbox approve box b.example.com:80
	wait $!
	assert_equal "$(<~/reply)" hello
	write_config <<<'egress: {block: [b.example.com]}'
	run -22 sandbox exec box -- curl -fsS http://b.example.com
	write_config <<<'egress: ['
	run ! sandbox exec box -- curl -fsS http://b.example.com
	# The connection is closed or reset, as the request races with that.
	((status == 52 || status == 56))
	assert_contains "$(sandbox activity)" 'no network until the policy is mended'
}

@test "the target keeps snapshots only for an agent, also one that follows a plain command" {
	hooked_setup
	mkdir -p "$FAR/bin"
	mv "$HOME/bin/hooked" "$FAR/bin"
	sandbox run --scope shared -- sh -c 'echo plain >plain'
	assert_equal "$(find "$FAR/.local" -name snapshots)" ''
	sandbox run hooked --scope shared --prompt 'tool "echo one >step"'
	run -0 sandbox review --step 1 --diff
	assert_contains "$output" +one
	refute_contains "$output" +plain
	[[ $(find "$FAR/.local" -name snapshots) ]]
}

@test "this machine's admin file limits the runtime and the sandbox" {
	admin_setup
	cp "$NETWORK"/{passwd,resolv.conf,nsswitch.conf} "$ADMIN/.."
	printf 'tester:x:0:0::%s:/bin/sh\n' "$NETWORK/home" >"$ADMIN/../passwd"
	limited() {
		on_client bash -c "$(declare -f administered); administered sandbox \"\$@\"" bash "$@"
	}
	write_admin <<<'allowed_runtimes: [native]'
	run ! limited run --runtime ssh -- true
	assert_contains "$output" allowed_runtimes
	write_admin <<<'{max_resources: {processes: 99}}'
	run -0 --separate-stderr limited run --yes --processes 500 -- bash -c 'ulimit -u'
	((output < 120))
}

@test "a terminal is resized, detached from and taken over again" {
	local entry
	network_entry client
	terminal_open "${entry[@]}"
	type_line 'sandbox run --name box -- env PS1="far> " sh; echo "status=$?"'
	await_screen $'\nfar>'
	term resize-window -x 90 -y 33
	type_line 'kept=yes; until [ "$(stty size)" = "33 90" ]; do sleep 0.02; done; echo sized-$kept'
	await_screen sized-yes
	press "C-\\"
	await_screen status=0
	type_line 'sandbox connect box; echo "status=$?"'
	eventually says 1 sandbox list --jq '.sandboxes[].sessions'
	type_line 'echo again-$kept; exit'
	await_screen again-yes
	await_screen 'Go back in:  '
}

@test "a hostile target writes nothing outside the copy" {
	mkdir "$HOME/helpers" "$HOME/outside"
	cp "$TESTS/helpers/hostile_target.py" "$HOME/helpers/sbx-runtime-ssh"
	sandbox create --name box
	local trick
	for trick in dots slash part root; do
		TRICK=$trick SANDBOX_HELPER_PATH=$HOME/helpers run -1 sandbox review box
		assert_contains "$output" 'sent something that it must not'
	done
	TRICK=link SANDBOX_HELPER_PATH=$HOME/helpers run -0 sandbox review box
	assert_equal "$(find "$HOME" -name planted -printf '%P %m\n')" \
		'.local/state/sandbox/sandboxes/box/copy/way/planted 755'
}
