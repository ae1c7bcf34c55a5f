# For suites that drive a runtime with a plan of their own. The project shows as /home/me/src/app.

plan_setup() {
	common_setup
	INNER_HOME=$BATS_TEST_TMPDIR/inner-home
	PLAN=$BATS_TEST_TMPDIR/plan.json
	APP=/home/me/src/app
	mkdir "$INNER_HOME"
	# shellcheck disable=SC2119
	plan
}

# mount_of KIND TARGET [SOURCE [MEMBERS]] prints one mount.
mount_of() {
	printf '{"kind":"%s","target":"%s"%s%s}' "$1" "$2" "${3:+,\"source\":\"$3\"}" "${4:+,$4}"
}

# Writes a plan with the system, a home and the project, and after them the mounts given.
# shellcheck disable=SC2120 # the suites pass them
plan() {
	local name IFS=, mounts=(
		"$(mount_of read_only /usr /usr)"
		"$(mount_of scratch /tmp)"
		"$(mount_of writable "$APP" "$PROJECT" '"owned":true')"
		"$(mount_of writable /home/me "$INNER_HOME" '"owned":true,"scaffold":true')"
	)
	for name in bin lib lib64; do
		mounts+=("$(mount_of link "/$name" "usr/$name")")
	done
	mounts+=("$@")
	printf '{"hostname":"box","home":"/home/me","mounts":[%s]}\n' "${mounts[*]}" >"$PLAN"
}

# Runs a shell script in the project. The runtime's reply, or its error, is on stderr.
planned() {
	"$BUILD/tests/run-plan" "$PLAN" sh -c "cd $APP && $1"
}
