#!/usr/bin/env bats
# Links for the user's browser, which here only notes what it is given.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; the helpers set variables

load helpers/common
load helpers/admin
load helpers/errands

setup() {
	common_setup
	on_host browser <<<'echo "$*" >>~/opened'
	export BROWSER=browser
}

teardown() {
	errands_teardown
}

opens() {
	call "$1"
	approve
	finish
	assert_equal "$status" 0
	eventually test -s ~/opened
	assert_equal "$(<~/opened)" "$2"
	assert_contains "$reason" "open $2 in your browser"
	rm ~/opened
}

@test "a link opens once it is approved, just as it was shown" {
	write_config <<<'egress: {allow: [docs.example.com]}'
	box_start
	opens 'xdg-open "https://docs.example.com/a?b=c#d"' 'https://docs.example.com/a?b=c#d'
	refute_contains "$reason" 'may not reach'
	opens '$BROWSER "$(printf "HTTP://Other.example.com?\033[2J \303\251")"' 'http://other.example.com/?%1B[2J%20%C3%A9'
	assert_contains "$reason" 'a host that the sandbox may not reach'
}

# bats test_tags=promise,local
@test "without an approval nothing opens" {
	run -126 sandbox run -- xdg-open https://example.com/
	assert_contains "$output" 'nobody was there to ask'
	box_start
	call 'xdg-open https://example.com/'
	await_ask
	sandbox reject box "$id"
	finish
	assert_equal "$status" 126
	[[ ! -e ~/opened ]]
}

@test "what is no plain web link, or is one that the policy refuses, is not even asked about" {
	write_config <<<'{egress: {block: [bad.example.com], allow: [docs.example.com]}, requests: {block: ["GET docs.example.com /drop"]}}'
	box_start
	for link in file:///etc/passwd README.md --version 'javascript:alert(1)'; do
		refused "xdg-open '$link'" 'only http and https'
	done
	refused 'xdg-open https://docs.example.com@bad.example.com/' 'was not run'
	refused 'xdg-open "https://bad.example.com\\.docs.example.com/"' 'was not run'
	refused 'xdg-open https://bad.example.com/' egress.block
	refused 'xdg-open https://docs.example.com/drop' requests.block
	refused "xdg-open https://docs.example.com/$(printf %02000d 0)" 'at most 1500 bytes'
	[[ ! -e ~/opened ]]
	opens 'xdg-open https://docs.example.com/keep' https://docs.example.com/keep
}

@test "where users may not add hosts, an approval cannot send a link to one" {
	admin_setup
	write_admin <<<'allow_unblock: false'
	run -126 administered sandbox run -- xdg-open https://other.example.com/
	refute_contains "$output" 'nobody was there'
	assert_contains "$output" allow
}

@test "a link to localhost leads to the published port, and to no other program's" {
	python3 -c 'import socket, time; s = socket.create_server(("127.0.0.1", 5173)); print(flush=True); time.sleep(60)' >~/taken 3>&- &
	local holder=$! address
	eventually test -s ~/taken
	box_start
	refused 'xdg-open http://localhost:5173/app' 'sandbox publish box 5173'
	address=$(sandbox publish box 5173)
	kill "$holder"
	[[ $address != *:5173 ]]
	opens 'xdg-open http://localhost:5173/app' "$address/app"
	opens 'xdg-open http://0.0.0.0:5173' "$address/"
}

@test "with open_links off there is no way to ask" {
	sandbox run -- test -S /run/sandbox/errands
	write_config <<<'open_links: false'
	run -1 sandbox run -- test -S /run/sandbox/errands
}

@test "once open_links is turned off, not even an approved link opens" {
	is_told() { [[ $(sandbox exec box -- xdg-open 2>&1) == *"$1"* ]]; }
	box_start
	call 'xdg-open https://example.com/'
	await_ask
	is_told 'it takes one link'
	write_config <<<'open_links: false'
	eventually is_told 'open_links is off'
	approve
	finish
	assert_contains "$output" 'open_links is off'
	[[ ! -e ~/opened ]]
}
