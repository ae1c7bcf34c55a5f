#!/usr/bin/env bats
# What real clients can reach from a sandbox.

load helpers/common
load helpers/network

setup() {
	network_setup
	write_config <<<'egress: {allow: [a.example.com, a.example.com:7, "*.ours.example.com", six.example.com]}'
}

inside() {
	on_client sandbox run -- "$@"
}

# The same for a program that knows of no proxy.
direct() {
	inside env -u http_proxy -u https_proxy -u HTTP_PROXY -u HTTPS_PROXY -u all_proxy -u ALL_PROXY \
		-u NODE_USE_ENV_PROXY "$@"
}

# bats test_tags=promise
@test "curl reaches an allowed host through the proxy and without it" {
	for how in inside direct; do
		run -0 --separate-stderr "$how" curl -fsS https://a.example.com http://a.example.com
		assert_equal "$output" $'hello\nhello'
	done
}

@test "Python and Node need no proxy variable" {
	run -0 --separate-stderr direct python3 -c 'from urllib.request import urlopen
print(urlopen("https://a.example.com").read().decode(), end="")'
	assert_equal "$output" hello
	command -v node || skip "Node is not installed"
	NODE_EXTRA_CA_CERTS=$NETWORK/ca.pem run -0 --separate-stderr direct node \
		-e 'fetch("https://a.example.com").then(r => r.text()).then(console.log)'
	assert_equal "$output" hello
}

# bats test_tags=promise
@test "a refusal names the rule and the remedy, and no name or byte leaves" {
	for how in inside direct; do
		run -0 --separate-stderr "$how" curl -sS http://no.example.com
		assert_equal "$(jq -r '.error | .code, .hint' <<<"$output")" \
			$'not_allowlisted\nthe user can lift this, outside the sandbox: sandbox policy allow no.example.com'
	done
	run ! inside python3 -c 'import urllib.request; urllib.request.urlopen("https://no.example.com")'
	assert_contains "$output" "403 sandbox: no.example.com:443: it is not on the allow list"
	# On stderr curl writes a byte at a time, so a notice could land within a word.
	run ! direct curl -sS --stderr - https://no.example.com
	assert_contains "$output" "access denied"
	run ! direct curl -fsS --stderr - "http://$WEB_ADDRESS"
	assert_contains "$output" 403
	inside getent hosts secret.example.com
	assert_equal "$(cat "$NETWORK/queries" "$NETWORK/requests")" ""

	inside curl -fsS https://a.example.com
	assert_equal "$(sort -u "$NETWORK/queries")" a.example.com
}

@test "a name that does not exist is a failure, and no search domain is tried" {
	network_name gone.ours.example.com
	run -0 inside curl -sSi http://gone.ours.example.com
	assert_contains "$output" "502 sandbox: gone.ours.example.com:80: cannot resolve"
	assert_equal "$(sort -u "$NETWORK/queries")" gone.ours.example.com
}

@test "names under localhost stay inside, and what is no query gets no answer" {
	run -0 --separate-stderr inside python3 -c 'import re, socket
asker = socket.socket(type=socket.SOCK_DGRAM)
asker.connect((re.search(r"nameserver (.*)", open("/etc/resolv.conf").read())[1], 53))
asker.send(b"no")
for name in b"\3app\11localhost", b"\11localhost\7example\3com":
    asker.send(b"id\1\0\0\1\0\0\0\0\0\0%s\0\0\1\0\1" % name)
    print(socket.inet_ntoa(asker.recv(512)[-4:]))'
	assert_equal "${lines[0]}" 127.0.0.1
	[[ ${lines[1]} == 198.1[89].* ]]
}

@test "every answer is checked" {
	echo "egress: {allow: ['*.ours.example.com'], block: [203.0.113.66]}" | write_config
	network_name mixed.ours.example.com "$WEB_ADDRESS" 203.0.113.66
	run -0 inside curl -sS http://mixed.ours.example.com http://clean.ours.example.com
	assert_contains "$output" "matches 203.0.113.66"
	assert_equal "$(jq -r .headers.host "$NETWORK/requests")" clean.ours.example.com
}

