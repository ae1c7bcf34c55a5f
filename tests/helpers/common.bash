# Loaded by every suite. Each test gets a home of its own, and starts in an empty project there.
# shellcheck disable=SC2154 # bats sets $output and $stderr

bats_require_minimum_version 1.5.0

# shellcheck disable=SC2034 # for the suites
TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck source=tests/helpers/engine.bash
source "$TESTS/helpers/engine.bash"
# shellcheck source=tests/helpers/landlock.bash
source "$TESTS/helpers/landlock.bash"

common_setup() {
	export HOME=$BATS_TEST_TMPDIR/home
	export PATH=$BUILD/bin:$PATH
	export PROJECT=$HOME/myapp
	export STATE=$HOME/.local/state/sandbox
	export CONFIG=$HOME/.config/sandbox
	mkdir -p "$PROJECT"
	printf '[user]\nname = Test User\nemail = user@example.org\n[init]\ndefaultBranch = main\n' \
		>"$HOME/.gitconfig"
	cd "$PROJECT" || return
	[[ -z ${RUNTIME:-} ]] || runtime_setup
}

setup() {
	common_setup
}

# Makes the current folder a repository with one commit.
make_repository() {
	git init -q
	echo hello >README.md
	git add README.md
	git commit -qm first
}

# Makes stdin the user's config.yaml in one step, since a running sandbox may read it at any time.
write_config() {
	mkdir -p "$CONFIG"
	cat >"$CONFIG.new"
	[[ -z ${RUNTIME_CONFIG:-} ]] || echo "$RUNTIME_CONFIG" >>"$CONFIG.new"
	mv "$CONFIG.new" "$CONFIG/config.yaml"
}

fail() {
	echo "$*" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "'$2' is not in: $1"
}

refute_contains() {
	[[ $1 != *"$2"* ]] || fail "'$2' is in: $1"
}

# Repeats a command until it succeeds, for at most a minute.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "never true: $*" || return
		sleep 0.02
	done
}

# Prints every name, type, mode, link target and content below a folder, .git aside.
tree_state() (
	cd "${1:-.}" || exit
	find . -path ./.git -prune -o -printf '%p %y %m %l\n' | LC_ALL=C sort
	find . -path ./.git -prune -o -type f -exec sha256sum {} + | LC_ALL=C sort
)

# For teardown, in suites that leave sandboxes running.
stop_sandboxes() {
	local entry
	for entry in "$STATE"/sandboxes/*/control; do
		[[ ! -S $entry ]] || sandbox stop --yes "$(basename "${entry%/*}")"
	done
}

# The process that holds a sandbox's lock. The list repeats lines when it grows between two reads.
supervisor_of() {
	awk -v file=":$(stat -c %i "$STATE/sandboxes/$1")\$" '$2 == "FLOCK" && $6 ~ file { print $5; exit }' /proc/locks
}

has_ended() {
	[[ ! $(supervisor_of "$1") ]]
}

# A signal only starts a process's end, and until its lock is free the sandbox counts as running.
kill_supervisor() {
	local supervisor
	supervisor=$(supervisor_of "$1")
	kill -KILL "$supervisor"
	eventually has_lost_lock "$1" "$supervisor"
}

has_lost_lock() {
	[[ $(supervisor_of "$1") != "$2" ]]
}

# Makes ~/bin/git, which is killed when an argument is $1, and is the real one otherwise.
make_doomed_git() {
	mkdir -p ~/bin
	printf '#!/bin/sh\ncase " $* " in *" %s "*) kill -KILL $$; esac; exec %s "$@"\n' \
		"$1" "$(command -v git)" >~/bin/git
	chmod +x ~/bin/git
}
