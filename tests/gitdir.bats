#!/usr/bin/env bats
# Git inside a sandbox, and what comes out of it.
# shellcheck disable=SC2016,SC2154

load helpers/common
load helpers/git

teardown() {
	stop_sandboxes
}

@test "commits, branches, tags and the index come out, under the user's name" {
	make_repository
	git branch old
	inside "$(commit_of a); git tag -am release v1; git branch -qD old; git switch -qc old/new
		$(commit_of b); echo staged >c; git add c; echo later >d; git add -N d; git gc -q"
	assert_equal "$(subjects)" "b a first"
	assert_equal "$(git log -1 --format='%an %ae')" "Test User user@example.org"
	assert_equal "$(git branch --format='%(HEAD)%(refname:short)' | paste -sd ,)" " main,*old/new"
	assert_equal "$(git describe main)" v1
	assert_equal "$(git status --porcelain)" $'A  c\n?? d'
	git fsck --no-dangling
}

@test "an edit of the same size, within the second of a commit, shows on both sides" {
	make_repository
	inside 'echo HELLO >README.md; git status --porcelain | grep -q README; echo x >x; git add x'
	assert_equal "$(git status --porcelain)" $' M README.md\nA  x'
}

@test "rebase and stash work on the user's own history" {
	make_repository
	git switch -qc topic && commit a && git switch -q main && commit b
	echo 1 >b && git stash push -qm one && echo 2 >b && git stash push -qm two
	inside 'git rebase -q main topic; git stash pop -q stash@{1}; git commit -qam popped
		echo 3 >b; git stash push -qm three'
	assert_equal "$(subjects)" "popped a b first"
	assert_equal "$(git stash list --format=%gs)" $'On topic: three\nOn main: two'
	assert_clean
}

@test "push -u and switch -c record their upstream" {
	make_clone
	inside "git switch -qc x origin/topic; git init -q --bare /tmp/remote
		git remote set-url origin /tmp/remote; git switch -qc y; $(commit_of a)
		git push -qu origin y"
	assert_equal "$(git rev-parse --abbrev-ref 'x@{u}' 'y@{u}')" $'origin/topic\norigin/y'
	assert_equal "$(git rev-parse origin/y)" "$(git rev-parse y)"
	assert_equal "$(git remote get-url origin)" "file://$HOME/origin"
	assert_equal "$(find .git -name '*.lock' -o -name '*.sandbox')" ""
}

@test "a conditional identity and the global ignores apply inside" {
	make_repository
	printf '[user]\nemail = work@example.org\n' >"$HOME/work"
	git config --global 'includeIf.gitdir:~/myapp/.path' work
	mkdir -p "$HOME/.config/git" && echo '*.swp' >"$HOME/.config/git/ignore"
	run -0 --separate-stderr inside 'touch a.swp b; git config user.email; git status --porcelain
		cd /tmp; git config user.email'
	assert_equal "$output" $'work@example.org\n?? b\nuser@example.org'
}

@test "an unchanged repository takes no run of git, and any change is noticed" {
	make_repository
	echo key >.env
	mkdir "$HOME/bin"
	printf '#!/bin/sh\necho >>%s/calls\nexec %s "$@"\n' "$HOME" "$(command -v git)" >"$HOME/bin/git"
	chmod +x "$HOME/bin/git"
	needs_no_git() {
		rm -f "$HOME/calls"
		PATH=$HOME/bin:$PATH gitdir prepare '"secrets": [".env"]'
		PATH=$HOME/bin:$PATH gitdir finish
		[[ ! -e $HOME/calls ]]
	}
	run -1 needs_no_git
	for change in 'git branch a/b' 'git branch a/c' 'git config --global user.name Other' \
		'git add -f .env' 'git pack-refs --all' 'echo other >.env'; do
		eventually needs_no_git
		eval "$change"
		run -1 needs_no_git
	done
}

@test "if both sides move a branch, the sandbox's is kept under another name" {
	make_repository
	run -0 side_by_side "$(commit_of a); git branch name/deep" "$(commit_of b); git branch name"
	assert_contains "$output" refs/sandbox/box/main-
	assert_equal "$(subjects)" "b first"
	assert_equal "$(subjects --glob='refs/sandbox/box/main-*')" "a first"
	assert_equal "$(subjects --glob='refs/sandbox/box/name/deep-*')" "a first"
	assert_equal "$(git status --porcelain)" "A  a"
}

