#!/usr/bin/env bats
# Bringing a copy's work back.
# shellcheck disable=SC2016,SC2154

load helpers/common
load helpers/terminal

setup() {
	common_setup
	make_repository
	seq 20 >numbers
	printf '.env\n*.o\n' >.gitignore
	git add . && git commit -qm second
}

teardown() {
	terminal_close
	stop_sandboxes
}

# Runs a script in a new copy of that name.
in_copy() {
	sandbox run --copy --keep --name "$1" -- sh -ec "$2"
}

again() {
	sandbox start "$1"
	sandbox exec "$1" -- sh -ec "$2"
	sandbox stop --yes "$1"
}

unpulled() {
	sandbox pull "$1" -o json | jq .offer.unpulled
}

@test "Go's vendor folder is pulled and undone like any source" {
	mkdir -p vendor/lib && echo lib >vendor/modules.txt && echo old >vendor/lib/a.go
	git add vendor && git commit -qm vendor
	in_copy one 'echo new >vendor/lib/a.go'
	sandbox pull one --apply
	assert_equal "$(<vendor/lib/a.go)" new
	run -0 sandbox run --name live -- rm -r vendor/lib
	refute_contains "$output" 'no undo'
	sandbox undo live --yes
	assert_equal "$(<vendor/lib/a.go)" new
}

@test "a preview and a review name the work, and change nothing" {
	echo secret >.env
	in_copy one 'echo more >>README.md; git commit -qam third; touch new main.o; mkdir node_modules; touch node_modules/x'
	local before
	before=$(tree_state; git for-each-ref; git count-objects)
	run -0 sandbox pull one
	assert_contains "$output" "2 files changed in the copy (+1 -0)"
	assert_contains "$output" "1 new commit"
	assert_contains "$output" "held back from the copy: .env"
	assert_contains "$output" "not brought back: main.o, node_modules/"
	run -0 sandbox review one --diff
	assert_contains "$output" "+more"
	assert_equal "$(sandbox review one -o json | jq -c '[.changes[].path]')" '["README.md","new"]'
	assert_equal "$(tree_state; git for-each-ref; git count-objects)" "$before"
}

@test "an apply merges by line, is incremental, and can be undone and redone" {
	in_copy one 'sed -i s/^2$/two/ numbers; rm README.md; mkdir -p a/empty; ln -s ../numbers a/link'
	sed -i 's/^19$/nineteen/' numbers
	local before after
	before=$(tree_state)
	sandbox pull one --apply
	assert_equal "$(sed -n '2p;19p' a/link)" $'two\nnineteen'
	[[ ! -e README.md && -d a/empty ]]
	after=$(tree_state)
	assert_equal "$(unpulled one)" false

	sandbox undo one --yes
	assert_equal "$(tree_state)" "$before"
	assert_equal "$(unpulled one)" true
	sandbox redo one --yes
	assert_equal "$(tree_state)" "$after"

	git checkout -q README.md
	again one 'echo later >later'
	run -0 sandbox pull one --apply
	assert_contains "$output" "1 file changed since the last apply"
	[[ -e later && -e README.md ]]
	run -0 sandbox pull one --apply
	assert_contains "$output" "nothing new"
}

@test "undo spares later edits, and names those that it would overwrite" {
	in_copy one 'echo more >>numbers'
	sandbox pull one --apply
	echo mine | tee -a numbers >own
	run -1 sandbox undo one --yes
	assert_contains "$output" "edited since: numbers"
	sandbox undo one --yes --force
	assert_equal "$(git status -s)" "?? own"
	sandbox redo one --yes
	assert_equal "$(tail -n 1 numbers)" mine
}

