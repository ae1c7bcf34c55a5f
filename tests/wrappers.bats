#!/usr/bin/env bats
# enable, disable and wrap, in the real shells.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts for other shells; bats sets $stderr

load helpers/common
load helpers/admin
load helpers/terminal
load helpers/toy

setup() {
	common_setup
	toy_setup
	RC=$HOME/.bashrc
}

teardown() {
	terminal_close
	stop_sandboxes
}

in_shell() {
	setsid -w "$1" -i -c "$2" 2>"$BATS_TEST_TMPDIR/errors"
}

@test "in bash, zsh and fish the command runs in a sandbox, with its arguments and status" {
	for shell in bash zsh fish; do
		assert_equal "$(in_shell $shell 'toy x')" "host $PROJECT [x]"
		sandbox enable toy --shell $shell
		run -7 in_shell $shell "toy fail 'a b' '' -- '*' --help"
		assert_equal "$output" "inside $PROJECT [fail] [a b] [] [--] [*] [--help]"
		assert_equal "$(in_shell $shell 'SANDBOX_DISABLE=1 toy x')" "host $PROJECT [x]"
	done
	sandbox disable toy-alias
	for shell in bash zsh fish; do
		assert_equal "$(in_shell $shell 'toy x')" "host $PROJECT [x]"
	done
	[[ ! -e $RC && ! -e ~/.zshrc ]]
}

