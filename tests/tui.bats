#!/usr/bin/env bats
# The dashboard, in a real terminal of 80 by 24.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; bats sets $stderr

load helpers/common
load helpers/hooks
load helpers/network
load helpers/terminal

setup() {
	network_setup
	hooked_setup
	write_config <<<'approvals: {wait_seconds: 600}'
}

teardown() {
	terminal_close
	stop_sandboxes
}

start() {
	on_client sandbox create hooked --name box "$@" 3>&-
}

inside() {
	sandbox exec box -- hooked -c "$@" </dev/null
}

screen() {
	term capture-pane -p
}

screen_lacks() {
	! screen_shows "$1"
}

screen_matches() {
	screen | grep -Eq "$1"
}

await_match() {
	eventually screen_matches "$1" || fail "the screen was: $(screen)"
}

open_dashboard() {
	terminal_open
	term resize-window -x 80 -y 24
	run_dashboard
}

run_dashboard() {
	type_line 'clear; stty -g >~/before; sandbox tui; echo "status $?"; stty -g >~/after'
	await_screen '1 Sandboxes'
	eventually screen_lacks Working
}

# A command that it starts has its name too, until the exec.
dashboard() {
	pgrep --parent "$(term display -p '#{pane_pid}')" -x sandbox-tui
}

open_asks() {
	sandbox approvals -o json | jq -r '.asks[].reason'
}

is_asked() {
	[[ $(open_asks) == *"$1"* ]]
}

# Tries a command that asks, in the background, until the dashboard is there to be asked.
ask_for() {
	inside 'while tool "$1" | grep -qi nobody; do sleep 0.05; done' hooked \
		"git push 2>/dev/null; $1" 3>&- &
	asker=$!
	eventually is_asked "$1"
}

state_is() {
	[[ $(sandbox list --jq '.sandboxes[].state') == "$1" ]]
}

prompt_is() {
	[[ $(screen | grep . | tail -n 1) == *"$1"* ]]
}

# Waits until a command that had the terminal is over.
go_back() {
	eventually prompt_is 'Enter goes back' || fail "the screen was: $(screen)"
	press Enter
	await_screen '1 Sandboxes'
}

# The list shows a change before its command is over, whose report would replace a question.
await_end_of() {
	eventually screen_lacks "sandbox $1" || fail "the screen was: $(screen)"
}

@test "it shows each sandbox's state, traffic and events as they change" {
	open_dashboard
	await_screen 'There is no sandbox yet'
	start --pack open
	await_match 'box +● running +hooked +· +· +·'
	inside 'tool "curl -s http://www.example.com"'
	await_match 'box +● running +hooked +1 +1 +· +[0-9]+B +[0-9]+B'
	await_match 'allowed +www.example.com:80'
	sandbox stop box
	await_match 'box +○ stopped'
	press 2
	await_match 'box +life +stopped'
}

@test "a sandbox is created, stopped, started, saved, restored and deleted" {
	need_landlock
	open_dashboard
	press n
	await_screen 'installed: hooked'
	press Right Tab Tab 'Bad' Enter
	await_screen 'sandbox: '
	press Escape
	await_screen 'There is no sandbox yet'
	press n Tab Tab C-u 'boxé' BSpace Enter
	await_match 'box +● running +hooked'
	await_end_of create
	press x
	await_screen 'Stop box?'
	press n
	eventually screen_lacks 'Stop box?'
	state_is running
	press x y
	await_match '○ stopped'
	await_end_of stop
	press s
	await_match '● running'
	await_end_of start
	press o s
	await_screen 'r restore'
	press r
	await_screen '[y/N]'
	type_line y
	go_back
	press q D
	eventually prompt_is 'delete box?'
	type_line n
	go_back
	state_is running
	press D
	eventually prompt_is 'delete box?'
	type_line y
	go_back
	await_screen 'There is no sandbox yet'
}

