# For the suites of sbx-gitdir.

# Runs a shell script in a sandbox, stopping at its first failure.
inside() {
	sandbox run --yes "${@:2}" -- sh -ec "$1"
}

# The same in the sandbox "box", which stays.
in_box() {
	inside "$1" --name box --keep
}

# Runs a command with a watcher that reports nothing, so that only the end of a run acts on its work.
unwatched() {
	local -x SANDBOX_HELPER_PATH=$BATS_TEST_TMPDIR/deaf
	mkdir -p "$SANDBOX_HELPER_PATH"
	printf '#!/bin/sh\ncat >/dev/null\n' >"$SANDBOX_HELPER_PATH/sbx-watchd"
	chmod +x "$SANDBOX_HELPER_PATH/sbx-watchd"
	"$@"
}

# Runs the script $1 inside and, while the sandbox waits, $2 on the host; then $3 inside. The two
# sides stay apart until the end, or until $2 syncs them.
side_by_side() {
	local line
	coproc AGENT { unwatched in_box "$1; echo ready; read -r go; ${3:-}" 2>"$BATS_TEST_TMPDIR/notices"; }
	# shellcheck disable=SC2153 # coproc sets it
	local pid=$AGENT_PID
	read -r line <&"${AGENT[0]}"
	assert_equal "$line" ready
	sh -ec "$2"
	echo >&"${AGENT[1]}"
	wait "$pid"
	cat "$BATS_TEST_TMPDIR/notices"
}

# A script that commits a new file: `inside "$(commit_of a)"`.
commit_of() {
	echo "echo $1 >$1; git add $1; git commit -qm $1"
}

commit() {
	sh -ec "$(commit_of "$1")"
}

subjects() {
	git log --format=%s "$@" | paste -sd ' '
}

assert_clean() {
	assert_equal "$(git status --porcelain)" ""
	git fsck --no-dangling
}

# Prints HEAD, the user's refs, the stash, the index and branch tracking.
git_state() {
	git symbolic-ref -q HEAD || git rev-parse HEAD
	git for-each-ref | grep -v refs/sandbox/ || true
	git stash list --format='%H %gs'
	git ls-files --stage -t
	git config --get-regexp '^branch\.' | sort
}

# Makes the project a clone of a repository that has the branches main and topic.
make_clone() {
	(
		mkdir "$HOME/origin" && cd "$HOME/origin" && make_repository
		mkdir docs && echo guide >docs/guide && git add docs && commit second
		git switch -qc topic && commit topical && git switch -q main
		git config uploadpack.allowFilter true
	)
	git clone -q "$@" "file://$HOME/origin" .
}

# Commits the file "vault" through a required filter, which stands in for git-crypt.
make_vault() {
	git config filter.rot.clean 'tr a-z n-za-m'
	git config filter.rot.smudge 'tr a-z n-za-m'
	git config filter.rot.required true
	echo 'vault* filter=rot' >.gitattributes
	echo old >vault
	touch -d '1 minute ago' vault
	git add .gitattributes vault && git commit -qm vault
}

# Writes an executable that leaves the file $HOME/ran behind.
make_marker() {
	mkdir -p "$(dirname "$1")"
	printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" >"$1"
	chmod +x "$1"
}

# Runs a script after `prepare` with no sandbox, so that it can rename any folder.
# Its git works in the one private directory; $2 adds members to the request.
unconfined() {
	local private
	private=$(gitdir prepare "${2:-}" | grep -o "$HOME/folder/[0-9a-f]*/git" | sort -u)
	find "$PWD" -path '*/.git/objects' >"$private/objects/info/alternates"
	GIT_DIR=$private sh -ec "$1"
}

# Calls a verb of the stage itself; $2 adds members to the request.
gitdir() {
	sandbox helper gitdir "$1" <<<"{\"project\": \"$PWD\", \"sandbox\": \"box\",
		\"folder\": \"$HOME/folder\", \"cache\": \"$HOME/cache\" ${2:+, $2}}"
}

# A script for the host that brings the running sandbox "box" and the project in step.
sync_box() {
	cat <<-END
		folder=\$(dirname \$(find $STATE -name session.json))
		echo '{"project": "$PWD", "sandbox": "box", "cache": "$HOME/cache", "folder": "'\$folder'"}' |
			sandbox helper gitdir sync
	END
}