@test "an alias is dropped, whether it comes before the block or after it" {
	mkdir -p ~/.config/fish
	terminal_open
	for pair in bash:.bashrc zsh:.zshrc fish:.config/fish/config.fish; do
		shell=${pair%:*} file=$HOME/${pair#*:}
		echo "alias toy='echo aliased'" >"$file"
		assert_equal "$(in_shell "$shell" 'toy x')" 'aliased x'
		sandbox enable toy --shell "$shell"
		assert_equal "$(in_shell "$shell" 'toy x')" "inside $PROJECT [x]"
		echo "alias toy='echo aliased'; echo $shell is ready" >>"$file"
		type_line "$shell"
		await_screen "$shell is ready"
		# The echo of a second line could land in the middle of what toy prints.
		type_line "toy --version; echo $shell-\$HOME"
		await_screen "$shell-$HOME"
		refute_contains "$(screen)" 'aliased --version'
	done
	assert_equal "$(screen | grep -c 'host / \[--version\]')" 3
}

@test "the user's own prompt command keeps working, and sees the last status" {
	echo "PROMPT_COMMAND='echo status \$?'" >"$RC"
	sandbox enable toy
	run bash -i <<<'(exit 5)'
	assert_contains "$output" 'status 5'
}

@test "enable and disable leave a file byte for byte as it was" {
	toy_define other
	for text in '' 'a=1\n' 'a=1' 'a=1\r\nb=2\r\n' '\xef\xbb\xbfa=1\n\n\n' '# caf\xe9 %s'; do
		printf '%b' "$text" | tee "$RC" >before
		sandbox enable toy
		sandbox enable other
		cmp -n "$(stat -c %s before)" before "$RC"
		assert_equal "$(grep -ac '^# >>> sandbox' "$RC")" 1
		sandbox disable toy
		assert_equal "$(bash -c '. ~/.bashrc; type -t toy other' | tail -2 | xargs)" 'file function'
		sandbox disable other
		cmp before "$RC"
	done
}

@test "a linked file keeps its links and its mode, and enabling twice changes nothing" {
	echo a=1 >~/real
	chmod 640 ~/real
	ln ~/real ~/hard
	ln -s real "$RC"
	sandbox enable toy
	cp ~/real once
	run -0 sandbox enable toy
	assert_contains "$output" 'already wraps'
	cmp once ~/hard
	sandbox disable toy
	[[ -L $RC && $(stat -c %a ~/real) == 640 && $(<~/hard) == a=1 ]]
}

@test "the user's lines stay, in a block that was edited, indented or saved with CRLF" {
	sandbox enable toy
	sed -i -e '2i mine=1' -e '$d' "$RC"
	echo later=1 >>"$RC"
	sed -i '/sandbox/s/.*/  &\r/' "$RC"
	assert_equal "$(in_shell bash 'toy x')" "inside $PROJECT [x]"
	sandbox disable toy
	assert_equal "$(<"$RC")" $'mine=1\nlater=1'
}

@test "commands that race on one file all take effect" {
	local name jobs=()
	for name in a b c d; do
		toy_define $name
		sandbox enable $name &
		jobs+=($!)
	done
	wait "${jobs[@]}"
	assert_equal "$(grep -c '^function [a-d] ' "$RC")" 4
}

@test "a full disk leaves the file as it was" {
	mkdir ~/small
	head -c 4090 /dev/zero | tr '\0' '#' >before
	run -0 unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=4k none ~/small &&
		cp before ~/small/rc && ! sandbox enable toy --rc ~/small/rc && cmp before ~/small/rc'
	assert_contains "$output" 'No space left'
}

@test "a file that cannot be changed is refused and left alone" {
	printf 'a\0=\0' >"$RC"
	run -1 sandbox enable toy
	assert_contains "$output" UTF-16
	echo a=1 >"$RC"
	chmod 444 "$RC"
	run -1 sandbox enable toy
	assert_contains "$output" --rc
	assert_equal "$(<"$RC")" a=1
}

@test "files named by --rc and ZDOTDIR are found again" {
	sandbox enable toy --rc work.fish
	ZDOTDIR=$HOME/zsh sandbox enable toy --shell zsh
	assert_equal "$(fish -c 'source work.fish; toy x')" "inside $PROJECT [x]"
	cd /
	sandbox disable toy --shell bash
	[[ -s ~/zsh/.zshrc ]]
	rm "$CONFIG/harnesses/toy.yaml"
	sandbox disable toy
	[[ ! -e $PROJECT/work.fish && ! -e ~/zsh/.zshrc ]]
}

@test "enable refuses an unknown shell, and an agent that could not run" {
	SHELL=/bin/tcsh run -2 sandbox enable toy
	assert_contains "$output" --shell
	run -2 sandbox enable toy --shell tcsh
	run -2 sandbox enable tyo
	write_config <<<'harness: {allowed: [claude]}'
	run -1 sandbox enable toy
	assert_contains "$output" 'toy is not allowed'
	rm ~/bin/toy
	run -1 sandbox enable toy
	assert_contains "$output" 'not installed'
	[[ ! -e $RC ]]
}

@test "an installation whose path needs quotes works in every shell" {
	local prefix="$HOME/it's a \$prefix"
	mkdir "$prefix"
	cp -a "$BUILD"/{bin,libexec,share} "$prefix"
	for shell in bash zsh fish; do
		"$prefix/bin/sandbox" enable toy --shell $shell
		assert_equal "$(in_shell $shell 'toy login')" 'host / [login]'
	done
}

@test "management commands run on the host, away from the project and its programs" {
	mkdir tools
	printf '#!/bin/sh\necho planted\n' >tools/toy
	chmod +x tools/toy
	PATH=$PROJECT/tools:$PATH
	assert_equal "$(toy)" planted
	assert_equal "$(sandbox wrap toy -- login --now)" 'host / [login] [--now]'
	assert_equal "$(sandbox wrap toy -- --version)" 'host / [--version]'
	sandbox run --keep -- true
	cd
	assert_equal "$(sandbox wrap toy -- --version)" 'host / [--version]'
}

@test "what only looks like a management command runs inside" {
	assert_equal "$(sandbox wrap toy -- --version go)" "inside $PROJECT [--version] [go]"
	assert_equal "$(sandbox wrap toy -- 'login page')" "inside $PROJECT [login page]"
	assert_equal "$(sandbox wrap toy -- fix login)" "inside $PROJECT [fix] [login]"
	cp ~/bin/toy ~/bin/claude
	assert_contains "$(sandbox wrap claude -- mcp list)" inside
	assert_equal "$(sandbox wrap claude -- update)" 'host / [update]'
}

@test "only SANDBOX_DISABLE=1 skips the sandbox, even with a broken configuration" {
	assert_contains "$(SANDBOX_NAME=x SANDBOX_DISABLE=0 sandbox wrap toy -- x)" inside
	write_config <<<'nonsense: 1'
	run -1 sandbox wrap toy -- x
	refute_contains "$output" "$PROJECT [x]"
	assert_equal "$(SANDBOX_DISABLE=1 sandbox wrap toy -- x)" "host $PROJECT [x]"
}

@test "inside a sandbox the agent runs directly" {
	cp ~/bin/toy ~/bin/claude
	sandbox enable claude --rc rc.bash
	run -0 --separate-stderr sandbox run -- bash -c '. ./rc.bash; claude x'
	assert_equal "$output" "inside $PROJECT [x]"
}

@test "an exempt harness runs outside, but a project cannot exempt one" {
	echo 'wrappers: {exempt: [toy]}' >.sandbox.yaml
	assert_contains "$(sandbox wrap toy -- x)" inside
	write_config <<<'wrappers: {exempt: [toy-alias]}'
	assert_equal "$(sandbox wrap toy -- x)" "host $PROJECT [x]"
	assert_contains "$(sandbox run toy -- x)" inside
}

@test "the admin's lock holds against the exemption and SANDBOX_DISABLE" {
	admin_setup
	write_config <<<'wrappers: {exempt: [toy]}'
	write_admin <<<'locked: [pack]'
	assert_contains "$(administered sandbox wrap toy -- x)" host
	assert_contains "$(SANDBOX_DISABLE=1 administered sandbox wrap toy -- x)" host
	write_admin <<<'locked: [wrappers]'
	assert_contains "$(administered sandbox wrap toy -- x)" inside
	SANDBOX_DISABLE=1 run -1 administered sandbox wrap toy -- x
	assert_contains "$output" 'locks wrappers.exempt'
}