@test "it connects, keeps Ctrl-C for the sandbox, and pulls a copy's work" {
	make_repository
	start --copy
	open_dashboard
	press C
	await_screen 'sandbox connect box --shell'
	type_line "echo new >made; sh -c 'echo in \$SANDBOX_NAME; exec sleep 600'"
	await_screen 'in box'
	press C-c
	await_screen '^C'
	type_line 'exit 0'
	go_back
	press p
	await_screen '[a]pply'
	[[ ! -e made ]]
	type_line a
	go_back
	[[ -e made ]]
}

@test "the timeline follows the agent, shows each step's diff, and rewinds" {
	start
	open_dashboard
	press Enter
	inside 'tool "echo one >file"; tool "echo two >file"'
	await_screen '+two'
	press Up
	await_screen '+one'
	press r
	await_screen 'Stop it?'
	type_line y
	await_screen 'M file'
	eventually prompt_is 'Undo? [y/N]'
	type_line y
	go_back
	assert_equal "$(<file)" one
	await_screen 'you went to step 1'
}

@test "a connection that waits goes through with one key" {
	start --pack balanced
	open_dashboard
	ask_for true
	sandbox reject "$(sandbox approvals --jq '.asks[0].id')"
	sandbox exec box -- curl -sS http://files.example.com >~/reply 3>&- &
	fetcher=$!
	await_screen 'box asks for files.example.com:80'
	press 3
	await_screen 'y allow  A always'
	press y
	wait "$fetcher"
	assert_equal "$(received .path)" /
}

@test "a key pressed many times answers one ask" {
	start
	open_dashboard
	ask_for 'touch first'
	ask_for 'touch second'
	press 3
	await_screen 'y allow'
	press y y y y
	eventually test -e first
	await_match '^ *Shell: .*touch second' # the chosen one, below the list
	await_screen 'y allow'
	is_asked second
	press n
	wait "$asker"
	[[ ! -e second ]]
}

@test "an ask that goes away leaves no other under the key" {
	start
	open_dashboard
	ask_for 'touch first'
	press 3
	await_screen 'y allow'
	ask_for 'touch second'
	sandbox reject "$(sandbox approvals --jq '.asks[0].id')"
	await_screen 'No longer waiting'
	press y Enter
	await_screen 'y allow'
	is_asked second
	press y
	eventually test -e second
	[[ ! -e first ]]
}

@test "a long ask is shown whole, and cannot be allowed before its end has shown" {
	start
	open_dashboard
	ask_for ": $(printf '%02500d' 0); touch tail"
	press 3
	await_screen 'n refuse  space read on'
	screen_lacks 'touch tail'
	press y Space
	await_screen '13–24 of'
	press Space
	await_screen 'touch tail'
	await_screen 'y allow'
	is_asked tail
	press y
	eventually test -e tail
}

@test "a call that cannot be shown whole is denied" {
	start
	open_dashboard
	ask_for true
	run -2 inside "tool 'git push; : $(printf '%040000d' 0); touch tail'"
	assert_contains "$output" 'cannot be shown whole'
	key=$(openssl genpkey -algorithm ed25519)
	run -2 inside 'hook call "$1"' hooked \
		"$(jq -cn --arg command "git push; : '$key'; touch tail" '{class: "shell", $command}')"
	assert_contains "$output" 'cannot be shown whole'
	[[ ! -e tail ]]
}

@test "a sandbox's text stays text, and wide characters keep to their columns" {
	printf 'printf "\\033]2;taken\\a\\033[2J\\342\\200\\256\\n" >"$(printf "a\\033[31mb")"\n' >hostile
	start
	open_dashboard
	term select-pane -T ours
	press Enter
	inside "tool 'touch $(printf '日本語%.0s' {1..20})'; tool 'sh hostile'"
	await_screen '+\x1b]2;taken\x07\x1b[2J\xe2\x80\xae'
	await_screen 'a\x1b[31mb'
	await_match 'sh hostile +1 file$' # a step's diff can be ahead of its row
	assert_equal "$(term display -p '#{pane_title}')" ours
	assert_equal "$(screen | grep '1 file$' | while IFS= read -r row; do wc -L <<<"$row"; done | uniq -c | xargs)" '2 72'
}

