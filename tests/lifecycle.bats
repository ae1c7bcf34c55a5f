#!/usr/bin/env bats
# create, exec, start, stop, restart, connect, detached runs and scopes.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/terminal

setup() {
	common_setup
	mkdir -p "$CONFIG/harnesses" "$HOME/bin"
	cat >"$CONFIG/harnesses/toy.yaml" <<-'END'
		version: 1
		name: toy
		title: Toy
		command: toy
		args: {headless: [task], resume: [--continue], transient: [--continue], model: --model}
	END
	cat >"$HOME/bin/toy" <<-'END'
		#!/bin/sh
		echo run >>~/runs
		echo "toy[$*] run $(wc -l <~/runs)"
	END
	chmod +x "$HOME/bin/toy"
	export PATH=$HOME/bin:$PATH
}

teardown() {
	terminal_close
	stop_sandboxes
}

is_running() {
	sandbox exec "$1" -- true 2>/dev/null
}

is_stopped() {
	[[ $(jq .live "$STATE/sandboxes/$1/record.json") == false ]]
}

# bats test_tags=promise
@test "a created sandbox runs until it is stopped, and keeps its home" {
	run -0 --separate-stderr sandbox create --name box
	assert_equal "$output" box
	sandbox exec box -- sh -c 'echo kept >~/file; echo gone >/tmp/file'
	run -0 sandbox exec box -- cat /tmp/file
	sandbox stop box
	run -1 sandbox exec box -- true
	assert_contains "$output" 'sandbox start box'
	sandbox start box
	run -1 --separate-stderr sandbox exec box -- sh -c 'cat ~/file /tmp/file'
	assert_equal "$output" kept
	run -0 sandbox start box
	assert_contains "$output" 'running already'
}

@test "exec passes streams, status and --workdir, and leaves background work running" {
	mkdir below
	sandbox create --name box
	assert_equal "$(echo in | sandbox exec box --workdir below -- sh -c 'cat; pwd')" $'in\n'"$PWD/below"
	run -9 sandbox exec box -- sh -c 'sleep 600 & exit 9'
	eventually sandbox exec box -- pgrep sleep
	run -127 sandbox exec box -- no-such-program
	sandbox restart box
	run -1 sandbox exec box -- pgrep sleep
}

@test "the name may be left out when the folder has one sandbox" {
	run -2 sandbox start
	assert_contains "$output" 'no sandbox'
	sandbox create --name box
	assert_equal "$(sandbox exec -- printenv SANDBOX_NAME)" box
	sandbox stop
	sandbox run --keep --name other -- true
	run -2 sandbox start
	assert_contains "$output" 'box, other'
}

@test "--repo names the project" {
	cd /
	assert_equal "$(sandbox run --repo "$PROJECT" -- pwd)" "$PROJECT"
}

@test "options are remembered, and prompts and one-off options are not" {
	sandbox run toy --keep --name box --model big --prompt first -- --fast=yes --continue
	run -0 --separate-stderr sandbox connect box --prompt second
	assert_equal "$output" 'toy[task --model big --fast=yes second] run 2'
	assert_contains "$stderr" 'sandbox connect box -- --continue'
	run -0 --separate-stderr sandbox connect box --prompt third -- --model small
	assert_equal "$output" 'toy[task --fast=yes --model small third] run 3'
	run -1 grep -r first "$STATE/sandboxes/box/record.json"
}

@test "a detached run goes on alone, is logged, and stops its sandbox when it ends" {
	run -0 --separate-stderr sandbox run --detach --name box -- \
		sh -c 'echo out; echo err >&2; until [ -e go ]; do sleep 0.02; done; touch made; exit 3'
	assert_equal "$output" box
	is_running box
	touch go
	eventually is_stopped box
	assert_equal "$(sort "$STATE/sandboxes/box/output.log")" $'err\nout'
	assert_equal "$(jq -c '[.job, .job_status]' "$STATE/sandboxes/box/record.json")" '["finished",3]'
	run -0 sandbox review box
	assert_contains "$output" 'A made'
}

