#!/usr/bin/env bats
# What happens in the shared folders while a sandbox runs.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/hooks

setup() {
	common_setup
	make_repository
}

teardown() {
	[[ -z ${server-} ]] || kill "$server"
	stop_sandboxes
}

inside() {
	sandbox exec box -- sh -c "$1"
}

# As an editor does.
save() {
	echo "$2" >"$BATS_TEST_TMPDIR/saved"
	mv "$BATS_TEST_TMPDIR/saved" "$1"
}

reads_as() {
	[[ $(sandbox exec box -- cat "$1") == "$2" ]]
}

has_placeholder() {
	sandbox exec box -- grep -q =sandbox-placeholder- "$1"
}

is_read_only() {
	! inside ": >>'$1'" 2>/dev/null
}

was_said() {
	grep -qF -- "$1" "$STATE/sandboxes/box/events.jsonl" 2>/dev/null
}

watchd() {
	pgrep -P "$(supervisor_of box)" -x sbx-watchd
}

# Returns once all that has happened so far was looked at.
catch_up() {
	local marker=marker$SRANDOM.key
	echo secret >"$marker"
	eventually was_said "$marker"
	rm "$marker"
}

start_box() {
	sandbox create --name box "$@"
	catch_up
}

is_gone() {
	[[ ! -e $1 && ! -L $1 ]]
}

subjects_are() {
	[[ $("${@:2}" | paste -sd ' ') == "$1" ]]
}

commits_here() {
	git log --format=%s
}

commits_inside() {
	inside 'git log --format=%s'
}

# A branch moves while the index is still locked, which would fail the next commit.
arrives_here() {
	eventually subjects_are "$1" commits_here
	eventually is_gone .git/index.lock
}

arrives_inside() {
	eventually subjects_are "$1" commits_inside
	eventually inside 'test ! -e .git/index.lock'
}

# bats test_tags=promise,local
@test "a secret that is saved by rename is hidden again, and is not without the watcher" {
	echo old >.env
	start_box
	kill -STOP "$(watchd)"
	save .env new
	reads_as .env new
	kill -CONT "$(watchd)"
	eventually reads_as .env ''
	eventually was_said '.env is hidden again'
	rm .env
	echo newer >.env
	eventually reads_as .env ''
	is_read_only .env
}

# bats test_tags=promise,local
@test "a new secret is hidden from the agent, diffs and git, and is undone and redone" {
	start_box
	mkdir -p deep/.aws
	echo TOKEN=made-up >deep/.env
	echo made-up >deep/.aws/config
	echo plain >deep/notes
	eventually has_placeholder deep/.env
	eventually reads_as deep/.aws/config ''
	reads_as deep/notes plain
	save deep/.env TOKEN=made-up
	eventually has_placeholder deep/.env
	assert_equal "$(inside 'git add -A && git commit -qm all && git ls-files deep')" deep/notes
	sandbox stop box
	refute_contains "$(sandbox review box --diff)" made-up
	sandbox undo box --yes
	is_gone deep
	sandbox redo box --yes
	assert_equal "$(cat deep/.env deep/.aws/config)" $'TOKEN=made-up\nmade-up'
}

@test "undo takes away the agent's own secrets, and spares the user's edits to older ones" {
	echo old >.env
	start_box
	inside 'echo own >own.key; echo own >other.key'
	eventually was_said "own.key is hidden, being a new secret; if it is the agent's own, 'sandbox unmask box"
	save .env new
	catch_up
	sandbox restart box
	sandbox undo box --yes -- own.key
	is_gone own.key
	sandbox redo box --yes -- own.key
	assert_equal "$(cat own.key)" own
	echo later >other.key
	run -1 sandbox undo box --yes
	assert_contains "$output" 'edited since: other.key'
	sandbox undo box --yes --force
	assert_equal "$(echo *; cat .env)" $'README.md\nnew'
	sandbox redo box --yes
	assert_equal "$(cat own.key other.key)" $'own\nlater'
}

