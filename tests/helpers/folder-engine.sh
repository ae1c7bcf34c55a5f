#!/usr/bin/env bash
# Stands in for an engine's `run`, with namespaces alone. The image is a folder, which gets this
# machine's /usr and /dev. CONTAINERS_FAULT is one for strace to inject into the entry point.
# With CONTAINERS_INIT, the entry point is not the first process.
set -euo pipefail

if (($$ != 1)); then
	users=(--map-root-user)
	((EUID != 0)) || users=()
	exec setsid --fork unshare "${users[@]}" --mount --pid --fork "$0" "$@" &>~/engine.log
fi

image=${*: -2:1}
mount --bind "$image" "$image"
cd "$image"
mkdir -p .sandbox usr dev proc
mount --rbind /usr usr
mount --rbind /dev dev
mount -t proc none proc
for word; do
	[[ $word =~ ^--mount=.*source=(.*)\",target=/(.*),readonly$ ]] || continue
	touch "${BASH_REMATCH[2]}"
	mount --bind "${BASH_REMATCH[@]:1}"
done
pivot_root . .
umount --lazy --no-mtab --no-canonicalize .
entry=(env -i FLAVOUR=plain)
[[ ! ${CONTAINERS_FAULT:-} ]] || entry+=(strace -D -o /dev/null -e "inject=$CONTAINERS_FAULT")
entry+=(/.sandbox/sbx-init "${@: -1}")
[[ ${CONTAINERS_INIT:-} ]] || exec "${entry[@]}"
"${entry[@]}" &
wait
