#!/usr/bin/env bats
# Files that run on opening the folder, undo of only some paths, and undo after disasters.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/terminal

PROTECTED=(.envrc mise.toml .vscode/tasks.json .vscode/settings.json .claude/settings.json
	.claude/settings.local.json .claude/hooks/start.sh .mcp.json .codex/config.toml .cursor/mcp.json
	.gemini/settings.json .devcontainer/devcontainer.json .husky/pre-commit .githooks/pre-push
	.nvim.lua sub/.envrc)

setup() {
	common_setup
	make_repository
}

teardown() {
	terminal_close
	stop_sandboxes
}

write_protected='for path; do mkdir -p "$(dirname "$path")"; echo "$0" >"$path"; done; echo "$0" >plain'

work() {
	sandbox run --name box "${@:2}" -- sh -c "$1"
}

whole_state() {
	tree_state
	git for-each-ref refs/heads refs/tags refs/stash
	git symbolic-ref HEAD
	git ls-files --stage
}

@test "each protected path that was absent is set aside, and comes back on request" {
	run -0 sandbox run --name box --yes -- sh -c "$write_protected" agent "${PROTECTED[@]}"
	assert_contains "$output" 'sandbox redo box --accept-sensitive'
	assert_equal "$(find . -path ./.git -prune -o ! -type d -print | sort | paste -sd ' ')" './README.md ./plain'
	sandbox redo box --accept-sensitive
	assert_equal "$(cat "${PROTECTED[@]}" | uniq)" agent
	assert_equal "$(sandbox review box -o json | jq -c .set_aside)" '[]'
}

@test "each protected path that was present is put back, and undo and redo stay exact" {
	sh -c "$write_protected" user "${PROTECTED[@]}"
	local before after
	before=$(tree_state)
	sandbox run --name box -- sh -c "$write_protected" agent "${PROTECTED[@]}"
	assert_equal "$(cat "${PROTECTED[@]}" | uniq)" user
	after=$(tree_state)
	sandbox undo box --yes
	assert_equal "$(tree_state)" "$before"
	sandbox redo box --yes
	assert_equal "$(tree_state)" "$after"
	sandbox redo box --yes -- .envrc .vscode
	assert_equal "$(cat .envrc .vscode/tasks.json plain)" $'agent\nuser\nagent'
	sandbox redo box --accept-sensitive
	sandbox undo box --yes
	assert_equal "$(tree_state)" "$before"
}

@test "--accept-sensitive leaves them, and a later run does not set them aside" {
	work 'echo agent >.envrc' --accept-sensitive --keep
	sandbox start box
	sandbox exec box -- touch more
	sandbox stop box
	assert_equal "$(cat .envrc)" agent
}

@test "a link in the place of a protected folder is set aside" {
	work 'mkdir x; echo agent >x/tasks.json; ln -s x .vscode'
	[[ ! -L .vscode && -f x/tasks.json ]]
}

@test "what is written through the user's own links is set aside, and a pull asks about it" {
	mkdir -p shared/editor .claude
	echo user | tee shared/environment shared/agent.json >/dev/null
	ln -s shared/environment .envrc
	ln -s shared/editor .vscode
	ln -s ../shared/agent.json .claude/settings.json
	work 'echo agent | tee .envrc .vscode/tasks.json .vscode/notes .claude/settings.json; ln -sf x .envrc'
	assert_equal "$(cat .envrc .claude/settings.json; ls .vscode/)" $'user\nuser\nnotes'
	sandbox run --copy --name other -- sh -c 'echo agent >.vscode/tasks.json'
	run -1 sandbox pull other --apply
	assert_contains "$output" --accept-sensitive
	sandbox redo box --accept-sensitive
	assert_equal "$(cat shared/environment .vscode/tasks.json)" $'agent\nagent'
}

@test "one that is too large for a snapshot loses its name" {
	echo user >.envrc
	work 'mkdir .vscode; truncate -s 101M .envrc .vscode/tasks.json; chmod 555 .vscode'
	assert_equal "$(cat .envrc)" user
	[[ ! -e .vscode/tasks.json ]]
	assert_equal "$(stat -c %s .envrc.aside-* .vscode/tasks.json.aside-* | uniq)" $((101 << 20))
	assert_equal "$(sandbox review box -o json | jq -c .set_aside)" '[]'
	chmod 755 .vscode
}

@test "it does so too on a file system whose rename takes no flags, as on NFS" {
	strace -f -o "$HOME/trace" -e trace=renameat2 -e inject=renameat2:error=EINVAL -P "$PWD" \
		sandbox run -- truncate -s 101M .envrc
	[[ ! -e .envrc ]]
	assert_equal "$(stat -c %s .envrc.aside-*)" $((101 << 20))
}

