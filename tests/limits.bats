#!/usr/bin/env bats
# --cpu, --memory, --processes and --timeout, with no cgroup to be had. Every load here ends by itself.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/admin

teardown() {
	stop_sandboxes
}

limits_of() {
	sandbox status "$1" | sed -n 's/^ *limits:\? *//p'
}

# Starts up to 40 processes, and prints how many it got.
FORKS='import os, signal
count = 0
try:
    while count < 40:
        os.fork() or signal.pause()
        count += 1
except BlockingIOError:
    pass
print(count)'

# Fills so many MiB, and holds them for so many seconds.
HOG='import sys, time; held = b"x" * (int(sys.argv[1]) << 20); time.sleep(float(sys.argv[2]))'

# bats test_tags=promise
@test "the cap on processes holds, cannot be raised, and counts the sandbox's alone" {
	run -0 sandbox run -- python3 -c "$FORKS"
	assert_equal "$output" 40
	run -0 sandbox run --processes 13 -- python3 -c "$FORKS"
	# Ours count too: three, and one more while a mount is being added.
	((output == 9 || output == 10))
	run -1 sandbox run --processes 13 -- bash -c 'ulimit -u 14'
	assert_contains "$output" "not permitted"
}

@test "a sandbox that is full of processes can be stopped" {
	sandbox run --name box --detach --processes 13 -- python3 -uc "$FORKS; signal.pause()"
	eventually grep -qxE '9|10' "$STATE/sandboxes/box/output.log"
	sandbox stop --yes box
	assert_equal "$(jq .live "$STATE/sandboxes/box/record.json")" false
}

@test "a fork loop stays within the cap until the timeout ends it" {
	run -0 sandbox run --processes 13 -- python3 -c "$FORKS"
	# Ours count too: three, and one more while a mount is being added.
	((output == 9 || output == 10))
	run -124 sandbox run --processes 13 --timeout 5s -- bash -c \
		'grow() { (($1 == 6)) || grow $(($1 + 1)) | grow $(($1 + 1)); sleep 20; }; grow 0'
	assert_contains "$output" "Resource temporarily unavailable"
}

@test "by default processes are capped, killed first, and share one bounded scratch space" {
	run -0 bash -c 'ulimit -Su 1000; sandbox run -- bash -c "ulimit -Hu; cat /proc/self/oom_score_adj"'
	assert_equal "${lines[*]}" "500 500"
	run -0 sandbox run -- bash -c 'ulimit -Hu; stat -c %d /tmp /var/tmp /run /dev/shm | uniq | wc -l'
	((lines[0] <= 4096 && lines[1] == 1))
}

# bats test_tags=promise
@test "--cpu narrows the cores for good" {
	(($(nproc) > 1)) || skip "needs two cores"
	run -0 sandbox run -- taskset -c 0-1023 nproc
	((output > 1))
	sandbox create --name box --cpu 1
	run -1 sandbox exec box -- taskset -c 0-1023 nproc
	assert_contains "$output" "not permitted"
	assert_equal "$(sandbox exec box -- nproc)" 1
	assert_contains "$(limits_of box)" "cpu 1 (affinity)"
}

@test "part of a core is rounded up aloud" {
	run -0 sandbox run --cpu 500m -- true
	assert_contains "$output" "0.5 becomes 1"
}

# bats test_tags=promise
@test "--memory kills the largest process, says so, and spares the rest" {
	run -0 sandbox run --memory 256Mi -- python3 -c "$HOG" 100 0.3
	assert_equal "$output" ""
	run -0 --separate-stderr sandbox run --keep --name box --memory 64Mi -- \
		sh -c 'python3 -c "$0" 100 20; echo "status $?"' "$HOG"
	assert_equal "$output" "status 137"
	assert_contains "$stderr" "killed at the limit on memory"
	assert_contains "$(limits_of box)" "memory 64Mi (watched)"
}

@test "--memory adds up processes and scratch files, and counts a forked page once" {
	run -137 sandbox run --memory 128Mi -- bash -c \
		'for _ in 1 2 3; do python3 -c "$0" 50 20 & done; wait -n' "$HOG"
	run -137 sandbox run --memory 128Mi -- sh -c \
		'head -c 60M /dev/zero >/tmp/file; python3 -c "$0" 80 20' "$HOG"
	run -0 sandbox run --memory 128Mi -- python3 -c \
		'import os, time; held = b"x" * (60 << 20); os.fork(); os.fork(); time.sleep(0.5)'
	assert_equal "$output" ""
}

@test "scratch folders together get half of --memory" {
	local fill='head -c 20M /dev/zero >/tmp/a && head -c 20M /dev/zero >/dev/shm/b'
	sandbox run -- sh -c "$fill"
	run -1 sandbox run --memory 64Mi -- sh -c "$fill"
	assert_contains "$output" "No space left"
}

