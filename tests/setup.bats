#!/usr/bin/env bats
# setup and teardown.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers/common
load helpers/terminal
load helpers/toy

setup() {
	common_setup
	toy_setup
}

teardown() {
	terminal_close
	stop_sandboxes
}

@test "unasked, setup writes a configuration that changes nothing, and no wrapper" {
	local before
	before=$(sandbox policy show -o json | jq -c '[.. | .value? // empty]')
	run -0 sandbox setup --non-interactive
	assert_contains "$output" 'sandbox run toy'
	[[ -s $CONFIG/config.yaml && ! -e ~/.bashrc ]]
	assert_equal "$(sandbox policy show -o json | jq -c '[.. | .value? // empty]')" "$before"
	sed -i -E 's/^#([a-z]|  )/\1/' "$CONFIG/config.yaml"
	run -0 sandbox policy show
	assert_contains "$output" uploads.example.com
}

@test "setup wraps the chosen agents, and keeps a configuration that is there" {
	toy_define other
	write_config <<<'pack: open'
	sandbox setup --yes --no-wrappers
	[[ ! -e ~/.bashrc ]]
	sandbox setup --harness toy --wrappers
	grep -q 'wraps toy' ~/.bashrc
	run ! grep 'wraps other' ~/.bashrc
	sandbox setup --yes
	grep -q 'wraps other' ~/.bashrc
	assert_equal "$(<"$CONFIG/config.yaml")" 'pack: open'
}

@test "setup refuses bad flags before it changes anything" {
	run -2 sandbox setup --wrappers --no-wrappers
	run -2 sandbox setup --yes --harness tyo
	[[ ! -e $CONFIG/config.yaml ]]
}

@test "setup and teardown ask at a terminal" {
	terminal_open
	type_line 'SHELL=bash sandbox setup --harness toy'
	await_screen 'commented out?'
	type_line n
	await_screen 'always starts in a sandbox?'
	type_line ''
	await_screen Ready.
	[[ -s ~/.bashrc && ! -e $CONFIG/config.yaml ]]
	type_line 'sandbox teardown'
	await_screen 'Remove all this?'
	type_line ''
	await_screen 'nothing was changed'
	[[ -s ~/.bashrc ]]
}

@test "teardown names what would be lost, and removes nothing without consent" {
	sandbox run --keep --name worked -- touch made
	sandbox enable toy
	local before
	before=$(tree_state ~)
	run -0 sandbox teardown --dry-run
	assert_contains "$output" 'sandbox  worked, on ~/myapp'
	assert_contains "$output" 'it holds the only way back'
	assert_contains "$output" 'wrapper  toy, in ~/.bashrc'
	run -2 sandbox teardown
	assert_equal "$(tree_state ~)" "$before"
}

@test "teardown removes sandboxes, wrappers and state, and leaves the user's files" {
	printf 'a=1' >~/extra.zsh
	write_config <<<'pack: open'
	sandbox enable toy --rc ~/extra.zsh
	sandbox run --rm -- touch made
	sandbox create --name running
	local supervisor
	supervisor=$(supervisor_of running)
	kill -0 "$supervisor"
	run -0 sandbox teardown --yes
	assert_contains "$output" 'will be stopped'
	eventually test ! -e "/proc/$supervisor/exe"
	[[ ! -e $STATE && -e made && -s $CONFIG/config.yaml ]]
	cmp ~/extra.zsh <(printf 'a=1')
	run -0 sandbox teardown
	assert_contains "$output" 'nothing to remove'
}

@test "teardown clears a broken installation" {
	sandbox enable toy
	mkdir ~/gone
	(cd ~/gone && sandbox run --keep --name orphan -- touch made)
	sandbox create --name damaged
	rm -r ~/gone "$CONFIG/harnesses"
	echo '{' | tee "$STATE/wrappers.json" "$STATE/sandboxes/damaged/record.json" >"$CONFIG/config.yaml"
	mkdir "$STATE/sandboxes/.no name"
	run -0 sandbox teardown --yes
	assert_contains "$output" 'any work that it holds will be lost'
	[[ ! -e $STATE && ! -s ~/.bashrc ]]
}

@test "teardown keeps the state while a wrapper cannot be removed" {
	echo a=1 >~/extra.bash
	sandbox enable toy --rc ~/extra.bash
	chmod 444 ~/extra.bash
	run -1 sandbox teardown --yes
	chmod 644 ~/extra.bash
	sandbox teardown --yes
	assert_equal "$(<~/extra.bash)" a=1
}

@test "teardown empties a state folder that is a link" {
	mkdir -p ~/disk "${STATE%/*}"
	ln -s ~/disk "$STATE"
	mkdir -p ~/disk/projects/one
	sandbox teardown --yes
	assert_equal "$(ls -A ~/disk)" ''
}
