#!/usr/bin/env bats
# Reading, editing and describing policy files, and packs.

load helpers/common
load helpers/policy

# refused TEXT PART...: a config.yaml of TEXT fails, and the error has each PART.
refused() {
	local part
	printf '%b' "$1" | write_config
	run -1 sandbox policy show
	for part in "${@:2}"; do
		assert_contains "$output" "$part"
	done
}

# edits BEFORE AFTER ARGUMENT...: `sandbox policy ARGUMENT...` turns one config.yaml into the other.
edits() {
	printf '%b' "$1" | write_config
	sandbox policy "${@:3}"
	diff <(printf '%b' "$2") "$CONFIG/config.yaml"
}

@test "an error gives the file, line, key, reason and nearest key" {
	refused 'egress:\n  alow: []' "config.yaml:2: egress.alow: unknown key" "did you mean egress.allow?"
	refused 'allow: []' "did you mean egress.allow?"
	refused 'egress:\n  ports:\n    - 80\n    - 0' "config.yaml:4: egress.ports[1]: must be a whole"
	refused 'harness: {yolo: yes}' "harness.yolo: must be false or true"
	refused 'harness: {yolo: [true]}' "must be a single value"
	refused 'egress: {allow: [[a.example.com]]}' "egress.allow[0]: must be a single value"
	refused 'egress: [a]' "egress: must be a map"
	refused 'min_profile: open' "/etc/sandbox/admin.yaml"
	refused 'version: 2' "version: must be 1"
	refused 'hooks: {silence_after: 10s}' "from 1m to 24h"
}

@test "YAML that hides or repeats a value is refused" {
	refused 'profile: open\nprofile: strict' "config.yaml:2: profile: the key is there twice"
	refused 'egress: &a {}' "anchors"
	refused 'profile: open\n---\nprofile: strict' "a second document"
	refused 'egress:\n  allow:\n    - *.example.com' "config.yaml:3" "in quotes"
	refused 'a: b\n\xff' "config.yaml:2" UTF-8
	refused "pack: $(printf '[%.0s' {1..100})" "nested too deeply"
	refused "env: {pass: [$(printf 'V%d,' {1..5000})]}" "more than 4096 entries"
}

@test "hosts that cover too much, and URLs, are refused with what to write" {
	refused 'egress: {allow: ["*"]}' "egress.allow[0]"
	refused 'egress: {allow: ["*.co.uk"]}' "egress.allow[0]"
	refused 'egress: {allow: ["https://a.example.com/x"]}' "write 'a.example.com'"
}

@test "a file as people save it means the same" {
	printf '\xef\xbb\xbfprofile: " Open"\r\nenv:\r\negress:\r\n  block:\r\n  allow:\r\n  - A.Example.COM.\r\n  -\r\n  - b\xc3\xbccher.example.com\r\n' |
		write_config
	assert_setting network.mode open
	assert_setting egress.allow '["a.example.com","xn--bcher-kva.example.com"]'
	write_config <<<'egress.allow: a.example.com'
	assert_setting egress.allow '["a.example.com"]'
	write_config </dev/null
	assert_setting pack balanced
	echo 'profile: strict' >.sandbox.yml
	assert_contains "$(resolution '.notices[]')" "its name must be .sandbox.yaml"
}

@test "a file that others can write is refused" {
	write_config <<<'profile: open'
	chmod g+w "$CONFIG/config.yaml"
	assert_setting network.mode open
	chmod o+w "$CONFIG"
	run -1 sandbox policy show
	assert_contains "$output" "chmod go-w $CONFIG"
}

@test "allow and block make the file, and a run sees them" {
	sandbox policy allow A.example.com '*.b.example.com' a.example.com
	sandbox policy block c.example.com
	assert_setting 'egress | [.allow, .block]' '[["*.b.example.com","a.example.com"],["c.example.com"]]'
	sandbox policy allow --remove a.example.com '*.b.example.com'
	assert_setting 'egress | [.allow, .block]' '[[],["c.example.com"]]'
}

