# For suites that drive a plan through the container runtime, on folder-engine.sh.
# shellcheck disable=SC2154 # bats sets $output

entry_setup() {
	export SANDBOX_RUNTIME=container
	IMAGE=$BATS_TEST_TMPDIR/image
	ENGINE=$TESTS/helpers/folder-engine.sh
	mkdir -p "$IMAGE/etc"
	ln -s usr/{bin,lib,lib64} "$IMAGE"
	# shellcheck disable=SC2119
	plan_image
}

# As `plan`, but the system is the image's.
# shellcheck disable=SC2120 # the suites pass them
plan_image() {
	local whole
	plan "$@"
	whole=$(<"$PLAN")
	jq --arg image "$IMAGE" --arg folder "$HOME" --arg engine "$ENGINE" \
		'. + $ARGS.named | del(.mounts[] | select(.target | IN("/usr", "/bin", "/lib", "/lib64")))' \
		<<<"$whole" >"$PLAN"
}

# stops_at CALL MESSAGE [RUNNER]: when that call of the entry point fails, no command runs.
stops_at() {
	CONTAINERS_FAULT=$1:error=EIO run -1 "${3:-planned}" 'touch ran'
	assert_contains "$output" "$2: Input/output error"
	[[ ! -e ran ]] || fail "it ran without $1"
}