@test "what the user does meanwhile stays" {
	make_repository
	side_by_side "$(commit_of a); echo x >README.md; git stash push -qm theirs" \
		'git branch mine; echo b >b; git add b; echo y >README.md; git stash push -qm mine README.md'
	assert_equal "$(subjects main)" "a first"
	assert_equal "$(subjects mine)" first
	assert_equal "$(git status --porcelain)" "A  b"
	assert_equal "$(git stash list --format=%gs | sort)" $'On main: mine\nOn main: theirs'
}

@test "from a subfolder, the files above stay hidden and are not committed as deleted" {
	make_repository
	mkdir app && commit app/a && echo '*.log' >.gitignore && git add . && git commit -qm ignore
	(cd app && inside '[ ! -e ../README.md ]; touch x.log; [ -z "$(git status --porcelain)" ]
		echo b >b; git add -A; git commit -qam b')
	assert_equal "$(git show --format= --name-status)" $'A\tapp/b'
	assert_equal "$(git ls-files -t | grep -c ^H)" 4
	assert_clean
}

@test "a linked worktree works, and the other checkout stays as it is" {
	make_repository
	git worktree add -q ../linked
	(cd ../linked && inside "[ ! -e $PROJECT/README.md ]; $(commit_of a); git branch -f main" &&
		assert_clean)
	assert_equal "$(subjects linked)" "a first"
	assert_equal "$(subjects main)" first
	assert_clean
}

@test "a submodule works, as the project and within it" {
	make_clone
	git -c protocol.file.allow=always submodule add -q "$HOME/origin" lib
	git commit -qm lib
	(cd lib && inside "[ ! -e ../README.md ]; $(commit_of a)")
	inside "(cd lib; $(commit_of b)); git commit -qam bump"
	assert_equal "$(cd lib && subjects -2)" "b a"
	assert_equal "$(git rev-parse HEAD:lib)" "$(git -C lib rev-parse HEAD)"
	assert_clean
}

@test "commits in the sandbox's own worktrees come out" {
	make_repository
	inside "git worktree add -qb side /tmp/side; git worktree add -q --detach /tmp/loose
		cd /tmp/side; $(commit_of a); cd /tmp/loose; $(commit_of b)" --name box
	assert_equal "$(subjects side)" "a first"
	assert_equal "$(subjects --glob=refs/sandbox/box)" "b first"
	assert_equal "$(git worktree list | wc -l)" 1
}

@test "a detached worktree whose commit a branch holds leaves no ref" {
	make_repository
	run -0 inside "git worktree add -q --detach /tmp/loose; $(commit_of a)"
	refute_contains "$output" 'no branch holds it'
	assert_equal "$(subjects), $(git for-each-ref refs/sandbox)" "a first, "
	run -0 inside 'git worktree add -q --detach /tmp/loose; git reset -q --hard HEAD~'
	assert_contains "$output" 'no branch holds it'
	assert_equal "$(subjects --glob=refs/sandbox)" "a first"
}

@test "a run that ends in the middle of a rebase loses no commit and no autostash" {
	make_repository
	run -0 in_box "git switch -qc topic; $(commit_of a); echo 1 >README.md; git commit -qam one
		git switch -q main; echo 2 >README.md; git commit -qam two; git switch -q topic
		echo dirty >a; ! git rebase --autostash main"
	assert_contains "$output" "middle of a rebase"
	assert_equal "$(subjects topic)" "one a first"
	assert_equal "$(subjects)" "a two first"
	assert_equal "$(git status --porcelain)" "UU README.md"
	assert_equal "$(git show "$(git rev-parse --glob='refs/sandbox/box/*/autostash*'):a")" dirty
}

# Starts the sandbox "box" again for one script.
again() {
	sandbox start box
	sandbox exec box -- sh -ec "$1"
	sandbox stop box
}

CONFLICT='git switch -qc topic; echo 1 >README.md; git commit -qam one; touch a; git add a
	git commit -qm a; git switch -q main; echo 2 >README.md; git commit -qam two; git switch -q topic'

@test "a rebase goes on inside after any number of restarts, and never on the host" {
	make_repository
	in_box "$CONFLICT; ! git rebase main"
	[[ ! -e .git/rebase-merge ]]
	again true
	again 'echo 3 >README.md; git add -u; GIT_EDITOR=true git rebase --continue'
	assert_equal "$(git branch --show-current) $(subjects)" "topic a one two first"
	assert_clean
}

@test "a merge does not go on once the user has given it up" {
	make_repository
	in_box "$CONFLICT; ! git merge main"
	again 'git rev-parse --verify MERGE_HEAD'
	git reset -q --hard
	again '! git rev-parse -q --verify MERGE_HEAD'
}

@test "a remote that was added inside stays there, until the user adds one of that name" {
	make_repository
	in_box 'git remote add fork https://example.org/fork.git'
	again true
	again 'git remote get-url --all fork >first'
	assert_equal "$(git remote)" ""
	git remote add fork https://example.org/mine.git
	again 'git remote get-url --all fork >second'
	assert_equal "$(cat first second)" $'https://example.org/fork.git\nhttps://example.org/mine.git'
}

@test "a ref that moves many times in a run is reported once" {
	make_repository
	echo more >>README.md
	in_box true && sandbox start box
	sandbox exec box -- sh -ec "git stash -q; $(commit_of a)"
	eventually test -e .git/refs/stash
	eventually git cat-file -e HEAD:a
	sandbox exec box -- sh -ec "git stash pop -q; git commit -q --amend -m b; $(commit_of c)"
	sandbox stop box
	run -0 sandbox review box
	assert_equal "$(grep -o 'git .*commits\?\|git refs.*' <<<"$output")" "git main: 2 new commits"
}

@test "a sandbox that starts again sees the user's commits" {
	make_repository
	in_box "$(commit_of a)"
	commit b
	sandbox start box
	sandbox exec box -- sh -ec "$(commit_of c)"
	sandbox stop box
	assert_equal "$(subjects)" "c b a first"
	assert_clean
}

works_inside() {
	inside '[ -z "$(git status --porcelain)" ]; git log >/dev/null; git switch -qc new
		echo more >>README.md; git commit -qam more; echo x >>README.md; git stash -q'
	assert_equal "$(subjects -1) $(git branch --show-current)" "more new"
	assert_equal "$(git stash list | wc -l)" 1
	assert_clean
}

@test "a shallow clone" {
	make_clone --depth 1
	works_inside
}

@test "a partial clone with a sparse index" {
	make_clone --filter=blob:none --sparse
	git sparse-checkout set --sparse-index
	rm -rf "$HOME/origin"
	works_inside
	assert_equal "$(git ls-files -t docs)" "S docs/guide"
}

@test "a clone that borrows its objects, with a split index" {
	make_clone --reference "$HOME/origin"
	git config core.splitIndex true && git update-index --split-index
	works_inside
}

@test "autocrlf" {
	make_clone --config core.autocrlf=true
	works_inside
	assert_equal "$(git show HEAD:README.md)" $'hello\nmore'
}

@test "SHA-256" {
	GIT_DEFAULT_HASH=sha256 make_repository
	touch empty && git add empty && git commit -qm empty
	works_inside
}

@test "reftable" {
	# shellcheck disable=SC2030 # for this test alone
	PATH=${NEW_GIT:+$NEW_GIT:}$PATH
	GIT_DEFAULT_REF_FORMAT=reftable make_repository
	[[ -d .git/reftable ]] || skip "needs git 2.45, on PATH or in the folder NEW_GIT"
	works_inside
}

@test "a repository with no commit yet" {
	git init -q
	inside "$(commit_of a)"
	assert_equal "$(subjects)" a
	assert_clean
}

@test "Git LFS" {
	command -v git-lfs || skip "needs git-lfs"
	make_repository
	git lfs install && git lfs track '*.bin' && git add . && commit old.bin
	inside "rm old.bin; git checkout -q old.bin; grep -qx old.bin old.bin; $(commit_of new.bin)"
	assert_contains "$(git show HEAD:new.bin)" "oid sha256:"
	rm new.bin && git checkout -q new.bin
	assert_equal "$(<new.bin)" new.bin
}

@test "a shallow fetch inside does not hold back the commits" {
	make_repository
	run -0 inside "git init -q /tmp/other; (cd /tmp/other; $(commit_of x); $(commit_of y))
		git fetch -q --depth 1 file:///tmp/other HEAD:refs/remotes/other/main; $(commit_of a)"
	assert_contains "$output" "remote branches were not carried out"
	assert_equal "$(subjects --all)" "a first"
	assert_clean
}

@test "sync carries commits both ways while the sandbox runs" {
	make_repository
	git branch gone
	side_by_side "$(commit_of a)" \
		"$(sync_box); git log -1 --format=%s | grep -qx a; $(commit_of b); git branch -D gone
		git switch -qc deep/er; $(sync_box)" \
		"[ -z \"\$(git status --porcelain)\$(git branch --list gone)\" ]; $(commit_of c)"
	assert_equal "$(subjects)" "c b a first"
	assert_equal "$(git for-each-ref --format='%(refname)')" $'refs/heads/deep/er\nrefs/heads/main'
	assert_clean
}

# shellcheck disable=SC2031 # each test has its own PATH
@test "a commit that the user builds on the moment it comes out is no conflict" {
	make_repository
	mkdir ~/hasty
	cat >~/hasty/git <<-END
		#!/bin/sh
		PATH=$PATH
		git "\$@" || exit
		case " \$* " in *" update-ref "*) ;; *) exit 0 ;; esac
		git update-ref HEAD "\$(git -c user.name=U -c user.email=u@example.org commit-tree -m b -p HEAD HEAD:)"
	END
	chmod +x ~/hasty/git
	side_by_side "$(commit_of a)" "(PATH=$HOME/hasty:\$PATH; $(sync_box)); $(sync_box)" "$(commit_of c)"
	assert_equal "$(subjects)" "c b a first"
	assert_clean
}

