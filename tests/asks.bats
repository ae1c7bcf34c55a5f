#!/usr/bin/env bats
# Asks and their answers, notices, and changing the policy of a sandbox that runs.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers/common
load helpers/network
load helpers/admin
load helpers/terminal

setup() {
	network_setup
	# Longer than a test may take, so that only an answer can end a wait.
	write_config <<<'approvals: {wait_seconds: 600}'
}

teardown() {
	terminal_close
	[[ -z ${watcher:-} ]] || kill "$watcher"
	stop_sandboxes
}

start() {
	on_client sandbox create --name box "$@" 3>&-
}

has_watcher() {
	[[ -s ~/watched ]]
}

# Somebody is now there to answer.
attend() {
	sandbox approvals --watch -o json >~/watched 3>&- &
	watcher=$!
	eventually has_watcher
}

leave() {
	kill "$watcher"
	watcher=
	rm ~/watched
}

fetch() {
	sandbox exec box -- curl -sS "$@"
}

asks() {
	sandbox approvals -o json | jq -r '[.asks[].id] | join(" ")'
}

asks_are() {
	[[ $(asks) == "$1" ]]
}

# Fetches http://$1 in the background, into ~/reply, and waits for the ask.
ask_for() {
	fetch "http://$1" "${@:2}" >~/reply 3>&- &
	asker=$!
	eventually asks_are "$1:80"
}

# The code of the refusal that http://$1 gets, or the server's greeting.
outcome() {
	local reply
	reply=$(fetch "http://$1")
	jq -r .error.code <<<"$reply" 2>/dev/null || echo "$reply"
}

outcome_is() {
	[[ $(outcome "$1") == "$2" ]]
}

@test "a connection waits for its answer and goes through, with or without the proxy" {
	start
	attend
	for host in a.example.com b.example.com; do
		ask_for "$host" --noproxy b.example.com
		run -0 sandbox approvals
		assert_contains "$output" "box asks for $host:80: it is not on the allow list"
		refute_contains "$(cat "$NETWORK/queries" "$NETWORK/requests")" "$host"
		eventually grep -qF "\"id\":\"$host:80\"" ~/watched
		sandbox approve box "$host:80" --reason 'our docs'
		wait "$asker"
		assert_equal "$(<~/reply)" hello
	done
	assert_equal "$(asks)" ""
	assert_equal "$(sandbox activity | grep -c 'answered a.example.com:80 approved: our docs')" 1
}

@test "an approval is for one sandbox and outlasts its restart, unless it is for always" {
	start
	attend
	ask_for a.example.com
	sandbox approve a.example.com:80
	ask_for b.example.com
	sandbox approve b.example.com:80 --always
	wait "$asker"
	assert_equal "$(<~/reply)" hello
	on_client sandbox restart box 3>&-
	assert_equal "$(outcome a.example.com)" hello
	sandbox policy check --sandbox box a.example.com:80
	run -1 sandbox policy check a.example.com:80
	sandbox policy check b.example.com:80
}

@test "a rejection ends the wait, is not asked again, and can be taken back" {
	start
	attend
	ask_for a.example.com
	sandbox reject box a.example.com:80
	wait "$asker"
	assert_equal "$(jq -r .error.code ~/reply)" not_allowlisted
	assert_equal "$(outcome a.example.com)" not_allowlisted
	sandbox unblock a.example.com --sandbox box
	assert_equal "$(outcome a.example.com)" hello

	ask_for b.example.com
	sandbox reject box b.example.com:80 --always
	wait "$asker"
	assert_equal "$(jq -r .error.code ~/reply)" operator_block
	run -1 sandbox unblock b.example.com:80 --sandbox box
	assert_contains "$output" "in egress.block"
	run -1 sandbox approve box b.example.com:80
	assert_contains "$output" "no open ask"
}

@test "with nobody attached the answer is no at once, and leaving ends a wait" {
	start
	assert_equal "$(outcome a.example.com)" not_allowlisted
	assert_equal "$(asks)" ""
	attend
	ask_for a.example.com
	leave
	wait "$asker"
	assert_equal "$(jq -r .error.code ~/reply)" not_allowlisted
}

@test "a wait that runs out spares the next connections, and the asks stay open" {
	write_config <<<'approvals: {wait_seconds: 1}'
	start
	attend
	assert_equal "$(outcome a.example.com)" not_allowlisted
	write_config <<<'{approvals: {wait_seconds: 600}, egress: {allow: [c.example.com]}}'
	eventually sandbox policy check --sandbox box c.example.com
	sandbox unblock d.example.com --sandbox box
	assert_equal "$(outcome a.example.com) $(outcome b.example.com)" "not_allowlisted not_allowlisted"
	assert_equal "$(asks)" "a.example.com:80 b.example.com:80"
	sandbox policy allow a.example.com
	eventually asks_are b.example.com:80
}

