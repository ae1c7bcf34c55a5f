#!/usr/bin/env bats
# host_commands. The host's `stack` runs the script that its test left in the user's home.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; the helpers set variables

load helpers/common
load helpers/admin
load helpers/errands
load helpers/terminal

setup() {
	common_setup
	make_repository
	echo 'image: first' >compose.yaml
	on_host stack <<<'[[ -z $SANDBOX_NAME ]] || exec echo "inside: $*"; touch ~/ran; source ~/script'
	: >~/script
	write_config <<<'host_commands: ["stack up *", "stack  status"]'
}

teardown() {
	terminal_close
	errands_teardown
}

is_gone() {
	! kill -0 "$1" 2>/dev/null
}

# The command before may still have an ask open, to let the sandbox go on.
asks_to_run() {
	has_ask && [[ $reason == 'run on this machine'* ]]
}

# A notice goes to stderr, and so can land anywhere within stdout.
drop_notices() {
	output=$(sed -z 's/sandbox: [^\n]*\n//g' <<<"$output")
}

# bats test_tags=promise,local
@test "an approved command runs on the host as it was shown, and is logged" {
	echo 'printf "[%s]" "$@" "$PWD"; echo complaint >&2; exit 7' >~/script
	box_start
	call 'mkdir web; echo "image: other" >compose.yaml; echo x >web/my.yml; echo y >notes; cd web; stack up -f my.yml "a b" ""'
	await_ask
	assert_contains "$reason" "$HOME/tools/stack up -f my.yml 'a b' ''; in $PROJECT/web; 3 files changed"
	assert_contains "$reason" 'flagged: web/my.yml (added, in the command), compose.yaml (modified, build);'
	[[ ! -e ~/ran ]]
	run -0 sandbox review box --diff
	assert_contains "$output" '+image: other'
	approve
	finish
	assert_equal "$status" 7
	assert_contains "$output" "[up][-f][my.yml][a b][][$PROJECT/web]"
	assert_contains "$output" complaint
	run -0 sandbox activity
	assert_contains "$output" "$id approved"
	assert_contains "$output" 'ran on this machine, with status 7: stack up -f'
}

@test "an approval holds once, and a rejection reaches the agent with its reason" {
	box_start
	call 'stack status; stack status'
	approve
	eventually rm ~/ran
	eventually asks_to_run
	sandbox reject box "$id" --reason 'not twice'
	finish
	assert_equal "$status" 126
	assert_contains "$output" 'the user rejected it: not twice'
	[[ ! -e ~/ran ]]
}

@test "with nobody to ask the answer is no, and what matches no entry runs inside" {
	run -126 sandbox run -- stack up
	assert_contains "$output" 'nobody was there to ask'
	run -0 sandbox run -- bash -c 'stack status now; stack "up x"; stack down; stack'
	assert_contains "$output" $'inside: status now\ninside: up x\ninside: down\ninside: '
	[[ ! -e ~/ran ]]
}

@test "the host checks the entry itself, and again after the answer" {
	box_start
	run -0 sandbox exec box -- python3 -c '
import os, socket
s = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
s.connect("/run/sandbox/errands")
s.send(os.getcwd().encode() + b"\0stack\0down\0")
print(s.recv(4096))'
	assert_contains "$output" 'none of host_commands'
	call 'stack up'
	await_ask
	write_config <<<'{host_commands: [], ports: {publish: [38471]}}'
	eventually bash -c 'sandbox publish box | grep -q 38471 || sandbox status box | grep -q 38471'
	approve
	finish
	assert_contains "$output" 'none of host_commands'
	[[ ! -e ~/ran ]]
}

