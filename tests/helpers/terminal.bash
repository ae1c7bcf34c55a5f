# A real terminal for one test: tmux, on a socket of its own, running an interactive bash.

term() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# Any arguments are a command that wraps the shell.
terminal_open() {
	term -u -f /dev/null new-session -d -x 120 -y 50 -c "$PWD" \
		"$@" env PS1='host$ ' bash --norc --noprofile 3>&-
	await_screen 'host$'
}

session_is_empty() {
	! pgrep --session "$1" --runstates D,R,S,T >/dev/null
}

# It waits for the hang-up to end what ran there, which would still write while the test is removed.
terminal_close() {
	local shell
	shell=$(term display -p '#{pane_pid}' 2>/dev/null) || return 0
	term kill-server 2>/dev/null || true
	[[ -z $shell ]] || eventually session_is_empty "$shell"
}

screen() {
	term capture-pane -p -J -S -200
}

screen_shows() {
	[[ $(screen) == *"$1"* ]]
}

await_screen() {
	eventually screen_shows "$1" || fail "the screen was: $(screen)"
}

type_line() {
	term send-keys -l -- "$1"
	term send-keys Enter
}

press() {
	term send-keys "$@"
}
