#!/usr/bin/env bats
# A credential reaches its own host, and never the sandbox.
# shellcheck disable=SC2016 # the shell inside expands $KEY

load helpers/common
load helpers/network

REAL=sk-made-up-0123456789abcdef
STARS=${REAL//?/*}

setup() {
	network_setup
	write_config <<<'egress: {allow: [other.example.com, api.example.com]}'
}

with_key() {
	KEY=$REAL on_client sandbox run --credential "KEY=${BOUND:-api.example.com}" -- "$@"
}

# Runs a script in which `get` is curl with the key.
shell() {
	with_key sh -ec 'get() { curl -sS -H "X-Api-Key: $KEY" "$@"; }; '"$1"
}

# Runs the Python on stdin, in which get() asks the bound host with the key.
script() {
	with_key python3 -c 'import os, urllib.request
def get(path):
    headers = {"X-Api-Key": os.environ["KEY"]}
    return urllib.request.urlopen(urllib.request.Request("https://api.example.com" + path, None, headers))
'"$(cat)"
}

# bats test_tags=promise
@test "the bound host gets the value, in a header, a Basic login or the query" {
	shell 'get -u "me:$KEY" "https://api.example.com/@scope%2fname/../x?key=$KEY" --path-as-is
		get --noproxy "*" -H "Authorization: Bearer $KEY" https://api.example.com'
	assert_equal "$(received '.headers["x-api-key"]')" "$REAL $REAL"
	assert_equal "$(received .headers.authorization)" \
		"Basic $(printf me:%s "$REAL" | base64) Bearer $REAL"
	assert_contains "$(received .path)" "/@scope%2fname/../x?key=$REAL"
}

@test "git pushes over HTTPS with it" {
	git init -q --bare "$NETWORK/git/app"
	make_repository
	head -c 3000000 /dev/urandom >large
	git add large
	git commit -qm large
	shell 'git push -q "https://me:$KEY@api.example.com/git/app" main'
	assert_equal "$(git -C "$NETWORK/git/app" rev-parse main)" "$(git rev-parse main)"
	assert_equal "$(received '.headers.authorization // empty' | xargs -n2 | uniq)" \
		"Basic $(printf me:%s "$REAL" | base64)"
}

# bats test_tags=promise
@test "no other host, redirect, body or plain request gets it" {
	shell 'get https://other.example.com; get http://api.example.com
		get -L https://api.example.com/redirect
		curl -sS -d "$KEY" "https://api.example.com/$KEY"'
	assert_equal "$(wc -l <"$NETWORK/requests")" 5
	assert_equal "$(grep "$REAL" "$NETWORK/requests" | jq -r .path)" /redirect

	network_forget
	BOUND=api.example.com:80 shell 'get http://api.example.com; get -p http://api.example.com'
	assert_equal "$(wc -l <"$NETWORK/requests")" 2
	refute_contains "$(<"$NETWORK/requests")" "$REAL"
}

@test "a request that names another site is refused" {
	run -0 shell 'get -H "Host: other.example.com" https://api.example.com
		get --request-target https://other.example.com/ https://api.example.com
		get -k --connect-to ::api.example.com: -H "Host: api.example.com" https://other.example.com'
	assert_equal "$(grep -c '"code":"host_mismatch"' <<<"$output")" 3
	assert_equal "$(<"$NETWORK/requests")" ""
}

# bats test_tags=promise
@test "a server that cannot prove its name gets nothing" {
	BOUND=api.example.org run -0 shell 'get https://api.example.org'
	assert_contains "$output" certificate
	SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt run -0 shell 'get https://api.example.com'
	assert_contains "$output" SSL_CERT_FILE
	SSL_CERT_FILE=~/missing.pem run -0 shell 'get https://api.example.com'
	assert_contains "$output" "must name a readable file"
	assert_equal "$(<"$NETWORK/requests")" ""
}

# bats test_tags=promise
@test "an echo is scrubbed from headers and bodies, compressed or not" {
	run -0 shell 'get -i -u "me:$KEY" https://api.example.com/echo; get https://api.example.com/gzip'
	assert_contains "$output" "X-Echo: $STARS"
	assert_equal "$(grep -cF "\"x-api-key\": \"$STARS\"" <<<"$output")" 2
	assert_contains "$output" '"Basic bWU6***'
	refute_contains "$output" "$REAL"
	run -0 shell 'get -i https://api.example.com/opaque'
	[[ $output == *'HTTP/1.1 502 '*'bad HTTP Content'* ]]
	refute_contains "$output" "$(rev <<<"$REAL")"
}