@test "every view survives every size" {
	start
	inside 'tool "echo 日本語 >file"'
	open_dashboard
	ask_for true
	for keys in 2 3 '1 Enter' '1 i' '1 o' '1 n'; do
		# shellcheck disable=SC2086 # several keys
		press $keys
		term resize-window -x 12 -y 3
		await_screen 'Too small'
		term resize-window -x 24 -y 8
		await_screen '1 Sandboxes'
		term resize-window -x 1 -y 1
		term resize-window -x 200 -y 60
		await_match '^.{190}1 running'
	done
}

@test "a slow command holds up no key" {
	mkdir ~/helpers
	printf '#!/bin/sh\ntouch ~/stuck\nexec sleep 600\n' >~/helpers/sbx-review
	chmod +x ~/helpers/sbx-review
	start
	inside 'touch file'
	sandbox stop box
	SANDBOX_HELPER_PATH=$HOME/helpers open_dashboard
	press v
	eventually test -e ~/stuck
	press q 2
	await_match 'life +created'
	press q
	await_screen 'status 0'
}

@test "the terminal is given back however it ends, and when it is suspended" {
	open_dashboard
	for ending in q:0 C-c:130 TERM:143 HUP:129 SEGV:139; do
		assert_equal "$(term display -p '#{alternate_on} #{cursor_flag}')" '1 0'
		case $ending in
		q:* | C-c:*) press "${ending%:*}" ;;
		*) kill "-${ending%:*}" "$(dashboard)" ;;
		esac
		await_screen "status ${ending#*:}"
		eventually cmp -s ~/before ~/after
		assert_equal "$(term display -p '#{alternate_on} #{cursor_flag}')" '0 1'
		rm ~/after
		run_dashboard
	done
	press C-z
	await_screen Stopped
	assert_equal "$(term display -p '#{alternate_on} #{cursor_flag}')" '0 1'
	type_line 'stty erase ^B; touch ~/waits; until [ -e ~/go ]; do sleep 0.02; done; fg; stty | grep -o "erase = .."'
	eventually test -e ~/waits
	type_line q
	await_match '^q$'
	touch ~/go
	await_screen '1 Sandboxes'
	press 3
	await_screen 'Nothing is waiting'
	press q
	await_screen 'erase = ^B'
}

is_gone() {
	[[ $(ps -o state= -p "$1") != *[DRST]* ]]
}

@test "quitting waits for a change, and a hang-up leaves nothing behind" {
	mkdir ~/helpers
	printf '#!/bin/sh\nuntil [ -e ~/go ]; do sleep 0.05; done\nexec %q "$@"\n' \
		"$BUILD/libexec/sandbox/sbx-supervise" >~/helpers/sbx-supervise
	chmod +x ~/helpers/sbx-supervise
	SANDBOX_HELPER_PATH=$HOME/helpers open_dashboard
	press n Enter q
	await_screen 'Waiting for sandbox create'
	touch ~/go
	await_screen 'status 0'
	state_is running
	run_dashboard
	pids=$(dashboard),$(pgrep -d , --parent "$(dashboard)")
	run -1 is_gone "$pids"
	term kill-server
	eventually is_gone "$pids"
}

# How often it and the commands that it runs have slept.
wake_ups() {
	local pid
	for pid in $(dashboard) $(pgrep --parent "$(dashboard)"); do
		grep -s ctxt_switches "/proc/$pid/status"
	done
}

stays_asleep() {
	local before
	before=$(wake_ups)
	sleep 1.5
	[[ $(wake_ups) == "$before" ]]
}

@test "it sleeps while nothing happens" {
	start
	open_dashboard
	press Enter
	eventually stays_asleep
	before=$(wake_ups)
	inside 'tool true'
	await_screen 'Step 1'
	[[ $(wake_ups) != "$before" ]]
	eventually stays_asleep
}

@test "without a terminal that it can draw on, it says so" {
	run -2 sandbox tui
	assert_contains "$output" 'needs a terminal'
	terminal_open
	type_line 'TERM=dumb sandbox tui; TERM=unheard-of sandbox tui'
	await_screen "type 'dumb'"
	await_screen "type 'unheard-of'"
}
