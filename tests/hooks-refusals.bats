#!/usr/bin/env bats
# Tool calls that are denied because nobody could judge them.

load helpers/common
load helpers/hooks

@test "a call that is too long to show is denied, and not asked about" {
	hooked_setup
	mkdir "$CONFIG/rules"
	cat >"$CONFIG/rules/test.yaml" <<-'END'
		version: 1
		rules:
		  - {action: ask, id: risky, title: It is so, severity: high, remedy: Do not.,
		     on: [call], when: '.script // "" | contains("risky")'}
	END
	run -0 sandbox run hooked -- -c "tool 'touch risky'; echo next
		tool 'touch risky # $(printf 'word %.0s' {1..14000})'; true" </dev/null
	assert_contains "${output%%next*}" 'nobody was there to ask'
	assert_contains "${output#*next}" 'cannot be shown whole'
	[[ ! -e risky ]]
}

@test "a harness that has no words for a denial still denies" {
	hooked_setup
	sed -i "s/reply: .*/reply: 'select(.deny | not) | {}'/" "$CONFIG/harnesses/hooked.yaml"
	run sandbox run hooked -- -c "tool 'touch fine'; hook call '[' && touch unjudged" </dev/null
	assert_contains "$output" 'hooks.reply: no denial'
	[[ -e fine && ! -e unjudged ]]
}

@test "outside a sandbox with hooks, the hook denies" {
	run -2 "$BUILD/libexec/sandbox/sbx-hook" call <<<'{}'
	assert_contains "$output" "this is no sandbox with hooks"
}
