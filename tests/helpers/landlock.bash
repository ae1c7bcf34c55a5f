# On a kernel without Landlock, each start warns of that. `run` then leaves the warning out.
# shellcheck disable=SC2034,SC2154 # bats has these variables

has_landlock() {
	((LANDLOCK_ABI >= 2))
}

need_landlock() {
	has_landlock || skip "this kernel has no Landlock"
}

without_landlock_warning() {
	sed '/^sandbox: warning: the second wall around files is missing/d'
}

if ! has_landlock && [[ ! $(declare -F unfiltered_run) ]]; then
	eval "unfiltered_$(declare -f run)"
	# shellcheck disable=SC2317 # the suites call it
	run() {
		unfiltered_run "$@" || return
		output=$(without_landlock_warning <<<"$output")
		stderr=$(without_landlock_warning <<<"${stderr:-}")
		mapfile -t lines < <(grep -a . <<<"$output")
	}
fi