@test "an addition keeps comments, order, style and line ends" {
	edits '# caf\xc3\xa9\negress:\n  allow:\n  - a.org # mine\n  # next\n  ports: [1]' \
		'# caf\xc3\xa9\negress:\n  allow:\n  - a.org # mine\n  - n.org\n  # next\n  ports: [1]' allow n.org
	edits '\xef\xbb\xbfegress:\r\n    block: [] # b\r\npack: open\r\n' \
		'\xef\xbb\xbfegress:\r\n    block: [] # b\r\n    allow:\r\n      - n.org\r\npack: open\r\n' allow n.org
	edits 'egress:\n  block: # none\n' 'egress:\n  block: # none\n    - n.org\n' block n.org
	edits 'egress: # none' 'egress: # none\n  block:\n    - n.org\n' block n.org
	edits '# only this' '# only this\negress:\n  block:\n    - n.org\n' block n.org
	edits '---\n' '---\negress:\n  block:\n    - n.org\n' block n.org
	edits 'egress: {block: [a.org,]}' 'egress: {block: [a.org, n.org,]}' block n.org
	edits 'egress.block: a.org # one' 'egress.block: [a.org, n.org] # one' block n.org
	edits 'egress: {block: ~}' 'egress: {block: [n.org]}' block n.org
	edits '{"pack": "open"}' '{"pack": "open", egress: {block: [n.org]}}' block n.org
	edits 'egress: {block: [N.org.]}' 'egress: {block: [N.org.]}' block n.org
}

@test "a removal takes every spelling of the host, and nothing else" {
	edits 'egress:\n  block:\n    # why\n    - N.org\n    - a.org # a\n    - "n.org."\n' \
		'egress:\n  block:\n    # why\n    - a.org # a\n' block --remove n.org
	edits 'egress: {block: [n.org, a.org, n.org]} # c' 'egress: {block: [a.org]} # c' block --remove n.org
	edits 'egress: {block: n.org}' 'egress: {block: []}' block --remove n.org
}

@test "an edit that fails changes nothing" {
	write_config <<<$'egress: {allow: [a.org]}'
	cp "$CONFIG/config.yaml" ../before
	run -1 sandbox policy allow b.org '*.com'
	run -1 sandbox policy allow localhost
	run -1 sandbox policy allow --remove a.org b.org
	assert_contains "$output" "b.org is not in egress.allow"
	cmp ../before "$CONFIG/config.yaml"
	write_config <<<$'pack: open\n...'
	run -1 sandbox policy block b.org
	assert_contains "$output" "by hand"
	assert_equal "$(<"$CONFIG/config.yaml")" $'pack: open\n...'
}

@test "allowing a host that stays blocked says so" {
	sandbox policy block a.org
	run -0 sandbox policy allow a.org
	assert_contains "$output" "a.org stays refused"
}

@test "edits keep a link and a mode, and lose nothing when they race" {
	local pids=()
	mkdir -p "$CONFIG"
	install -m 640 /dev/null "$HOME/dotfile"
	ln -s "$HOME/dotfile" "$CONFIG/config.yaml"
	for i in {1..12}; do
		sandbox policy block "h$i.org" &
		pids+=($!)
	done
	wait "${pids[@]}"
	assert_setting 'egress.block | length' 12
	[[ -L $CONFIG/config.yaml ]]
	assert_equal "$(stat -c %a "$HOME/dotfile")" 640
}

