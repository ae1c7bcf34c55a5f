#!/usr/bin/env bats
# Secrets that were staged or stashed, and so lie among a repository's objects.
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load helpers/common
load helpers/git

teardown() {
	stop_sandboxes
}

DUMP='git cat-file --batch-all-objects --batch | tr -d "\000"'

# The control is the same dump on the host.
assert_withheld() {
	assert_contains "$(sh -c "$DUMP")" "${2:-canary}"
	run -0 inside "$DUMP; git fsck; ${1:-}"
	refute_contains "$output" "${2:-canary}"
}

@test "no version of a masked file can be read, loose or packed" {
	make_repository
	mkdir .aws
	for version in 1 2; do
		echo "canary-$version" | tee .env .aws/credentials >/dev/null && git add -A
	done
	git reset -q .env && echo other >.env
	assert_withheld
	git repack -qadk
	assert_withheld "$(commit_of b); git gc -q; git show HEAD:README.md"
	assert_equal "$(subjects)" "b first"
}

@test "a stash entry with a secret is left out, and the others work" {
	make_repository
	echo harmless >>README.md && git stash -q
	echo canary >.env && git stash -qu
	git gc -q
	assert_withheld '[ "$(git stash list | wc -l)" = 1 ]; git stash pop'
	assert_contains "$output" "hold a secret (.env)"
	assert_equal "$(tail -n1 README.md)" harmless
	git stash pop -q
	assert_equal "$(<.env) $(git stash list)" "canary "
}

@test "a token is found by its content, in the stash and in the index" {
	make_repository
	token=ghp_$(printf 'aB3x%s' 1 2 3 4 5 6 7)Z
	echo "$token" >>README.md && git stash -q
	assert_withheld true "$token"
	git stash pop -q && git add README.md && echo hello >README.md
	assert_withheld 'git diff --cached --exit-code' "$token"
	assert_contains "$(git show :README.md)" "$token"
}

@test "a secret that is only in the index is withheld, unless it is unmasked" {
	git init -q
	echo canary >.env && echo plain >file && git add -A && rm .env
	assert_withheld '[ "$(git show :file)" = plain ]'
	run -0 inside 'git show :.env' --unmask .env
	assert_contains "$output" canary
}

