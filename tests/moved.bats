#!/usr/bin/env bats
# A project that is moved while its sandbox runs.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; start_waiting sets $runner

load helpers/common
load helpers/git
load helpers/runner

setup() {
	common_setup
	make_repository
}

teardown() {
	stop_sandboxes
}

# Makes ~/bin/git, which moves the project after as many calls as ~/armed says, and puts any ~/other
# in its place.
make_moving_git() {
	mkdir ~/bin
	cat >~/bin/git <<-END
		#!/bin/sh
		$(command -v git) "\$@"
		status=\$?
		[ -e $HOME/armed ] && echo >>$HOME/calls && [ "\$(wc -l <$HOME/calls)" -ge "\$(cat $HOME/armed)" ] &&
			mkdir $HOME/moved 2>/dev/null && mv -T $PROJECT $HOME/moved &&
			{ [ ! -e $HOME/other ] || mv $HOME/other $PROJECT; } && touch $HOME/has-moved
		exit \$status
	END
	chmod +x ~/bin/git
}

git_state() {
	git -C "$1" for-each-ref && git -C "$1" ls-files -s && env -C "$1" find .git | sort
}

# Runs the script $1 inside, and moves the project after each git call of the stop in turn. With
# ~/clone, a copy of that takes its place. Once the project is back, the function $2 checks the work.
move_at_each_call() {
	local call subject
	make_moving_git
	subject=$(git log -1 --format=%s)
	for ((call = 1; ; call++)); do
		[[ ! -e ~/clone ]] || cp -aT ~/clone ~/other
		PATH=~/bin:$PATH unwatched sandbox create --name box
		sandbox exec box -- sh -ec "$1"
		echo "$call" >~/armed
		sandbox stop --yes box || true
		rm ~/armed ~/calls
		[[ -e ~/has-moved ]] || break
		[[ -e ~/clone || ! -e $PROJECT ]]
		[[ ! -e ~/clone ]] || assert_equal "$(git_state "$PROJECT")" "$(git_state ~/clone)"
		[[ ! -e ~/moved/.git/index.lock ]]
		rm -rf ~/has-moved "$PROJECT"
		mv ~/moved "$PROJECT"
		sandbox review box
		"$2"
		sandbox undo box --yes
		assert_equal "$(git log -1 --format=%s)$(git status -s)" "$subject"
		sandbox delete box --yes
		rm -rf .git/lfs .git/sandbox
	done
	((call > 10))
}

has_commit() {
	assert_equal "$(git log -1 --format=%s)$(git status -s)" inside
}

@test "at no git call of a commit's way out does a move of the project touch its old place" {
	move_at_each_call 'echo more >>README.md; git commit -qam inside' has_commit
}

@test "nor the repository that has taken that place" {
	git clone -q . ~/clone
	move_at_each_call 'echo more >>README.md; git commit -qam inside' has_commit
}

@test "nor do stashes, or a file of Git LFS" {
	has_both() {
		assert_equal "$(git stash list | wc -l) $(cat .git/lfs/objects/*/*/*)" '2 large'
	}
	work='export GIT_AUTHOR_DATE="@1 +0000" GIT_COMMITTER_DATE="@1 +0000"
		for text in a b; do echo $text >README.md; git stash -q; done
		file=.git/lfs/objects/$(echo large | sha256sum | sed -E "s,((..)(..)\w+).*,\2/\3/\1,")
		mkdir -p "${file%/*}"; echo large >"$file"'
	# Git would refuse a ref whose commit this one lacks.
	cp -a . ~/clone
	env -C ~/clone sh -ec "$work; git stash clear; rm -r .git/lfs"
	move_at_each_call "$work" has_both
}

@test "nor does a commit that is held back" {
	has_bundle() {
		git bundle verify -q .git/sandbox/box-*.bundle
	}
	make_vault
	move_at_each_call 'echo canary >vault; git commit -qam plain' has_bundle
}

@test "a folder that takes the project's place during a run is left alone" {
	start_waiting 'echo more >>README.md; git commit -qam inside'
	eventually eval '[[ $(subjects) == "inside first" ]]'
	mv "$PROJECT" ~/moved
	git clone -q ~/moved "$PROJECT"
	cd "$PROJECT"
	touch mine
	before=$(tree_state)
	touch ~/moved/noticed # the watcher ends the run at the next change
	finish_runner
	assert_contains "$(<"$HOME/err")" 'was moved or deleted while box ran'
	run -1 sandbox undo box --yes
	assert_contains "$output" 'move the folder back'
	assert_equal "$(tree_state)" "$before"
	sandbox run -- git status
	assert_contains "$(sandbox stop box 2>&1)" 'so that work is unchecked'
	sandbox delete box --yes
}

@test "a patrol that was under way leaves the folder in the project's place alone too" {
	mkdir ~/helpers
	cat >~/helpers/sbx-gitdir <<-EOF
		#!/bin/sh
		[ "\$1" != patrol ] || { touch ~/held; while [ -e ~/held ]; do sleep 0.02; done; }
		exec "$BUILD/libexec/sandbox/sbx-gitdir" "\$@"
	EOF
	chmod +x ~/helpers/sbx-gitdir
	SANDBOX_HELPER_PATH=~/helpers sandbox create --name box
	touch new
	eventually test -e ~/held
	mv "$PROJECT" ~/moved
	git clone -q ~/moved "$PROJECT"
	rm ~/held
	sandbox stop box
	[[ ! -L $PROJECT/.git ]]
	git -C "$PROJECT" status
}

@test "the work in a project that was moved is gathered once it is back" {
	before=$(tree_state)
	unwatched start_waiting 'echo more >>README.md; git commit -qam inside'
	mv "$PROJECT" ~/moved
	kill "$runner"
	finish_runner
	run -1 env -C ~/moved sandbox run -- true
	assert_contains "$output" 'move the folder back'
	mv ~/moved "$PROJECT"
	run -0 sandbox review box
	assert_contains "$output" 'M README.md'
	assert_equal "$(git log -1 --format=%s)" inside
	sandbox undo box --yes
	assert_equal "$(tree_state)" "$before"
}
