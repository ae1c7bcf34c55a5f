#!/usr/bin/env bats
# sbx-ca, and sbx-egressd with no sandbox around it: its config, its events and its limits.

load helpers/common
load helpers/network

setup() {
	network_setup
	allowing a.example.com a.example.com:7 b.example.com:7 >config
}

# A config line that allows these hosts.
allowing() {
	jq -cn '{sandbox: "test", policy: {network: {mode: "allowlist"}, admin: {allow_unblock: true},
		egress: {ports: [80, 443], allow: $ARGS.positional}}}' --args "$@"
}

# Runs the Python on stdin beside a daemon.
script() {
	on_client python3 "$TESTS/helpers/egressd.py" configs \
		env PYTHONPATH="$TESTS/helpers" python3 -c "from client import *"$'\n'"$(cat)" <config
}

# Sums a member over the events for which a condition holds.
total() {
	jq -s "map(select($2).$1) | add // 0" events
}

@test "the authority vouches for its hosts and for no others" {
	sandbox helper ca <<<'{"sandbox": "test", "hosts": ["a.example.com:443"]}' >ca.json
	jq -r .certificate ca.json >ca.pem
	jq -r .key ca.json >ca.key
	verify() {
		openssl req -x509 -new -key ca.key -subj /O=x -CA ca.pem -CAkey ca.key -out leaf.pem \
			-addext basicConstraints=CA:FALSE -addext "subjectAltName=$1"
		openssl verify -x509_strict -CAfile ca.pem leaf.pem
	}

	verify DNS:a.example.com
	run ! verify DNS:b.example.com
	assert_contains "$output" "permitted subtree violation"
	run ! verify IP:203.0.113.10
	assert_contains "$output" "excluded subtree violation"
}

@test "events count connections and bytes, also of those still open at the end" {
	script <<-'EOF'
		for _ in range(3):
		    connection = tunnel("a.example.com:7")
		    connection.sendall(b"12345")
		    assert finish(connection) == "ready\n5\n"
		read_until(send(b"GET http://a.example.com/forever HTTP/1.1\r\n\r\n"), b"one")
		assert status(connect("no.example.com:443")) == 403
	EOF
	assert_equal "$(total count '.kind == "allowed" and .host == "a.example.com"')" 4
	assert_equal "$(total sent_bytes '.port == 7')" 15
	(($(total received_bytes '.port == 80') > 0))
	assert_equal "$(jq -r 'select(.kind == "refused") | "\(.code): \(.remedy)"' events)" \
		"not_allowlisted: sandbox policy allow no.example.com"
}

@test "a new config cuts only the connections that it refuses" {
	allowing a.example.com:7 c.example.com:7 >second
	script <<-'EOF'
		kept, cut = tunnel("a.example.com:7"), tunnel("b.example.com:7")
		stream = send(b"GET http://a.example.com/forever HTTP/1.1\r\n\r\n")
		read_until(stream, b"one\n\n\r\n")
		read_until(cut, b"ready\n")
		assert status(connect("c.example.com:7")) == 403
		open("configs", "w").write(open("second").read())
		assert status(connect("c.example.com:7")) == 200
		for connection in cut, stream:
		    try:
		        raise SystemExit("not reset: %r" % connection.recv(1))
		    except ConnectionResetError:
		        pass
		assert finish(kept) == "ready\n0\n"
	EOF
	assert_equal "$(total count '.kind == "refused" and .host == "b.example.com"')" 1
	# Or else this line could land among the next test's requests.
	eventually grep -q hung_up "$NETWORK/requests"
}

@test "a tunnel to an address is cut when the name in its TLS hello is no longer allowed" {
	allowing "$WEB_ADDRESS" a.example.com b.example.com >config
	allowing "$WEB_ADDRESS" a.example.com c.example.com:7 >second
	script <<-'EOF'
		import ssl, time
		context = ssl.create_default_context()
		kept, cut = (context.wrap_socket(tunnel(os.environ["WEB_ADDRESS"] + ":443"), server_hostname=name)
		             for name in ("a.example.com", "b.example.com"))
		open("configs", "w").write(open("second").read())
		assert status(connect("c.example.com:7")) == 200
		# New connections meet a config before the open ones do.
		while "host_mismatch" not in open("events").read():
		    time.sleep(0.01)
		kept.sendall(b"GET /kept HTTP/1.1\r\nHost: a.example.com\r\n\r\n")
		assert status(kept) == 200
		try:
		    cut.sendall(b"GET /cut HTTP/1.1\r\nHost: b.example.com\r\n\r\n")
		    assert not cut.recv(1), "not cut"
		except OSError:
		    pass
	EOF
	assert_equal "$(received .path)" /kept
	assert_equal "$(total count '.code == "host_mismatch"')" 1
}