@test "the command that the notice names lifts one mask at once, and for good" {
	mkdir sub && echo mine >sub/own.key
	start_box
	inside 'echo own >own.key; echo other >other.key; ln -s sub/own.key link'
	eventually reads_as own.key ''
	eventually reads_as other.key ''
	run -2 sandbox unmask box link
	run -0 sandbox unmask box own.key
	assert_equal "$output" "own.key is shown to box."
	inside 'sed -i s/own/edited/ own.key && git add -A && git commit -qm key'
	catch_up
	reads_as own.key edited
	reads_as other.key ''
	eventually subjects_are 'key first' commits_here
	inside 'echo again >own.key'
	sandbox restart box
	reads_as own.key again
	reads_as sub/own.key ''
	run -0 sandbox unmask box sub/own.key
	assert_contains "$output" "from its next start"
}

agent() {
	sandbox exec box -- bash "$HOME/bin/hooked" -ec "$1"
}

# announce FILE TEXT: the hook of a tool that is about to write there. TEXT is JSON's.
announce() {
	sandbox exec box -- /run/sandbox/hook call \
		<<<"{\"class\":\"write\",\"tool\":\"Write\",\"paths\":[\"$PWD/$1\"],\"input\":\"$2\"}"
}

@test "what the agent's tools spell out or copy stays usable, until the user saves into it" {
	hooked_setup
	echo KEY= >.env.example
	local token=ghp_q7Zr4Lm9Xw2Tb8Kd5Vn3Hs6Yq7Zr4Lm9Xw2T
	sandbox create hooked --name box
	agent 'tool "cp .env.example .env && echo MORE=own >>.env"
		tool "printf \"a\\nb\\n\" | tee piped.key && mv piped.key moved.key"'
	announce own.key 'one\ntwo\n'
	announce README.md "@@\\n+$token"
	inside "printf 'one\ntwo\n' >own.key; echo $token | tee unnamed >>README.md"
	eventually was_said 'unnamed is hidden'
	catch_up
	reads_as .env $'KEY=\nMORE=own'
	reads_as moved.key $'a\nb'
	reads_as own.key $'one\ntwo'
	reads_as README.md $'hello\n'$token
	echo REAL=mine >>.env
	save own.key mine
	eventually inside '! grep mine .env'
	eventually reads_as own.key ''
}

@test "so does a tool's draft of such a file, if it holds nothing else" {
	hooked_setup
	sandbox create hooked --name box
	announce .env 'OWN=one\n'
	inside 'echo OWN=one >.env.tmp.1'
	save .env.tmp.2 KEY=mine
	eventually was_said '.env.tmp.2 is hidden'
	inside 'mv .env.tmp.1 .env'
	catch_up
	reads_as .env OWN=one
}

@test "a hook that names a file does not keep the user's save to it in sight" {
	hooked_setup
	mkdir config
	echo mine >config/master.key
	sandbox create hooked --name box
	catch_up
	announce .env 'TOKEN=guess'
	echo TOKEN=mine >.env
	eventually has_placeholder .env

	# Nor does one that comes before the mask, or that names a masked file as its source.
	kill -STOP "$(watchd)"
	echo mine >early.key
	announce early.key ''
	kill -CONT "$(watchd)"
	eventually reads_as early.key ''
	agent 'tool "true || cp config/master.key copied.key"'
	echo mine >copied.key
	eventually reads_as copied.key ''
}

@test "a mask that is committed by force is not carried onto the user's branch" {
	start_box
	echo TOKEN=made-up >.env
	eventually was_said '.env is hidden'
	inside 'git add -f .env && git commit -qm blank'
	sandbox stop box
	assert_equal "$(commits_here)" first
	assert_contains "$(sandbox review box)" 'writes over a masked file'
}

@test "nor is a file in the place of the folder that holds a secret" {
	mkdir config
	echo TOKEN=made-up >config/.env
	run -0 sandbox run --keep -- sh -ec 'touch config/other; git add config; git commit -qm beside'
	run -0 sandbox run --keep -- sh -ec 'git rm -q --cached config/other
		git update-index --add --cacheinfo "100644,$(git rev-parse HEAD:README.md),config"
		git commit -qm file'
	assert_contains "$output" 'writes over a masked file'
	assert_equal "$(git log --format=%s | xargs; git ls-files config)" "beside first"
}

@test "the summary names a secret that was saved before the watcher began" {
	mkdir "$HOME/helpers"
	printf '#!/bin/sh\necho made-up >%s/.env\nexec %s\n' "$PWD" "$BUILD/libexec/sandbox/sbx-watchd" \
		>"$HOME/helpers/sbx-watchd"
	chmod +x "$HOME/helpers/sbx-watchd"
	SANDBOX_HELPER_PATH=$HOME/helpers run -0 sandbox run -- \
		timeout 30 sh -c 'until grep -q myapp/.env /proc/mounts; do sleep 0.01; done'
	assert_contains "$output" '.env is hidden'
}