@test "approvals.mode chooses what asks, and telemetry never does" {
	asked_under() {
		write_config <<<"approvals: {mode: $1, wait_seconds: 0}"
		start
		attend
		fetch http://{a.example.com,pastebin.com,o1.sentry.io,wiki.corp,localhost.localdomain} >/dev/null
		eventually asks_are "$2" || fail "$1 asks for $(asks)"
		leave
		sandbox delete box --yes
	}
	asked_under auto "wiki.corp:80"
	asked_under triage "a.example.com:80 wiki.corp:80"
	asked_under manual "a.example.com:80 pastebin.com:80 wiki.corp:80"
}

@test "a private host opens for one sandbox only, and only through its ask" {
	start
	attend
	ask_for wiki.corp
	run -1 sandbox approve box wiki.corp:80 --always
	assert_contains "$output" "one sandbox only"
	run -1 sandbox unblock wiki.corp:80 --sandbox box
	assert_contains "$output" "private network"
	sandbox approve box wiki.corp:80
	wait "$asker"
	assert_equal "$(<~/reply)" hello
}

is_asked_about() {
	fetch -m 0.2 "http://$1" &>/dev/null || true
	asks_are "$1:80"
}

@test "an answer to an ask that is gone does not go to a later one about the same host" {
	start
	attend
	ask_for a.example.com
	first=$(sandbox approvals --jq '.asks[0].time_ms')
	terminal_open
	type_line 'sandbox approvals --watch'
	await_screen 'Allow it?'
	sandbox stop --yes box
	on_client sandbox start box 3>&-
	eventually is_asked_about a.example.com
	for answer in approve reject; do
		run -1 sandbox "$answer" box a.example.com:80 --asked "$first"
		assert_contains "$output" 'that ask is gone'
	done
	type_line y
	await_screen 'that ask is gone'
	asks_are a.example.com:80
	run -2 sandbox approve box a.example.com:80 --asked soon
	sandbox approve box a.example.com:80 --asked "$(sandbox approvals --jq '.asks[0].time_ms')"
	outcome_is a.example.com hello
}

@test "nothing inside can answer an ask" {
	start --context "$BUILD"
	attend
	ask_for a.example.com
	run -1 sandbox exec box -- "$BUILD/bin/sandbox" approve box a.example.com:80
	assert_contains "$output" "cannot change its own policy"
	run -1 sandbox exec box -- test -e "$STATE/sandboxes/box/control"
	test -e "$STATE/sandboxes/box/control"
	sandbox exec box -- sh -c 'mkdir -p ~/.config/sandbox
		echo "egress: {allow: [a.example.com]}" | tee .sandbox.yaml ~/.config/sandbox/config.yaml'
	sandbox unblock other.example.com --sandbox box # which resolves the policy again
	assert_equal "$(asks)" a.example.com:80
	assert_equal "$(<"$NETWORK/requests")" ""
}

@test "a refusal by a feed says what the host is, and its command lifts it" {
	start
	run -0 --separate-stderr fetch http://pastebin.com
	assert_contains "$output" "it is a known paste site"
	remedy=$(sandbox activity | sed -n 's/.*refused.*to allow it: //p')
	assert_equal "$remedy" "sandbox unblock --sandbox box pastebin.com:80"
	$remedy
	assert_equal "$(outcome pastebin.com)" hello

	sandbox unblock Webhook.Site. --always
	eventually outcome_is webhook.site hello
	run -2 sandbox unblock webhook.site
	run -2 sandbox unblock webhook.site --always --sandbox box
	run -1 sandbox unblock localhost --always
	assert_contains "$output" "it is this machine"
}

@test "the administrator's limits hold for answers, also for earlier ones" {
	admin_setup
	start
	attend
	ask_for a.example.com
	for limit in 'allow_unblock: false' 'locked: [egress.allow]' 'egress_block: [example.com]' \
		'egress_allow_only: [other.example.org]' 'min_profile: strict'; do
		write_admin <<<"$limit"
		for command in 'approve box' 'approve --always box' 'unblock --sandbox box' 'unblock --always'; do
			# shellcheck disable=SC2086 # several words
			run -1 administered sandbox $command a.example.com:80
			assert_contains "$output" "cannot open a.example.com"
		done
	done
	assert_equal "$(asks)" a.example.com:80
	rm "$ADMIN/admin.yaml"
	administered sandbox approve box a.example.com:80
	administered sandbox policy check --sandbox box a.example.com:80
	write_admin <<<'allow_unblock: false'
	run -1 administered sandbox policy check --sandbox box a.example.com:80
}