@test "a request that waited for an answer meets the request rules that came with it" {
	allowing a.example.com | jq -c '.policy.requests.block = ["POST a.example.com"]' >second
	allowing | jq -c '.attended = true | .policy.approvals = {mode: "manual", wait_seconds: 60}' >config
	script <<-'EOF'
		import time
		waiting = [send(b"POST http://a.example.com/ HTTP/1.1\r\n\r\n")]
		while '"asked"' not in open("events").read():
		    time.sleep(0.01)
		waiting.append(send(b"GET http://a.example.com/ HTTP/1.1\r\n\r\n"))
		open("configs", "w").write(open("second").read())
		assert [status(each) for each in waiting] == [403, 200]
	EOF
	assert_equal "$(received .method)" GET
}

@test "neither a port nor a space in the name in a TLS hello gets it past the rules" {
	allowing "$WEB_ADDRESS" a.example.com b.example.com:7 >config
	script <<-'EOF'
		import ssl
		context = ssl.create_default_context()
		context.check_hostname = False
		def greet(name):
		    context.wrap_socket(tunnel(os.environ["WEB_ADDRESS"] + ":443"), server_hostname=name)
		greet("a.example.com:7")
		for name in "b.example.com:7", "a.example.com b.example.com":
		    try:
		        raise SystemExit("not refused: %r" % greet(name))
		    except ssl.SSLError as error:
		        assert "ACCESS_DENIED" in error.reason, error
	EOF
	assert_equal "$(total count '.detail == "its TLS handshake is malformed"')" 1
	assert_equal "$(total count '.code == "host_mismatch"')" 1
}

