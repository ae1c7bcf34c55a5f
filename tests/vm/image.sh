#!/usr/bin/env bash
# Makes FOLDER/disk, a Debian 12 with systemd and what the suite calls, and beside it Debian's own
# kernel. It needs root and Debian's mirror, or the one in $MIRROR.
set -euo pipefail

SYSTEM="linux-image-amd64 tiny-initramfs systemd-sysv dbus-user-session libpam-systemd"

folder=$1
root=$(mktemp -d -t sandbox-vm.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

mmdebstrap --quiet --variant=apt --include="$SYSTEM $(<"$(dirname "$0")/packages")" \
	--dpkgopt=path-exclude='/lib/modules/*/kernel/drivers/'{gpu,media,net/ethernet,net/wireless,staging}'/*' \
	bookworm "$root" ${MIRROR:+"$MIRROR"}
release=$(ls "$root/lib/modules")
chroot "$root" useradd --create-home tester
chroot "$root" mktirfs -o /boot/initrd -m no -M no \
	--include-modules=virtio_pci,virtio_blk,crc32c_generic,ext4 "$release"

mkdir -p "$folder"
cp "$root/boot/vmlinuz-$release" "$folder/kernel"
cp "$root/boot/initrd" "$folder/initrd"
mkfs.ext4 -q -F -d "$root" "$folder/disk.new" 8G
mv "$folder/disk.new" "$folder/disk"