@test "an apply follows the attribute merge, also from a subfolder, and runs no driver" {
	mkdir app && cd app
	seq 20 | tee plain lock picture driven unknown >log
	printf '%s\n' 'lock -merge' 'picture binary' 'driven merge=mine' 'unknown merge=other' \
		'app/log merge=union' >../.gitattributes
	git config merge.mine.driver "touch $HOME/ran"
	git add .. && git commit -qm attributes
	in_copy one 'sed -i s/^2$/two/ *; echo theirs >>log'
	sed -i 's/^19$/nineteen/' ./*
	echo ours >>log
	run -4 --separate-stderr sandbox pull one --apply -o json
	assert_equal "$(jq -r '.conflicts[]' <<<"$output" | xargs)" "driven lock picture"
	make_doomed_git check-attr
	PATH=~/bin:$PATH run -4 --separate-stderr sandbox pull one --apply -o json
	assert_contains "$(jq -r '.conflicts[]' <<<"$output")" picture
	git restore driven lock picture
	sandbox pull one --apply
	assert_equal "$(tail -2 log | xargs)" "ours theirs"
	[[ ! -e ~/ran ]]
}

@test "your global attributes count in a copy and in its last commit, below the project's" {
	mkdir -p ~/.config/git
	echo '*.txt text' >~/.config/git/attributes
	echo 'raw.txt -text' >.gitattributes
	git add . && git commit -qm attributes
	in_copy one 'printf "a\r\n" | tee a.txt raw.txt >b.txt; git add a.txt raw.txt; git commit -qm a'
	sandbox pull one --branch
	assert_equal "$(git show sandbox/one:{a,b,raw}.txt)" $'a\na\na\r'
}

@test "a conflict applies nothing, exits 4, and leaves a patch and a branch" {
	in_copy one 'sed -i s/^2$/theirs/ numbers; touch new'
	sed -i 's/^2$/ours/' numbers
	echo mine >one.patch
	run -4 sandbox pull one --apply
	assert_contains "$output" "conflict: numbers"
	assert_equal "$(git status -s | xargs)" "M numbers ?? one-2.patch ?? one.patch"
	assert_equal "$(cat one.patch) $(git show sandbox/one:numbers | sed -n 2p)" "mine theirs"
	git checkout -q numbers
	git apply one-2.patch
	[[ -e new ]]
}

@test "an apply that cannot write one file puts the others back" {
	mkdir locked && touch locked/file
	in_copy one 'echo more >>README.md; echo more >locked/file'
	local before
	before=$(tree_state)
	run -1 unshare -rm sh -c 'mount --bind locked/file locked/file && sandbox pull one --apply'
	assert_contains "$output" "locked/file is not writable"
	assert_equal "$(tree_state)" "$before"
	sandbox pull one --apply
	assert_equal "$(cat locked/file)" more
}

@test "a branch has the agent's commits, then its uncommitted work, and none of the user's" {
	echo mine | tee -a README.md >untracked
	in_copy one 'git switch -qc side; git commit -q --allow-empty -m aside; git switch -q main
		echo 21 >>numbers; git commit -qm third numbers; echo new >new; touch main.o'
	sandbox pull one --branch
	assert_equal "$(git log --format=%s main..sandbox/one)" $'Add the uncommitted work of one\nthird'
	assert_equal "$(git diff --name-only main sandbox/one | xargs)" "new numbers"
	assert_equal "$(git for-each-ref --format='%(subject)' refs/sandbox/one)" aside
	assert_equal "$(git status -s | xargs)" "M README.md ?? untracked"
	assert_equal "$(sandbox pull one --branch -o json | jq -c '[.up_to_date, .offer.unpulled]')" '[true,false]'
	again one 'git add new; git commit -qm fourth'
	sandbox pull one --branch
	assert_equal "$(git log -1 --format=%s sandbox/one)" fourth
	git fsck --strict
}

@test "a pull replaces no branch and no file of the user's without --force" {
	in_copy one 'touch new'
	git branch taken
	touch "$HOME/taken.patch"
	run -1 sandbox pull one --branch-name taken
	assert_contains "$output" "exists already"
	run -1 sandbox pull one --branch-name main --force
	assert_contains "$output" "is checked out"
	run -2 sandbox pull one --branch-name 'a..b'
	run -1 sandbox pull one --patch-out ~/taken.patch
	assert_contains "$output" "exists already"
	run -1 sandbox pull one --patch-out ~/missing/x.patch
	assert_equal "$(unpulled one)" true
	sandbox pull one --branch-name taken --force
	sandbox pull one --patch-out ~/taken.patch --force
	git cat-file -e taken:new
	[[ -s ~/taken.patch ]]
}

@test "no pull writes, adds or deletes a held-back secret" {
	echo committed >key.pem
	git add key.pem && git commit -qm key
	echo CANARY | tee key.pem >.env
	in_copy one 'git update-index --force-remove key.pem
		git update-index --add --cacheinfo "100644,$(echo blank | git hash-object -w --stdin),.env"
		git commit -qm sneak; touch new; echo theirs >late.key'
	run -0 sandbox pull one --branch
	assert_contains "$output" "commits write .env"
	assert_equal "$(git log --format=%s main..sandbox/one -- .env key.pem)" ""
	assert_equal "$(git diff --name-only main sandbox/one | xargs)" "late.key new"
	echo CANARY >late.key
	run -4 sandbox pull one --apply --force
	assert_equal "$(cat .env key.pem late.key | uniq)" CANARY
	run -1 grep CANARY one.patch
}

@test "a mask that was committed by force is in no commit of the branch" {
	echo TOKEN=CANARY >.env
	in_copy one 'work() { touch "$1"; git add -f "$@"; git commit -qm "$1" --author="A <a@example.org>"; }
		work clean; git rev-parse HEAD >clean.o
		git switch -qc side; work aside; git switch -q main
		work forced .env; git merge -q -m merged side
		git rm -q --cached .env; work regretted; work last'
	run -0 sandbox pull one --branch
	assert_contains "$output" "commits write .env"
	assert_equal "$(git log --full-history --format=%s sandbox/one -- .env)" ""
	assert_equal "$(git log --first-parent --format=%s:%an main..sandbox/one | xargs)" \
		"last:A regretted:A merged:Test User forced:A clean:A"
	assert_equal "$(git rev-parse sandbox/one~2^2~)" "$(cat "$STATE/sandboxes/one/copy/clean.o")"
	assert_equal "$(sandbox pull one --branch -o json | jq .up_to_date)" true
	git fsck --strict
	git commit -q --allow-empty -m mine
	git rebase -q main sandbox/one
	assert_equal "$(cat .env; ls)" "$(printf '%s\n' TOKEN=CANARY README.md aside clean forced last numbers regretted)"
}

@test "nor does a merge, or a file in the place of its folder, replace a secret" {
	mkdir config
	echo TOKEN=CANARY | tee .env >config/.env
	in_copy one 'git switch -qc side; git commit -q --allow-empty -m aside; git switch -q main
		git merge -q --no-ff --no-commit side; git add -f .env; git commit -qm merged'
	in_copy two 'git update-index --add --cacheinfo "100644,$(git rev-parse HEAD:numbers),config"
		git commit -qm file; touch new'
	local name
	for name in one two; do
		sandbox pull "$name" --branch
		assert_equal "$(git log --full-history --format=%s "sandbox/$name" -- .env config)" ""
		git switch -q "sandbox/$name"
		assert_equal "$(cat .env config/.env | uniq -c | xargs)" "2 TOKEN=CANARY"
	done
	[[ -e new ]]
}

@test "changes that can run code need consent, even where a commit hides them" {
	in_copy one 'echo evil >.envrc'
	run -1 sandbox pull one --apply
	assert_contains "$output" "--accept-sensitive"
	run -1 sandbox pull one --branch
	[[ ! -e .envrc ]]
	sandbox pull one --patch-out ~/one.patch
	sandbox pull one --apply --accept-sensitive
	rm .envrc

	in_copy opened 'touch .rvmrc'
	run -1 sandbox pull opened --apply
	assert_contains "$output" "--accept-sensitive"

	in_copy two 'echo evil >.envrc; git add .envrc; git commit -qm hide; rm .envrc'
	sandbox pull two --branch
	git cat-file -e sandbox/two~:.envrc
	run ! git cat-file -e sandbox/two:.envrc
}

@test "nothing that the agent wrote runs under git on the host" {
	git config include.path ../local.gitconfig
	git config filter.tidy.clean ./tidy.sh
	in_copy one 'printf "#!/bin/sh\ntouch $HOME/ran\n" >tidy.sh; chmod +x tidy.sh
		git config core.fsmonitor "$PWD/tidy.sh"; echo "*.txt filter=tidy" >.gitattributes; echo a >a.txt
		printf "[core]\nfsmonitor = ./tidy.sh\n" >local.gitconfig
		git init -q sub; git -C sub config core.fsmonitor ../tidy.sh; echo code >sub/code; git init -q --bare bare'
	sandbox pull one --branch --accept-sensitive
	sandbox pull one --patch-out ~/one.patch
	run -0 sandbox pull one --apply --accept-sensitive
	assert_contains "$output" "stays in the copy: sub/.git"
	[[ ! -e ~/ran && -e sub/code && ! -e sub/.git && ! -e bare/HEAD && ! -e local.gitconfig ]]
	[[ ! -e tidy.sh ]]
	printf '#!/bin/sh\ntouch ~/ran\n' >tidy.sh && chmod +x tidy.sh
	git add a.txt
	[[ -e ~/ran ]]
}

@test "a patch carries binary files, modes, links and odd names, also from a subfolder" {
	mkdir sub && cd sub
	printf 'a\0b' >binary
	printf 'a\r\nb\r\n' >crlf
	touch script becomes-link becomes-folder
	git add . && git commit -qm third
	in_copy one 'printf "c\0d" >binary; printf "a\r\nc\r\n" >crlf; chmod +x script; ln -sf crlf becomes-link
		rm becomes-folder; mkdir becomes-folder; touch becomes-folder/empty; touch x.o; echo "*.x text" >.gitattributes
		printf "a\r\n" >a.x; for name in "with space" "$(printf "new\nline\377")" ":(top)" "-n" "q\"\\"; do echo x >"./$name"; done'
	sandbox pull one --patch-out ~/one.patch
	sandbox pull one --branch --accept-sensitive
	git apply ~/one.patch
	rm "$STATE/sandboxes/one/copy/x.o"
	assert_equal "$(tree_state)" "$(tree_state "$STATE/sandboxes/one/copy")"
	git add -A
	git diff --cached --exit-code sandbox/one
}

@test "a patch is whole when its files take more than one run of git" {
	truncate -s 17M large && echo 1 >a && echo 1 >z
	in_copy one 'printf x >>large; echo 2 | tee a z'
	sandbox pull one --patch-out ~/one.patch
	git apply ~/one.patch
	assert_equal "$(tree_state)" "$(tree_state "$STATE/sandboxes/one/copy")"
}

@test "a folder without git, or an empty workspace, is pulled by apply or patch" {
	rm -rf .git
	in_copy one 'touch main.o'
	run -1 sandbox pull one --branch
	assert_contains "$output" "no git repository"
	sandbox pull one --patch-out ~/one.patch
	sandbox pull one --apply
	sandbox run --workspace empty --name two -- touch fresh
	sandbox pull two --apply
	[[ -e main.o && -e fresh && -e numbers ]]
}

@test "ignored files come back only when asked for" {
	in_copy one 'touch main.o new'
	sandbox pull one --apply
	[[ -e new && ! -e main.o ]]
	sandbox pull one --apply --ignored
	[[ -e main.o ]]
}

@test "an ignored file outlasts --rm until it is pulled, and a dependency folder does not" {
	sandbox run --copy --rm --name none -- sh -c 'mkdir node_modules; touch node_modules/x'
	[[ ! -e $STATE/sandboxes/none/copy ]]
	run -0 sandbox run --copy --rm --name one -- sh -c 'echo results >data.o'
	assert_contains "$output" "sandbox pull one --apply --ignored"
	sandbox pull one --apply
	run -0 sandbox status one
	assert_contains "$output" "such as data.o; see 'sandbox pull one --ignored'"
	sandbox pull one --ignored --patch-out ../work.patch
	grep -q results ../work.patch
	refute_contains "$(sandbox status one)" data.o
}

@test "an edit follows a rename by either side, pull after pull" {
	seq 100 120 >others && git add others && git commit -qm others
	in_copy one 'mkdir new; git mv numbers new/digits; sed -i s/^2$/two/ new/digits; sed -i s/^101$/agent/ others'
	sed -i 's/^19$/nineteen/' numbers
	git mv others renamed && sed -i 's/^119$/user/' renamed
	sandbox pull one --apply
	[[ ! -e numbers && ! -e others ]]
	assert_equal "$(grep -h '[a-z]' new/digits renamed | xargs)" "two nineteen agent user"
	again one 'sed -i s/^110$/later/ others'
	sandbox pull one --apply
	grep -q later renamed
	sandbox undo one --yes && sandbox undo one --yes
	assert_equal "$(grep -h '[a-z]' numbers renamed | xargs)" "nineteen user"
}

@test "a rename conflicts with a deletion, with a new file in its folder, and where it arms an edit" {
	mkdir old && seq 50 60 >old/file
	in_copy one 'mv numbers digits'
	in_copy two 'mv old new'
	in_copy three 'echo harm >>numbers'
	mv numbers .envrc && echo new >old/late
	run -4 sandbox pull three --apply
	rm .envrc
	run -4 sandbox pull one --apply
	run -4 sandbox pull two --apply
	rm old/late
	sandbox pull two --apply
}

@test "tags count as work and come back, but take none of the user's names" {
	git tag mine HEAD~
	in_copy one 'git tag -am release v1; git tag -f mine; git tag main'
	assert_equal "$(unpulled one)" true
	run -0 sandbox pull one --apply
	assert_contains "$output" "tags: main, mine, v1"
	assert_equal "$(git tag | xargs) $(git describe) $(git rev-parse mine)" "mine v1 v1 $(git rev-parse HEAD~)"
	assert_equal "$(git for-each-ref refs/sandbox/one/tags | wc -l) $(unpulled one)" "2 false"
	again one 'git switch -q --detach; git commit -q --allow-empty -m third; git tag v2; git checkout -q -'
	sandbox pull one --branch
	assert_equal "$(git log -1 --format=%s v2)" third
}

@test "eight running copies are pulled one after another, and never into a live sandbox" {
	local n
	for n in 2 4 6 8 10 12 14 16; do
		sandbox create --copy --name "agent$n"
		sandbox exec "agent$n" -- sh -c "sed -i s/^$n\$/done/ numbers; echo $n >main.o; git commit -qam $n"
	done
	sandbox create --name live
	run -1 sandbox pull agent2 --apply
	assert_contains "$output" "live is running"
	sandbox stop --yes live
	for n in 2 4 6 8 10 12 14 16; do
		sandbox pull "agent$n" --apply
	done
	assert_equal "$(grep -c 'done' numbers)" 8
}

@test "a link that takes a folder's place sends no write out of the project" {
	mkdir folder ~/outside
	echo old | tee folder/file ~/outside/file >/dev/null
	ln numbers ~/outside/hard
	in_copy one 'echo new >folder/file'
	in_copy two 'echo 21 >>numbers'
	rm -r folder && ln -s ~/outside folder
	run -4 sandbox pull one --apply
	sandbox pull two --apply
	assert_equal "$(cat ~/outside/file) $(tail -n 1 ~/outside/hard) $(tail -n 1 numbers)" "old 20 21"
}

@test "work that was not brought back outlasts --rm, prune, recreate and --refresh" {
	sandbox run --copy --name idle -- true
	[[ ! -e $STATE/sandboxes/idle ]]
	run -0 sandbox run --copy --rm --name one -- touch new
	assert_contains "$output" "one is kept"
	sandbox run --copy --name stashed -- sh -c 'echo more >>numbers; git stash -q'
	assert_equal "$(sandbox prune --idle 0s --yes -o json | jq -c .spared)" '["one","stashed"]'
	sandbox recreate one --yes
	run -1 sandbox start one --refresh --yes
	assert_contains "$output" "would lose that work"
	assert_contains "$(sandbox list)" " copy "
	assert_contains "$(sandbox status one)" "work that was not brought back"
	run -0 sandbox delete stashed --yes
	assert_contains "$output" "work that was not brought back"

	sandbox pull one --apply
	echo later >later
	sandbox start one --refresh
	sandbox exec one -- test -e later -a -e new
	run -0 sandbox delete one --yes
	refute_contains "$output" holds
}

@test "a pull is advised only for work that it can bring back" {
	mkdir node_modules && echo old >node_modules/a.js
	git add node_modules && git commit -qm dependencies
	run -0 sandbox run --copy --rm --name one -- sh -c 'echo new >node_modules/a.js'
	assert_contains "$output" "one is kept"
	assert_contains "$output" "No pull brings"
	refute_contains "$output" "sandbox pull one"
	run -1 sandbox start one --refresh
	refute_contains "$output" "sandbox pull one"

	terminal_open
	type_line "sandbox run --copy --rm --name two -- sh -c 'echo new >node_modules/a.js; touch new'; echo \"status \$?\""
	await_screen "[S]kip?"
	type_line a
	await_screen "status 0"
	screen_shows "No pull brings"
	run -1 screen_shows "sandbox pull two"
}

@test "a tracked dependency folder that undo or delete would pass over is named" {
	mkdir node_modules vendor && touch node_modules/a.js vendor/autoload.php
	git add . && git commit -qm dependencies
	in_copy one 'echo new | tee node_modules/a.js vendor/autoload.php'
	run -0 sandbox delete one --yes
	assert_contains "$output" "node_modules, which no snapshot covers, and 1 more; see 'sandbox pull one'"
	sandbox run --name live -- rm -r vendor
	run -0 sandbox undo live --yes
	assert_contains "$output" "vendor changed too, and is not put back"
}

@test "the agent's commits outlast the sandbox after an apply" {
	sandbox run --copy --name box --keep -- sh -c 'echo agent >work; git add work; git commit -qm why'
	sandbox pull box --apply
	sandbox delete box --yes
	assert_equal "$(git for-each-ref --format='%(subject)' refs/sandbox/box)" why
	git fsck
}

@test "an apply that was undone after a refresh outlasts prune" {
	sandbox run --copy --name box --keep -- sh -c 'echo agent >work'
	sandbox pull box --apply
	echo user >other
	sandbox start box --refresh
	sandbox stop box
	sandbox undo box --yes
	sandbox prune --yes --idle 0s
	sandbox redo box --yes
	assert_equal "$(cat work)" agent
	sandbox prune --yes --idle 0s
	run -1 sandbox review box
}

@test "at the end of a session, the user chooses where the work goes" {
	terminal_open
	type_line "sandbox run --copy --rm --name one -- sh -c 'echo more >>numbers; touch .envrc'"
	await_screen "[S]kip?"
	type_line a
	await_screen "Bring it back?"
	type_line y
	await_screen "Applied."
	eventually test ! -e "$STATE/sandboxes/one/home"
	[[ -e .envrc && ! -e $STATE/sandboxes/one/copy ]]
	sandbox undo one --yes
	[[ ! -e .envrc ]]

	sandbox create --name live
	type_line "clear; sandbox run --name two -- touch new"
	await_screen "Work on a copy?"
	type_line ""
	await_screen "[S]kip?"
	type_line ""
	await_screen "sandbox pull two --apply"
	[[ ! -e new ]]
}

@test "a pull that is killed, or meets a full disk, is finished by the next command" {
	in_copy one 'sed -i s/^2$/two/ numbers; rm README.md; mkdir a; echo new >a/new'
	sed -i 's/^19$/nineteen/' numbers
	local old new fault n
	old=$(tree_state)
	sandbox helper pull survey <<<'{"sandbox": "one"}' | jq '{offer: .}' >~/request
	sandbox helper pull apply <~/request
	new=$(tree_state)
	for fault in renameat,rename:signal=KILL unlinkat:signal=KILL fsync:signal=KILL write:error=ENOSPC; do
		for ((n = 1; ; n++)); do
			sandbox undo one --yes >/dev/null
			assert_equal "$(tree_state)" "$old"
			run strace -o /dev/null -e "inject=$fault:when=$n" "$BUILD/libexec/sandbox/sbx-pull" apply <~/request
			[[ $(unpulled one) == false ]] || { assert_equal "$(tree_state)" "$old" && sandbox pull one --apply; }
			assert_equal "$(tree_state)" "$new"
			((status)) || break
		done
		((n > 1))
	done
}

@test "random edits on both sides merge as git merges them" {
	python3 "$TESTS/pull_property.py" "${PULL_SEEDS:-12}"
}