@test "sync leaves a conflict for the end of the run" {
	make_repository
	side_by_side "$(commit_of a)" "$(commit_of b); $(sync_box)" "$(commit_of c)"
	assert_equal "$(subjects)" "b first"
	assert_equal "$(git for-each-ref refs/sandbox | wc -l)" 1
	assert_equal "$(subjects --glob=refs/sandbox)" "c a first"
}

# shellcheck disable=SC2031 # each test has its own PATH
@test "git status inside leaves the next start no git to run, and a setting does not last" {
	make_repository
	mkdir "$HOME/spy"
	printf '#!/bin/sh\necho "$*" >>%s/calls\nexec %s "$@"\n' "$HOME" "$(command -v git)" >"$HOME/spy/git"
	chmod +x "$HOME/spy/git"
	PATH=$HOME/spy:$PATH inside true
	rm "$HOME/calls"
	inside 'touch README.md; git status'
	PATH=$HOME/spy:$PATH inside true
	[[ ! -e $HOME/calls ]]
	inside 'git config alias.x y; git status'
	PATH=$HOME/spy:$PATH inside '! grep alias .git/config'
	[[ -e $HOME/calls ]]
}

@test "the copy of the history stays in few packs, and is made anew if a crash cut one short" {
	make_repository
	for n in {1..27}; do
		commit "file$n"
		gitdir prepare
		gitdir finish
	done >/dev/null
	(($(find "$HOME"/cache/*.shelf -name '*.pack' | wc -l) < 5))
	GIT_OBJECT_DIRECTORY=$(echo "$HOME"/cache/*/lent) git rev-list --quiet --objects main
	rm -r "$HOME"/cache/????????????????
	find "$HOME"/cache/*.shelf -name '*.pack' -exec chmod u+w {} + -exec truncate -s 0 {} +
	gitdir prepare
	GIT_OBJECT_DIRECTORY=$(echo "$HOME"/folder/*/lent) git rev-list --quiet --objects main
}

@test "work on an old remote branch comes out of a repository with many refs, and is undone" {
	make_repository
	git switch -q --detach
	echo key >.env && git add -f .env && git commit -qm old
	seq -f "create refs/remotes/origin/old%g $(git rev-parse HEAD)" 600 | git update-ref --stdin
	git switch -q main
	echo key >.env
	local before
	before=$(git_state)
	in_box 'git branch onward "$(git commit-tree -m onward -p origin/old1 origin/old1^{tree})"'
	assert_equal "$(subjects onward)" "onward old first"
	sandbox undo box --yes
	assert_equal "$(git_state)" "$before"
	git fsck --no-dangling
}

@test "a branch that the user has switched to is not deleted" {
	make_repository
	git branch mine && git branch gone
	side_by_side 'git branch -qD mine gone' 'git switch -q mine'
	assert_equal "$(git branch | paste -sd ' ')" '  main * mine'
}
