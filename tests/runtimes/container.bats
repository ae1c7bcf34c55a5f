#!/usr/bin/env bats
# What is particular to containers. tests/conformance has what every runtime promises.
# shellcheck disable=SC2016,SC2154 # scripts expand inside; bats sets $stderr

load ../helpers/common

setup() {
	common_setup
	engine_setup_with musl
	write_config <<<$'runtime: container\nimage: {base: localhost/musl}'
}

teardown() {
	stop_sandboxes
}

status_of() {
	sandbox status box -o json | jq -r "$1"
}

has_stopped() {
	[[ $(status_of .state) == stopped ]]
}

# A secret that is saved during the run is hidden, and the project's files stay the user's.
works_live() {
	sandbox create --name box
	assert_equal "$(status_of .workspace)" mount
	assert_contains "$(containers)" sandbox-box-
	sandbox exec box -- sh -c 'hello >made'
	assert_equal "$(stat -c %u:%g made) $(<made)" "$(id -u):$(id -g) musl"
	echo canary | tee plain >.env
	eventually sandbox exec box -- sh -c 'grep -q canary plain && ! grep -q canary .env'
	sandbox stop --yes box
	eventually no_container
}

@test "a musl image runs the project live, and its container goes with the sandbox" {
	works_live
}

@test "the docker client does the same" {
	engine_serve
	export CONTAINER_ENGINE=docker
	works_live
	unset CONTAINER_ENGINE
	DOCKER_HOST=unix://$HOME/nothing run -1 sandbox start box
	assert_contains "$output" 'docker: '
}

@test "the image's files and variables get in, and neither the host's nor the engine's do" {
	"$TESTS/helpers/engine.sh" busybox |
		podman import -q -c 'ENV FLAVOUR=plain' -c 'ENV PATH=/bin' -c 'USER 7' -c 'ENTRYPOINT false' - localhost/odd
	sed -i 's/^\[containers\]/&\nenv = ["LEAK"]/' "$CONTAINERS_CONF"
	mkdir -p ~/.config/containers ~/subscription && echo canary >~/subscription/key
	echo ~/subscription:/run/secrets >~/.config/containers/mounts.conf
	assert_equal "$(podman run --rm --network none localhost/musl cat /run/secrets/key)" canary
	export LEAK=canary ftp_proxy=http://me:canary@proxy.example.org
	assert_equal "$(podman run --rm --network none localhost/musl env | grep -c canary)" 2
	run -0 --separate-stderr sandbox run --image localhost/odd --env ASKED=yes -- \
		sh -c 'echo $FLAVOUR $PATH $ASKED $(cat /etc/image) $(ls -A /); env | cat - /run/secrets/* | grep -c canary; ! touch /bin/x'
	assert_equal "$output" $'plain /run/sandbox/bin:/bin yes busybox bin dev etc proc run sys tmp var\n0'
	assert_contains "$stderr" 'Read-only'
}

@test "a key is in no argument, environment or file of the engine" {
	local key=made-up-real-0123456789abcdef
	printf '#!/bin/sh\n{ env; echo "$@"; } >>~/seen\nexec podman "$@"\n' >~/engine
	chmod +x ~/engine
	KEY=$key UNUSED_KEY=$key sandbox create --container-engine ~/engine --credential KEY=api.example.com
	grep -q ^CONTAINERS_CONF= ~/seen
	run -1 grep -F "$key" ~/seen
	run ! grep -rlsF -D skip --include='*.json' "$key" "$XDG_RUNTIME_DIR"
	KEY=$key ~/engine --version
	grep -qF "$key" ~/seen
}

@test "a container that is stopped or removed behind our back is noticed, and made again" {
	sandbox create --name box
	for deed in stop 'rm --force'; do
		sandbox exec box -- sh -c 'echo line | tee -a file >>~/kept'
		# shellcheck disable=SC2086 # a deed may be two words
		podman $deed "$(containers)" || true
		eventually has_stopped
		assert_equal "$(status_of .details.ending)" 'its container was stopped or removed'
		eventually no_container
		sandbox start box
	done
	assert_equal "$(sandbox exec box -- sh -c 'cat ~/kept')" $'line\nline'
	sandbox stop --yes box
	sandbox undo box --yes
	[[ ! -e file ]]
}

@test "the command does not start without its image or its walls" {
	run -1 sandbox run --image "sha256:$(printf '%064d' 0)" -- touch ran
	assert_contains "$output" 'cannot start sha256:000'
	mkdir ~/stages
	# A stage that is started ahead may be killed, and strace would leave its child stopped.
	cat >~/stages/sbx-runtime-native <<-END
		#!/bin/bash
		request=\$(cat)
		exec strace -o /dev/null -e trace=pivot_root -e inject=pivot_root:error=EIO \\
			"$BUILD/libexec/sandbox/sbx-runtime-native" "\$@" <<<"\$request"
	END
	chmod +x ~/stages/*
	SANDBOX_HELPER_PATH=~/stages run -1 sandbox run -- touch ran
	assert_contains "$output" 'Input/output error'
	eventually no_container
	[[ ! -e ran && -z $(ls "$STATE/sandboxes") ]]
	XDG_STATE_HOME=$HOME/'a,"b": c' sandbox run -- touch ran
	[[ -e ran ]]
}
