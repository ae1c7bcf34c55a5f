#!/usr/bin/env bats
# doctor, started by root.
# shellcheck disable=SC2154 # bats sets $output

load ../helpers/common

setup() {
	[[ -O /proc ]] || skip "needs the machine's root"
	common_setup
}

@test "root's project needs a file system with idmapped mounts" {
	run -0 sandbox doctor
	assert_contains "$output" 'through an idmapped mount'
	run -1 unshare --mount sh -c 'mount -t ramfs none . && cd ../myapp && sandbox doctor'
	assert_contains "$output" 'on ramfs: root cannot lend'
}