@test "ranges of bytes work, and do not give a value away in parts" {
	local digits
	digits=$(printf '0123456789%.0s' {1..20})
	run -0 --separate-stderr shell 'for range in 0-204 205-205 206-215 216-; do
			get -r "$range" https://api.example.com/part
		done
		echo
		get -r -205 -w " %{http_code} %header{content-range}\n" https://api.example.com/part
		get -r 427- -w "%{http_code} %header{content-range}\n" https://api.example.com/part
		get -r 200-209,210-229 https://api.example.com/part; echo
		get -r 198-203 -H "Upgrade: websocket" https://api.example.com/part; echo
		get -H "Range: any=200-209" https://api.example.com/part'
	assert_equal "${lines[0]}" "$digits$STARS$digits"
	assert_equal "${lines[1]}" "*****$digits 206 bytes 222-426/427"
	assert_equal "${lines[2]}" "416 bytes */427"
	assert_equal "${lines[3]}" "$digits$STARS$digits"
	assert_equal "${lines[4]}" "89****"
	assert_contains "${lines[5]}" "too short to be scrubbed"
}

@test "a range that cannot be scrubbed is not passed on" {
	run -0 --separate-stderr shell 'for fields in 0-1/2 some/2 0-1/2%0D%0AContent-Encoding:gzip; do
			reply=HTTP/1.1%20206%20%0D%0AContent-Range:bytes%20$fields%0D%0A%0D%0Aab
			get -r 0-1 "https://api.example.com/raw?$reply"
			echo
		done'
	assert_equal "${lines[0]}" ab
	assert_contains "${lines[1]}" 'Content-Range is not valid'
	assert_contains "${lines[2]}" 'a compressed range cannot be scrubbed'
}

@test "a header that echoes the value in small letters is scrubbed" {
	REAL=${REAL^^} run -0 shell 'get -i https://api.example.com/lowered'
	assert_contains "$output" "Allow-Headers: $STARS"
}

@test "events pass as they arrive, and a value that is split among them is scrubbed" {
	run -0 --separate-stderr script <<-'EOF'
		for path in "/events", "/split":
		    reply = get(path)
		    print(reply.readline().decode(), end="")
		    get("/release")
		    print(reply.read().decode(), end="")
	EOF
	assert_equal "$output" $'data: one\n\ndata: two\n\nfirst\n'"$STARS"
}

@test "a stream outlasts ten minutes of silence, whether we read it or not" {
	[[ ! $SANITIZED ]] || skip "a daemon hangs with both ASan and libfaketime"
	local faketime
	faketime=$(find /usr/lib* -maxdepth 3 ! -readable -prune -o -name libfaketimeMT.so.1 -print -quit)
	[[ $faketime ]] || skip "needs libfaketime"
	mkdir ~/helpers
	printf '#!/bin/sh\nLD_PRELOAD=%s FAKETIME="+0 x300" exec %s\n' "$faketime" \
		"$BUILD/libexec/sandbox/sbx-egressd" >~/helpers/sbx-egressd
	chmod +x ~/helpers/sbx-egressd
	SANDBOX_HELPER_PATH=~/helpers run -0 --separate-stderr script <<-'EOF'
		import contextlib, socket
		# At this speed the daemon has 33 ms of patience with a handshake.
		def persist(attempt):
		    while True:
		        with contextlib.suppress(OSError, AssertionError):
		            return attempt()
		def open_idle():
		    idle = socket.create_connection(("127.0.0.1", int(os.environ["http_proxy"].split(":")[2])))
		    idle.sendall(b"CONNECT other.example.com:80 HTTP/1.1\r\n\r\n")
		    assert b" 200 " in idle.recv(100)
		    return idle
		streams = [persist(lambda: urllib.request.urlopen(f"{origin}.example.com/silence"))
		           for origin in ("https://api", "https://other", "http://other")]
		print(*(stream.read(11).split()[1].decode() for stream in streams))
		# The control, and our clock: it hangs up on a client that has asked nothing for ten minutes.
		assert persist(open_idle).recv(1) == b""
		persist(lambda: get("/speak"))
		print(*(stream.read().split()[1].decode() for stream in streams))
	EOF
	assert_equal "$output" $'one one one\ntwo two two'
}

@test "an abort stays an abort, in both directions" {
	run -1 script <<-'EOF'
		reply = get("/abort")
		print(reply.readline())
		get("/release")
		reply.read()
	EOF
	assert_contains "$output" "data: one"
	[[ $output == *IncompleteRead* || $output == *ConnectionResetError* ]]

	script <<-'EOF'
		reply = get("/forever")
		reply.readline()
		reply.close()
		while b"hung_up" not in get("/requests").read():
		    pass
	EOF
}