@test "stopping a detached run warns, and marks it interrupted" {
	sandbox run --detach --name box -- sleep 600
	run -0 sandbox stop box
	assert_contains "$output" interrupts
	assert_equal "$(jq -r .job "$STATE/sandboxes/box/record.json")" interrupted
}

@test "--detach needs a task, and cannot go with --rm" {
	run -2 sandbox run toy --detach
	assert_contains "$output" --prompt
	run -2 sandbox run --detach --rm -- true
}

@test "a session that ends leaves the sandbox to the one that remains" {
	sandbox run toy --keep --name box --prompt first
	sandbox start box
	sandbox exec box -- sh -c 'touch busy; exec sleep 600' 3>&- &
	eventually test -e busy
	run -0 sandbox connect box --rm --prompt second
	assert_contains "$output" 'still running'
	is_running box
}

@test "undo covers every run, and spares what the user did between them" {
	sandbox run --keep --name box -- touch first
	touch mine
	run -0 sandbox start box
	assert_contains "$output" 'undo still covers earlier changes'
	sandbox exec box -- touch second
	sandbox restart box
	sandbox exec box -- touch third
	sandbox undo box --yes
	assert_equal "$(ls)" mine
	sandbox redo box --yes
	assert_equal "$(echo *)" 'first mine second third'
}

@test "accepted changes move the undo point, unless --no-snapshot keeps it" {
	sandbox run --keep --yes --name box -- touch first
	sandbox start box --no-snapshot
	sandbox undo box --yes
	assert_equal "$(ls)" ''
	sandbox start box
	sandbox exec box -- touch second
	sandbox restart box --new-snapshot
	sandbox exec box -- touch third
	sandbox undo box --yes
	assert_equal "$(ls)" second
}

@test "--scope gives a script a fresh sandbox, one per agent, or one for all" {
	runs() { sandbox run "$@" 2>/dev/null | grep -o 'run .*'; }
	sed 's/name: toy/name: twin/' "$CONFIG/harnesses/toy.yaml" >"$CONFIG/harnesses/twin.yaml"
	assert_equal "$(runs toy -p x; runs toy -p x --scope session)" $'run 1\nrun 1'
	assert_equal "$(for a in toy toy twin; do runs $a -p x --scope agent; done)" $'run 1\nrun 2\nrun 1'
	assert_equal "$(for a in toy twin; do runs $a -p x --scope shared; done)" $'run 1\nrun 2'
	run -2 sandbox run toy -p x --scope agent --safe
	assert_contains "$output" 'made without --safe'
}

@test "setup_command runs inside, once, and again only if it failed" {
	echo 'setup_command: echo "setting up $SANDBOX_NAME"; test -e ready' | write_config
	run -1 sandbox create --name box
	assert_contains "$output" 'setup_command ended with status 1'
	is_stopped box
	touch ready
	run -0 --separate-stderr sandbox start box
	assert_contains "$stderr" 'setting up box'
	run -0 sandbox restart box
	refute_contains "$output" 'setting up'
}

# bats test_tags=promise,local
@test "a sandbox whose supervisor was killed starts again, with its undo point" {
	sandbox create --name box
	sandbox exec box -- touch file
	kill_supervisor box
	sandbox start box
	sandbox undo box --yes
	[[ ! -e file ]]
}

@test "a sandbox ends in order, and says why, when its first process is killed or its supervisor told to end" {
	ended() {
		eventually is_stopped box
		assert_contains "$(sandbox status box)" "$1"
	}
	sandbox create --name box
	kill -KILL "$(pgrep -P "$(supervisor_of box)" -x sbx-init)"
	ended 'its first process was killed'
	sandbox start box
	sandbox exec box -- touch file
	kill -TERM "$(supervisor_of box)"
	ended 'its supervisor was told to end'
	assert_contains "$(sandbox review box)" 'A file'
}

