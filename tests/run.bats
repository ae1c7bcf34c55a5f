#!/usr/bin/env bats
# sandbox run without a terminal.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr
# shellcheck disable=SC2030,SC2031,SC2094 # each test is a subshell; cmp only reads

load helpers/common
load helpers/admin
load helpers/git
load helpers/runner

sandbox_count() {
	find "$STATE/sandboxes" -mindepth 1 -maxdepth 1 | wc -l
}

descendants() {
	local child
	for child in $(pgrep -P "$1"); do
		echo "$child"
		descendants "$child"
	done
}

all_gone() {
	! ps -o stat= -p "$1" | grep -qv Z
}

# bats test_tags=promise
@test "binary input and output pass unchanged, and stderr stays apart" {
	head -c 5000000 /dev/urandom >"$HOME/input"
	sandbox run -- sh -c 'cat; echo oops >&2' <"$HOME/input" 2>"$HOME/err" | cmp - "$HOME/input"
	assert_equal "$(without_landlock_warning <"$HOME/err")" oops
}

@test "arguments arrive as they were given" {
	run -0 sandbox run -- printf '[%s]' '' 'a b' $'\xff\n' '%41' -- --name
	assert_equal "$output" $'[][a b][\xff\n][%41][--][--name]'
}

@test "the exit status is the command's" {
	run -7 sandbox run -- sh -c 'exit 7'
	run -139 sandbox run -- sh -c 'kill -SEGV $$'
	run -127 sandbox run -- no-such-program
	assert_contains "$output" no-such-program
	touch plain
	run -126 sandbox run -- ./plain
}

@test "a reader that leaves early ends the command" {
	run -0 bash -c 'sandbox run -- yes | head -n 1; echo "${PIPESTATUS[0]}"'
	assert_equal "$output" $'y\n141'
}

@test "output that cannot be written is an error" {
	run -1 sh -c 'sandbox run --keep --name box -- sh -c "touch ~/work; echo lost" >/dev/full'
	assert_contains "$output" 'No space left'
	[[ -e $STATE/sandboxes/box/home/work ]]
}

@test "a reader that does not read cannot keep SIGTERM from ending the run" {
	mkfifo ~/unread
	exec 5<>~/unread
	sandbox run -- sh -c 'head -c 100000 /dev/zero; touch written' >~/unread 2>/dev/null 3>&- &
	runner=$!
	eventually test -e written
	kill "$runner"
	eventually all_gone "$runner"
	finish_runner
	((status > 128))
}

@test "an interrupt ends the script that started the run" {
	run -0 python3 - <<-'END'
		import os, signal, subprocess
		signal.signal(signal.SIGINT, signal.default_int_handler)
		line = "sandbox run -- sh -c 'echo ready; exec sleep 600'; echo went on"
		script = subprocess.Popen(["bash", "-c", line], stdout=subprocess.PIPE, start_new_session=True)
		script.stdout.readline()
		os.killpg(script.pid, signal.SIGINT)
		print(script.stdout.read(), script.wait())
	END
	assert_equal "$output" "b'' -2"
}

@test "inside a sandbox, run simply runs, but takes no flag that it cannot enforce" {
	write_config <<<"filesystem: {allow_read: ['$BUILD']}"
	run -0 sandbox run --name box -- "$BUILD/bin/sandbox" run -- printenv SANDBOX_NAME
	assert_equal "$output" box
	run -2 sandbox run -- "$BUILD/bin/sandbox" run --pack strict -- true
	assert_contains "$output" '--pack cannot be applied'
}

@test "without HOME, the home folder is the account's" {
	admin_setup
	echo "root:x:0:0::$HOME:/bin/sh" >"$ADMIN/../passwd"
	write_config <<<'profile: open'
	run -0 administered env -u HOME sandbox policy show -o json
	assert_equal "$(jq -r .policy.network.mode <<<"$output")" open
}

