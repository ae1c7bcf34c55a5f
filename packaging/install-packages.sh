#!/usr/bin/env bash
# Installs the missing packages of the named sets in packages.txt. Beyond Debian, it lists them.
set -euo pipefail

debian=()
fedora=()
while read -r set debian_name fedora_name program; do
	[[ " $* " == *" $set "* ]] || continue
	[[ -n $program ]] && command -v "$program" >/dev/null && continue
	debian+=("$debian_name")
	fedora+=("$fedora_name")
done <"$(dirname "$0")/packages.txt"
((${#debian[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
	if ! command -v rpm >/dev/null; then
		echo "This needs your distribution's equivalents of these Debian packages: ${debian[*]}"
	elif ! rpm -q --quiet --whatprovides "${fedora[@]}"; then
		echo "Some packages are missing. Install them with: sudo dnf install ${fedora[*]}"
	fi
	exit 0
fi >&2

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed' | tr ',\n' '  ')
missing=()
for package in "${debian[@]}"; do
	[[ $installed == *" $package "* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
if ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
	echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
	exit 1
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get install -qq -y --no-install-recommends "${missing[@]}"
