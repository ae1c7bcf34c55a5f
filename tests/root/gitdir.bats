#!/usr/bin/env bats
# Root at work on another user's repository.

load ../helpers/common
load ../helpers/git

OWNER=61235

setup() {
	((EUID == 0)) || skip "needs root"
	common_setup
	PROJECT=$(mktemp -d "$TMPDIR/theirs.XXXXXX")
	cd "$PROJECT" || return
	make_repository
}

as_owner() {
	setpriv --reuid $OWNER --regid $OWNER --clear-groups env HOME=/ "$@"
}

@test "the owner keeps every file, and git runs as that user" {
	mkdir "$TMPDIR/spy.$$" && chmod 777 "$TMPDIR/spy.$$"
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\necho "$(id -u) $PWD $GIT_DIR" >>%s/$(id -u)\nexec %s "$@"\n' \
		"$TMPDIR/spy.$$" "$(command -v git)" >"$TMPDIR/spy.$$/git"
	chmod 755 "$TMPDIR/spy.$$/git"
	chown -R $OWNER:$OWNER .
	PATH=$TMPDIR/spy.$$:$PATH in_box "PATH=/usr/bin:/bin; $(commit_of a); git switch -qc new"
	assert_equal "$(as_owner git log -1 --format='%s %an %D')" "a Test User HEAD -> new, main"
	PATH=$TMPDIR/spy.$$:$PATH sandbox undo box --yes
	assert_equal "$(as_owner git log --format='%s %D')" "first HEAD -> main"
	assert_equal "$(find .git ! -uid $OWNER -o ! -gid $OWNER)" ""
	assert_contains "$(<"$TMPDIR/spy.$$/$OWNER")" "$PROJECT"
	refute_contains "$(<"$TMPDIR/spy.$$/0")" "$PROJECT"
}

@test "a project below a folder that its owner cannot enter works too" {
	mkdir ~/theirs && cd ~/theirs && make_repository
	chown -R $OWNER:$OWNER . && chmod 700 ~
	inside "$(commit_of a)"
	assert_equal "$(git -c safe.directory="$PWD" log --format=%s)" $'a\nfirst'
	assert_equal "$(find . ! -uid $OWNER)" ""
}

@test "in root's own project, another user's nested repository is hidden" {
	git init -q theirs && chown -R $OWNER theirs
	run -0 inside "$(commit_of a); ls theirs/.git"
	assert_contains "$output" "theirs/.git is hidden"
	refute_contains "$output" objects
	assert_equal "$(subjects)" "a first"
}
