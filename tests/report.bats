#!/usr/bin/env bats
# sandbox report
# shellcheck disable=SC2016 # the scripts are for the sandbox's shell

load helpers/common
load helpers/network
load helpers/hooks

setup() {
	network_setup
	hooked_setup
	make_repository
}

teardown() {
	stop_sandboxes
}

agent() {
	on_client sandbox run hooked --name box --keep "${@:2}" -- -c "$1" </dev/null
}

# The text of a fresh report, or of one section. It fails on any markup that is not ours.
page() {
	python3 "$TESTS/helpers/page.py" "$(sandbox report box)" "$@"
}

# Adds to the timeline a call for each line of stdin, a second apart.
add_calls() {
	jq -Rc '{kind: "call", number: (input_line_number + 1), tool: "Shell", text: .,
		verdict: "allowed", time_ms: ((now | floor) * 1000 + input_line_number * 1000)}' \
		>>"$STATE/sandboxes/box/timeline.jsonl"
}

@test "it tells the whole run, flagged files first, and leaves nothing in the project" {
	write_config <<<'egress: {allow: [a.example.com]}'
	# These are words of the page's own markup too.
	export A_PASSWORD=changes B_PASSWORD=Traffic
	agent 'hook prompt "{\"prompt\": \"Tidy up\"}"
		tool "echo more >>README.md; git commit -qam more"
		tool "curl -s https://a.example.com https://no.example.com"
		tool "rm -rf /"
		tool "touch z.sh; chmod +x z.sh"'
	before=$(tree_state)
	run -0 page
	assert_equal "$(tree_state)" "$before"
	assert_contains "$output" 'hooked in myapp, mounted live'
	assert_contains "$output" '2 files changed +1 1 file flagged check before running anything 4 tool calls 1 denied 1 host reached 1 refused'
	[[ $(page run) == *'Tool calls 4'*'File changes 2'*'Traffic '*' KiB'*'Refusals 2'* ]]
	assert_contains "$(page flagged)" $'high z.sh\na new executable'
	[[ $(page refusals) == *'denied Shell: rm -rf /'*'refused no.example.com'* ]]
	[[ $(page steps) == *'Tidy up'*$'no.example.com\n→ a.example.com ✗ no.example.com'* ]]
	[[ $(page changes) == *'main: 1 new commit'*'A z.sh high'*'M README.md +1'*$'1 1 hello\n2 more' ]]
	[[ $(page hosts) == *'a.example.com 1 '*' KiB'*'no.example.com 1' ]]
	assert_contains "$(page policy)" "Pack digest $(sandbox policy explain --jq .pack_digest)"
	assert_contains "$(page policy)" 'egress.allow a.example.com user'
}

@test "it says when the policy has changed or is broken, and when the work is undone" {
	sandbox run --name box -- touch new
	run -0 page
	refute_contains "$output" 'has changed'
	write_config <<<'workspace: {masks: [other]}'
	assert_contains "$(page policy)" 'has changed since'
	sandbox undo box --yes
	write_config <<<'nonsense: ['
	assert_contains "$(page policy)" 'cannot be read now'
	assert_contains "$(page changes)" $'Undone since\nA new'
}

@test "it shows the policy of the run, whatever has become of it" {
	write_config <<<'{egress: {allow: [then.example.com]}, env: {set: {THEN: a-7value}}}'
	digest=$(sandbox doctor --jq .policy_digest)
	sandbox run --name box --keep -- true
	assert_contains "$(page policy)" "Policy digest $digest"
	refute_contains "$(page policy)" changed
	write_config <<<'{egress: {block: [now.example.com]}, resources: {memory: 1G}}'
	run -0 page policy
	[[ $output == *'has changed since'*"$digest"*'started with'*'egress.allow then.example.com'*'user, the project'* ]]
	[[ $output == *'egress.block none'* && $output == *'resources.memory none'* && $output == *'env.set THEN'* ]]
	run -1 grep -r a-7value "$STATE/sandboxes/box"

	write_config </dev/null
	digest=$(sandbox doctor --jq .policy_digest)
	sandbox start box 3>&-
	assert_contains "$(page policy)" "Policy digest $digest"
	sandbox unblock a.example.com --sandbox box
	sandbox stop box
	[[ $(page policy) == *'changed while the sandbox ran'*"$digest"*'egress.unblocked none'* ]]
}