@test "they are set aside when a detached run ends" {
	sandbox run --name box --detach -- sh -c 'echo agent >.envrc; echo agent >plain'
	eventually sh -c 'sandbox review box -o json | jq -e ".running == false"'
	[[ -e plain && ! -e .envrc ]]
	sandbox redo box --accept-sensitive
	assert_equal "$(cat .envrc)" agent
}

@test "a kill in the middle of setting aside loses nothing" {
	local real=$BUILD/libexec/sandbox/sbx-snapshot moment
	mkdir "$HOME/helpers"
	for moment in : "$real restore"; do
		cat >"$HOME/helpers/sbx-snapshot" <<-END
			#!/bin/sh
			[ "\$1" = restore ] || exec $real "\$@"
			$moment
			kill -KILL \$PPID
		END
		chmod +x "$HOME/helpers/sbx-snapshot"
		echo user >.envrc
		SANDBOX_HELPER_PATH=$HOME/helpers sandbox create --name box
		sandbox exec box -- sh -c 'echo agent >.envrc'
		run sandbox stop box
		sandbox review box
		assert_equal "$(cat .envrc)" user
		sandbox redo box --accept-sensitive
		assert_equal "$(cat .envrc)" agent
		sandbox delete box --yes
	done
}

@test "content from an earlier commit stays, and the run's own commit vouches for nothing" {
	echo old >.envrc
	git add .envrc
	git commit -qm old
	echo new >.envrc
	git commit -qam new
	work 'git checkout -q HEAD~ .envrc; cp .envrc .mcp.json; echo agent >.nvim.lua; git add .; git commit -qm agent'
	assert_equal "$(cat .envrc)" old
	[[ ! -e .mcp.json && ! -e .nvim.lua ]]
}

@test "they are called out while it runs, and set aside after a kill" {
	sandbox create --name box
	sandbox exec box -- sh -c 'mkdir .vscode; echo agent >.vscode/tasks.json'
	eventually grep -qs '.vscode/tasks.json has changed' "$STATE/sandboxes/box/events.jsonl"
	kill_supervisor box
	[[ -e .vscode/tasks.json ]]
	sandbox start box
	[[ ! -e .vscode/tasks.json ]]
	assert_contains "$(sandbox review box)" 'sandbox redo box --accept-sensitive'
}

@test "on a terminal they are a question of their own, and what undo cannot cover is named first" {
	mkdir -p node_modules/a
	touch node_modules/a/index.js
	terminal_open
	type_line "sandbox run --name box -- sh -c 'echo agent >.envrc'"
	await_screen '[K]eep'
	await_screen 'no undo  node_modules'
	press Enter
	await_screen 'set aside, too?'
	[[ ! -e .envrc ]]
	type_line y
	eventually test -e .envrc
}

@test "without a terminal too, what undo cannot cover is named before the command runs" {
	run -0 sandbox run -- echo ran
	[[ $output == ran ]]
	mkdir -p node_modules/a
	run -0 sandbox run -- echo ran
	[[ $output == $'sandbox: no undo for node_modules\nran' ]]
}

@test "undo takes back only the paths that are named, and the rest later" {
	mkdir src
	echo user | tee src/a src/b >/dev/null
	local before after
	before=$(whole_state)
	work 'echo agent | tee src/a src/b src/new README.md; git commit -qam agent'
	after=$(whole_state)
	(cd src && sandbox undo box --yes -- ./a ../src/new)
	assert_equal "$(cat src/* README.md; git log -1 --format=%s)" $'user\nagent\nagent\nagent'
	sandbox redo box --yes
	assert_equal "$(whole_state)" "$after"
	sandbox undo box --preview -- src/
	assert_equal "$(whole_state)" "$after"
	sandbox undo box --yes -- src/
	assert_equal "$(cat src/* README.md)" $'user\nuser\nagent'
	sandbox undo box --yes
	assert_equal "$(whole_state)" "$before"
}

@test "undo of a path spares later edits, and refuses what is not in the project" {
	work 'echo agent >README.md'
	echo later >README.md
	run -1 sandbox undo box --yes -- README.md
	assert_contains "$output" 'edited since: README.md'
	sandbox undo box --yes --force -- README.md
	assert_equal "$(cat README.md)" hello
	sandbox redo box --yes -- README.md
	assert_equal "$(cat README.md)" later
	run -2 sandbox undo box --yes -- ../elsewhere
	run -0 sandbox undo box --yes -- untouched
	assert_contains "$output" 'nothing to undo'
}

