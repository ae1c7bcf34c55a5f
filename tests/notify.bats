#!/usr/bin/env bats
# Asks on the desktop: the real notify-send, on a session bus of the test's own.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers/common
load helpers/hooks
load helpers/terminal

setup() {
	common_setup
	hooked_setup
	export DBUS_SESSION_BUS_ADDRESS=unix:path=$BATS_TEST_TMPDIR/bus
	# The user that tests run as may have no name, without which the bus knows nobody.
	echo "<busconfig><listen>$DBUS_SESSION_BUS_ADDRESS</listen>
		<auth>ANONYMOUS</auth><allow_anonymous/><policy context='default'>
		<allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/>
		</policy></busconfig>" >~/bus.conf
	dbus-daemon --config-file ~/bus.conf --nofork --print-address >~/address 3>&- &
	started=($!)
	eventually test -s ~/address
	/usr/bin/python3 "$TESTS/helpers/desktop.py" ~/desktop 3>&- &
	started+=($!)
	eventually test -s ~/desktop
	sandbox create hooked --name box 3>&-
}

teardown() {
	terminal_close
	kill "${started[@]}" 2>/dev/null || true
	stop_sandboxes
}

desktop() {
	jq -erc "$1" ~/desktop
}

push_button() {
	eventually desktop "select(.id == $1)"
	dbus-send --print-reply --dest=org.freedesktop.Notifications /org/freedesktop/Notifications \
		org.freedesktop.Notifications.Press "uint32:$1" "string:$2"
}

# Tries a command that asks, in the background, until somebody is there to be asked.
ask_for() {
	# shellcheck disable=SC2016 # for the shell inside
	sandbox exec box -- hooked -c 'while tool "$1" | tee reply | grep -qi "nobody"; do sleep 0.05; done' \
		hooked "git push 2>/dev/null; $1" </dev/null 3>&- &
	asker=$!
}

# notify-send shows its notification before it sets its handler.
heeds_interrupt() {
	(($(awk '$1 == "SigCgt:" { print "0x" $2 }' "/proc/$1/status") & 2))
}

start_notify() {
	sandbox notify 3>&- &
	started+=($!)
}

@test "Allow lets the call run, and Refuse does not" {
	start_notify
	ask_for 'touch first'
	push_button 1 approve
	wait "$asker"
	ask_for 'touch second'
	push_button 2 reject
	wait "$asker"
	[[ -e first && ! -e second ]]
	assert_contains "$(<reply)" rejected
}

@test "the text stays text, and one too long to read there cannot be allowed there" {
	start_notify
	ask_for 'echo "<b>&" \101'
	assert_contains "$(eventually desktop 'select(.id == 1).body')" '"&lt;b&gt;&amp;" \101'
	assert_equal "$(desktop 'select(.id == 1).actions')" '["approve","reject"]'
	push_button 1 reject
	wait "$asker"
	ask_for "echo $(printf '%0200d' 0)"
	assert_equal "$(eventually desktop 'select(.id == 2).actions')" '["reject"]'
}

@test "an ask that is answered elsewhere leaves the desktop" {
	start_notify
	ask_for true
	eventually desktop 'select(.id == 1)'
	eventually heeds_interrupt "$(pgrep -P "${started[-1]}" notify-send)"
	run -4 desktop 'select(.closed)'
	sandbox reject "$(sandbox approvals --jq '.asks[0].id')"
	eventually desktop 'select(.closed == 1)'
}

@test "a session in a terminal puts its asks on the desktop, for as long as it lasts" {
	terminal_open
	type_line "sandbox exec box -- hooked -c 'tool \"git push; touch pushed\"'; echo over \$?"
	eventually desktop 'select(.id == 1)'
	notifier=$(pgrep -P "$(pgrep -P "$(term display -p '#{pane_pid}')")" sandbox-notify)
	push_button 1 approve
	await_screen 'over 0'
	[[ -e pushed ]]
	eventually eval "! ps -o stat= -p $notifier | grep -v Z"
}

@test "so does the dashboard" {
	terminal_open
	type_line 'sandbox tui'
	ask_for 'touch pushed'
	push_button 1 approve
	wait "$asker"
	[[ -e pushed ]]
}