@test "a run without a snapshot does not take the undo from the one before" {
	sandbox run --name box -- touch first
	sandbox run --name box --no-snapshot -- touch second
	run -0 sandbox undo box --yes
	assert_contains "$output" 'took no snapshot'
	assert_equal "$(ls)" second
}

@test "a run that changes nothing says nothing and leaves nothing" {
	make_repository
	before=$(find . -printf '%p %T@\n')
	run -0 sandbox run -- true
	assert_equal "$output" ''
	assert_equal "$(find . -printf '%p %T@\n')" "$before"
	assert_equal "$(sandbox_count)" 0
}

@test "the environment is built, not inherited" {
	run -0 env CANARY=host sandbox run --name box --env MODE=test -- env
	refute_contains "$output" CANARY
	assert_contains "$output" MODE=test
	assert_contains "$output" SANDBOX_NAME=box
	assert_contains "$output" "HOME=$HOME"
}

# bats test_tags=promise
@test "a credential is a placeholder inside, under any name" {
	echo 'env: {pass: [ALIAS]}' | write_config
	export TOKEN=real-value-1234 ALIAS=https://real-value-1234@example.org
	run -0 sandbox run -- env
	assert_contains "$output" real-value
	run -0 sandbox run --keep --credential TOKEN=api.example.org -- env
	refute_contains "$output" real-value
	assert_contains "$output" TOKEN=sandbox-placeholder-
	run -1 grep -r real-value "$STATE"
}

@test "a credential that the user's shell put into an argument is a placeholder too" {
	export TOKEN=real-value-1234
	run -0 sandbox run -- echo "Bearer $TOKEN"
	assert_contains "$output" real-value
	run -0 sandbox run --credential TOKEN=api.example.org -- echo "Bearer $TOKEN"
	assert_contains "$output" 'Bearer sandbox-placeholder-'
	mkdir -p "$CONFIG/harnesses"
	echo '{version: 1, name: toy, title: Toy, command: echo}' >"$CONFIG/harnesses/toy.yaml"
	sandbox create toy --name box --credential TOKEN=api.example.org -- --token "$TOKEN" 3>&-
	run -0 sandbox exec box -- echo "$TOKEN"
	sandbox stop box
	assert_contains "$output" sandbox-placeholder-
	run -1 grep -r real-value "$STATE"
}

@test "a credential that is not set is named" {
	run -1 sandbox run --credential ABSENT=api.example.org -- true
	assert_contains "$output" 'export ABSENT'
}

@test "--keep keeps the sandbox and its name" {
	sandbox run --keep --name box -- true
	run -1 sandbox run --name box -- true
	assert_contains "$output" 'a sandbox called box already'
	sandbox review box
}

@test "a script can use one name again and again, and undo covers every run" {
	sandbox run --name box -- touch first
	sandbox run --name box -- touch second
	sandbox undo box --yes
	assert_equal "$(ls)" ''
}

@test "--yes accepts no changes that the summary failed to show" {
	sandbox run --yes --name shown -- touch first
	run -1 sandbox undo shown --yes
	mkdir ~/helpers
	export SANDBOX_HELPER_PATH=$HOME/helpers
	install -m 755 /dev/stdin ~/helpers/sbx-review <<<$'#!/bin/sh\nexit 1'
	sandbox run --yes --name failed -- touch second
	sandbox undo failed --yes
	install -m 755 /dev/stdin ~/helpers/sbx-review <<<$'#!/bin/sh\nexit 130'
	run -130 sandbox run --yes --name interrupted -- touch third
	sandbox undo interrupted --yes
	assert_equal "$(ls)" first
}

@test "a replaced stage that answers and then fails has failed" {
	mkdir ~/helpers
	export SANDBOX_HELPER_PATH=$HOME/helpers
	install -m 755 /dev/stdin ~/helpers/sbx-snapshot <<-END
		#!/bin/sh
		$BUILD/libexec/sandbox/sbx-snapshot "\$@"
		exit \$STATUS
	END
	STATUS=0 sandbox run -- true
	STATUS=3 run ! sandbox run -- true
	assert_contains "$output" 'sbx-snapshot ended with status 3'
}

