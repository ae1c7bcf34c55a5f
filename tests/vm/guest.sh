#!/usr/bin/env bash
# What root does in a virtual machine of tests/vm/run.
set -uo pipefail

export BATS_TEST_TIMEOUT=600
machine=$1
cd /srv || exit
echo "$machine" >/run/machine
echo "127.0.0.1 localhost" >/etc/hosts
echo "# Linux $(uname -r)"

# Not on the kernel's command line, as systemd needs watches to start.
[[ $machine != no-inotify ]] || sysctl -q fs.inotify.max_user_watches=0

tests/run build tests/vm/features.bats
if [[ $machine == stock ]]; then
	systemctl start basic.target dbus.service
	tests/run build tests/vm/root/cgroup.bats
fi
if [[ $machine != no-* ]]; then
	tests/conformance build native
	tests/run build tests/root/run.bats
fi
echo 'all ran'
sleep 1