@test "a sandbox does not start while its undo is unfinished, and says when it lets an old redo go" {
	amend() {
		local record=$STATE/sandboxes/box/record.json
		jq "$1" "$record" >~/amended && mv ~/amended "$record"
	}
	sandbox run --keep --name box -- touch file
	sandbox undo box --yes
	amend '.stints[0].fate = "undoing"'
	run -1 sandbox start box
	assert_contains "$output" 'the undo of box was cut short'
	sandbox undo box --yes
	amend '.shelved = [.stints[0] | limit(16; repeat(.))]'
	run -0 sandbox start box
	assert_contains "$output" 'redo goes back 16 undos, so the oldest is let go'
	assert_equal "$(jq '.shelved | length' "$STATE/sandboxes/box/record.json")" 16
	sandbox redo box --yes
	[[ -e file ]]
}

@test "a sandbox does not start on another folder that took its project's place" {
	sandbox create --name box
	sandbox exec box -- touch file
	mv "$PROJECT" ~/moved && mkdir "$PROJECT" && cd "$PROJECT"
	sandbox stop box --yes || true
	run -1 sandbox start box
	assert_contains "$output" 'was moved or deleted while box ran'
	cd && rmdir "$PROJECT" && mv ~/moved "$PROJECT"
	sandbox start box
}

@test "a supervisor on this machine takes no policy from a client" {
	sandbox create --name box
	run -0 env -C "$STATE/sandboxes/box" python3 -c 'import os, socket
for message in b"""{"verb": "ask"}""", b"""{"verb": "impose", "fault": "x"}""":
    body, control = os.memfd_create("control"), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    os.pwrite(body, message, 0)
    control.connect("control")
    socket.send_fds(control, [b"m"], [body])
    print(control.recv(1))'
	assert_equal "$output" $'b\'m\'\nb\'\''
	is_running box
}

@test "commands that race on one sandbox never corrupt it" {
	sandbox run --keep --name box -- touch file
	for worker in start stop restart review; do
		for _ in 1 2 3 4 5 6; do sandbox $worker box || true; done &>>"$HOME/log" 3>&- &
		workers+=($!)
	done
	wait "${workers[@]}"
	refute_contains "$(<"$HOME/log")" damaged
	sandbox undo box --yes
	assert_equal "$(ls)" ''
}

@test "SANDBOX_NAME on the host does not switch the sandbox off" {
	run -0 env SANDBOX_NAME=forged sandbox run --name box -- cat /proc/1/comm
	assert_equal "$output" sbx-init
}

@test "the detach key leaves a program running, and connect draws it again" {
	cat >draw.sh <<-'END'
		printf '\033[?1049h'
		draws=0
		trap 'draws=$((draws + 1)); echo "drawn again"' WINCH
		echo "drawn first"
		until read -r line; do :; done
		printf '\033[?1049l'
		echo "got $line"
	END
	terminal_open
	type_line 'sandbox run --name box -- sh draw.sh'
	await_screen 'drawn first'
	press "C-\\"
	await_screen 'sandbox connect box'
	assert_equal "$(term display -p '#{alternate_on}')" 0
	terminal_close
	is_running box
	eventually terminal_open
	type_line 'sandbox connect; echo "status=$?"'
	await_screen 'drawn again'
	assert_equal "$(term display -p '#{alternate_on}')" 1
	type_line word
	await_screen status=0
	await_screen 'got word'
	is_stopped box
}

@test "a program that is busy when connect comes sees a new size all the same" {
	cat >draw.sh <<-'END'
		size=$(stty size)
		echo "drawn first"
		until [ -e go ]; do sleep 0.02; done
		rm go
		[ "$(stty size)" = "$size" ] || echo "drawn again"
		until [ "$(stty size)" = "$size" ]; do sleep 0.02; done
	END
	terminal_open
	type_line 'sandbox run --name box --yes -- sh draw.sh; sandbox connect; echo "status=$?"'
	await_screen 'drawn first'
	press "C-\\"
	await_screen 'sandbox connect box'
	eventually eval 'stty -a -F "$(term display -p "#{pane_tty}")" | grep -e -icanon'
	touch go
	await_screen 'drawn again'
	await_screen status=0
}

@test "with detach_on_hangup a closed terminal detaches" {
	echo 'detach_on_hangup: true' | write_config
	terminal_open
	type_line "sandbox run --name box -- sh -c 'echo up-\$((1 + 1)); exec sleep 600'"
	await_screen up-2
	terminal_close
	eventually eval 'sandbox exec box -- pgrep sleep && ! pgrep -u "$EUID" -f "sandbox-run --name box -- sh -c echo up"'
	run -0 sandbox stop box
	assert_contains "$output" interrupts
}