@test "a copy of the example, an empty file, a committed key and an unmasked one stay usable" {
	echo KEY= >.env.example
	git switch -qc other
	echo fixture >test.key
	git add test.key
	git commit -qm fixture
	git switch -q main
	start_box --unmask 'certs/**'
	inside 'cp .env.example .env; : >empty.pem; git switch -q other; mkdir certs; echo own >certs/a.key'
	catch_up
	reads_as .env KEY=
	reads_as test.key fixture
	reads_as certs/a.key own
	inside 'rm empty.pem && git switch -q main'
	echo KEY=made-up >.env
	eventually has_placeholder .env
}

@test "a committed secret that is changed shows its committed content" {
	echo KEY= >.env
	git add .env
	git commit -qm template
	start_box
	reads_as .env KEY=
	save .env KEY=made-up
	eventually reads_as .env KEY=
	assert_equal "$(inside 'git status --short')" ''
}

@test "a key inside a file hides it, but does not keep it from undo" {
	start_box
	inside "echo 'ghp_$(head -c 300 /dev/urandom | tr -dc a-zA-Z0-9 | head -c 36)' >conftest.py"
	eventually reads_as conftest.py ''
	sandbox undo box --yes
	is_gone conftest.py
}

@test "a new file that deny_read names is hidden, in the project and in a grant" {
	mkdir ~/data
	write_config <<<"filesystem: {allow_read: [~/data], deny_read: ['$PWD/notes.txt', '~/**/*.diary']}"
	sandbox create --name box
	mkdir ~/data/new
	for file in notes.txt ~/data/new/{a.diary,plain}; do
		save "$file" words
	done
	eventually reads_as notes.txt ''
	eventually reads_as ~/data/new/a.diary ''
	reads_as ~/data/new/plain words
	catch_up
	inside 'git add -A && ! git ls-files | grep notes'
}

@test "deny_read, the project's policy and a context folder are covered again" {
	mkdir ../library
	echo private | tee notes.txt ../library/.env >/dev/null
	echo 'version: 1' >.sandbox.yaml
	write_config <<<"filesystem: {deny_read: ['$PWD/notes.txt']}"
	start_box --context ../library
	save notes.txt new
	save .sandbox.yaml 'version: 1'
	save ../library/.env new
	save ../library/server.key new
	save ../library/plain new
	eventually reads_as notes.txt ''
	eventually is_read_only .sandbox.yaml
	eventually reads_as ../library/.env ''
	eventually reads_as ../library/server.key ''
	reads_as ../library/plain new
	reads_as .sandbox.yaml 'version: 1'
}

# bats test_tags=promise,local
@test "the host's new socket is hidden, and the sandbox's own is not" {
	local listen='import socket, sys, time; s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen(); time.sleep(600)'
	local connect='import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])'
	start_box
	inside "python3 -c '$listen' own.sock >/dev/null 2>&1 & mkfifo pipe"
	eventually test -S own.sock
	python3 -c "$listen" host.sock 3>&- &
	server=$!
	eventually was_said 'host.sock is hidden'
	eventually python3 -c "$connect" host.sock # the file is there before it listens
	run -1 inside "python3 -c '$connect' host.sock"
	eventually inside "python3 -c '$connect' own.sock"
	inside 'rm own.sock pipe'
}

@test "a new hard link to the outside is read-only, and one within the project is not" {
	echo outside >../outside
	start_box
	inside 'mkdir a b; echo own >a/own; ln a/own b/own'
	ln ../outside linked
	eventually was_said 'linked is protected'
	is_read_only linked
	inside 'echo more >>b/own'
}

# bats test_tags=promise,local
@test "new repositories and bare layouts are quarantined while it runs" {
	git config core.hooksPath hooks
	start_box
	inside 'git init -q /tmp/a && git init -q --bare /tmp/b && mkdir -p node_modules/deep &&
		cp -r /tmp/a /tmp/b node_modules/deep; mkdir -p objects refs hooks; cp /tmp/b/HEAD .; true'
	eventually test ! -e node_modules/deep/a/.git
	eventually is_gone node_modules/deep/b/HEAD
	eventually is_gone HEAD
	eventually is_gone hooks
	eventually was_said 'quarantined the new repository node_modules/deep/b'
	inside 'git -C /tmp/a status'
}