@test "without a limit on memory an idle supervisor never wakes" {
	wakes() { grep ^voluntary "/proc/$(supervisor_of box)/status"; }
	is_still() { before=$(wakes) && sleep 1.2 && [[ $(wakes) == "$before" ]]; }
	sandbox create --name box --cpu 1 --timeout 1h
	eventually is_still
}

@test "--timeout gathers the work, says why, and gives 124" {
	make_repository
	run -3 sandbox run --timeout 1h -- sh -c 'exit 3'
	run -137 sandbox run --timeout 1h -- sh -c 'kill -9 $$'
	run -124 sandbox run --name box --timeout 5s -- sh -c \
		'trap "" TERM HUP; git commit -qm second --allow-empty; touch made; sleep 60'
	assert_contains "$output" "ran out of time"
	assert_equal "$(git log -1 --format=%s)" second
	sandbox undo --yes box
	[[ ! -e made ]]
}

@test "the timeout ends a detached run and an exec" {
	# On a loaded machine, the time can be up before the exec has begun.
	for seconds in 5 25; do
		sandbox run --name box --detach --timeout "${seconds}s" -- sleep 60
		run sandbox exec box -- sleep 60
		((status == 1)) || break
		sandbox delete --yes box
	done
	assert_equal "$status" 124
	assert_contains "$output" "ran out of time"
	assert_equal "$(jq -r '"\(.job) \(.job_status)"' "$STATE/sandboxes/box/record.json")" "finished 124"
}

@test "a bad amount names its flag" {
	for flag in --cpu=0 --cpu=two --memory=512 --memory=4GB --processes=0 --timeout=30 --timeout=0s; do
		run ! sandbox run "$flag" -- touch ran
		assert_contains "$output" "${flag%=*}"
	done
	[[ ! -e ran ]]
	sandbox run --cpu 99999999999 --memory 99999999999Ti --timeout 99999999999w -- true
}

@test "a project's file can lower the limits, but not raise them or ask for a GPU" {
	echo 'resources: {processes: 13, gpu: true}' >.sandbox.yaml
	run -0 sandbox run -- bash -c 'ulimit -u'
	assert_equal "${lines[-1]}" 13
	refute_contains "$output" "/dev has none"
	write_config <<<'resources: {processes: 12}'
	run -0 sandbox run -- bash -c 'ulimit -u'
	assert_equal "${lines[-1]}" 12
}

@test "the admin's ceilings hold with and without a flag" {
	admin_setup
	write_admin <<<'{max_resources: {processes: 20, timeout: 1h, memory: 1G}, locked: [resources.gpu]}'
	run -0 administered sandbox run --yes --keep --name box --processes 50 --gpu -- bash -c 'ulimit -u'
	assert_contains "$output" max_resources.processes
	assert_contains "$output" resources.gpu
	assert_equal "$(limits_of box)" "memory 1G (watched), timeout 1h, processes 20 (rlimit)"
}

@test "a sandbox gets only its share of the machine's terminals" {
	script='import os
for _ in range(300): os.close(os.openpty()[1])'
	python3 -c "$script"
	run -1 sandbox run -- python3 -c "$script"
	assert_contains "$output" "No space left"
}

@test "descriptors that a sandbox leaves unread keep no command from it" {
	ulimit -Sn 100 && ulimit -Hn 800
	sandbox create --name box
	sandbox exec box -- sh -c 'ulimit -Sn "$(ulimit -Hn)"; python3 -c "$0" >/dev/null 2>&1 &' '
import socket, time
ends = socket.socketpair()
try:
    while socket.send_fds(ends[0], [b"x"], [0] * 10): pass
except OSError:
    open("full", "w")
time.sleep(60)'
	eventually test -e full
	run -1 python3 -c 'import socket; ends = socket.socketpair(); socket.send_fds(ends[0], [b"x"], [0])'
	assert_contains "$output" "Too many references"
	sandbox exec box -- true
	sandbox stop box
}

@test "a lingering socket that a sandbox passes does not hold its supervisor" {
	sandbox create --name box
	sandbox exec box -- sh -c 'python3 -c "$0" >/dev/null 2>&1 &' '
import os, socket, struct, time
def connect():
    line = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    line.connect("/run/sandbox/errands")
    return line
while not os.path.exists("go"): time.sleep(0.02)
server = socket.create_server(("127.0.0.1", 0))
slow = socket.create_connection(server.getsockname())
slow.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 40))
slow.send(bytes(1 << 24), socket.MSG_DONTWAIT)
lines = [connect() for _ in range(17)]  # one more than are served
socket.send_fds(lines[-1], [b"x"], [slow.fileno()])
slow.close()
open("sent", "w")
try: lines[-1].recv(1)
finally: open("closed", "w"); time.sleep(60)'
	supervisor=$(supervisor_of box)
	kill -STOP "$supervisor"
	touch go
	eventually test -e sent
	kill -CONT "$supervisor"
	eventually test -e closed
	timeout 20 sandbox exec box -- true
}