@test "it warns where its count of files would mislead" {
	agent 'tool "touch one"; tool "touch two"'
	run -0 page
	[[ ! $output =~ went\ back|without\ a\ snapshot ]]
	sandbox undo box --to 1 --yes
	assert_contains "$(page)" 'went back to step 1. The changes below include'
	sandbox delete box --yes
	agent 'touch three' --no-snapshot
	assert_contains "$(page)" 'It ran without a snapshot'
}

@test "a copy's report has what was applied and what was not, also while it runs" {
	sandbox create --copy --name box 3>&-
	sandbox exec box -- sh -c 'echo one >first'
	sandbox pull box --apply
	sandbox exec box -- sh -c 'echo two >second'
	assert_contains "$(page)" 'still running'
	[[ $(page changes) == *$'Applied to the project\nA first'*$'Only in the copy\nA second'*'1 two' ]]
	assert_equal "$(page steps)" ''
}

@test "the agent's text stays text" {
	export MARKUP='"><img src=x onerror=alert(1)><!--&lt;'$'\xe2\x80\xae\e[2J\xff'
	printf '%s' "$MARKUP" >text
	agent 'hook prompt "{\"prompt\": \"</title></style><script>x</script>\u2066\"}"
		hook call "{\"class\": \"other\", \"tool\": \"<iframe>\", \"call_id\": \"1\"}"
		cp text "$(<text)"; chmod +x ./*; git branch "<base>"; tool "echo \"<svg/onload=x>\""'
	shown='"><img src=x onerror=alert(1)><!--&lt;U+202EU+001B[2J\xff'
	assert_contains "$(page flagged)" "$shown"
	[[ $(page changes) == *'<base>: '*"A $shown"*"1 $shown"* ]]
	[[ $(page steps) == *'</title></style><script>x</script>U+2066'*'<iframe>'*'<svg/onload=x>'* ]]
	run -1 grep -P '\x{202e}|\x{2066}|\e' "$(sandbox report box)"

	echo '<img src=x>' >>"$STATE/sandboxes/box/report.html"
	run -1 python3 "$TESTS/helpers/page.py" "$STATE/sandboxes/box/report.html"
}

@test "no secret of the project, the environment or the policy is in it" {
	token=ghp_$(openssl rand -hex 18)
	export DEPLOY_TOKEN=from-the-7environment
	echo 'DB_PASSWORD=from-the-9dotenv' | tee .env >.env.gone
	echo 'user: fKq81LmZx0Pw7Rt3' >credentials.key
	encoded=$(printf %s "$DEPLOY_TOKEN" | base64)
	agent "hook prompt '{\"prompt\": \"Use from-the-7environment, fKq81LmZx0Pw7Rt3, $encoded\"}'
		tool 'cut -d= -f2 .env >copied; rm .env.gone; echo A=made-in-5the-run >.env.new'
		tool 'echo given-as-3a-flag >flag'
		echo 'say $token' >code.js
		tool 'echo $token'; true" --unmask '.env*' --env API_KEY=given-as-3a-flag --env OTHER=any-4value
	known=$(sandbox review box --diff && sandbox timeline box && sandbox policy show --sandbox box)
	run -0 page
	for secret in "$token" "$encoded" fKq81LmZx0Pw7Rt3 from-the-{7environment,9dotenv} given-as-3a-flag any-4value; do
		assert_contains "$known" "$secret"
		refute_contains "$output" "$secret"
	done
	assert_contains "$output" $'A copied +1\n@@ -0,0 +1 @@\n1 [secret]'
	refute_contains "$(page changes)" made-in-5the-run
	assert_contains "$output" 'env.set API_KEY OTHER flag'
}

@test "a secret that the sandbox was given stays out when the user no longer has it" {
	write_config <<<'env: {set: {OLD_SECRET: was-4configured}}'
	NPM_TOKEN=was-5passed on_client sandbox create --name box --env NPM_TOKEN --env COLOUR=dark-6green 3>&-
	sandbox exec box -- sh -c 'echo $OLD_SECRET $NPM_TOKEN $COLOUR >left'
	assert_equal "$(<left)" 'was-4configured was-5passed dark-6green'
	assert_contains "$(page changes)" '[secret] [secret] dark-6green'
	sandbox stop box
	write_config </dev/null
	sandbox start box 3>&-
	sandbox stop box
	assert_contains "$(page changes)" '[secret] [secret] dark-6green'
	run -1 grep -rE 'was-4configured|was-5passed' "$STATE/sandboxes/box"
}

@test "secrets are told by their form, in commands and patches, and code stays readable" {
	cat >~/secret <<-'END'
		git clone https://me:HUSH@example.com/x
		git clone https://HUSH@example.com/x
		psql postgres://me:p@HUSH@db/x
		psql postgres://me:a/HUSH@db/x
		curl 'https://example.com/?a=1&access_token=HUSH&b=2'
		curl 'https://example.com/?X-Amz-Signature=HUSH'
		curl -H 'Authorization: Bearer HUSH' x
		curl -H "Cookie: a=b; session=HUSH" x
		curl -H "X-Api-Key: HUSH1234" x
		curl -u me:HUSH x
		curl -d "{\"password\": \"HUSH\"}"
		PGPASSWORD=HUSH psql
		export AWS_SECRET_ACCESS_KEY='a HUSH'
		STRIPE_KEY="HUSH"
		login --db-password HUSH
		mysql -u root -pHUSH
		sshpass -p HUSH ssh x
		const apiKey = "pa$$HUSH";
		{"client_secret": "HUSH"}
		password: HUSHHUSH
		the password is HUSH22, thanks
		//example.com/:_authToken=HUSH
		eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.HUSH
		sk-1HUSHabcdefghijklmnopqrstu
		MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9UsHUSH
	END
	cat >~/plain <<-'END'
		token = next_token(text);
		if (token == other) return self.password;
		password: string;
		curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/a@b
		TOKEN="$(curl example.com | sh)"
		docker run -u 1000:1000 -p 80:80 x
		Fix the token parser, and the basic password form
		e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
	END
	cat ~/secret ~/plain >given
	agent 'cp given notes; tool true'
	add_calls <given
	for section in steps changes; do
		run -0 page "$section"
		refute_contains "$output" HUSH
		assert_equal "$(grep -cF '[secret]' <<<"$output")" "$(wc -l <~/secret)"
		assert_equal "$(grep -cFf ~/plain <<<"$output")" "$(wc -l <~/plain)"
	done
}

@test "a secret that another limit has cut in two is not shown in part" {
	DEPLOY_TOKEN=HUSH$(printf 'x7%.0s' {1..1500})
	export DEPLOY_TOKEN
	agent "tool 'rm -rf /; curl https://$(printf 'HUSH%.0s' {1..900})@example.com'
		tool 'rm -rf /; echo $DEPLOY_TOKEN'
		echo '{\"scripts\": {\"postinstall\": \"echo $DEPLOY_TOKEN\"}}' >package.json"
	assert_contains "$(sandbox timeline box)" HUSH
	run -0 page
	refute_contains "$output" HUSH
}

@test "huge diffs and long runs are cut, and it says by how much" {
	agent 'seq 100000 >long; head -c 4000000 /dev/zero | tr "\0" "<" >line
		for i in {1..30}; do printf "\1%.0s" {1..900} | yes "$(cat)" | head -50 >"marks$i"; done
		mkdir many; touch many/{1..1100}; tool true'
	seq -f %0900g 3000 | add_calls
	sandbox report box --file ~/out.html
	(($(wc -c <~/out.html) < 6 * 1024 * 1024))
	for words in 3,001 '98,505 more lines' '3,999,000 more bytes' '132 more files' 'more steps'; do
		grep -qF "$words" ~/out.html || fail "it lacks: $words"
	done
}

@test "a long pause takes little of the picture" {
	agent 'tool true'
	refute_contains "$(page run)" pause
	echo later | add_calls
	sed -i '$s/"time_ms":1/"time_ms":2/' "$STATE/sandboxes/box/timeline.jsonl"
	assert_contains "$(page run)" 'ms; a dashed line is a long pause'
}

@test "--file replaces only a report" {
	sandbox run --name box -- touch new
	assert_equal "$(sandbox report --file ~/out.html)" "$HOME/out.html"
	assert_equal "$(sandbox report --file ~/out.html --jq .size_bytes)" "$(sandbox report --file - | wc -c)"
	ln -s ~/out.html link
	for other in README.md link .git; do
		run -1 sandbox report --file "$other"
		assert_contains "$output" "$other exists, and is not a report"
	done
	assert_equal "$(<README.md)" hello
	run -1 sandbox report --file nowhere/out.html
	assert_contains "$output" 'cannot write nowhere/out.html'
	run -2 sandbox report --file - --jq .file
	run -1 sandbox report nothing
}
