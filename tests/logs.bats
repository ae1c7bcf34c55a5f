#!/usr/bin/env bats
# logs.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/terminal

teardown() {
	terminal_close
	stop_sandboxes
}

detach() {
	sandbox run --detach --name box -- sh -c "$1" &>/dev/null
}

finish() {
	detach "$1"
	sandbox logs box -f &>/dev/null
	eventually has_ended box # or its supervisor could write while the test is removed
}

# Follows in the background, into ~/out and ~/err.
follow() {
	sandbox logs box -f >~/out 2>~/err 3>&- &
	follower=$!
}

# An event of that kind and host, so many seconds ago.
add_event() {
	echo "{\"time_ms\":$((($(date +%s) - $3) * 1000)),\"kind\":\"$1\",\"host\":\"$2\",\"detail\":\"of-$2\"}" \
		>>"$STATE/sandboxes/box/events.jsonl"
}

hosts() {
	sandbox logs box -o json "$@" 2>/dev/null | jq -r .host | xargs
}

@test "logs shows the last lines, and how the run ended" {
	finish 'seq 300; printf unfinished; exit 3'
	run -0 --separate-stderr sandbox logs
	assert_equal "$output" "$(seq 102 300; echo unfinished)"
	assert_equal "$stderr" 'The run finished with status 3.'
	assert_equal "$(sandbox logs -n 2)" $'300\nunfinished'
	assert_equal "$(sandbox logs -n 0)" ''
	assert_equal "$(sandbox logs --lines all | wc -l)" 300
}

@test "following sleeps while nothing happens, and ends with the run" {
	detach 'echo first; until [ -e go ]; do sleep 0.02; done; echo last'
	assert_contains "$(sandbox logs box 2>&1)" 'still going'
	follow
	eventually grep -q first ~/out
	is_asleep() {
		local before
		before=$(grep ctxt "/proc/$follower/status")
		sleep 0.3
		[[ $(grep ctxt "/proc/$follower/status") == "$before" ]]
	}
	eventually is_asleep
	touch go
	wait "$follower"
	assert_equal "$(cat ~/out ~/err)" $'first\nlast\nThe run finished with status 0.'
}

@test "following ends when the supervisor is killed" {
	detach 'echo up; exec sleep 600'
	follow
	eventually grep -q up ~/out
	kill_supervisor box
	wait "$follower"
	assert_contains "$(<~/err)" 'interrupted: its supervisor was killed'
}

@test "following ends when its reader has gone" {
	detach 'echo up; exec sleep 600'
	assert_equal "$(sandbox logs box -f | head -n 1)" up
}

@test "nothing is lost or repeated where the log starts afresh" {
	detach 'echo up; until [ -e go ]; do sleep 0.02; done; seq 5000000'
	follow
	eventually grep -q up ~/out
	touch go
	wait "$follower"
	[[ -s $STATE/sandboxes/box/output.log.1 ]]
	cmp ~/out <(echo up && seq 5000000)
	cmp <(sandbox logs box -n 2000000) <(seq 3000001 5000000)
}

@test "a terminal gets text and colours, and a pipe gets every byte" {
	finish 'printf "\033]2;forged\007\033[31mred\0\n"'
	cmp <(sandbox logs box) <(printf '\033]2;forged\007\033[31mred\0\n')
	terminal_open
	type_line 'sandbox logs box'
	await_screen 'finished with'
	refute_contains "$(term display -p '#{pane_title}')" forged
	type_line 'sandbox logs box | cat; echo "status=$?"'
	await_screen status=0
	assert_equal "$(term display -p '#{pane_title}')" forged
}

@test "events are filtered by source, level, time and number" {
	finish 'echo written'
	add_event allowed old 7200
	add_event closed bytes 60
	echo '{"torn' >>"$STATE/sandboxes/box/events.jsonl"
	add_event notice note 60
	add_event refused denied 60
	add_event failed down 1
	assert_equal "$(hosts)" 'old note denied down'
	assert_equal "$(hosts --level debug --since 1h)" 'bytes note denied down'
	assert_equal "$(hosts --level error)" down
	assert_equal "$(hosts --source supervisor)" note
	assert_equal "$(hosts --source network -n 3)" 'old denied down'
	run -0 --separate-stderr sandbox logs box --source all -n 1
	[[ $output == *'failed  down: of-down'$'\nwritten' ]]
}

@test "without a detached run, logs follows the events until the sandbox stops" {
	sandbox create --name box
	follow
	run sandbox exec box -- curl -s https://a.example.net/
	eventually grep -q 'refused a.example.net.*sandbox policy allow' ~/out
	sandbox stop box
	wait "$follower"
}

@test "wrong options are refused with their cause" {
	finish true
	for options in '-n few' '--since 5' '--level loud' '--source disk' '--source output --since 5m'; do
		# shellcheck disable=SC2086 # several words
		run -2 sandbox logs box $options
		[[ $output =~ --(lines|since|level|source) ]]
	done
	run -1 sandbox logs bax
	assert_contains "$output" 'did you mean box'
}
