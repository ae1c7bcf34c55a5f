#!/usr/bin/env bats
# Nothing that a sandbox writes runs under the user's git, and no secret goes in or is replaced.
# shellcheck disable=SC2016,SC2154

load helpers/common
load helpers/git

teardown() {
	stop_sandboxes
}

# A script that gives the repository in the current folder a command to run at `git status`.
plant() {
	echo "git config core.fsmonitor 'touch $HOME/ran; false'"
}

refute_ran() {
	[[ ! -e $HOME/ran ]] || fail "the planted command ran"
}

# Follows the commands in the notices of $output. One from during the run is in the summary too.
bring_back() {
	eval "$(grep -o 'mv .*' <<<"$output" | awk '!seen[$0]++')"
}

@test "the user's config, hooks and logs can be neither read nor written" {
	make_repository
	git remote add origin 'https://me:canary@example.org/a.git?token=canary'
	git remote add ssh ssh://git@example.org/a.git
	git config http.extraheader 'Authorization: canary'
	git config --global url.https://canary@example.org/.insteadOf short:
	echo canary | tee .git/hooks/notes >>.git/logs/HEAD
	before=$(cat .git/config)
	run -0 --separate-stderr inside "! grep -rs canary .git /run/sandbox/git; git remote -v
		$(plant); mkdir .git/hooks; touch .git/hooks/post-commit; $(commit_of a)
		git config branch.main.remote ext::sh
		for objects in /run/sandbox/git/*/objects; do ! touch \$objects/x || exit 1; done"
	refute_contains "$output" canary
	assert_contains "$output" "https://example.org/a.git "
	assert_contains "$output" "ssh://git@example.org/a.git"
	assert_equal "$(cat .git/config)" "$before"
	[[ ! -e .git/hooks/post-commit ]]
	assert_equal "$(subjects)" "a first"
	refute_ran
}

@test "carrying out runs none of the user's hooks or filters" {
	make_repository
	for hook in reference-transaction post-index-change; do make_marker ".git/hooks/$hook"; done
	git config filter.mark.clean "touch $HOME/ran; cat"
	inside "echo '* filter=mark' >.gitattributes; $(commit_of a)"
	refute_ran
	git branch control
	[[ -e $HOME/ran ]]
}

@test "carrying out runs no hook that the configuration names, and reads includes as git does" {
	PATH=${NEW_GIT:+$NEW_GIT:}$PATH
	git help --config | grep -qF 'hook.<event>.enabled' || skip "needs a current git, on PATH or in NEW_GIT"
	make_repository
	git config hook.mark.command "touch $HOME/ran; :"
	git config hook.mark.event reference-transaction
	git config "includeIf.worktree:$PWD.path" "$HOME/here"
	git config -f "$HOME/here" core.hooksPath ':(optional)tools'
	mkdir tools
	inside "! touch tools/pre-commit || exit 1; $(commit_of a)"
	assert_equal "$(subjects)" "a first"
	refute_ran
	git branch control
	[[ -e $HOME/ran ]]
}

@test "a script that a setting runs is read-only, on whichever branch the setting holds" {
	make_repository
	mkdir 'my tools' dormant && touch 'my tools'/{clean,merge,ssh,other} strip.py
	git config filter.a.clean "'my tools/clean' --file %f"
	git config diff.a.textconv 'python3 strip.py'
	git config merge.a.driver '"$(git rev-parse --show-toplevel)"/my\ tools/merge %A'
	git config --global core.sshCommand '"$HOME/myapp/my tools/ssh"'
	git config alias.read '!cat README.md'
	git config alias.later '!./later'
	git config includeIf.onbranch:next.path "$HOME/next"
	git config -f "$HOME/next" include.path deeper
	git config -f "$HOME/deeper" core.hooksPath dormant
	run -0 inside 'for path in my\ tools/* strip.py README.md dormant/pre-commit later; do
		touch "$path" 2>/dev/null && echo "$path"; done | paste -sd ,'
	assert_contains "$output" "my tools/other,README.md,later"
	assert_contains "$output" "quarantined later"
}

@test "patrol and sync leave alone a folder that has taken the project's place" {
	make_repository
	gitdir prepare
	gitdir patrol
	mv "$PROJECT" ~/moved && git clone -q ~/moved "$PROJECT" && cd "$PROJECT"
	for verb in patrol sync; do
		run -1 gitdir "$verb"
		assert_contains "$output" astray
	done
	[[ -d .git && ! -L .git ]]
}

@test "no setting for diffs hides a commit over a mask, or stops the others" {
	make_repository
	echo key >.env
	git config diff.orderFile order && git config diff.ignoreSubmodules all
	run -0 inside "$(commit_of a)"'; git switch -qc link
		git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),.env"; git commit -qm link'
	assert_contains "$output" "it writes over a masked file"
	assert_equal "$(subjects main)" "a first"
}

@test "a hook folder and an include in the working tree are read-only" {
	make_repository
	mkdir -p tools/hooks && touch shared.cfg script
	git config core.hooksPath tools/hooks && git config include.path ../shared.cfg
	ln -s ../../script .git/hooks/pre-push
	for path in tools/hooks/pre-commit shared.cfg script; do
		run ! inside "echo x >$path"
		assert_contains "$output" "Read-only file system"
	done
	inside 'echo x >tools/other'
}

@test "a hook folder or an include that appears is quarantined" {
	make_repository
	git config core.hooksPath tools/hooks && git config include.path ../shared.cfg
	make_marker marker
	run -0 inside "mkdir -p new/hooks; cp marker new/hooks/pre-commit; ln -s new tools
		git config -f shared.cfg core.fsmonitor $PWD/marker"
	git commit -q --allow-empty -m mine
	refute_ran
	bring_back
	git commit -q --allow-empty -m mine
	[[ -e $HOME/ran && -L tools && -e shared.cfg ]]
}

@test "a hook folder that is swapped for another is quarantined" {
	make_repository
	mkdir -p tools/hooks && git config core.hooksPath tools/hooks
	unconfined true && gitdir finish
	[[ -d tools/hooks ]]
	unconfined 'mv tools old; mkdir -p tools/hooks' && gitdir finish
	assert_equal "$(ls tools)" hooks.quarantined
}

@test "global settings are guarded in a project without git" {
	mv ~/.gitconfig gitconfig && ln -s "$PWD/gitconfig" ~/.gitconfig
	git config --global core.hooksPath "$PWD/hooks"
	run ! inside 'mkdir hooks; touch other; echo x >>gitconfig'
	assert_contains "$output" "Read-only file system"
	assert_equal "$(echo *)" "gitconfig hooks.quarantined other"
}

@test "husky can rewrite its own folder, but not the user's" {
	make_repository
	mkdir -p .husky/_ && echo mine | tee .husky/_/h >.husky/pre-commit
	git config core.hooksPath .husky/_
	# What the watcher quarantines before the end would be set aside as well.
	inside 'echo theirs >.husky/_/h; echo x >.husky/pre-push; ! tee .husky/pre-commit </dev/null' \
		--accept-sensitive
	assert_equal "$(cat .husky/_/h .husky/pre-commit)" $'mine\nmine'
	[[ -e .husky/pre-push.quarantined && ! -e .husky/pre-push ]]
}

@test "git init in a project without git is quarantined, with its commits" {
	# With no sandbox, for the watcher would not let git finish.
	gitdir prepare >/dev/null
	sh -ec "git init -q; $(commit_of a); $(plant)"
	run -0 gitdir finish
	output=$(python3 -c 'import json, sys; print(*json.load(sys.stdin)["notices"])' <<<"$output")
	assert_contains "$output" "quarantined the new repository .git"
	for folder in . .git.quarantined; do
		(run -128 git -C "$folder" status)
	done
	refute_ran
	bring_back
	assert_equal "$(subjects)" a
	git status
	[[ -e $HOME/ran ]]
}

@test "new nested repositories and bare layouts are quarantined, whatever their modes" {
	make_repository
	# The watcher would not let git finish, so the last walk alone gets to see them.
	in_box true && sandbox start box
	watcher=$(eventually pgrep -P "$(supervisor_of box)" -x sbx-watchd)
	kill -STOP "$watcher"
	sandbox exec box -- sh -ec "git init -q 'a b'; git init -q --bare bare
		git init -q --separate-git-dir=store linked
		git init -q --bare /tmp/root; cp -r /tmp/root/HEAD /tmp/root/objects /tmp/root/refs .
		mkdir half; cp HEAD half; echo ../bare >half/commondir; chmod 500 'a b/.git' 'a b' bare"
	sandbox stop box
	for folder in 'a b' bare linked store half; do
		assert_equal "$(git -C "$folder" rev-parse --absolute-git-dir)" "$PWD/.git"
	done
	[[ ! -e HEAD ]]
	git add -A
	refute_contains "$(git ls-files)" .git.quarantined/
}

@test "a nested clone keeps its .git out of reach" {
	mkdir -p vendor/lib
	(cd vendor/lib && make_repository && git config http.extraheader canary)
	run -0 inside "mv vendor moved || true; cd */lib; $(commit_of a); $(plant); cat .git/config"
	refute_contains "$output" canary
	(cd ./*/lib && assert_equal "$(subjects)" "a first" && assert_clean)
	refute_ran
}

@test "a nested clone is followed when it moves, and what takes its place is quarantined" {
	mkdir -p vendor/lib
	(cd vendor/lib && make_repository)
	unconfined "cd vendor/lib; $(commit_of a)" '"repositories": ["vendor/lib/.git"]'
	mv vendor moved && git init -q vendor/lib
	gitdir finish '"repositories": ["moved/lib/.git", "vendor/lib/.git"]'
	(cd moved/lib && assert_equal "$(subjects)" "a first" && assert_clean)
	assert_equal "$(ls -A vendor/lib)" .git.quarantined
}

@test "a bare repository that was in the project is read-only, and stays" {
	git init -q --bare fixture.git
	run ! inside "cd fixture.git; $(plant)"
	assert_contains "$output" "Read-only file system"
	[[ -e fixture.git/HEAD ]]
}

@test "a .git that git cannot use is hidden, and the run goes on" {
	mkdir .git && echo canary >.git/config
	run -0 inside 'ls .git'
	assert_contains "$output" ".git is hidden"
	refute_contains "$output" config
	[[ -e .git/config ]]
}

@test "a damaged private directory carries nothing out" {
	make_repository
	echo canary >"$HOME/outside"
	before=$(git_state)
	while read -r damage; do
		# The watcher could have the commit carried out ahead of the damage.
		run -0 unwatched inside "git commit -q --allow-empty -m a; $damage" </dev/null
		assert_contains "$output" "was not carried"
		assert_equal "$(git_state)" "$before"
	done <<-'END'
		rm -rf .git/*
		rm -rf .git/*; git init -q
		rm .git/index; mkfifo .git/index
		echo rubbish >.git/index
		truncate -s 1T .git/packed-refs
		ln -s $HOME/outside .git/refs/heads/link
		mv .git/refs .git/r; ln -s r .git/refs
		cp .git/refs/heads/main '.git/refs/heads/a..b'
		rm -rf .git/objects/??
		x=$(echo x | git hash-object -w --stdin); f=$(ls .git/objects/??/* | grep -v ${x#??}); cp -f .git/objects/*/${x#??} $f
		t=$(printf '040000 tree %s\t.git' $(git write-tree) | git mktree); git branch evil $(git commit-tree -m evil $t)
	END
	git fsck --no-dangling
}

@test "commits can be had from a stranded directory, as the manual says" {
	make_repository
	run -0 unwatched in_box "$(commit_of a); rm .git/HEAD"
	kept=$(grep -o '/[^ ]*/stranded/[^;]*' <<<"$output")
	GIT_ALTERNATE_OBJECT_DIRECTORIES=$kept/objects git fsck --no-reflogs >"$HOME/found"
	id=$(awk '/dangling commit/ { print $3 }' "$HOME/found")
	GIT_ALTERNATE_OBJECT_DIRECTORIES=$kept/objects git pack-objects --revs --stdout <<<"$id"$'\n^HEAD' |
		git unpack-objects --strict
	assert_equal "$(subjects "$id")" "a first"
}

@test "replacement refs and index flags cannot hide anything from the user" {
	make_repository
	inside "$(commit_of a); git replace HEAD HEAD~; git update-index --skip-worktree a
		git update-index --assume-unchanged README.md; echo x | tee a README.md"
	assert_equal "$(git replace --list)" ""
	assert_equal "$(git status --porcelain)" $' M README.md\n M a'
}

@test "a secret shows what is committed of it, and git inside is not confused" {
	make_repository
	mkdir .aws && echo public | tee same.pem changed.pem .aws/config >/dev/null
	git add . && git commit -qm keys
	echo canary | tee changed.pem .aws/credentials .env 'odd [name].key' staged.key >/dev/null
	git add staged.key changed.pem
	before=$(git status --porcelain)
	# The watcher would hide same.pem between the edit and the commit.
	run -0 --separate-stderr unwatched inside 'cat *.pem .aws/* .env *.key; git status --porcelain
		git diff HEAD; echo edit >>same.pem; git add -A; git commit -qam edit'
	assert_equal "$output" $'public\npublic\npublic'
	assert_equal "$(git show --format= --name-only)" same.pem
	assert_equal "$(git status --porcelain)" "$before"
	assert_equal "$(git show :changed.pem :staged.key | uniq)" canary
}

@test "files that policy hides are not committed as blanks" {
	make_repository
	mkdir private && commit private/notes && commit plan && echo draft >draft
	write_config <<<"filesystem: {deny_read: [$PWD/private, $PWD/plan, $PWD/draft]}"
	inside '[ ! -s plan ]; echo more >>README.md; git add -A; git commit -qam all'
	assert_equal "$(git show --format=%s --name-only)" $'all\n\nREADME.md'
	assert_equal "$(git status --porcelain)" "?? draft"
}

@test "a mask that is committed by force reaches neither a branch nor the index" {
	make_repository
	echo canary >.env
	run -0 in_box "git switch -qc fine; $(commit_of a); git switch -q main; git add -f .env
		git commit -qm blank"
	assert_contains "$output" "writes over a masked file"
	assert_equal "$(subjects fine)" "a first"
	assert_equal "$(subjects main)" first
	assert_equal "$(git status --porcelain)" "?? .env"
	assert_equal "$(<.env)" canary
}

@test "nor does one that a merge slips in" {
	make_repository
	echo canary >.env
	run -0 in_box "git switch -qc fine; $(commit_of a); git switch -q main
		git merge -q --no-ff --no-commit fine; git add -f .env; git commit -qm merged"
	assert_contains "$output" "writes over a masked file"
	assert_equal "$(subjects main)" first
}

@test "nor does a mask whose folder was renamed" {
	make_repository
	mkdir config && touch config/.env
	unconfined 'mv config settings; git add -A; git commit -qm blank' '"secrets": ["config/.env"]'
	run -0 gitdir finish '"secrets": ["settings/.env"]'
	assert_contains "$output" "writes over a masked file"
	assert_equal "$(subjects)" first
	assert_equal "$(git ls-files)" README.md
}

@test "a repository too deep for the walk does not run under git status" {
	make_repository
	deep=$(printf 'd/%.0s' {1..130})sub
	mkdir -p "mine/$deep" && make_marker "$PWD/marker"
	run -0 inside "git init -q $deep; git -C $deep commit -q --allow-empty -m sub
		git add $deep 2>/dev/null; git -C $deep config core.fsmonitor $PWD/marker"
	git status >/dev/null
	[[ ! -e $HOME/ran && -d mine/$deep ]]
	assert_contains "$output" "too deep to be searched"
	aside=$(find d -name 'd.quarantined-*')
	mv "$aside" "${aside%.quarantined-*}"
	git status >/dev/null
	[[ -e $HOME/ran ]]
}

@test "a branch named like an option does not become one of the user's" {
	make_repository
	run -0 in_box 'git update-ref refs/heads/--receive-pack=evil HEAD; git branch plain
		git symbolic-ref HEAD refs/heads/--receive-pack=evil'
	assert_equal "$(git branch --format='%(HEAD)%(refname:short)')" $'*main\n plain'
	assert_contains "$output" "kept as refs/sandbox/box/--receive-pack=evil"
}