@test "a new repository works inside, is none on the host, and is quarantined at the end" {
	start_box
	inside 'git init -q own && git clone -q . clone && git clone -q . gone'
	eventually test -L own/.git -a -L clone/.git -a -L gone/.git
	inside "cd own && git config core.fsmonitor 'touch $PWD/ran; :' && cd .. && mv own moved && rm -r gone &&
		git -C moved -c core.fsmonitor= commit -q --allow-empty -m nested && git -C clone fsck"
	catch_up
	assert_equal "$(git -C moved rev-parse --show-toplevel)" "$PWD"
	git -C moved status && git status
	sandbox stop box
	git -C moved status
	is_gone ran && is_gone moved/.git && is_gone clone/.git
	assert_contains "$(sandbox undo box --yes)" "moved/.git.quarantined stays: it is a quarantined"
	sandbox redo box --yes
	is_gone moved/.git
	eval "$(sandbox review box | sed -n 's/.*moved.*once you trust them: //p')"
	assert_equal "$(git -C moved log --format=%s)" nested
	git -C moved status
	[[ -e ran ]]
}

@test "a repository that you move in and out again during a run outlasts --rm" {
	git clone -q . ~/mine
	git -C ~/mine commit -q --allow-empty -m unpushed
	sandbox run --rm --yes --name box -- sh -c 'until [ -e finish ]; do sleep 0.02; done' 2>~/said 3>&- &
	local pid=$!
	eventually sandbox exec box -- true
	mv ~/mine .
	eventually test -L mine/.git
	mv mine ~ && touch finish
	wait "$pid"
	assert_contains "$(<~/said)" "left it during the run"
	assert_equal "$(git --git-dir "$STATE"/sandboxes/box/git/stranded/*/* log -1 --format=%s)" unpushed
}

@test "git init works in a project without git" {
	rm -rf .git
	start_box
	inside 'git init -q && git add -A'
	eventually test -L .git
	inside 'git commit -qm own'
	run -128 git status
	sandbox stop box
	[[ -f .git.quarantined/HEAD.quarantined ]] && is_gone .git
}

@test "the sandbox's own worktree works on, unless its .git is made to lead elsewhere" {
	start_box
	inside 'git worktree add -q trees/one'
	catch_up
	assert_equal "$(inside 'git -C trees/one branch --show-current')" one
	run -128 git -C trees/one status
	inside 'echo "gitdir: ../elsewhere" >trees/one/.git'
	eventually is_gone trees/one/.git
}

# bats test_tags=promise,local
@test "commits pass both ways, and undo takes back only the sandbox's" {
	start_box
	git commit -q --allow-empty -m user
	arrives_inside 'user first'
	inside 'echo work >work && git add work && git commit -qm agent'
	eventually subjects_are 'agent user first' commits_here
	sandbox undo box --yes
	subjects_are 'user first' commits_here
	sandbox redo box --yes
	subjects_are 'agent user first' commits_here
}

@test "undo refuses to take back a commit that the user has built on" {
	start_box
	inside 'git commit -q --allow-empty -m agent'
	arrives_here 'agent first'
	git commit -q --allow-empty -m user
	arrives_inside 'user agent first'
	inside 'git commit -q --allow-empty -m again'
	eventually subjects_are 'again user agent first' commits_here
	run -1 sandbox undo box --yes
	subjects_are 'again user agent first' commits_here
	sandbox undo box --yes --keep-refs
	subjects_are 'again user agent first' commits_here
}

@test "a read-only project gets masks too, and a copy is left alone" {
	start_box --workspace read-only
	git init -q mine
	catch_up
	[[ -d mine/.git ]]
	sandbox run --copy --name other -- sh -c 'echo own >own.key; git init -q sub; sleep 0.2; test -s own.key -a -d sub/.git'
}

@test "a watcher that dies is started again, and misses nothing" {
	echo old >.env
	start_box
	local first
	first=$(watchd)
	kill -STOP "$first"
	save .env new
	save new.key new
	kill -KILL "$first"
	eventually reads_as .env ''
	eventually reads_as new.key ''
	eventually watchd
}

