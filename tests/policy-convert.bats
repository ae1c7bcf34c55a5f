#!/usr/bin/env bats
# sandbox policy import and export.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers/common
load helpers/policy

# Imports a file as the pack "imported", and leaves the report in $stderr.
import() {
	run -0 --separate-stderr sandbox policy import "$@"
	mkdir -p "$CONFIG/packs/imported"
	echo "$output" >"$CONFIG/packs/imported/pack.yaml"
	write_config <<<'pack: imported'
}

@test "Claude Code's settings become a pack" {
	mkdir ~/.claude
	cat >~/.claude/settings.json <<-'EOF'
		{"permissions": {"deny": ["Read(./.env)"]}, "sandbox": {
		  "enabled": true, "excludedCommands": ["docker *"],
		  "filesystem": {"allowWrite": ["~/.kube", "//tmp/build"], "denyRead": ["~/**/.env", "notes"]},
		  "network": {"allowedDomains": ["API.example.com", "*.example.org", "*.com"]},
		  "credentials": {"envVars": [
		    {"name": "A", "mode": "mask", "injectHosts": ["api.example.com", "other.example.com"]},
		    {"name": "B", "mode": "mask"}, {"name": "C", "mode": "deny"}]}}}
	EOF
	import ~/.claude/settings.json
	assert_setting egress.allow '["*.example.org","api.example.com"]'
	assert_setting egress.lists '[]'
	assert_setting filesystem.allow_write "[\"/tmp/build\",\"$HOME/.kube\"]"
	# A denial holds in the account's home too, where that is not $HOME.
	assert_setting "filesystem.deny_read | map(select(startswith(\"$HOME\")))" \
		"[\"$HOME/**/.env\",\"$HOME/.claude/notes\"]"
	assert_setting credentials '[{"name":"A","hosts":["api.example.com:443"]}]'
	for part in "sandbox.excludedCommands (line 2)" "public suffix" "injectHosts[1]" "envVars[1]" \
		"wider: permissions.deny"; do
		assert_contains "$stderr" "$part"
	done
}

@test "a grant that would lose its exception is carried only on request" {
	printf '\xef\xbb\xbf{\r\n\t"network": {"deniedDomains": ["*"]},\r\n\t"filesystem": %s\r\n}\r\n' \
		'{"allowWrite": [".", "/srv/a", "/srv/b"], "denyWrite": ["/srv/a/keep"]}' >srt.json
	import srt.json
	assert_setting network.mode deny
	assert_setting filesystem.allow_write "[\"/srv/b\",\"$PROJECT\"]"
	assert_contains "$stderr" "left out: /srv/a: it would lose"
	import srt.json --allow-wider
	assert_setting filesystem.allow_write "[\"/srv/a\",\"/srv/b\",\"$PROJECT\"]"
	assert_contains "$stderr" "wider: /srv/a: it loses"
}

@test "of an OpenShell policy, only endpoints without further limits are carried unasked" {
	cat >policy.yaml <<-'EOF'
		version: 1
		filesystem_policy: {include_workdir: true, read_write: [/tmp]}
		network_policies:
		  all:
		    binaries: [{path: "/**"}]
		    endpoints:
		      - {host: "**.a.example.com", ports: [443, 22]}
		      - {host: audit.example.com, port: 443, protocol: rest, access: read-only}
		      - {host: get.example.com, port: 443, protocol: rest, access: read-only, enforcement: enforce}
		      - {host: "*.b.example.com", port: 443}
		  curl: {binaries: [{path: /usr/bin/curl}], endpoints: [{host: curl.example.com, port: 443}]}
		  none: {endpoints: [{host: none.example.com, port: 443}]}
	EOF
	import policy.yaml
	assert_setting egress.allow '["*.a.example.com:22","*.a.example.com:443","audit.example.com:443"]'
	assert_setting filesystem.allow_write '[]'
	assert_equal "$(grep -c '^left out' <<<"$stderr")" 5
	import policy.yaml --allow-wider
	assert_equal "$(grep -c '^wider' <<<"$stderr")" 3
	sandbox policy check curl.example.com
	run -1 sandbox policy check none.example.com
}

@test "a file that cannot be imported says where and why" {
	echo '{"network": {"deniedDomains": "a.example.com"}}' >a.json
	run -1 sandbox policy import a.json
	assert_contains "$output" "a.json:1: network.deniedDomains: must be a list"
	: >a.json
	run -1 sandbox policy import a.json
	assert_contains "$output" "in no format"
}

@test "an export allows nothing that the policy refuses" {
	write_config <<-'EOF'
		egress:
		  allow: ["*.a.example.com", "*.b.example.com", git.example.com:22, 10.1.0.0/16]
		  block: [bad.b.example.com, gitlab.com]
	EOF
	run -0 --separate-stderr sandbox policy export --format openshell
	assert_contains "$stderr" "*.b.example.com: it would lose the block on bad.b.example.com"
	assert_contains "$stderr" "left out: 10.1.0.0/16"
	assert_contains "$stderr" "wider: workspace.masks"
	echo "$output" >exported.yaml
	import exported.yaml
	refute_contains "$stderr" wider
	for host in x.y.a.example.com git.example.com:22 github.com github.com:80; do
		sandbox policy check "$host"
	done
	for host in a.example.com bad.b.example.com git.example.com gitlab.com github.com:22; do
		run -1 sandbox policy check "$host"
	done
}
