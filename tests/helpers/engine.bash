# Gives a test a rootless Podman of its own. tests/run ends its processes, in tests/runtimes and
# wherever RUNTIME is set.

# engine_setup [STORE]
engine_setup() {
	local variables
	# Podman takes no folder for its runtime files with a path of more than 50 bytes.
	variables=$(${NETWORK:+on_client} "$TESTS/helpers/engine.sh" setup "$(mktemp -d "$TMPDIR/XXXX")" "$@") || return
	# shellcheck disable=SC2086,SC2163 # a list of NAME=VALUE
	export $variables
}

# engine_import KIND [PROGRAM...] makes localhost/KIND; see engine.sh.
engine_import() {
	local said
	said=$("$TESTS/helpers/engine.sh" "$@" | podman import --quiet - "localhost/$1" 2>&1) || fail "$said"
}

# engine_setup_with KIND...: the first test that wants these images makes them for all.
engine_setup_with() {
	local kind store=$TMPDIR/images-$1
	(
		flock 9
		[[ ! -e $store ]] || exit 0
		engine_setup
		for kind; do
			engine_import "$kind" 9>&- || exit
		done
		ln -s "$XDG_RUNTIME_DIR/store" "$store"
	) 9>"$store.lock" 3>&- || return
	engine_setup "$(readlink "$store")"
}

# Makes a machine for a remote runtime to reach.
target_setup() {
	"$TESTS/helpers/target.sh" "$BATS_TEST_TMPDIR/far"
	export PATH=$BATS_TEST_TMPDIR/far/bin:$PATH RUNTIME_CONFIG='remote: {target: far}'
	write_config </dev/null
}

# Has every sandbox of this test use $RUNTIME.
runtime_setup() {
	export SANDBOX_RUNTIME=$RUNTIME SANDBOX_HELPER_PATH=$RUNTIME_HELPERS
	local traits
	traits=$(sandbox helper "runtime-$RUNTIME" describe </dev/null)
	[[ $(jq .remote <<<"$traits") != true ]] || target_setup
	[[ $(jq .images <<<"$traits") == true ]] || return 0
	engine_setup_with tools
	export RUNTIME_CONFIG='image: {name: localhost/tools}'
	write_config </dev/null
}

# Has the docker client talk to a service of this test's Podman, and to nothing else.
engine_serve() {
	export DOCKER_HOST=unix://$XDG_RUNTIME_DIR/service DOCKER_BUILDKIT=0
	command -v docker >/dev/null || skip "there is no docker client"
	podman system service --time 60 "$DOCKER_HOST" </dev/null >"$XDG_RUNTIME_DIR/log" 2>&1 3>&- &
	eventually curl -sf -o /dev/null --unix-socket "${DOCKER_HOST#unix://}" http://engine/_ping
}

containers() {
	podman ps --all --format '{{.Names}}' 2>/dev/null
}

no_container() {
	[[ -z $(containers) ]]
}