@test "bad usage names the fix" {
	run -2 sandbox run
	assert_contains "$output" 'sandbox run claude'
	run -2 sandbox run --keep --rm -- true
	run -2 sandbox run --name 'My Box' -- true
	assert_contains "$output" lowercase
	run -2 sandbox run --nmae x -- true
	assert_contains "$output" 'did you mean --name?'
	run -2 sandbox run cluade --prompt hi
	assert_contains "$output" 'did you mean claude?'
	run -2 sandbox run claude
	assert_contains "$output" --prompt
}

@test "an agent that is missing gets its install command" {
	! command -v codex || skip 'Codex is installed system-wide'
	run -1 sandbox run codex --prompt hi
	assert_contains "$output" 'npm install -g @openai/codex'
}

@test "a harness is a YAML file, and --safe drops what skips its prompts" {
	mkdir -p "$CONFIG/harnesses"
	cat >"$CONFIG/harnesses/toy.yaml" <<-'END'
		version: 1
		name: toy
		title: Toy
		command: echo
		args: {yolo: [--yolo], unsafe: [--yolo, --ask never], headless: [task]}
	END
	run -0 --separate-stderr sandbox run toy --prompt hi -- --ask never
	assert_equal "$output" '--yolo task --ask never hi'
	run -0 --separate-stderr sandbox run toy --safe --prompt hi -- --ask never --ask=never --yolo --ask always
	assert_equal "$output" 'task --ask always hi'
	assert_contains "$stderr" 'dropped --yolo'
}

# bats test_tags=promise,local
@test "--context is readable but not writable, and its secrets are hidden" {
	mkdir "$HOME/library"
	echo shared >"$HOME/library/code"
	echo KEY=canary >"$HOME/library/.env"
	run -1 sandbox run -- cat "$HOME/library/code"
	run -2 sandbox run --context ../library -- sh -c 'cd ../library; cat code .env; echo >code'
	assert_contains "$output" shared
	assert_contains "$output" 'Read-only file system'
	refute_contains "$output" canary
}

@test "--context hides the settings of its submodules and worktrees too" {
	git init -q ../module
	git -C ../module commit -q --allow-empty -m first
	git init -q ../library
	git -C ../library -c protocol.file.allow=always submodule -q add ../module deps/module
	git -C ../library/deps/module remote set-url origin https://canary@example.org/module
	git -C ../library config --file .git/config.worktree http.extraHeader canary
	run -0 sandbox run --context ../library -- sh -c 'grep -r canary ..; git -C ../library/deps/module log'
	refute_contains "$output" canary
	assert_equal "$(grep -rl canary ../library | wc -l)" 2
}

@test "--context around the project leaves it its own git settings" {
	make_repository
	git remote add origin https://canary@example.org/myapp
	mkdir package
	run -0 sandbox run --repo package --context . -- git remote get-url origin
	assert_equal "$output" https://example.org/myapp
}

@test "--context does not follow a link that a sandbox planted" {
	mkdir "$HOME/private"
	echo canary >"$HOME/private/diary"
	sandbox run --yes -- ln -s ../private data
	run ! sandbox run --context data -- cat "$HOME/private/diary"
	refute_contains "$output" canary
	run -0 sandbox run --context ../private -- cat "$HOME/private/diary"
}

@test "a setuid file in the project is read-only" {
	touch plain special
	chmod 4755 special
	run -2 sandbox run -- sh -c 'echo >plain && echo >special'
	assert_contains "$output" 'special: Read-only file system'
}

@test "SIGTERM reaches the command, and the session still ends properly" {
	start_waiting 'touch file'
	kill "$runner"
	finish_runner
	assert_equal "$status" 143
	assert_contains "$(<"$HOME/err")" '1 file changed'
}

