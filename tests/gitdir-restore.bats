#!/usr/bin/env bats
# Undo and redo, as far as they concern the repository.
# shellcheck disable=SC2016,SC2154

load helpers/common
load helpers/git

setup() {
	common_setup
	make_clone
	git branch -q spare origin/topic && git tag v1
	commit mine
	echo 1 >mine && git stash push -qm one && echo 2 >mine && git stash push -qm two
	echo only-staged >mine && git add mine && echo 3 >mine
	before=$(git_state)
}

HAVOC='git reset -q --hard; git stash drop -q stash@{1}; git switch -q --orphan new
	echo a >a; git add a; git commit -qm rewritten; git branch -qD main spare; git tag -d v1
	echo b >a; git stash push -qm theirs; git gc -q --prune=now'

@test "undo and redo put back HEAD, refs, stash, tracking and the index" {
	in_box "$HAVOC"
	after=$(git_state)
	[[ $after != "$before" ]]
	run -0 sandbox undo box --preview
	assert_contains "$output" refs/sandbox/box/undone/new-
	assert_equal "$(git_state)" "$after"
	sandbox undo box --yes
	assert_equal "$(git_state)" "$before"
	assert_equal "$(subjects --glob='refs/sandbox/box/undone/new-*')" rewritten
	sandbox redo box --yes
	assert_equal "$(git_state)" "$after"
}

@test "undo survives the user's own gc" {
	lost=$(git rev-parse main :mine 'stash@{1}')
	in_box "$HAVOC"
	git stash clear && git reflog expire --expire=now --all && git gc -q --prune=now
	assert_equal "$(git cat-file --batch-check <<<"$lost" | grep -c missing)" 3
	sandbox undo box --yes
	assert_equal "$(git rev-parse main :mine 'stash@{0}')" "$lost"
	git fsck --no-dangling
}

@test "undo takes back the user's later commits only by force, and keeps them" {
	in_box "git commit -qm theirs"
	git branch unrelated && git commit -q --allow-empty -m later
	moved=$(git_state)
	run -1 sandbox undo box --yes
	assert_contains "$output" refs/heads/main
	assert_equal "$(git_state)" "$moved"
	sandbox undo box --yes --force
	assert_equal "$(subjects -1 main) $(subjects -1 unrelated)" "mine theirs"
	assert_equal "$(subjects -2 --glob=refs/sandbox/box)" "later theirs"
}

@test "neither undo nor redo deletes or revives what was quarantined" {
	git config include.path ../shared.cfg
	in_box "git init -q --bare bare; git init -q nested; cd nested; $(commit_of a); touch ../shared.cfg"
	for verb in undo redo; do
		sandbox "$verb" box --yes
		[[ -e nested/.git.quarantined/refs/heads/main ]]
		[[ ! -e nested/.git && ! -e bare/HEAD && ! -e shared.cfg ]]
	done
}

@test "--keep-refs leaves branches and tags" {
	in_box "git switch -qc new; git commit -qm theirs; git tag v2"
	sandbox undo box --yes --keep-refs
	assert_equal "$(git branch --show-current) $(subjects -1 new) $(subjects -1 v2)" \
		"main theirs theirs"
	assert_equal "$(git show :mine)" only-staged
}

# Kills the verb $1 at each of its renames and runs of git in turn, repeats it, and runs $3.
kill_everywhere() {
	local request="{\"project\": \"$PWD\", \"sandbox\": \"box\", \"folder\": \"$HOME/folder\",
		\"cache\": \"$HOME/cache\" ${2:+, $2}}"
	local stage=$BUILD/libexec/sandbox/sbx-gitdir start nth killed=0
	cp -a .git "$HOME/git.saved" && cp -a "$HOME/folder" "$HOME/folder.saved"
	# The first few runs of git only read.
	for start in wait4:5 '?rename,?renameat:1'; do
		for ((nth = ${start#*:}; ; nth++)); do
			rm -rf .git/* "$HOME/folder"
			cp -a "$HOME/git.saved/." .git && cp -a "$HOME/folder.saved" "$HOME/folder"
			strace -o /dev/null -e "inject=${start%:*}:signal=KILL:when=$nth" "$stage" "$1" \
				<<<"$request" && break
			killed=$((killed + 1))
			run -0 "$stage" "$1" <<<"$request"
			$3
			assert_equal "$(find .git -name '*.lock' -o -name '*.sandbox')" ""
		done
	done
	((killed > 10))
}

@test "a finish that is killed at any point is completed by the next" {
	command -v strace || skip "needs strace"
	unconfined "$HAVOC"
	is_carried() {
		assert_contains "$output" '"before":"0","after":"1"'
		assert_equal "$(git branch) $(git ls-files) $(git stash list --format=%gs | paste -sd ,)" \
			"* new a On new: theirs,On main: two"
	}
	kill_everywhere finish "" is_carried
}

@test "a restore that is killed at any point is completed by the next" {
	command -v strace || skip "needs strace"
	unconfined "$HAVOC"
	gitdir finish
	is_restored() {
		assert_contains "$output" '"before":"1","after":"2"'
		assert_equal "$(git_state)" "$before"
	}
	kill_everywhere restore '"from": "1", "to": "0"' is_restored
}

@test "a lock that the user's git holds delays finish, and loses nothing" {
	unconfined "$HAVOC"
	touch .git/index.lock
	run -1 gitdir finish
	assert_contains "$output" '"code":"busy"'
	rm .git/index.lock
	assert_equal "$(git_state)" "$before"
	first=$(gitdir finish)
	assert_equal "$(subjects)" rewritten
	assert_equal "$(gitdir finish)" "$first"
}
