#!/usr/bin/env bats
# The relayed terminal, in tmux.
# shellcheck disable=SC2016 # the typed lines are for other shells

load helpers/common
load helpers/terminal

setup() {
	common_setup
	terminal_open
}

teardown() {
	terminal_close
}

enter_sandbox() {
	type_line 'sandbox run --name box --env "PS1=inside$ " -- bash --norc; echo "status=$?"'
	await_screen $'\ninside$'
}

pane_is() {
	[[ $(term display -p "$1") == "$2" ]]
}

@test "the terminal inside is our own, has the right size, and follows a resize" {
	enter_sandbox
	type_line 'echo "$(tty) $(stty size)"'
	await_screen '/dev/pts/0 50 120'
	term resize-window -x 90 -y 30
	type_line 'until [ "$(stty size)" = "30 90" ]; do sleep 0.05; done; echo resized-$((1 + 1))'
	await_screen resized-2
}

@test "Ctrl-C ends the job inside, and not the sandbox" {
	enter_sandbox
	type_line "sh -c 'echo asleep-\$((1 + 1)); exec sleep 600'"
	await_screen asleep-2
	press C-c
	await_screen '^C'
	type_line 'echo "after=$? in $SANDBOX_NAME"'
	await_screen 'after=130 in box'
}

@test "Ctrl-C that ends the command ends the loop around it" {
	type_line 'for i in 1 2; do sandbox run --rm -- sh -c "echo round-$i; exec sleep 600"; done'
	await_screen round-1
	press C-c
	await_screen 'No files changed'
	await_screen $'\nhost$'
	refute_contains "$(screen)" round-2
}

@test "insert mode does not outlast the program that set it" {
	type_line "sandbox run --rm -- printf '\\033[4h'"
	await_screen 'No files changed'
	assert_equal "$(term display -p '#{insert_flag}')" 0
}

@test "Ctrl-Z gives the shell its terminal back, and fg resumes" {
	type_line 'sandbox run -- sh -c "echo ready-\$((1 + 1)); read -r x; echo got-\$x"'
	await_screen ready-2
	press C-z
	await_screen Stopped
	type_line 'echo "host-$((2 + 2))[$SANDBOX_NAME]"; fg'
	await_screen 'host-4[]'
	eventually sh -c "stty -a -F $(term display -p '#{pane_tty}') | grep -q -- -isig"
	type_line word
	await_screen got-word
}

@test "modes are restored when the command is killed with all of them changed" {
	cat >wreck.sh <<-'END'
		stty raw -echo
		printf '\033[?1049h\033[?25l\033[?1000h'
		head -c 1 >/dev/null
		kill -9 $$
	END
	type_line 'a=$(stty -g); sandbox run -- sh wreck.sh; s=$?; [ "$a" = "$(stty -g)" ] && echo "same-$s"'
	eventually pane_is '#{alternate_on}#{cursor_flag}#{mouse_any_flag}' 101
	press x
	await_screen same-137
	pane_is '#{alternate_on}#{cursor_flag}#{mouse_any_flag}' 010
}

@test "a hang-up ends every process, and the work is still gathered" {
	make_repository
	enter_sandbox
	local sleeper="sleep 600.$$" # other runs of the suite have the same user
	type_line "echo new >file; git add file; git commit -qm second; trap '' HUP; $sleeper"
	eventually pgrep -u "$EUID" -fx "$sleeper"
	terminal_close
	eventually sh -c "! pgrep -u $EUID -fx '$sleeper'"
	eventually sh -c 'git log --oneline | grep -q second'
}

# bats test_tags=promise
@test "a sandbox cannot set the clipboard" {
	term set -g set-clipboard on
	# shellcheck disable=SC2028
	echo 'printf "\033]52;c;cGxhbnRlZA==\a"; echo "sent-$1"' >clip.sh
	type_line 'sandbox run -- sh clip.sh 1; sandbox run -- sh clip.sh 2 </dev/null'
	await_screen sent-2
	assert_equal "$(term list-buffers)" ''

	type_line 'sh clip.sh 3'
	await_screen sent-3
	assert_equal "$(term show-buffer)" planted
}

@test "at the end the user sees the diff, and undoes" {
	echo old >file
	type_line 'sandbox run --name box -- sh -c "echo new >file"; echo "status=$?"'
	await_screen '[K]eep'
	type_line d
	await_screen '+new'
	eventually sh -c "[ \$(tmux -S $BATS_TEST_TMPDIR/tmux capture-pane -p | grep -c K.eep) = 2 ]"
	type_line u
	await_screen status=0
	assert_equal "$(<file)" old
}

@test "Enter keeps the changes, and --rm then leaves nothing" {
	type_line 'sandbox run --rm --name box -- touch file; echo "status=$?"'
	await_screen '[K]eep'
	press Enter
	await_screen status=0
	[[ -e file && ! -e $STATE/sandboxes/box ]]
}

@test "Ctrl-C at the question decides nothing, and undo still works" {
	type_line 'sandbox run --rm --name box -- touch file; echo "status=$?"'
	await_screen '[K]eep'
	press C-c
	await_screen status=130
	[[ -e file ]]
	type_line 'sandbox undo box; echo "undo=$?"'
	await_screen 'Undo? [y/N]'
	type_line y
	await_screen undo=0
	[[ ! -e file ]]
}
