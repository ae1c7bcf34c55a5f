#!/usr/bin/env bats
# What a sandbox commits without the user's filter, or over a mask, reaches no ref of the user's.
# shellcheck disable=SC2016,SC2154

load helpers/common
load helpers/git

setup() {
	common_setup
	make_repository
	make_vault
}

teardown() {
	stop_sandboxes
}

# Prints how often the plain text is in the index, or in a commit that any ref reaches.
leaks() {
	{
		git log -p --text -m --all
		git diff --cached
	} | grep -c canary || true
}

@test "a file that needs a filter reaches neither a branch nor the index" {
	run -0 in_box "test -z \"\$(git status --porcelain)\"
		git switch -qc fine; $(commit_of a); git switch -q main
		echo canary >vault; git commit -qam plain; echo canary >vault2; git add vault2"
	assert_equal "$(leaks)" 0
	assert_contains "$output" "main is kept as refs/sandbox/box/main-"
	assert_contains "$output" " in $PWD/.git/sandbox/box-"
	assert_contains "$output" "vault2 needs a git filter that only you can run, so commit it on the host"
	assert_equal "$(subjects fine), $(subjects main)" "a vault first, vault first"
	git commit -qam mine
	assert_equal "$(git show :vault)" pnanel
}

@test "with git-crypt, a mirror gets no plain text, and the commit outlasts the sandbox and git gc" {
	git-crypt init
	echo 'key filter=git-crypt' >>.gitattributes && echo old >key
	git add . && git commit -qm key
	inside 'git switch -qc side; echo canary >key; git commit -qam plain; git switch -q main'
	git gc -q --prune=now
	git init -q --bare ~/mirror && git push -q --mirror ~/mirror
	git -C ~/mirror cat-file --batch-all-objects --batch >~/pushed
	run -1 grep -ac canary ~/pushed
	git fetch -q .git/sandbox/*.bundle "$(git bundle list-heads .git/sandbox/*.bundle | cut -d ' ' -f 2)"
	assert_equal "$(subjects FETCH_HEAD) $(git cat-file blob FETCH_HEAD:key)" "plain key vault first canary"
}

@test "the commits of a branch that the run resets are in the file too, which the notice fetches" {
	git switch -qc wip && commit mine && git switch -q main
	run -0 side_by_side 'git merge -q wip; echo canary >vault; git commit -qam plain; git branch -f wip main~2' true
	git reset -q --hard && git reflog expire --expire=now --all && git gc -q --prune=now
	eval "$(grep -o 'git fetch .*' <<<"$output")"
	assert_equal "$(subjects FETCH_HEAD)" "plain mine vault first"
}

@test "a branch stays when the one that took its place is held back" {
	git switch -qc wip && commit mine
	run -0 side_by_side 'echo canary >vault; git commit -qam plain; git branch -m wip/done' "$(sync_box)"
	assert_equal "$(git branch --show-current): $(subjects)" "wip: mine vault first"
	assert_contains "$output" "the sandbox deleted refs/heads/wip"
	git switch -qf main && sandbox delete box --yes
	inside 'git branch -qD wip'
	assert_equal "$(git branch --list wip)" ""
}

@test "a filter on every file, as git-annex has, gets a few notices and the way to waive it" {
	run -0 inside 'echo canary >vault; git add vault'
	refute_contains "$output" "required false"
	git config filter.annex.clean cat
	echo '* filter=annex' >.git/info/attributes
	run -0 inside 'touch $(seq 20); git add [0-9]*; git commit -qm many'
	assert_equal "$(grep -c 'left out' <<<"$output") $(subjects -1)" "6 vault"
	assert_contains "$output" "left out of your index: 15 more"
	eval "$(grep -o 'git config .* false' <<<"$output")"
	inside 'git add [0-9]*; git commit -qm many'
	assert_equal "$(subjects -1)" many
}

@test "a filter counts unless it is marked as not required" {
	git config --unset filter.rot.required
	inside 'echo canary >vault; git commit -qam plain'
	assert_equal "$(leaks)" 0
	git config filter.rot.required false
	inside 'git commit -qam plain'
	assert_equal "$(leaks)" 1
}

@test "without its program, Git LFS stops git inside even if it is not required" {
	git config filter.lfs.process no-such-program
	git config filter.lfs.required false
	echo 'large filter=lfs' >.git/info/attributes
	run ! inside 'echo canary >large; git add large'
	assert_contains "$output" no-such-program
	inside 'git -c filter.lfs.required=false add large'
	assert_equal "$(leaks)" 1
}

@test "nor does it come out in a stash, a tag, a merge or an odd ref, or in a later run" {
	in_box "echo canary >vault; git stash -q; git switch -qc side; $(commit_of a); git switch -q main
		git merge -q --no-ff --no-commit side; echo canary >vault; git commit -qam merged
		git tag -am one v1; git update-ref refs/odd HEAD; git switch -q --detach"
	assert_equal "$(leaks)" 0
	git fetch -q .git/sandbox/*.bundle 'refs/*:refs/*'
	assert_equal "$(git for-each-ref --format='%(refname):vault' refs/sandbox | git cat-file --batch | grep -cx canary)" 5
	inside "git branch later $(git rev-parse --glob='refs/sandbox/box/main-*')"
	assert_equal "$(git branch --list later)" ""
}

@test "attributes count from info/attributes, the global file and the working tree" {
	echo 'a filter=rot' >.git/info/attributes
	echo 'b filter=rot' >~/attributes
	git config --global core.attributesFile ~/attributes
	mkdir sub && echo 'c filter=rot' >sub/.gitattributes
	in_box 'echo canary | tee a b sub/c >d; git add a b sub/c d'
	assert_equal "$(git diff --cached --name-only)" d
}

@test "attributes count from the branch that has the commit, and from a copy" {
	git switch -qc other && echo 'key filter=rot' >>.gitattributes && git commit -qam key
	git switch -q main && git branch free
	side_by_side "git switch -q other; echo canary >key; git add key; git commit -qm plain
		git switch -q free; $(commit_of a); git switch -q main" true
	assert_equal "$(leaks) $(subjects -1 free)" "0 a"
	inside 'echo "key filter=rot" >>.gitattributes; echo canary >key; touch b' --copy --keep --name copy
	sandbox pull copy --branch --accept-sensitive
	assert_equal "$(git diff --name-only main sandbox/copy)" b
}

@test "a switch that leaves a file unsmudged says so" {
	git switch -qc other && echo newer >vault && git commit -qam newer && git switch -q main
	run -0 inside 'git switch -qc same'
	refute_contains "$output" 'without your filter'
	run -0 inside 'git switch -qf other'
	assert_contains "$output" 'checked out vault without your filter'
	[[ $(<vault) != newer ]]
	git restore vault
	assert_equal "$(<vault)" newer
}

@test "so does one that is carried out while the sandbox runs" {
	git switch -qc other && echo newer >vault && git commit -qam newer && git switch -q main
	run -0 side_by_side 'git switch -qf other' "$(sync_box)"
	assert_contains "$output" 'checked out vault without your filter'
}

@test "so does a checkout that changes no entry, but not a file that is staged, stripped or old" {
	git config filter.same.clean cat && git config filter.same.smudge 'cat -'
	git config filter.strip.clean cat && git config filter.strip.smudge cat
	printf 'notes filter=same\nsheet filter=strip\n' >>.gitattributes && echo old | tee notes sheet
	git add . && git commit -qm notes
	eventually eval 'touch ~/now; [[ ~/now -nt notes ]]'
	run -0 inside 'echo canary >vault; git add vault; touch sheet'
	refute_contains "$output" 'without your filter'
	git rm -q notes && git commit -qm gone
	for discard in 'checkout .' stash 'reset --hard'; do
		git restore vault
		run -0 inside "echo edit >>vault; git $discard"
		assert_contains "$output" 'checked out vault without your filter'
		assert_equal "$(<vault)" byq
	done
}

@test "half of a rename does not take the branch away while the sandbox runs" {
	git branch other && git branch gone
	run -0 side_by_side 'echo canary >vault; git commit -qam plain; git branch -qD gone
		tip=$(git rev-parse main); git update-ref -d refs/heads/main' "$(sync_box)
		git branch --format='%(refname:short)' >~/branches" 'git switch -qc renamed "$tip"'
	assert_equal "$(<~/branches)" $'main\nother'
	assert_contains "$output" 'the sandbox deleted refs/heads/main, which stays'
}

@test "stop names a commit that was held back" {
	sandbox create --name box
	sandbox exec box -- sh -c 'echo canary >vault; git commit -qam plain'
	run -0 sandbox stop box
	assert_contains "$output" 'main is kept as refs/sandbox/box/main-'
}

@test "a commit does not pass while a branch's attributes cannot be read" {
	git switch -qc other && echo 'key filter=rot' >>.gitattributes && git commit -qam key
	git switch -q main
	make_doomed_git read-tree
	PATH=~/bin:$PATH run -0 inside 'git switch -q other; echo canary >key; git add key
		git commit -qm plain; git switch -q main'
	assert_contains "$output" 'git read-tree was killed'
	assert_equal "$(leaks)" 0
}

@test "attributes that a partial clone lacks hold nothing up" {
	git config uploadpack.allowFilter true
	git branch old HEAD~
	git clone -q --filter=blob:none --branch old "file://$PWD" ~/partial && cd ~/partial
	git config filter.rot.clean cat
	inside "git branch new origin/main; $(commit_of a)"
	assert_equal "$(subjects), $(subjects new)" "a first, vault first"
}

@test "the sandbox cannot take a file's filter off, in this run or for the next" {
	run -0 inside 'git rm -q .gitattributes; git commit -qm open'
	assert_contains "$output" ".gitattributes decides which files need a git filter"
	inside 'echo canary >vault; git add vault; git commit -qm plain'
	assert_equal "$(leaks) $(subjects)" "0 vault first"
}

@test "nor by going back, while it runs, to a commit without attributes" {
	side_by_side 'git reset -q --hard HEAD~' "$(sync_box)
		test \$(git ls-files) = README.md" 'echo canary >vault; git add vault; git commit -qm plain'
	assert_equal "$(leaks) $(subjects)" "0 first"
}

@test "a switch to a commit of the user's, and a deletion, come out" {
	git switch -qc other && echo new >vault && git commit -qam new && git switch -q main
	run -0 inside 'git switch -qf other; git branch -qD main'
	refute_contains "$output" "git filter"
	assert_equal "$(git branch) $(git diff --cached)" "* other "
	inside "$(commit_of a); git rm -qf vault; git commit -qm gone; $(commit_of b)"
	assert_equal "$(subjects -3) $(git diff --cached)" "b gone a "
}

@test "a pulled branch leaves out what needs a filter, committed or not" {
	inside 'echo canary >vault; git stash -q; echo canary >vault; touch a; git add a vault; git commit -qm plain
		: >.gitattributes; echo canary >vault2; touch b' --copy --keep --name box
	run -0 sandbox pull box --branch --accept-sensitive
	assert_equal "$(leaks)" 0
	assert_contains "$output" "left out of the branch: vault2 needs a git filter"
	assert_equal "$(git diff --name-only main sandbox/box | xargs)" "a b"
	sandbox pull box --apply --accept-sensitive
	assert_equal "$(leaks) $(cat vault vault2 | xargs)" "0 canary canary"
	assert_contains "$(git bundle list-heads "$(grep -al box/HEAD- .git/sandbox/*)")" box/stash-
}

@test "a remote branch does not vouch for a commit that writes a masked file" {
	git config --remove-section filter.rot
	echo secret >.env
	run -0 inside 'git update-ref refs/remotes/origin/fine HEAD; git add -f .env
		git update-ref refs/remotes/origin/bad $(git commit-tree -p HEAD -m blank $(git write-tree))'
	assert_equal "$(git for-each-ref --format='%(refname)' refs/remotes)" refs/remotes/origin/fine
	assert_contains "$output" "writes over a masked file"
	run -0 inside "git update-ref refs/heads/main $(git rev-parse --glob=refs/sandbox); git branch -m renamed"
	assert_equal "$(subjects main)" "vault first"
}

@test "a subfolder has the attributes above it, and a FIFO in their place stops nothing" {
	mkdir sub
	git update-index --split-index
	cd sub
	inside 'echo canary >vault; touch a; git add vault a; mkfifo .gitattributes'
	assert_equal "$(git diff --cached --name-only)" sub/a
}
