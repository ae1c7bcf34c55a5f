#!/usr/bin/env bats
# Copies when the machine's root starts the sandbox.
# shellcheck disable=SC2016,SC2154

load ../helpers/common

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	common_setup
	chmod 700 "$HOME"
}

@test "where neither the project nor the state can be idmapped, the run works on a copy" {
	make_repository
	run -0 unshare -m sh -ec 'cp -a ~ "$HOME.saved"; mount -t ramfs none ~; cp -a "$HOME.saved/." ~; cd "$PROJECT"
		sandbox run --name one -- sh -ec "echo more >>README.md; git commit -qam second; touch new ~/own"
		test ! -e new
		sandbox start one; sandbox exec one -- rm ~/own; sandbox stop one
		sandbox pull one --branch; sandbox pull one --apply
		echo "$(stat -c %u new) $(git log -1 --format=%s sandbox/one~)"'
	assert_contains "${lines[0]}" "working on a copy"
	assert_equal "${lines[-1]}" "0 second"
}

@test "what is pulled into another user's project is that user's" {
	make_repository
	chown -R 61235:61235 .
	sandbox run --copy --name one -- sh -c 'git commit -q --allow-empty -m second; mkdir new; echo x >new/file'
	sandbox pull one --branch
	sandbox pull one --apply
	assert_equal "$(find . ! -user 61235)" ""
	assert_equal "$(git -c safe.directory="$PROJECT" show sandbox/one:new/file) $(cat new/file)" "x x"
}
