#!/usr/bin/env bats
# Copies on a file system that can share blocks.
# shellcheck disable=SC2016

load ../helpers/common

@test "a copy shares the project's blocks, needs no room for them, and still is its own" {
	[[ -O /proc ]] || skip "needs the machine's root"
	command -v mkfs.xfs || skip "xfsprogs is not installed"
	common_setup
	make_repository
	image=$BATS_TEST_TMPDIR/image
	truncate -s 300M "$image" && mkfs.xfs -q -m reflink=1 "$image"
	unshare -m mount -o loop "$image" "$HOME" || skip "this kernel mounts no XFS image"
	run -0 unshare -m sh -ec 'cp -a ~ "$HOME.saved"; mount -o loop "$0" ~; cp -a "$HOME.saved/." ~; cd "$PROJECT"
		mkdir node_modules; head -c 150M /dev/urandom >node_modules/large; sum=$(cksum <node_modules/large); sync -f .
		cp --reflink=never node_modules/large ../control 2>/dev/null && exit 1
		: >../control # XFS frees the blocks of a removed file only in the background
		sandbox run --copy --keep --name one -- sh -ec "[ \"\$(cksum <node_modules/large)\" = \"$sum\" ]
			echo changed 1<>node_modules/large; echo more >>README.md"
		[ "$(cksum <node_modules/large)" = "$sum" ]
		sandbox pull one --apply; tail -n 1 README.md' "$image"
	assert_equal "${lines[-1]}" more
}