@test "the sandbox chooses no program, variable, input or outside folder" {
	mkdir bin
	echo 'echo "[$CHOSEN][$MY_TOKEN][$DOCKER_CONTEXT][$(cat)]"' >~/script
	MY_TOKEN=mine DOCKER_CONTEXT=mine PATH=$PROJECT/bin:$PATH box_start
	refused 'cd /tmp && stack up' 'only in the project'
	call 'printf "#!/bin/sh\necho planted" >bin/stack; chmod +x bin/stack; echo typed | CHOSEN=x DOCKER_CONTEXT=x stack up'
	approve
	finish
	assert_contains "$output" '[][][mine][]'
	refute_contains "$output" planted
}

@test "secrets in the output are blotted out" {
	printf 'PORT=3000\nDB_PASSWORD=hunter-two\n' >.env
	echo 'cat .env; printf real-key-01; sleep 0.1; echo 23456789; printf hunter-two | base64' >~/script
	assert_contains "$(stack up)" $'hunter-two\nreal-key-0123456789\naHVudGVyLXR3b'
	API_KEY=real-key-0123456789 box_start --credential API_KEY=api.example.com
	call 'stack up'
	approve
	finish
	drop_notices
	assert_contains "$output" $'PORT=3000\nDB_PASSWORD=**********\n*******************\n****'
}

@test "nothing runs if its output could not be searched for secrets, or the changes not be shown" {
	seq 1300000 >large.key
	box_start
	call 'stack up'
	approve
	finish
	assert_contains "$output" 'the secrets in large.key, which is too large'
	sandbox delete box --yes
	run -126 sandbox run --no-snapshot -- stack up
	assert_contains "$output" 'without a snapshot'
	[[ ! -e ~/ran ]]
}

@test "a file that changes between the ask and the answer is asked about again" {
	echo 'cat compose.yaml' >~/script
	box_start
	call 'stack up'
	await_ask
	assert_contains "$reason" '0 files changed'
	sandbox exec box -- sh -c 'echo "image: swapped" >compose.yaml'
	approve
	await_ask
	assert_contains "$reason" 'asked again, as compose.yaml changed'
	[[ ! -e ~/ran ]]
	sandbox exec box -- sh -c 'echo line >>server.log'
	approve
	finish
	assert_contains "$output" 'image: swapped'
}

# bats test_tags=promise,local
@test "the sandbox stands still until the command ends, or the user lets it go on" {
	echo 'touch started; seq 100000; until [ -e ~/read ]; do sleep 0.05; done; cat compose.yaml
		touch ~/was-read; until grep swapped compose.yaml; do sleep 0.05; done' >~/script
	box_start
	call '(until [ -e started ]; do sleep 0.01; done; echo "image: swapped" >compose.yaml) & stack up'
	approve
	await_ask
	assert_contains "$reason" 'go on before this has ended'
	touch ~/read
	eventually test -e ~/was-read
	approve
	finish
	assert_equal "$status" 0
	drop_notices
	assert_equal "$(grep -c '^[0-9]' <<<"$output") $(grep ^image <<<"$output")" $'100000 image: first\nimage: swapped'
}

@test "a sandbox that is told to wait on stands still until the command ends" {
	echo 'touch started; until [ -e ~/read ]; do sleep 0.05; done; sleep 0.3; cat compose.yaml' >~/script
	box_start
	call '(until [ -e started ]; do sleep 0.01; done; echo "image: swapped" >compose.yaml) & stack up; wait'
	approve
	await_ask
	sandbox reject box "$id"
	touch ~/read
	finish
	assert_equal "$(grep ^image <<<"$output") $(<compose.yaml)" 'image: first image: swapped'
}

@test "with a copy it runs in the copy" {
	echo 'cat compose.yaml; touch made' >~/script
	box_start --copy
	refused "stack up -f $PROJECT/compose.yaml" 'use a relative path'
	call 'echo "image: copied" >compose.yaml; stack up && ls'
	await_ask
	assert_contains "$reason" "in $STATE/sandboxes/box/copy; 1 file changed, flagged: compose.yaml"
	approve
	finish
	assert_contains "$output" 'image: copied'
	assert_contains "$output" made
	[[ ! -e made ]]
}

