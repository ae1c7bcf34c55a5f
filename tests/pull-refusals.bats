#!/usr/bin/env bats
# What a pull refuses, and the work that it then still counts as unpulled.

load helpers/common
load helpers/git

setup() {
	common_setup
	make_repository
}

in_copy() {
	inside "$1" --copy --name box --keep
}

unpulled() {
	sandbox pull box -o json | jq .offer.unpulled
}

# patch_leaves SCRIPT NOTICE
patch_leaves() {
	in_copy "$1"
	run -0 sandbox pull box --patch-out ~/work.patch
	assert_contains "$output" "$2"
	assert_equal "$(unpulled)" true
	sandbox pull box --branch
	assert_equal "$(unpulled)" false
}

@test "after a patch, the commits of another branch are still unpulled" {
	patch_leaves "git switch -qc side; $(commit_of a); git switch -q main; $(commit_of b)" \
		"a patch has none of the commits on"
}

@test "after a patch, a tag is still unpulled" {
	patch_leaves "$(commit_of a); git tag -am release v1" "a patch has no tags"
}

@test "a commit that changes no file is work, and a mere status is none" {
	in_copy 'git status'
	assert_equal "$(unpulled) $(sandbox pull box -o json | jq -r .offer.history.head)" "false $(git rev-parse HEAD)"
	sandbox delete box --yes
	in_copy 'git commit -q --allow-empty -m empty'
	assert_equal "$(unpulled)" true
}

@test "a branch is not made above or below one of the user's" {
	in_copy "$(commit_of a)"
	git branch mine/topic
	for name in mine mine/topic/more; do
		run ! sandbox pull box --branch --branch-name "$name"
		assert_contains "$output" "clashes with one of your branches"
	done
	sandbox pull box --branch --branch-name mine/other
	assert_equal "$(subjects mine/other)" "a first"
}

@test "an offer does not hold once another command has pulled" {
	in_copy "echo more >>README.md"
	sandbox pull box -o json | jq '{offer}' >~/request
	sandbox helper pull apply <~/request
	run -1 sandbox helper pull apply <~/request
	assert_contains "$output" "has pulled or refreshed box meanwhile"
	assert_equal "$(<README.md)" $'hello\nmore'
}
