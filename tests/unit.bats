#!/usr/bin/env bats
# The cmocka suites that tests/unit holds.

load helpers/common

@test "every unit suite passes" {
	for source in "$TESTS"/unit/*.c; do
		"$BUILD/tests/$(basename "$source" .c)"
	done
}
