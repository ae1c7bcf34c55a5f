#!/usr/bin/env bats
# What an earlier release stored opens whole. `make test-upgrade` builds that release.

load ../helpers/common

teardown() {
	stop_sandboxes
}

released() {
	"$BUILD/tests/released/bin/sandbox" "$@"
}

@test "a run of the release is reviewed, undone and redone" {
	make_repository
	echo untracked >notes.txt
	before=$(tree_state)
	released run --name box -- sh -c 'rm notes.txt; echo new >README.md; git commit -qam second'
	after=$(tree_state)
	[[ $before != "$after" ]]

	assert_contains "$(sandbox review box)" 'D notes.txt'
	sandbox undo box --yes
	assert_equal "$(tree_state) $(git log -1 --format=%s)" "$before first"
	sandbox redo box --yes
	assert_equal "$(tree_state) $(git log -1 --format=%s)" "$after second"
}

@test "a folder that the release left out of a copy's snapshot does not count as work" {
	make_repository
	mkdir vendor && echo lib >vendor/modules.txt && git add vendor && git commit -qm vendor
	released run --name box --copy --keep -- touch new
	assert_equal "$(sandbox pull box -o json | jq -c '.offer | [.unpulled, .stranded // []]')" '[true,[]]'
}

@test "a copy of the release starts again with its home and settings, and is pulled" {
	make_repository
	released policy allow docs.example.org
	released run --name box --copy --env COLOUR=red -- sh -c 'touch ~/kept; git commit -q --allow-empty -m inside; touch new'
	released config save box

	sandbox config restore box --yes
	sandbox start box
	assert_equal "$(sandbox exec box -- sh -c 'ls ~/kept && printenv COLOUR' | tail -1)" red
	sandbox policy check --sandbox box docs.example.org
	sandbox stop box --yes
	[[ ! -e new ]]
	sandbox pull box --branch
	assert_contains "$(git log --format=%s sandbox/box)" inside
	git cat-file -e sandbox/box:new
}