@test "redo gives back a file that made way for the undo of a path below it" {
	mkdir -p src/deep
	echo user >src/deep/file
	work 'rm -r src; echo agent >src'
	sandbox undo box --yes -- src/deep/file
	assert_equal "$(cat src/deep/file)" user
	sandbox redo box --yes
	assert_equal "$(cat src)" agent
}

@test "over several stints, the preview shows all, and a conflict in any changes nothing" {
	work 'echo first | tee old both' --keep
	echo user >between
	sandbox start box
	sandbox exec box -- sh -c 'echo second | tee new both'
	sandbox stop box
	run -0 sandbox undo box --preview
	assert_contains "$output" 'D old'
	assert_contains "$output" 'D new'
	echo mine >old
	local before
	before=$(tree_state)
	run -1 sandbox undo box --yes
	assert_equal "$(grep 'edited since' <<<"$output")" '  edited since: old'
	run -1 sandbox undo box --yes -- old new
	assert_equal "$(tree_state)" "$before"
	sandbox undo box --yes --force
	echo mine >new
	run -1 sandbox redo box --yes
	assert_equal "$(echo *)" 'README.md between new'
}

@test "that holds for a dependency folder that the first stint made, and the second left out" {
	work 'mkdir -p app/node_modules; echo first >app/node_modules/a.js' --keep
	echo user >between
	sandbox start box
	sandbox exec box -- touch app/new
	sandbox stop box
	run -0 sandbox undo box --preview
	assert_contains "$output" 'D app/node_modules/a.js'
	refute_contains "$output" 'not put back'
	echo mine >app/node_modules/a.js
	local before
	before=$(tree_state)
	run -1 sandbox undo box --yes
	assert_contains "$output" 'edited since: app/node_modules/a.js'
	assert_equal "$(tree_state)" "$before"
}

@test "undo --restart leaves the sandbox running on the restored project" {
	sandbox create --name box
	sandbox exec box -- sh -c 'echo agent >README.md; echo kept >~/file'
	sandbox undo box --yes --restart
	assert_equal "$(sandbox exec box -- sh -c 'cat README.md ~/file')" $'hello\nkept'
}

@test "undone work outlasts a start, comes back newest first, and is not pruned" {
	local before first
	before=$(whole_state)
	work 'echo first >README.md; git commit -qam first; echo first >loose' --keep
	first=$(whole_state)
	sandbox undo box --yes --restart
	sandbox exec box -- sh -c 'echo second >other'
	sandbox undo box --yes --restart
	sandbox stop box
	sleep 1
	sandbox prune --yes --idle 1s
	sandbox redo box --preview
	assert_equal "$(whole_state)" "$before"
	sandbox redo box --yes
	assert_equal "$(echo *)" 'README.md other'
	sandbox redo box --yes
	assert_equal "$(whole_state | grep -v other)" "$first"
	sandbox undo box --yes
	assert_equal "$(whole_state)" "$before"
}

@test "a folder that the run closed is undone after it was opened, but not after other changes" {
	mkdir src
	local before
	before=$(tree_state)
	work 'echo agent >src/new; chmod 000 src .'
	chmod u+rwx "$PROJECT"
	chmod 711 src
	run -1 sandbox undo box --yes
	assert_equal "$(grep 'edited since' <<<"$output")" '  edited since: src'
	chmod 500 src
	sandbox undo box --yes
	assert_equal "$(tree_state)" "$before"
}

# bats test_tags=promise,local
@test "undo gives back the tree and the repository after each disaster" {
	mkdir -p src/empty
	printf 'build/\n.env\n' >.gitignore
	echo code >src/main.c
	git add . && git commit -qm second && git tag v1 && git branch side
	echo stashed >>README.md && git stash -q
	mkdir build && echo built >build/out && echo staged >staged && git add staged
	echo TOKEN=made-up >.env
	local before disaster number=0
	before=$(whole_state)
	for disaster in \
		'rm -rf ./* .gitignore' \
		'rm -rf .git/*; echo x >README.md' \
		'git clean -xdf; git reset --hard' \
		'git reset --hard HEAD~ && git commit --amend -m other && git tag -d v1 && git branch -D side &&
		 git stash clear && git reflog expire --expire=now --all && git gc --prune=now' \
		'rm -r README.md src staged && mkdir README.md && touch README.md/x && ln -s /etc src && ln -s x staged' \
		'chmod 000 README.md src/main.c src/empty src build'; do
		run sandbox run --name "box$((++number))" -- sh -c "$disaster"
		[[ $(whole_state 2>&1) != "$before" ]] || fail "no harm was done by: $disaster"
		sandbox undo "box$number" --yes
		assert_equal "$(whole_state)" "$before"
		git fsck --no-dangling
	done
}
