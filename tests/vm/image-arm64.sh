#!/usr/bin/env bash
# Like image.sh, for arm64. No program of the image can run here, so its packages are only
# unpacked, and a script stands in for systemd. The cloud kernel needs no initrd for an NVMe disk.
set -euo pipefail

folder=$1
root=$(mktemp -d -t sandbox-vm.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

mmdebstrap --quiet --variant=extract --architectures=arm64 --include='?essential' \
	--include="linux-image-cloud-arm64 kmod mount mawk $(<"$(dirname "$0")/packages")" \
	bookworm "$root" ${MIRROR:+"$MIRROR"}
release=$(ls "$root/lib/modules")
depmod -b "$root" "$release"
ln -s mawk "$root/usr/bin/awk"
cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
cp "$root/usr/share/libc-bin/nsswitch.conf" "$root/etc"
cat "$root"/usr/share/ca-certificates/mozilla/* >"$root/etc/ssl/certs/ca-certificates.crt"
install -m 755 /dev/stdin "$root/sbin/init" <<'INIT'
#!/bin/sh
export PATH=/usr/bin:/bin:/usr/sbin:/sbin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t devtmpfs dev /dev
mkdir /dev/pts /dev/shm /srv
mount -t devpts devpts /dev/pts
mount -t tmpfs shm /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
tar -xf /dev/nvme0n2 -C /srv && /srv/tests/vm/guest.sh arm64 </dev/null >/dev/ttyS0 2>&1
INIT

mkdir -p "$folder"
cp "$root/boot/vmlinuz-$release" "$folder/kernel"
mkfs.ext4 -q -F -d "$root" "$folder/disk.new" 8G
mv "$folder/disk.new" "$folder/disk"