@test "the command's text stays text, and a caller that gives up takes its ask along" {
	box_start
	call 'stack up $'"'"'\e[2J\n\xff'"'"
	await_ask
	assert_contains "$reason" '\x1b[2J\x0a\xff'
	kill "$caller"
	finish
	eventually bash -c "sandbox activity | grep -q '$id withdrawn'"
	refused "stack up $(printf %02000d 0)" 'at most 1500 bytes'
	[[ ! -e ~/ran ]]
}

@test "Ctrl-C reaches the command" {
	echo 'trap "echo winding down; exit 5" INT; touch ~/serving; while :; do sleep 0.05; done' >~/script
	terminal_open
	type_line 'sandbox run --name box -- stack up; echo "status=$?"'
	approve
	eventually test -e ~/serving
	press C-c
	await_screen 'winding down'
	await_screen status=5
}

@test "without a terminal too, the caller's signals and its end reach the command in the pause" {
	echo 'trap "exit 5" TERM; echo $$ >~/command; while :; do sleep 0.05; done' >~/script
	box_start
	for signal in TERM KILL; do
		call 'exec stack up'
		eventually asks_to_run
		approve
		eventually test -s ~/command
		kill -0 "$(<~/command)"
		kill -"$signal" "$caller"
		eventually is_gone "$(<~/command)"
		finish
		rm ~/command
	done
}

@test "a process that looks like a session's leader stands still too" {
	echo 'touch started; sleep 0.5; cat compose.yaml' >~/script
	echo 'sleep 600 & until [ -e started ]; do :; done; echo "image: swapped" >compose.yaml' >lurk
	box_start
	call 'setsid -f bash -c "exec -a sbx-init bash lurk" </dev/null &>/dev/null; stack up'
	approve
	finish
	assert_contains "$output" 'image: first'
	eventually grep -q swapped compose.yaml
}

# bats test_tags=promise,local
@test "it ends with the sandbox, along with all that it started, even after SIGKILL" {
	echo 'setsid sleep 600 & echo $! >~/daemon; trap "" TERM; echo $$ >~/command; exec sleep 600' >~/script
	box_start
	call 'stack up'
	approve
	eventually test -s ~/command
	kill -0 "$(<~/command)" "$(<~/daemon)"
	kill_supervisor box
	eventually is_gone "$(<~/daemon)"
	eventually is_gone "$(<~/command)"
}

@test "what a command leaves running lasts until the sandbox stops" {
	echo 'setsid sleep 600 & echo $! >~/daemon' >~/script
	box_start
	call 'stack up'
	approve
	finish
	kill -0 "$(<~/daemon)"
	sandbox stop box --yes
	is_gone "$(<~/daemon)"
}

@test "neither an untrusted project nor a user under a lock opens any of these" {
	local loose='{host_commands: ["stack up"], paste_images: true, open_links: true}'
	local query='[.. | objects | select(has("host_commands")) | .host_commands, .paste_images, .open_links] | tojson'
	write_config <<<'open_links: false'
	echo "$loose" >.sandbox.yaml
	assert_equal "$(sandbox policy show -o json | jq -r "$query")" '[[],false,false]'
	rm .sandbox.yaml
	write_config <<<"$loose"
	assert_equal "$(sandbox policy show -o json | jq -r "$query")" '[["stack up"],true,true]'
	admin_setup
	write_admin packs/firm/pack.yaml <<<'{version: 1, name: firm, extends: balanced, open_links: false}'
	write_admin <<<'{required_pack: firm, locked: [host_commands, paste_images, open_links]}'
	assert_equal "$(administered sandbox policy show -o json | jq -r "$query")" '[[],false,false]'
}

@test "an entry that could not mean what it says is refused" {
	for entry in '*' '/usr/bin/stack up' 'stack up && rm x' "stack 'a b'" 'xdg-open *'; do
		write_config <<<"host_commands: [\"$entry\"]"
		run -1 sandbox run -- true
		assert_contains "$output" 'is no host command'
	done
}