@test "a secret that was staged or stashed, and then dropped, cannot be read" {
	make_repository
	head -c 300000 /dev/urandom >large && git add large && commit a
	echo canary-staged >.env && git add .env && git rm -qf .env
	echo canary-stashed >.env && git stash -qu && git stash drop -q
	assert_withheld
	git repack -qadk && rm -rf "$STATE"/projects/*/git
	assert_withheld 'git show HEAD:large | cmp - large'
}

@test "a pack that holds only history is linked, not copied" {
	make_repository
	head -c 300000 /dev/urandom >large && git add large && commit a && git gc -q && commit b
	echo canary | git hash-object -w --stdin
	touch planned && git add -N planned
	assert_withheld 'git show HEAD:large | cmp - large; git gc -q'
	[[ -n $(find "$STATE" -samefile .git/objects/pack/*.pack) ]]
	assert_equal "$(find "$STATE"/projects/*/git/*.shelf -size +100k | wc -l)" 1
}

@test "a large loose history is linked too, and git gc on the host does no harm" {
	make_repository
	head -c 17M /dev/urandom >large && git -c core.compression=0 add large && commit a
	echo canary | git hash-object -w --stdin
	run -0 inside 'git fsck; git cat-file --batch-all-objects --batch-check'
	refute_contains "$output" "$(echo canary | git hash-object --stdin)"
	[[ -n $(find .git/objects -size +16M -links +1) ]]
	commit b && git -c core.compression=0 gc -q
	inside 'git fsck; git show HEAD:large | cmp - large'
}

@test "git works in a project whose path has a newline" {
	mkdir $'../a\n"b' && cd $'../a\n"b' && make_repository
	inside "$(commit_of a)"
	assert_equal "$(subjects)" "a first"
}

@test "the copy follows new, rewritten and pruned history" {
	make_repository
	echo canary >.env
	commit a && inside true
	git commit -q --amend -m changed && git tag -am tag v1
	git reflog expire --expire=now --all && git gc -q --prune=now
	echo staged >new && git add new && git write-tree
	inside "git fsck --no-dangling; git show v1; git gc -q; git commit -qm new"
	assert_equal "$(subjects)" "new changed first"
}

@test "a secret that was committed by mistake is withheld once that commit is taken back" {
	make_repository
	echo canary >.env
	git add .env && git commit -qm mistake
	run -0 inside "$DUMP"
	assert_contains "$output" canary
	git reset -q HEAD~
	assert_withheld

	# Also where a sandbox with other masks has started in between, and after a purge.
	git add .env && git commit -qm again && inside true
	git reset -q HEAD~ && commit a
	sandbox run --unmask .env -- true
	assert_withheld
	git add .env && git commit -qm third && inside true
	git reset -q HEAD~ && git reflog expire --expire=now --all && git gc -q --prune=now
	run -0 inside "$DUMP"
	refute_contains "$output" canary
}

@test "it serves shallow and partial clones" {
	make_clone --depth 1
	echo canary >.env
	inside 'git fsck; git log --stat'
	git fetch -q --unshallow
	inside 'git fsck; [ "$(git rev-list --count HEAD)" = 2 ]'
	cd .. && git clone -q --filter=blob:none "file://$HOME/origin" partial && cd partial
	echo canary >.env
	inside 'git fsck'
	git switch -q topic
	inside "git fsck; git show HEAD:topical; $(commit_of a); git gc -q"
	assert_equal "$(subjects -2)" "a topical"
}

@test "the user's commits arrive during a run, and what they stage does not" {
	make_repository
	sync="echo '{\"project\": \"$PWD\", \"sandbox\": \"box\", \"cache\": \"$HOME/cache\",
		\"folder\": \"$STATE/sandboxes/box/git\"}' | sandbox helper gitdir sync"
	side_by_side true "$(commit_of a); echo canary | tee a .env >/dev/null; git add -A; echo a >a; $sync" \
		"git fsck >&2; git show HEAD:a >&2; git diff --cached --exit-code; ! $DUMP | grep canary"
	assert_equal "$(git show :a)" canary
}

@test "Git LFS lends only what a commit or the index points to" {
	command -v git-lfs || skip "git-lfs is not installed"
	make_repository
	git lfs install && git lfs track '*.bin' '*.p12'
	echo public >a.bin && git add -A && git commit -qm large
	echo harmless >.env
	search='cat /run/sandbox/git/*/lfs/objects/*/*/* || true'
	run -0 inside "$search"
	assert_contains "$output" public
	echo canary >key.p12 && git add key.p12
	run -0 inside "$search"
	refute_contains "$output" canary
	git rm -qf key.p12 && rm .env
	grep -rq canary .git/lfs/objects
	run -0 inside "$search"
	assert_contains "$output" public
	refute_contains "$output" canary
}

@test "a copy never sees a secret that is staged after it was made" {
	make_repository
	git gc -q && commit loose
	inside true --copy --name box --keep
	echo canary >.env && git add .env
	sandbox start box
	run -0 sandbox exec box -- sh -ec "$DUMP; git fsck"
	sandbox stop box
	assert_contains "$output" loose
	refute_contains "$output" canary
}

@test "nor does a sandbox see one that was staged above its folder or in another working tree" {
	make_repository
	git worktree add -q ../other && mkdir sub && commit sub/file
	echo canary >.env && git add .env && git reset -q
	(cd sub && assert_withheld)
	(cd ../other && assert_withheld)
}

@test "a backup of a secret is masked, and so is a build's copy, unless it is of a committed file" {
	local hidden=('.env~' '#.env#' .secrets.yaml.swp .npmrc.swp secrets.yaml.BAK .aws.old/config
		.next/standalone/.env .terraform/terraform.tfstate target/classes/own.key target/classes/old/test.key)
	make_repository
	mkdir -p .aws.old .next/standalone .terraform/providers target/{maven-status,classes/old} src
	echo KEY=canary | tee "${hidden[@]}" >/dev/null
	echo plain | tee 'notes~' '~' .bak src/test.key target/classes/test.key >/dev/null
	git add src && git commit -qm key
	for flag in --keep --copy; do
		run -0 sandbox run --new --yes "$flag" -- sh -ec 'cat "$@" notes~ ./~ .bak || :; cp src/test.key target/classes' \
			sh "${hidden[@]}"
		refute_contains "$output" canary
		assert_equal "$(grep -cx plain <<<"$output")" 3
	done
	run -0 inside 'cat .env~ .next/standalone/.env' --unmask '.env~' --unmask '.next/**'
	assert_equal "$(grep -c canary <<<"$output")" 2
}
