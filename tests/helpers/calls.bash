# For suites that try single system calls against a filter.
# shellcheck disable=SC2154 # bats sets $output

# refused_by RUNNER ERRNO NAME...: each call of try-call's gets that answer there, and not without.
refused_by() {
	local expected
	expected=$(printf "%s $2\n" "${@:3}")
	run -0 --separate-stderr "$1" "${@:3}"
	assert_equal "$output" "$expected"
	assert_equal "$("$BUILD/tests/try-call" "${@:3}" | grep -Fx "$expected")" ""
}

in_sandbox() {
	cp "$BUILD/tests/try-call" .
	planned "./try-call $*"
}

in_daemon() {
	"$BUILD/tests/try-call" --daemon "$@"
}

in_watcher() {
	"$BUILD/tests/try-call" --watcher "$@"
}
