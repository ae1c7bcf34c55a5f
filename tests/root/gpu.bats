#!/usr/bin/env bats
# --gpu, on a private /dev in which copies of /dev/zero have the names of GPUs.
# shellcheck disable=SC2016 # scripts for other shells

load ../helpers/common

USER_ID=61235
RENDER_GROUP=61236
GPUS=(/dev/dri/renderD128 /dev/dxg /dev/kfd /dev/nvidia-uvm /dev/nvidia0 /dev/nvidiactl)

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	common_setup
}

# Runs in a new mount namespace.
make_devices() {
	exec {shm}</dev/shm # where a build for coverage counts
	mount -t tmpfs -o mode=755 none /dev
	mkdir /dev/pts /dev/dri /dev/shm
	mount --bind --no-canonicalize "/proc/self/fd/$shm" /dev/shm
	exec {shm}<&-
	for device in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0; do
		IFS=: read -r name major minor <<<"$device"
		mknod -m 666 "/dev/$name" c "$major" "$minor"
	done
	for device in $DEVICES; do
		mknod -m 660 "$device" c 1 5
		chgrp "$RENDER_GROUP" "$device"
	done
}

with_devices() {
	DEVICES=$1 RENDER_GROUP=$RENDER_GROUP unshare --mount \
		bash -ec "$(declare -f make_devices)"'; make_devices; exec "$@"' bash "${@:2}"
}

# The arguments are a command that runs another as the user in question.
shows_gpus_only_when_asked() {
	local all="${GPUS[*]} /dev/dri/card0"
	local list='shopt -s nullglob; for f in /dev/{dri/*,dx[g],kf[d],nvidia*}; do : <>$f && echo $f; done'
	run -0 with_devices "$all" "$@" sandbox run -- bash -c "$list"
	assert_equal "$output" ""
	run -0 with_devices "$all" "$@" sandbox run --gpu -- bash -c "$list"
	assert_equal "${lines[*]}" "${GPUS[*]}"
}

@test "root's sandbox can open the GPUs, with --gpu alone" {
	shows_gpus_only_when_asked env
}

@test "so can that of a user in their group" {
	HOME=$(mktemp -d)
	mkdir "$HOME/myapp"
	cd "$HOME/myapp"
	chown -R "$USER_ID:$USER_ID" "$HOME"
	shows_gpus_only_when_asked setpriv --reuid "$USER_ID" --regid "$USER_ID" --groups "$RENDER_GROUP"
}

@test "a thread can name itself, as CUDA's do, and the bus can be read" {
	[[ -d /sys/bus/pci ]] || skip "needs a PCI bus"
	run -1 with_devices /dev/nvidia0 sandbox run -- test -d /sys/bus/pci
	with_devices /dev/nvidia0 sandbox run --gpu -- \
		sh -c 'echo cuda >/proc/self/task/$$/comm && test -d /sys/bus/pci'
}

@test "--gpu says so when there is none" {
	run -0 with_devices "" sandbox run --gpu -- true
	assert_contains "$output" "/dev has none"
}