@test "so does one that brings its signal more than once" {
	echo 'detach_on_hangup: true' | write_config
	terminal_open
	type_line "sandbox run --name box -- sh -c 'echo up-\$((1 + 1)); exec sleep 600'"
	await_screen up-2
	sh -c 'while kill -HUP "$0"; do :; done' "$(pgrep -P "$(term display -p '#{pane_pid}')")"
	await_screen 'Detached; it runs on'
	sandbox exec box -- pgrep sleep
}

@test "a command that comes and goes does not stop a sandbox that its starter has yet to join" {
	strace -o /dev/null -e trace=sendmsg -e inject=sendmsg:delay_enter=2s:when=1 \
		sandbox run --name box -- sh -c 'until [ -e go ]; do sleep 0.05; done' 3>&- &
	eventually is_running box
	touch go
	wait $!
}

@test "run offers to resume, and defaults to no when the flags differ" {
	terminal_open
	type_line 'sandbox run toy --name box; sandbox run toy; echo "status=$?"'
	await_screen 'Resume it? [Y/n]'
	press Enter
	await_screen 'toy[] run 2'
	await_screen status=0
	type_line 'sandbox run toy --safe'
	await_screen 'it would run without: --safe'
	await_screen '[y/N]'
	press Enter
	await_screen 'sandbox connect myapp-'
}

@test "connect --shell ends like a run, and with status 0" {
	sandbox run toy --keep --name box --prompt first
	terminal_open
	type_line 'sandbox connect --shell; echo "status=$?"'
	await_screen detach
	type_line 'touch file; exit 5'
	await_screen '[K]eep'
	press Enter
	await_screen status=0
}

@test "without a name, a command takes the sandbox that it can mean, from below too" {
	mkdir below
	sandbox run --name spent -- touch file
	sandbox run toy --keep --name box --prompt first
	run -0 env -C below sandbox connect --prompt second
	sandbox create --name busy
	assert_equal "$(env -C below sandbox exec -- printenv SANDBOX_NAME)" busy
	run -0 sandbox stop
	assert_equal "$output" 'Stopped busy.'
	run -2 env -C below sandbox delete --yes
	assert_contains "$output" 'no sandbox'
}

SAVER='trap "sleep 0.2; echo saved | tee saved; exit" TERM; sleep 600 & : >ready; wait'

@test "stop lets a detached run save its work" {
	sandbox run --detach --name box -- sh -c "$SAVER"
	eventually test -e ready
	sandbox stop --yes box
	run -0 sandbox logs box
	assert_equal "${lines[0]}" saved
	assert_contains "$output" interrupted
	run -0 sandbox review box
	assert_contains "$output" 'A saved'
}

@test "a timeout lets a run save its work, and ends one that ignores it" {
	run -124 sandbox run --timeout 5s -- sh -c "(trap '' TERM; exec sleep 600) & $SAVER"
	assert_equal "$(<saved)" saved
}

@test "exec --timeout ends the command, and not the sandbox" {
	sandbox create --name box
	run -124 sandbox exec box --timeout 0.3s -- sleep 600
	run -1 sandbox exec box -- pgrep sleep
	run -5 sandbox exec box --timeout 1h -- sh -c 'exit 5'
	run -2 sandbox exec box --timeout soon -- true
}

@test "list does not wait for a suspended supervisor, and stop ends it" {
	sandbox create --name box
	kill -STOP "$(supervisor_of box)"
	run timeout 20 sandbox list
	timeout 20 sandbox stop --yes box || kill -CONT "$(supervisor_of box)"
	assert_contains "$output" 'box does not answer'
	assert_equal "$status" 0
	is_stopped box
}

@test "restart leaves running what it could not start again" {
	TOKEN=made-up sandbox create --name box --credential TOKEN=api.example.org
	run -1 sandbox restart box
	assert_contains "$output" '$TOKEN, which is not set'
	is_running box
	run -1 sandbox start box --new-snapshot
	assert_contains "$output" 'sandbox restart box --new-snapshot'
}

