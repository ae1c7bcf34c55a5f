#!/usr/bin/env bats
# Under root the sandbox has a uid of its own, which the agent itself would turn away.

load ../helpers/common

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	common_setup
}

@test "the relay reaches root's agent" {
	ssh-keygen -q -t ed25519 -N '' -C made-up -f "$HOME/key"
	run -0 ssh-agent -a "$HOME/agent" sh -ec 'ssh-add -q ~/key; sandbox run --ssh-agent -- ssh-add -l'
	assert_contains "$output" 'made-up (ED25519)'
}