@test "a pack with every key of the format loads" {
	write_pack full <<-'EOF'
		description: All of it
		network: {mode: allowlist}
		approvals: {mode: manual}
		egress:
		  feeds: [builtin]
		  block: [203.0.113.0/24]
		  allow: ["*.example.com"]
		  ports: [443]
		  large_upload_mb: 0
		  block_large_uploads: true
		workspace: {mode: copy, masks: [a/**], unmask: [b], review: ["*.c"], max_upload_mb: 9}
		harness: {yolo: false, allowed: [claudecode]}
		mcp: {import: true, host_ports: false, blocked_tools: ["fs:*"], project_servers: allow}
		hooks: {fail_mode: closed, on_tamper: alert, on_silence: stop, silence_after: 1h30m}
	EOF
	assert_equal "$(resolution '.policy | [.workspace.mode, .mcp.blocked_tools, .hooks.silence_after]' \
		--pack full --harness claude)" '["copy",["fs:*"],"1h30m"]'
	run -0 sandbox pack validate "$CONFIG/packs/full"
	assert_equal "$output" \
		"full is valid: profile balanced, sha256:$(sha256sum <"$CONFIG/packs/full/pack.yaml" | cut -c-64)"
	sandbox pack show full >../shown.yaml
	assert_equal "$(resolution '.policy | del(.sources)' --pack ../shown.yaml)" \
		"$(resolution '.policy | del(.sources)' --pack full)"
}

@test "a pack extends another, and its digest covers both" {
	write_pack base <<<$'extends: strict\negress: {allow: [a.org]}'
	write_pack team <<<$'extends: ../base\nnetwork: {mode: allowlist}\negress: {allow: [b.org]}'
	assert_equal "$(resolution '.policy | [.pack, .network.mode, .workspace.mode, .egress.allow]' --pack team)" \
		'["team","allowlist","copy",["a.org","b.org"]]'
	before=$(sandbox pack validate team)
	echo '# changed' >>"$CONFIG/packs/base/pack.yaml"
	[[ $(sandbox pack validate team) != "$before" ]]
	write_pack base <<<'extends: team'
	run -1 sandbox pack validate team
	assert_contains "$output" "a circle"
}

@test "a pack needs its heading and a name of its own" {
	echo 'name: own' >../pack.yaml
	run -1 sandbox pack validate ..
	assert_contains "$output" "version: is required"
	printf 'version: 1\nname: strict\n' >../pack.yaml
	run -1 sandbox pack validate ..
	assert_contains "$output" "taken by a built-in pack"
	run -1 sandbox policy show --pack stirct
	assert_contains "$output" "did you mean strict?"
}

@test "pack list shows why a pack does not load" {
	write_pack good <<<'description: Ours'
	write_pack bad <<<'netwrok: {}'
	write_pack open </dev/null
	run -0 sandbox pack list
	[[ ${lines[0]} == "balanced  balanced  sha256:"* ]]
	[[ ${lines[4]} == "bad "*"pack.yaml:3: netwrok: unknown key" ]]
	[[ ${lines[5]} == "good "*Ours && ${lines[6]} == "open "*"hidden by"* ]]
	assert_equal "$(sandbox pack list -o json | jq '[.packs[] | select(.error)] | length')" 2
}

@test "the schemas accept our files and refuse mistakes" {
	valid() {
		sandbox policy schema "$1" >../schema.json
		/usr/bin/python3 -c 'import json, jsonschema, sys, yaml
for document in yaml.safe_load_all(sys.stdin): jsonschema.validate(document, json.load(open("../schema.json")))'
	}
	sed -s '1i ---' "$BUILD"/share/sandbox/packs/policy/*/pack.yaml | valid pack
	valid config <<<'{credentials: {T: [a.org]}, harnesses: {claude: {egress: {allow: a.org}}}}'
	valid admin <<<'{min_profile: strict, max_resources: {cpu: 2}, locked: [egress]}'
	run -1 valid config <<<'harnesses: {claude: {egress: {alow: []}}}'
	assert_contains "$output" "'alow' was unexpected"
	run -1 valid config <<<'egress: {ports: [0]}'
	assert_contains "$output" ValidationError
}

@test "the manual describes every key" {
	for kind in config pack admin; do
		sandbox policy schema "$kind" | jq -r '.properties | to_entries[] | select(.value.description).key'
	done >../keys
	(($(wc -l <../keys) > 50))
	while read -r key; do
		grep -qF "\`$key\`" "$TESTS"/../man/sandbox-{config,admin}.5.md || fail "$key is not described"
	done <../keys
}
