#!/usr/bin/env bats
# sandbox run when the machine's root starts it.

load ../helpers/common

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	common_setup
	chmod 700 "$HOME"
}

@test "in root's project, a tool from root's home edits and commits" {
	make_repository
	mkdir -p ~/.local/bin
	printf '#!/bin/sh\nid -u >made && git add made && git commit -qm second\n' >~/.local/bin/tool
	chmod 755 ~/.local/bin/tool
	PATH=$HOME/.local/bin:$PATH run -0 sandbox run -- tool
	assert_equal "$(stat -c %u made) $(cat made) $(git log -1 --format=%s)" "0 1000 second"
}

@test "in another user's project, all that changes stays that user's" {
	PROJECT=$(mktemp -d)
	cd "$PROJECT"
	make_repository
	chown -R 61235:61235 .
	run -0 sandbox run -- sh -c 'touch made && git add made && git commit -qm second'
	assert_equal "$(find . ! -user 61235)" ""
	assert_equal "$(git -c safe.directory="$PROJECT" log -1 --format=%s)" second
}

@test "a secret saved in a project that only another user may enter is hidden" {
	mkdir below
	chown -R 61235:61235 .
	chmod 700 . below
	run -0 sandbox create --name box
	echo made-up >below/.env
	eventually sandbox exec box -- test ! -s below/.env
	sandbox stop box
	assert_equal "$(<below/.env)" made-up
}

@test "a secret that another user staged is withheld, from a mount and from a copy" {
	make_repository
	echo canary >.env && git add .env
	chown -R 61235:61235 .
	for mode in mount copy; do
		run -0 sandbox run --yes --workspace "$mode" -- git cat-file --batch-all-objects --batch
		assert_contains "$output" hello
		refute_contains "$output" canary
	done
}