# bats test_tags=promise,local
@test "SIGKILL of the command line leaves no process, and the work is gathered" {
	start_waiting 'touch file; (setsid sleep 601 &)'
	processes=$(descendants "$runner" | paste -sd,)
	run ! all_gone "$processes"
	kill -9 "$runner"
	eventually all_gone "$processes"
	sandbox undo box --yes
	[[ ! -e file ]]
}

# bats test_tags=promise,local
@test "SIGKILL of everything leaves no process or file, and loses no commit" {
	make_repository
	before=$(tree_state)
	start_waiting 'git commit -q --allow-empty -m inside'
	processes=$(descendants "$runner" | paste -sd,)
	kill -9 "$runner" "$(pgrep -P "$runner" sbx-supervise)"
	eventually all_gone "$processes"
	eventually has_ended box # a child that is not in the list holds the lock until its exec
	assert_equal "$(tree_state)" "$before"
	sandbox run -- true
	assert_equal "$(git log -1 --format=%s)" inside
}

@test "when the supervisor is killed, the run says so and gathers the work itself" {
	start_waiting 'touch file'
	kill -9 "$(pgrep -P "$runner" sbx-supervise)"
	finish_runner
	assert_equal "$status" 137
	assert_contains "$(<"$HOME/err")" 'supervisor was killed'
	assert_contains "$(<"$HOME/err")" '1 file changed'
}

@test "a stop on a full disk is not taken for a kill, nor a later kill for a full disk" {
	cat >~/script <<-'END'
		mount -t tmpfs -o size=4m,mode=700 none "$STATE"
		sandbox create --name box
		sandbox exec box -- sh -c 'echo work >file'
		cat /dev/zero >"$STATE/filler" || sandbox stop box || rm "$STATE/filler"
		sandbox status box >~/full
		sandbox review box >~/review
		sandbox start box
		pkill -KILL --ns $$ --nslist mnt -x sbx-supervise
		flock "$STATE/sandboxes/box" true
		sandbox status box >~/killed
	END
	mkdir -p "$STATE"
	STATE=$STATE unshare -cm --keep-caps bash -e ~/script 3>&-
	grep -E 'its supervisor failed: .*(No space left|more than is free)' ~/full
	assert_contains "$(<~/review)" '1 file changed'
	assert_contains "$(<~/killed)" 'its supervisor was killed'
}

@test "the user's repositories stay the user's when the folders above them are closed" {
	make_repository
	git init -q library
	run -0 sandbox run -- sh -c 'git commit -q --allow-empty -m inside; chmod 644 library .'
	refute_contains "$output" quarantined
	chmod 755 "$PROJECT" "$PROJECT/library"
	[[ -d library/.git ]]
	assert_equal "$(git log -1 --format=%s)" inside
}

@test "one folder has one running sandbox, nested folders included" {
	mkdir below ../beside
	start_waiting true
	run -1 env -C below sandbox run -- true
	assert_contains "$output" 'box is running in a folder above this one'
	assert_contains "$output" "'sandbox connect box', or end it with 'sandbox stop box'"
	env -C ../beside sandbox run -- true
	kill "$runner"
	finish_runner
	env -C below sandbox run -- true
}

# bats test_tags=promise,local
@test "a program in the project never runs on the host" {
	make_repository
	mkdir -p node_modules/.bin
	for program in git sbx-snapshot; do
		printf '#!/bin/sh\ntouch %s/ran\n' "$HOME" >node_modules/.bin/$program
		chmod +x node_modules/.bin/$program
	done
	export PATH=$PWD/node_modules/.bin:$PATH SANDBOX_HELPER_PATH=$PWD/node_modules/.bin
	sandbox run --name box -- /usr/bin/git commit -q --allow-empty -m inside
	sandbox undo box --yes
	[[ ! -e $HOME/ran ]]
	git status
	[[ -e $HOME/ran ]]
}