@test "a server is reached over IPv6, also when its first address is dead" {
	network_name six.example.com 203.0.113.99 "$WEB_ADDRESS6"
	run -0 --separate-stderr inside curl -fsS https://six.example.com/echo
	assert_equal "$(jq -r '.peer[0]' <<<"$output")" fd71::2
}

@test "an allowed connection cannot name another site" {
	for how in inside direct; do
		run ! "$how" curl -sS --stderr - --connect-to ::a.example.com: https://b.example.com
		assert_contains "$output" "access denied"
		run -0 "$how" curl -sS -H 'Host: b.example.com' http://a.example.com
		assert_contains "$output" host_mismatch
	done
	run -0 inside curl -sS --proxytunnel -H 'Host: b.example.com' http://a.example.com
	assert_contains "$output" host_mismatch
	assert_equal "$(<"$NETWORK/requests")" ""
	on_client curl -fsS --connect-to ::a.example.com: https://b.example.com
}

@test "on an allowed port any protocol passes, with the server first and a half-close" {
	run -0 --separate-stderr direct python3 -c 'import socket
connection = socket.create_connection(("a.example.com", 7))
print(connection.recv(6).decode(), end="")
connection.sendall(bytes(20000000))
connection.shutdown(socket.SHUT_WR)
print(connection.makefile().read(), end="")'
	assert_equal "$output" $'ready\n20000000'
	run ! direct python3 -c 'import socket; socket.create_connection(("six.example.com", 7)).recv(1)'
	assert_contains "$output" ConnectionResetError
}

@test "a tunnel passes a reset on as a reset" {
	run ! direct python3 -c 'import socket
connection = socket.create_connection(("a.example.com", 7))
connection.sendall(b"abort")
connection.shutdown(socket.SHUT_WR)
connection.makefile().read()'
	assert_contains "$output" ConnectionResetError
}

# shellcheck disable=SC2154 # network_entry sets $entry
# bats test_tags=promise,local
@test "a daemon that is killed comes back, and addresses that it gave out still work" {
	network_entry client
	# shellcheck disable=SC2016 # for the shell inside
	"${entry[@]}" sandbox run -- sh -ec 'address=$(getent ahostsv4 a.example.com | cut -d" " -f1 | uniq)
		echo "$address" >resolved
		until test -e killed; do sleep 0.02; done
		curl -fsS --noproxy "*" --retry 5 --retry-all-errors -o reply \
			--resolve "a.example.com:80:$address" http://a.example.com' 3>&- &
	eventually test -s resolved
	kill -KILL "$(pgrep -x sbx-egressd -P "$(pgrep -x sbx-supervise -P $!)")"
	touch killed
	wait $!
	[[ $(<resolved) == 198.1[89].* ]]
	assert_equal "$(<reply)" hello
}

@test "a company's proxy is used with its login, and no_proxy goes straight" {
	export https_proxy=http://worker:letmein@$WEB_ADDRESS:3128 no_proxy='x.org, .ours.example.com'
	export HTTP_PROXY=" $https_proxy/ "
	run -0 --separate-stderr inside curl -fsS https://a.example.com http://a.example.com/x \
		http://in.ours.example.com
	assert_equal "$output" $'hello\nfrom the proxy\nhello'
	assert_equal "$(jq -r '.proxied // empty' "$NETWORK/requests")" \
		$'a.example.com:443\nhttp://a.example.com/x'
	assert_equal "$(sort -u "$NETWORK/queries")" in.ours.example.com
	run -0 inside env
	refute_contains "$output" letmein

	https_proxy=http://worker:mistaken@$WEB_ADDRESS:3128
	run ! inside python3 -c 'import urllib.request; urllib.request.urlopen("https://a.example.com")'
	assert_contains "$output" "proxy answered 407"
	refute_contains "$output" mistaken
}