@test "scripts that share a scope may all start at once" {
	for worker in 1 2 3 4; do
		for turn in a b; do sandbox run --scope shared -- touch $worker$turn; done 3>&- &
		scripts+=($!)
	done
	wait "${scripts[@]}"
	assert_equal "$(echo *)" '1a 1b 2a 2b 3a 3b 4a 4b'
}

@test "a detached run is not called finished because another one is" {
	name=$(sandbox run --scope shared --detach -- sleep 600)
	sandbox run --scope shared --detach -- echo brief
	eventually eval '[[ $(sandbox status $name -o json | jq .detached) == 1 ]]'
	run -0 sandbox logs "$name"
	assert_contains "$output" 'still going'
}

@test "the value of an option does not make a run headless" {
	sed -i 's/headless: \[task\],/& headless_marks: [task],/' "$CONFIG/harnesses/toy.yaml"
	assert_equal "$(sandbox run toy --model task -p x 2>/dev/null)" 'toy[task --model task x] run 1'
	assert_equal "$(sandbox run toy -p x -- task 2>/dev/null)" 'toy[task x] run 1'
}

# Holds every call of a stage up while ~/hold exists. ~/held appears once one waits.
hold_stage() {
	mkdir -p "$HOME/helpers"
	cat >"$HOME/helpers/sbx-$1" <<-END
		#!/bin/sh
		while [ -e $HOME/hold ]; do touch $HOME/held; sleep 0.02; done
		exec $BUILD/libexec/sandbox/sbx-$1 "\$@"
	END
	chmod +x "$HOME/helpers/sbx-$1"
	export SANDBOX_HELPER_PATH=$HOME/helpers
}

has_no_sandbox() {
	[[ -z $(ls -A "$STATE/sandboxes" 2>/dev/null) ]]
}

@test "an interrupt at any stage of a start leaves no sandbox" {
	for stage in policy-resolve snapshot gitdir runtime-native; do
		rm -rf "$HOME/helpers" "$HOME/held"
		hold_stage $stage
		touch "$HOME/hold"
		sandbox create --name box 3>&- &
		eventually test -e "$HOME/held"
		[[ $stage == policy-resolve ]] || eventually test -d "$STATE/sandboxes/box"
		kill $!
		wait $! || assert_equal $? 143
		rm "$HOME/hold"
		eventually has_no_sandbox
	done
	sandbox create --name box
	run ! has_no_sandbox
}

@test "an interrupt during setup_command deletes the new sandbox" {
	echo 'setup_command: echo >~/began; exec sleep 600' | write_config
	for command in 'create' 'run --keep toy --prompt task'; do
		# shellcheck disable=SC2086 # several words
		sandbox $command --name box 3>&- &
		eventually test -e "$STATE/sandboxes/box/home/began"
		kill $!
		wait $! || assert_equal $? 130
		has_no_sandbox
	done
}

@test "a command waits for a sandbox whose work is still being gathered" {
	hold_stage snapshot
	sandbox run --detach --name box -- sh -c 'until [ -e go ]; do sleep 0.02; done'
	eventually eval '! pgrep -P "$(supervisor_of box)" sbx-snapshot'
	touch "$HOME/hold" go
	eventually test -e "$HOME/held"
	(sleep 4 && rm "$HOME/hold") 3>&- &
	sandbox stop box
	run -0 sandbox review box
	assert_contains "$output" 'A go'
}

@test "status tells the agent's version without running it" {
	version() { sandbox status box -o json | jq -r .details.harness_version; }
	sandbox run toy --keep --name box --prompt first
	assert_equal "$(version)" null
	mkdir -p ~/node_modules/toy/bin
	echo '{"version": "1.2.3"}' >~/node_modules/toy/package.json
	mv ~/bin/toy ~/node_modules/toy/bin && ln -s ~/node_modules/toy/bin/toy ~/bin
	assert_equal "$(version)" 1.2.3
	cp ~/bin/toy ~/4.5.6 && ln -sf ~/4.5.6 ~/bin/toy
	assert_contains "$(sandbox status box)" 4.5.6
	[[ ! -e ~/runs ]]
}