@test "an address that this machine gets later is refused from then on" {
	allowing 203.0.113.5 203.0.113.5:7 >config
	# It has a network of its own, in which it may add one.
	on_client() { unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"; }
	script <<-'EOF'
		# The daemon may still hold this one, and then cuts it too.
		assert status(connect("203.0.113.5:7")) == 502
		assert os.system("ip address add 203.0.113.5 dev lo") == 0
		assert status(connect("203.0.113.5:443")) == 403
		assert os.system("ip address del 203.0.113.5/32 dev lo") == 0
		assert status(connect("203.0.113.5:443")) == 502
	EOF
	assert_equal "$(total count '.code == "host_internal" and .port == 443')" 1
}

@test "a config that is not valid ends the daemon" {
	echo '{"sandbox": "test", "policy": {"egres": {}}}' >config
	run -1 script <<<''
	assert_contains "$(jq -r .error.message events)" egres
}

@test "malformed, huge and slow requests are refused, and none goes out" {
	script <<-'EOF'
		post = b"POST http://a.example.com/ HTTP/1.1\r\n"
		slow = send(post)
		assert status(send(post + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n")) == 400
		assert status(send(b"\x16\x03\x01")) == 400
		assert status(connect("a.example.com\0.example.org:443")) == 400
		assert status(connect("\xe9\x9b[2J.example.com:443")) == 400
		assert status(send(post + b"A: " + b"a" * 1000000)) == 431
		assert status(send(post + b"Host: b.example.com\r\n\r\n")) == 403
		assert status(slow) == 408
		assert "needs a whole http or https URL" in finish(send(b"GET /x HTTP/1.1\r\nHost: a.example.com\r\n\r\n"))
		assert open(os.environ["NETWORK"] + "/queries").read() == ""
		assert status(send(post + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n")) == 400
		assert status(send(post + b"A: " + b"a" * 60000 + b"\r\n\r\n")) == 200
	EOF
	assert_equal "$(total count '.kind == "refused"')" 9
}

@test "each request on a kept connection is decided anew" {
	script <<-'EOF'
		connection = send(b"GET http://a.example.com/ HTTP/1.1\r\n\r\n"
		                  b"HEAD http://a.example.com/ HTTP/1.1\r\n\r\n"
		                  b"GET http://no.example.com/ HTTP/1.1\r\n\r\n")
		read_until(connection, b"hello\n")
		assert (status(connection), status(connection)) == (200, 403)
		assert finish(send(b"GET http://a.example.com/ HTTP/1.0\r\n\r\n")).endswith("hello\n")
	EOF
	assert_equal "$(wc -l <"$NETWORK/requests")" 3
}

@test "a request may take any form that HTTP allows" {
	script <<-'EOF'
		post = b"POST http://a.example.com?q HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
		assert finish(send(post + b"2 ;x\r\nab\r\n0\r\n\r\n\r\n" + post + b"0\r\n\r\n")).count("hello") == 2
		inner = tunnel("a.example.com:80")
		inner.sendall(b"OPTIONS * HTTP/1.1\r\nHost: a.example.com\r\n\r\n")
		assert status(inner) == 200
		inner.sendall(b"CONNECT a.example.com:80 HTTP/1.1\r\n\r\n")
		assert "CONNECT inside a tunnel" in finish(inner)
		assert status(connect("a.example.com")) == 400
		# HTTP/1.0 has neither interim replies nor upgrades.
		for version, first in (b"1.1", 100), (b"1.0", 200):
		    assert status(send(b"PUT http://a.example.com/ HTTP/%s\r\nExpect: 100-continue\r\n"
		                       b"Content-Length: 1\r\n\r\nx" % version)) == first
		assert status(send(b"GET http://a.example.com/old HTTP/1.0\r\nUpgrade: websocket\r\n\r\n")) == 200
	EOF
	assert_equal "$(received 'select(.method != "PUT") | .path + .body + .headers.upgrade')" "/?qab /?q * /old"
}

@test "a reply is framed as HTTP says, also where it turns a WebSocket down" {
	script <<-'EOF'
		hint, upgrade = b"HTTP/1.1 103 Early Hints\r\n\r\n", b"Upgrade: websocket\r\n"
		for fields in b"", upgrade:
		    reply = replying(hint + b"HTTP/1.1 401 No\r\n\r\nwho?", fields)
		    assert reply.startswith("HTTP/1.1 401") and reply.endswith("who?\n0\n\n"), reply
		    assert "Length" not in replying(b"HTTP/1.1 204 \r\nContent-Length: 0\r\n\r\n", fields)
		    assert "Length: 5" in replying(b"HTTP/1.1 304 \r\nContent-Length: 5\r\n\r\n", fields)
		    reply = replying(b"HTTP/1.1 200 \r\nTwo words: x\r\n\r\n", fields)
		    assert reply.startswith("HTTP/1.1 502") and "in its reply" in reply, reply
		switch = hint + b"HTTP/1.1 101 \r\nUpgrade: %s\r\n\r\n"
		assert replying(switch % b"WebSocket", upgrade).startswith("HTTP/1.1 101")
		assert replying(switch % b"h2c", upgrade).startswith("HTTP/1.1 502")
	EOF
	assert_equal "$(received 'select(.headers.host == null)')" ""
}

@test "a reply with no length ends when its server hangs up, even with no TLS farewell" {
	script <<-'EOF'
		reply = quote(b"HTTP/1.0 200 \r\n\r\nall").encode()
		assert finish(send(b"GET https://a.example.com/raw?%s HTTP/1.1\r\n\r\n" % reply)).endswith("all\n0\n\n")
	EOF
}

@test "a reply loses the blanks before a colon, unless that header says how to read the body" {
	script <<-'EOF'
		for fields in b"", b"Upgrade: websocket\r\n":
		    reply = replying(b"HTTP/1.1 200 \r\nServer \t: old\r\n\r\n", fields)
		    assert reply.startswith("HTTP/1.1 200") and "\nServer: old\n" in reply, reply
		    for field in b"Content-Length : 0", b"transfer-encoding : chunked", b"Content-Encoding : gzip", b" : x":
		        assert replying(b"HTTP/1.1 200 \r\n%s\r\n\r\n" % field, fields).startswith("HTTP/1.1 502"), field
		assert status(send(b"GET http://a.example.com/ HTTP/1.1\r\nAccept : */*\r\n\r\n")) == 400
	EOF
}

@test "the server answers an expectation, and its refusal is heard to the end" {
	script <<-'EOF'
		put = b"PUT http://a.example.com/%s HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n"
		connection = send(put % b"mirror")
		assert status(connection) == 100
		connection.sendall(b"x")
		assert (status(connection), connection.recv(1)) == (200, b"x")
		connection.sendall(put % b"unexpected")
		reply = connection.makefile().read()
		assert reply.startswith("HTTP/1.1 417") and reply.endswith("\n\nno\n"), reply
	EOF
}

@test "a reply that comes during an upload ends, although the client sends no more" {
	script <<-'EOF'
		for head in b"413 \r\n", b"413 \r\nConnection: close\r\n", b"200 \r\nConnection: close\r\n":
		    reply = b"HTTP/1.1 " + head + b"Transfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\n\r\n"
		    connection = send(b"PUT http://a.example.com/impatient?%s HTTP/1.1\r\n"
		                      b"Content-Length: 2\r\n\r\nx" % quote(reply).encode())
		    assert connection.makefile().read().endswith("no\n0\n\n")
	EOF
}

@test "a server that offers HTTP/2 may answer before it has read an upload" {
	command -v node || skip "Node is not installed"
	network_name both.example.com 203.0.113.20
	network_serve 203.0.113.20:443 node -e 'const pem = fs.readFileSync(process.env.NETWORK + "/web.pem")
		http2.createSecureServer({key: pem, cert: pem, allowHTTP1: true}, (request, reply) => {
			reply.write("known")
			reply.end()
			request.stream?.close()
		}).listen(443, "203.0.113.20")'
	allowing both.example.com >config
	script <<-'EOF'
		size = 20_000_000
		connection = send(b"PUT https://both.example.com/ HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % size + b"x" * size)
		assert status(connection) == 200
		read_until(connection, b"known\r\n0\r\n\r\n")
	EOF
}

@test "when a kept connection ends with no reply, only a read is sent again" {
	script <<-'EOF'
		for method in b"GET", b"POST":
		    connection = send(b"GET http://a.example.com/ HTTP/1.1\r\n\r\n")
		    read_until(connection, b"hello\n")
		    connection.sendall(method + b" http://a.example.com/raw HTTP/1.1\r\n\r\n")
		    try:
		        assert connection.recv(12) == b"HTTP/1.1 502" and method == b"GET"
		    except ConnectionResetError:
		        assert method == b"POST"
	EOF
	assert_equal "$(received 'select(.path == "/raw").method')" "GET GET POST"
}

@test "a kept connection is used again, but not once the server has taken its leave" {
	script <<-'EOF'
		import subprocess
		for url, farewell in (b"https://a.example.com", b""), (b"http://a.example.com", b"HTTP/1.1 408 \r\n\r\n"):
		    connection = send(b"GET %s/first HTTP/1.1\r\n\r\n" % url)
		    read_until(connection, b"hello\n")
		    connection.sendall(b"GET %s/idle?%s HTTP/1.1\r\n\r\n" % (url, quote(farewell).encode()))
		    assert status(connection) == 200
		    port = int(read_until(connection, b"\n"))
		    finish(send(b"GET http://a.example.com/release HTTP/1.1\r\n\r\n"))
		    while subprocess.check_output(["ss", "-Htn", "sport = %d" % port]).split()[1] == b"0":
		        pass
		    connection.sendall(b"POST %s/last HTTP/1.1\r\nContent-Length: 1\r\n\r\nx" % url)
		    assert status(connection) == 200
	EOF
	assert_equal "$(received 'select(.path == "/last").body')" "x x"
	assert_equal "$(received 'select(.path | test("first|idle")).peer[1]' | awk '{print $1 == $2, $3 == $4}')" "1 1"
}

@test "the login for a company's proxy is not echoed, and a wrong one is explained" {
	trace() {
		rm -f configs
		http_proxy=http://$1@$WEB_ADDRESS:3128 script <<-'EOF'
			print(finish(send(b"TRACE http://a.example.com/ HTTP/1.1\r\nMax-Forwards: 0\r\n\r\n"
			                  b"GET http://a.example.com/ HTTP/1.1\r\n\r\n")))
		EOF
	}
	assert_contains "$(on_client curl -sX TRACE -H 'Max-Forwards: 0' \
		-x "http://worker:letmein@$WEB_ADDRESS:3128" http://a.example.com)" Proxy-Authorization
	run -0 trace worker:letmein
	assert_contains "$output" "passed on"
	assert_contains "$output" "from the proxy"
	run -0 trace worker:wrong
	assert_contains "$output" "HTTP/1.1 502"
	assert_contains "$output" "set https_proxy and http_proxy"
}

@test "no_proxy may name all hosts, a port, or a range of addresses" {
	allowing a.example.com "$WEB_ADDRESS" >config
	# Prints how the name is reached, and then the address.
	ways() {
		rm -f configs
		no_proxy=$1 http_proxy=http://worker:letmein@$WEB_ADDRESS:3128 script <<-'EOF'
			replies = (finish(send(b"GET http://%s/ HTTP/1.1\r\n\r\n" % host))
			           for host in (b"a.example.com", os.environb[b"WEB_ADDRESS"]))
			print(*(reply.split()[-1] for reply in replies))
		EOF
	}
	assert_equal "$(ways '*')" 'hello hello'
	assert_equal "$(ways 'example.com:80,203.0.113.0/29,::1')" 'hello proxy'
	assert_equal "$(ways 'example.com:443,203.0.113.8/29')" 'proxy hello'
}

@test "a file of authorities may hold a key too, but not a key alone" {
	fetch() {
		rm -f configs
		SSL_CERT_FILE=$PWD/trusted script <<<'print(finish(send(b"GET https://a.example.com/ HTTP/1.1\r\n\r\n")))'
	}
	cp "$NETWORK/ca.key" trusted
	assert_contains "$(fetch)" "must name a readable file of PEM certificates"
	cat "$NETWORK"/ca.{key,pem} >>trusted
	assert_contains "$(fetch)" hello
}

@test "2,000 connections are held, and the daemon then sleeps" {
	(($(ulimit -Hn) > 4200)) || skip "the hard limit on descriptors is too low"
	ulimit -n 4200
	script <<-'EOF'
		import glob, time
		def switches():
		    return [line for path in glob.glob("/proc/%s/task/*/status" % os.environ["EGRESSD_PID"])
		            for line in open(path) if "ctxt_switches" in line]
		connections = [tunnel("a.example.com:7") for _ in range(2000)]
		before = None
		while before != (before := switches()):
		    time.sleep(0.5)
		assert all(finish(connection) == "ready\n0\n" for connection in connections)
	EOF
}

@test "a connection past the limit is told so, and the others go on" {
	ulimit -n 328
	script <<-'EOF'
		connections = [tunnel("a.example.com:7") for _ in range(100)]
		assert status(connect("a.example.com:7")) == 503
		assert all(finish(connection) == "ready\n0\n" for connection in connections)
		while status(connect("a.example.com:7")) != 200:
		    pass
	EOF
	(($(total count '.code == "overloaded"') > 0))
}

@test "a flood of refusals is counted in few lines, and hides no other event" {
	script <<-'EOF'
		for i in range(1500):
		    assert status(connect("same.example.com:443")) == 403
		    assert status(connect("flood%d.example.com:443" % i)) == 403
		assert status(connect("a.example.com:22")) == 403
		tunnel("a.example.com:7")
	EOF
	assert_equal "$(total count '.code == "not_allowlisted"')" 3000
	assert_equal "$(total count '.host == "a.example.com" and .kind != "closed"')" 2
	(($(wc -l <events) < 300))
}

@test "the daemon has confined itself before it answers" {
	script <<-'EOF'
		tunnel("a.example.com:7")
		def filters(pid):
		    return next(int(line.split()[1]) for line in open("/proc/%s/status" % pid)
		                if line.startswith("Seccomp_filters"))
		assert filters(os.environ["EGRESSD_PID"]) == filters("self") + 1
	EOF
}