@test "a secret that cannot be hidden stops the sandbox" {
	mkdir ~/helpers
	cat >~/helpers/sbx-runtime-native <<-END
		#!/bin/bash
		[[ \$1 != mount || ! -e $HOME/broken ]] && exec "$BUILD/libexec/sandbox/sbx-runtime-native" "\$@"
	END
	chmod +x ~/helpers/*
	SANDBOX_HELPER_PATH=~/helpers start_box
	touch ~/broken
	save new.key new
	eventually flock -n "$STATE/sandboxes/box" true
	assert_contains "$(sandbox status box)" 'a file could not be kept from it'
	run ! inside 'cat new.key'
}

@test "a first process that is killed while a secret is being hidden is named as the cause" {
	mkdir ~/helpers
	cat >~/helpers/sbx-runtime-native <<-END
		#!/bin/bash
		if [[ \$1 == mount && -e $HOME/fatal ]]; then
			pkill -KILL -P \$PPID -x sbx-init
			until read -rt 0 -u 3; do sleep 0.01; done
		fi
		exec "$BUILD/libexec/sandbox/sbx-runtime-native" "\$@"
	END
	chmod +x ~/helpers/*
	SANDBOX_HELPER_PATH=~/helpers start_box
	touch ~/fatal
	save new.key new
	eventually flock -n "$STATE/sandboxes/box" true
	assert_contains "$(sandbox status box)" 'its first process was killed'
}

@test "what an overflow of the queue drops is found by a new walk" {
	mkdir flood
	start_box
	kill -STOP "$(watchd)"
	(cd flood && seq "$(</proc/sys/fs/inotify/max_queued_events)" | head -n 100000 | xargs touch)
	save late.key new
	kill -CONT "$(watchd)"
	eventually reads_as late.key ''
}

@test "past the kernel's limit on watches it says so, and looks for itself" {
	echo old >.env
	mkdir "$HOME/helpers"
	cat >"$HOME/helpers/sbx-watchd" <<-END
		#!/bin/sh
		exec unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_inotify_watches && exec "\$0"' \
			$BUILD/libexec/sandbox/sbx-watchd
	END
	chmod +x "$HOME/helpers/sbx-watchd"
	unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_inotify_watches' || skip '/proc/sys is read-only'
	SANDBOX_HELPER_PATH=$HOME/helpers start_box
	was_said fs.inotify.max_user_watches
	save .env new
	eventually reads_as .env ''
}

@test "what is made while the top folder is closed is seen once it opens, and a touch is no change" {
	local top=$HOME/top other=$HOME/other input
	mkdir "$top" "$other" && touch "$top/old" && mkfifo "$HOME/input"
	"$BUILD/libexec/sandbox/sbx-watchd" <"$HOME/input" >"$HOME/reports" 3>&- &
	server=$!
	exec {input}>"$HOME/input"
	echo "{\"trees\": [\"$top\", \"$other\"], \"urgent\": [\"*\"]}" >&"$input"
	eventually grep -q top/old "$HOME/reports"
	touch "$top" "$other/first"
	eventually grep -q other/first "$HOME/reports"
	assert_equal "$(grep -c top/old "$HOME/reports")" 1
	kill -STOP "$server"
	mkdir -p "$top/new/.git" && chmod 000 "$top" && touch "$other/second"
	kill -CONT "$server"
	eventually grep -q other/second "$HOME/reports"
	chmod 755 "$top"
	eventually grep -q top/new/.git "$HOME/reports"
}

@test "a watcher that fails to open a tree ends, rather than shut itself out of it" {
	local watchd=$BUILD/libexec/sandbox/sbx-watchd request="{\"trees\": [\"$PWD\", \"$PWD/gone\"]}"
	run -1 strace -o /dev/null -P "$PWD" -e inject=openat:error=ENOMEM:when=1 "$watchd" <<<"$request"
	assert_contains "$output" 'Cannot allocate memory'
	run -0 "$watchd" <<<"$request"
}

stays_asleep() {
	local before
	before=$(grep '^voluntary' "/proc/$1/status") || return
	sleep 1.2
	[[ $(grep '^voluntary' "/proc/$1/status") == "$before" ]]
}

@test "the watcher is confined, sleeps while nothing changes, and ends with the sandbox" {
	start_box
	local pid
	pid=$(watchd)
	grep -q '^Seccomp:.2' "/proc/$pid/status"
	eventually stays_asleep "$pid"
	sandbox stop box
	eventually is_gone "/proc/$pid/cwd"
}
