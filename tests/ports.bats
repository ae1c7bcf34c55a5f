#!/usr/bin/env bats
# Host ports and published ports. The host is the empty network namespace that each suite runs in.

load helpers/common
load helpers/admin
load helpers/policy

setup() {
	common_setup
	# serve.py ADDRESS PORT greets first, and after a half-close says how much it got.
	cat >serve.py <<-'EOF'
		import socket, sys, threading
		def serve(connection):
		    with connection:
		        connection.sendall(sys.argv[3].encode() + b"\n")
		        connection.sendall(b"%d\n" % len(connection.makefile("rb").read()))
		server = socket.create_server((sys.argv[1], int(sys.argv[2])),
		                              family=socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET)
		print("listening", flush=True)
		while True:
		    threading.Thread(target=serve, args=server.accept()[:1]).start()
	EOF
	cat >call.py <<-'EOF'
		import socket, sys
		connection = socket.create_connection((sys.argv[1], int(sys.argv[2])))
		reader = connection.makefile()
		print(reader.readline().strip(), flush=True)
		connection.sendall(bytes(3000000))
		if sys.argv[3:] != ["hold"]:
		    connection.shutdown(socket.SHUT_WR)
		print(reader.read().strip())
	EOF
	servers=()
}

teardown() {
	stop_sandboxes
	((${#servers[@]})) || return 0
	kill "${servers[@]}" 2>/dev/null || true
	# The next test may need their ports free.
	wait "${servers[@]}" || true
}

# serve host|box ADDRESS PORT
serve() {
	local where=() log=~/serve-$1-$3
	[[ $1 == host ]] || where=(sandbox exec "$1" --)
	"${where[@]}" python3 serve.py "$2" "$3" "$1" >"$log" 2>&1 3>&- &
	servers+=($!)
	eventually grep -q listening "$log"
}

start() {
	sandbox create --name box "$@" 3>&-
}

inside() {
	sandbox exec box -- "$@"
}

listeners() {
	ss -Htln "sport $1" | awk '{ print $4 }' | sort | xargs -d'\n'
}

# bats test_tags=promise,local
@test "a host port carries raw TCP at the same port, and the others stay closed" {
	serve host 127.0.0.1 5432
	serve host ::1 6379
	serve host 127.0.0.1 8080
	start --host-port '5432, 6379'
	for address in 127.0.0.1 ::1 localhost; do
		assert_equal "$(inside python3 call.py "$address" 5432)" $'host\n3000000'
		assert_equal "$(inside python3 call.py "$address" 6379)" $'host\n3000000'
	done
	run ! inside python3 call.py localhost 8080
	assert_contains "$output" ConnectionRefusedError
	run -0 inside curl -sS --noproxy '' http://localhost:8080
	assert_contains "$output" host_internal
	python3 call.py localhost 8080
	assert_contains "$(sandbox activity)" "allowed localhost:5432"
	assert_contains "$(sandbox status box)" "host port    5432"
}

@test "a host port without a server is reset, and that is explained" {
	run ! sandbox run --host-port 5432 -- python3 call.py localhost 5432
	assert_contains "$output" ConnectionResetError
	assert_contains "$output" "localhost:5432: nothing listens on this port of the host"
}

@test "a host port that leaves the policy is closed, and its connections are cut" {
	serve host 127.0.0.1 5432
	write_config <<<'ports: {host: [5432]}'
	start
	inside python3 call.py localhost 5432 hold >~/held 2>&1 3>&- &
	eventually grep -q host ~/held
	write_config <<<'ports: {host: []}'
	eventually grep -q 'ConnectionResetError\|BrokenPipeError' ~/held
	run ! inside python3 call.py localhost 5432
	assert_contains "$output" ConnectionRefusedError
}

@test "a server on either loopback address inside is reached on both of the host's, and only there" {
	start --publish 3000
	serve box 127.0.0.1 3000
	serve box ::1 3001
	run ! python3 call.py localhost 3001
	assert_equal "$(sandbox publish box 3001)" http://localhost:3001
	for port in 3000 3001; do
		assert_equal "$(listeners "$port")" "127.0.0.1:$port [::1]:$port"
		assert_equal "$(python3 call.py 127.0.0.1 "$port")" $'box\n3000000'
		assert_equal "$(python3 call.py ::1 "$port")" $'box\n3000000'
	done
	sandbox publish 3000 --remove
	assert_equal "$(listeners 3000)" ""
	sandbox stop box
	assert_equal "$(listeners 3001)" ""
	sandbox start box 3>&-
	assert_equal "$(listeners 3000)|$(listeners 3001)" "|127.0.0.1:3001 [::1]:3001"
}

@test "a port that is taken in either family is published on a free one" {
	serve host ::1 3000
	run -0 sandbox run --publish 3000 -- true
	assert_contains "$output" "port 3000 is not free here, so it is published at localhost:"
	start
	serve box 127.0.0.1 3000
	port=$(sandbox publish box 3000 -o json | jq .host_port)
	assert_equal "$(python3 call.py 127.0.0.1 "$port") $(python3 call.py ::1 "$port")" $'box\n3000000 box\n3000000'
	assert_equal "$(python3 call.py ::1 3000)" $'host\n3000000'
	assert_equal "$(listeners 3000)" '[::1]:3000'
	assert_contains "$(sandbox status box)" "3000 at http://localhost:$port"
}

@test "a burst of first connections to a published port all get through" {
	start --publish 3000
	serve box 127.0.0.1 3000
	python3 -c 'import socket
connections = [socket.create_connection(("127.0.0.1", 3000)) for _ in range(100)]
assert all(connection.recv(4) == b"box\n" for connection in connections)'
}

@test "the proxy cannot be published, nor a port that leads back out" {
	start --host-port 5432
	run -1 sandbox publish box 61080
	assert_contains "$output" "own proxy"
	run -1 sandbox publish box 5432
	assert_contains "$output" "is a host port"
	run -2 sandbox publish box http
	sandbox stop box
	run -0 sandbox run --publish 61080 -- true
	assert_contains "$output" "port 61080 stays closed"
	run -2 sandbox run --host-port 70000 -- true
	assert_contains "$output" "--host-port"
}

@test "a project cannot open ports untrusted, and the administrator can keep them closed" {
	admin_setup
	echo 'ports: {host: [22], publish: [80]}' >.sandbox.yaml
	assert_setting ports '{"host":[5432],"publish":[3000]}' --host-port 5432 --publish 3000
	for limit in 'allow_host_ports: false' 'min_profile: strict' 'locked: [mcp.host_ports]'; do
		write_admin <<<"$limit"
		assert_setting ports '{"host":[],"publish":[3000]}' --host-port 5432 --publish 3000
	done
	start
	administered sandbox publish box 3000
	write_admin <<<'locked: [ports]'
	run -1 administered sandbox publish box 3001
	assert_contains "$output" "admin.locked refuses it"
}
