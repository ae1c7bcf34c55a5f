#!/usr/bin/env bats
# The workspaces that are not the project itself: a copy, a read-only view and an empty folder.
# shellcheck disable=SC2016,SC2154

load helpers/common

teardown() {
	stop_sandboxes
}

# bats test_tags=promise
@test "a copy is at the project's path, and nothing done in it reaches the project" {
	make_repository
	mkdir -p node_modules/left-pad empty
	echo pad >node_modules/left-pad/index.js
	ln -s README.md link
	chmod 750 empty
	touch -d 2001-02-03 README.md
	local before
	before=$(tree_state; git for-each-ref)
	run -0 sandbox run --copy --name one -- sh -ec 'pwd; cat node_modules/left-pad/index.js link
		stat -c "%a" empty; date -r README.md +%F
		echo new >README.md; git commit -qam second; git log --oneline | wc -l; rm -r node_modules'
	assert_contains "$output" "$PROJECT"$'\npad\nhello\n750\n2001-02-03\n2'
	assert_equal "$(tree_state; git for-each-ref)" "$before"
	echo later >later.txt
	sandbox start one
	run -0 sandbox exec one -- sh -c 'cat README.md; git log -1 --format=%s; ls'
	assert_contains "$output" $'new\nsecond'
	refute_contains "$output" later.txt
}

# bats test_tags=promise
@test "held-back secrets are nowhere in a copy, nor in its sandbox" {
	make_repository
	echo committed >tracked.pem
	git add tracked.pem && git commit -qm key
	mkdir .ssh private
	echo CANARY | tee .env .ssh/id tracked.pem private/notes >/dev/null
	write_config <<<"filesystem: {deny_read: ['$PROJECT/private']}"
	run -0 sandbox run --copy --keep --name one -- sh -c 'cat tracked.pem; git status -s; grep -rs CANARY ~ /run /tmp; true'
	assert_equal "${lines[0]}" committed
	refute_contains "$output" CANARY
	run -1 grep -r CANARY "$STATE/sandboxes/one"
	run -0 sandbox run --copy --unmask .env -- cat .env
	assert_contains "$output" CANARY
}

@test "a copy has no link to the original's files, and holes stay holes" {
	echo shared >"$HOME/store"
	ln "$HOME/store" linked
	mkfifo pipe
	truncate -s 3G sparse
	echo end >>sparse
	run -0 sandbox run --copy --name one -- sh -c 'echo mine >linked; tail -c 4 sparse; du -k sparse; ls'
	assert_equal "${lines[0]}" end
	((${lines[1]%%$'\t'*} < 1000))
	refute_contains "$output" pipe
	assert_equal "$(cat "$HOME/store")" shared
}

@test "the strict pack works on a copy" {
	sandbox run --pack strict -- touch made
	[[ ! -e made ]]
}

@test "copies run beside a live sandbox, where a second live one is refused" {
	make_repository
	sandbox create --name live
	run -1 sandbox run -- true
	assert_contains "$output" "pass --copy"
	sandbox create --copy --name one
	sandbox create --copy --name two
	sandbox exec one -- touch from-one
	run -0 sandbox exec two -- ls
	assert_equal "$output" README.md
}

# bats test_tags=promise,local
@test "a read-only workspace shows the project, and takes no write" {
	make_repository
	echo CANARY >.env
	run -0 sandbox run --workspace read-only --keep --name look -- sh -c 'cat README.md .env; git log --format=%s'
	assert_equal "${lines[0]} ${lines[1]}" "hello first"
	git init -q mine
	sandbox start look
	run -1 sandbox exec look -- touch made
	assert_contains "$output" "Read-only file system"
	run ! sandbox exec look -- git branch other
	assert_contains "$output" "cannot lock ref"
	[[ -d mine/.git ]]
	sandbox run -- touch made
}

@test "an empty workspace shows nothing of the project, and keeps what is put there" {
	make_repository
	write_config <<<'workspace: {mode: empty}'
	sandbox run --name blank -- sh -c 'test -z "$(ls -A)" && echo kept >made'
	sandbox start blank
	run -0 sandbox exec blank -- cat made
	assert_equal "${lines[0]}" kept
	[[ ! -e made ]]
}

@test "a live sandbox does not start once the policy asks for a copy, and a copy stays one" {
	sandbox run --keep --name live -- true
	write_config <<<'workspace: {mode: copy}'
	sandbox run --keep --name copied -- true
	run -1 sandbox start live
	assert_contains "$output" "the policy now says copy"
	write_config <<<'workspace: {mode: mount}'
	sandbox start copied
	sandbox exec copied -- touch made
	[[ ! -e made ]]
}

@test "a repository that an unfinished run may have made is not taken for the user's" {
	mkdir ~/private && echo CANARY >~/private/file
	sandbox create --name live
	kill_supervisor live
	git init -q && echo ~/private >.git/objects/info/alternates
	run -0 sandbox run --copy -- sh -c 'grep -rs CANARY /run/sandbox; ls -A .git'
	refute_contains "$output" CANARY
	refute_contains "$output" objects
	sandbox review live
	git init -q
	run -0 sandbox run --copy -- ls -A .git
	assert_contains "$output" objects
}

@test "a copy that would not fit is refused, and leaves nothing behind" {
	mkdir -p node_modules "$STATE"
	head -c 8M /dev/urandom >node_modules/large
	run -0 unshare -cm --keep-caps sh -c 'mount -t tmpfs -o size=4m none "$STATE"; sandbox run --copy -- true; ls "$STATE/sandboxes"'
	assert_contains "$output" "the copy needs 9 MiB"
	assert_contains "${lines[-1]}" "free some space"
}