@test "a port that the administrator keeps closed raises no ask, and names no remedy" {
	admin_setup
	write_admin <<<'locked: [egress.ports]'
	administered sandbox create --name box 3>&-
	attend
	run -0 fetch -m 10 http://a.example.com:8080
	assert_contains "$output" port_not_allowed
	refute_contains "$output" "can lift"
	run -1 administered sandbox unblock --sandbox box a.example.com:8080
	assert_contains "$output" "cannot open a.example.com"
	ask_for a.example.com
	assert_equal "$(asks)" a.example.com:80
	assert_contains "$(sandbox status box)" "asks for     a.example.com:80"
	sandbox reject box a.example.com:80
}

@test "an edit of the policy reaches a running sandbox, and an invalid one cuts its network" {
	start
	assert_equal "$(outcome a.example.com)" not_allowlisted
	write_config <<<'egress: {allow: [a.example.com]}'
	eventually outcome_is a.example.com hello

	sandbox exec box -- curl -sSN https://a.example.com/forever -k >~/stream 2>~/errors 3>&- &
	streamer=$!
	eventually test -s ~/stream
	write_config <<<'egress: {allow: [a.example.com], alow: []}'
	wait "$streamer" && fail "the stream was not cut"
	run ! fetch http://a.example.com
	assert_contains "$(sandbox activity)" "no network until the policy is mended"
	assert_contains "$(sandbox activity)" alow

	write_config <<<'egress: {allow: [a.example.com]}'
	eventually outcome_is a.example.com hello
	echo 'egress: {block: [a.example.com]}' >.sandbox.yaml
	eventually outcome_is a.example.com operator_block
}

@test "moving the project away does not lift what its file forbids" {
	write_config <<<'egress: {allow: [a.example.com]}'
	on_client sandbox run -- curl -fsS -o /dev/null http://a.example.com
	echo 'egress: {block: [a.example.com]}' >.sandbox.yaml
	on_client sandbox create --name box 3>&-
	cd
	mv "$PROJECT" ~/moved
	run ! on_client sandbox exec box -- curl -fsS -o /dev/null http://a.example.com
	eventually sh -c 'sandbox activity | grep "was moved or deleted"'
}

@test "without a terminal a notice is a line of its own, and the summary repeats it" {
	# shellcheck disable=SC2016 # for the shell inside
	on_client sandbox run --name box -- sh -c 'printf partial >&2; until test -e printed; do sleep 0.02; done
		curl -so /dev/null http://no.example.com http://no.example.com http://o1.sentry.io >/dev/null
		until test -e seen; do sleep 0.02; done' 2>~/errors 3>&- &
	eventually grep -q partial ~/errors
	touch printed
	eventually grep -q '^sandbox: refused no.example.com:80: .*sandbox unblock' ~/errors
	touch seen
	wait $!
	assert_equal "$(grep -c '^sandbox: refused' ~/errors)" 1
	assert_contains "$(<~/errors)" "✗ no.example.com:80: it is not on the allow list"
	assert_contains "$(<~/errors)" "✗ o1.sentry.io:80"
}

@test "on a terminal a notice draws nothing and splits nothing, and the summary names the ask" {
	on_client python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
		sandbox run --name box --yes -- sh -c 'printf "before\033[3"
		curl -s https://no.example.com &
		until test -e seen; do sleep 0.02; done; printf "1mafter"' </dev/null >~/terminal 3>&- &
	eventually grep -q $'\a' ~/terminal
	touch seen
	wait $!
	text='sandbox: asks for no.example.com: it is not on the allow list; to allow it: sandbox approve box no.example.com'
	assert_contains "$(<~/terminal)" \
		"$(printf 'before\e[22;2t\e]2;%s\e\\\e]9;%s\e\\\a\e[31mafter\e[23;2t' "$text" "$text")"
	assert_contains "$(<~/terminal)" "no.example.com: asked for, and not answered"
}

@test "approvals --watch takes the answer at a terminal" {
	start
	terminal_open
	type_line 'sandbox approvals --watch'
	await_screen 'Waiting for asks'
	ask_for a.example.com
	await_screen 'Allow it?'
	type_line y
	wait "$asker"
	assert_equal "$(<~/reply)" hello
}

@test "a flood of refusals costs little, and hides neither asks nor other events" {
	write_config <<<'{approvals: {wait_seconds: 0}, egress: {allow: [a.example.com]}}'
	start
	attend
	fetch 'http://flood[1-3000].example.com' >/dev/null 2>~/errors
	assert_equal "$(outcome a.example.com) $(outcome pastebin.com)" "hello paste_site"
	assert_equal "$(asks | wc -w)" 32
	(($(wc -l <~/errors) <= 32 + 21))
	sandbox stop box
	sandbox activity -o json >~/events
	assert_equal "$(jq -s 'map(select(.kind == "refused").count) | add' ~/events)" 3001
	assert_equal "$(jq -r 'select(.kind == "allowed" or .code == "paste_site").host' ~/events | xargs)" \
		"a.example.com pastebin.com"
	(($(wc -l <~/events) < 400))
}