@test "large bodies pass both ways, sized or chunked, on one kept connection" {
	head -c 5000000 /dev/urandom >sent
	shell 'curl -fsS -T sent -o sized https://api.example.com/mirror \
		-T - -o chunked https://api.example.com/mirror <sent'
	cmp sent sized
	cmp sent chunked
	assert_equal "$(received '.peer[1]' | xargs -n1 | uniq | wc -l)" 1

	run -0 shell 'get -T sent --expect100-timeout 60 -w "%{http_code} %{size_upload}" \
		https://api.example.com/forbidden'
	assert_contains "$output" "403 0"
}

@test "a WebSocket carries the key, and its messages are scrubbed" {
	run -0 --separate-stderr with_key python3 -c 'import os, socket, ssl
host = "api.example.com"
tls = ssl.create_default_context().wrap_socket(socket.create_connection((host, 443)), server_hostname=host)
tls.sendall(("GET /socket HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
             "Sec-WebSocket-Key: a2V5\r\nSec-WebSocket-Extensions: permessage-deflate\r\n"
             "X-Api-Key: %s\r\n\r\n" % (host, os.environ["KEY"])).encode() + b"\x81\x84\0\0\0\0ping")
reply = b""
while not reply.endswith(b"\x88\0"):
    reply += tls.recv(1) or exit(reply)
print(reply)'
	assert_contains "$output" "HTTP/1.1 101"
	assert_contains "$output" "$STARS"'\x81\x04ping'
	assert_equal "$(received '.headers | .["x-api-key"], .["sec-websocket-extensions"]')" "$REAL null"

	run -0 shell 'get -H "Upgrade: websocket" https://api.example.com/echo'
	assert_contains "$output" "\"x-api-key\": \"$STARS\""
}

@test "our certificate satisfies a strict verifier, and other hosts keep their own" {
	run -0 --separate-stderr with_key python3 -c 'import socket, ssl
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
for host in "api.example.com", "other.example.com":
    tls = context.wrap_socket(socket.create_connection((host, 443)), server_hostname=host)
    print(tls.getpeercert()["issuer"][0][0][1])'
	[[ $output == "sandbox "*$' CA\nTest CA' ]]
}

@test "Node's fetch reaches a server that speaks only HTTP/2" {
	node -e 'process.exit(+(parseInt(process.versions.node) < 19))' ||
		skip "needs Node 19, whose servers refuse a handshake for another protocol"
	network_name two.example.com 203.0.113.20
	network_serve 203.0.113.20:443 node -e 'const pem = fs.readFileSync(process.env.NETWORK + "/web.pem")
		http2.createSecureServer({key: pem, cert: pem}, (request, reply) => {
			reply.write(request.headers["x-api-key"] + " ")
			request.pipe(reply)
		}).listen(443, "203.0.113.20")'
	BOUND=two.example.com run -0 --separate-stderr with_key node -e '
		fetch("https://two.example.com", {method: "POST", body: "x".repeat(3e6),
			headers: {"x-api-key": process.env.KEY}})
		.then(reply => reply.text()).then(text => console.log(text.split(" ")[0], text.split(" ")[1].length))'
	assert_equal "$output" "$STARS 3000000"
	BOUND=two.example.com run -0 shell 'get https://two.example.com https://two.example.com'
	assert_equal "$output" "$STARS $STARS "
}

@test "a client that speaks only HTTP/2 has it in a tunnel, and is told why not on a bound host" {
	command -v node || skip "Node is not installed"
	network_name other.example.com 203.0.113.22
	network_serve 203.0.113.22:443 node -e 'const pem = fs.readFileSync(process.env.NETWORK + "/web.pem")
		http2.createSecureServer({key: pem, cert: pem}, (_, reply) => reply.end()).listen(443, "203.0.113.22")'
	run -0 with_key python3 -c 'import socket, ssl
context = ssl.create_default_context()
context.set_alpn_protocols(["h2"])
for host in "other.example.com", "api.example.com":
    try:
        tls = context.wrap_socket(socket.create_connection((host, 443)), server_hostname=host)
        print(host, "speaks", tls.selected_alpn_protocol())
    except OSError:
        print(host, "refuses")'
	rm "$NETWORK/names/other.example.com"
	assert_contains "$output" $'other.example.com speaks h2\n'
	assert_contains "$output" "api.example.com refuses"
	assert_contains "$output" "must speak HTTP/1.1"
}

@test "a credential passes a company's proxy" {
	https_proxy=http://worker:letmein@$WEB_ADDRESS:3128 shell 'get https://api.example.com'
	assert_equal "$(received '.proxied // .headers["x-api-key"]')" "api.example.com:443 $REAL"
}
