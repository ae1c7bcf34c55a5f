#!/usr/bin/env bats
# Pasting an image, with real xclip, into a shell: it too turns bracketed paste on.
# shellcheck disable=SC2016 # scripts for the shell inside

load helpers/common
load helpers/clipboard
load helpers/terminal

setup() {
	common_setup
	display_start
	write_config <<<'paste_images: true'
	copy image/png <"$IMAGE"
}

teardown() {
	terminal_close
	display_stop
}

enter() {
	terminal_open
	type_line "sandbox run --name box -- env PS1='box> ' bash --norc"
	await_screen $'\nbox> '
}

# To the shell, Ctrl-V means that the next key is meant as it is. Only a key that is read alone
# can paste, so any arguments are a command that waits until it has been.
assert_key_passes() {
	term send-keys -l 'echo '
	await_screen 'box> echo'
	press C-v
	if (($#)); then "$@"; else sleep 0.2; fi
	press C-a
	await_screen 'echo ^A'
	run -1 compgen -G "$STATE/sandboxes/box/pasted/*"
}

@test "Ctrl-V brings the image in, and nothing else does" {
	enter
	type_line 'xclip -selection clipboard -o -t image/png; touch /run/sandbox/pasted/x; printf "\026"; echo "[$DISPLAY][$(ls /run/sandbox/pasted)]"'
	await_screen '[][]'
	await_screen 'Read-only file system'
	refute_contains "$(screen)" PNG
	term send-keys -l 'clear; sha256sum '
	await_screen 'box> clear; sha256sum' # only at its prompt does the shell take pastes
	press C-v
	await_screen .png
	press Enter
	await_screen "$(sha256sum <"$IMAGE" | cut -d' ' -f1)"
	type_line exit
	eventually test ! -e "$STATE/sandboxes/box/pasted"
}

@test "it is off unless the user turns it on" {
	rm "$CONFIG/config.yaml"
	enter
	assert_key_passes
}

@test "text on the clipboard stays outside" {
	copy UTF8_STRING <<<my-password
	enter
	assert_key_passes
}

title_has() {
	[[ $(term display -p '#{pane_title}') == *"$1"* ]]
}

@test "so does text that is offered as an image, and the user is told" {
	copy UTF8_STRING <<<other
	copy image/png <<<my-password
	enter
	assert_key_passes eventually title_has 'no image was pasted'
}
