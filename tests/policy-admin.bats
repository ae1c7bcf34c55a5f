#!/usr/bin/env bats
# The admin file and the company's defaults. Each limit is first seen to be absent without the file.

load helpers/common
load helpers/admin
load helpers/policy

setup() {
	common_setup
	admin_setup
}

# limits ADMIN KEY FREE HELD [FLAG...]: the admin file turns the setting's value from FREE to HELD.
limits() {
	rm -f "$ADMIN/admin.yaml"
	assert_setting "$2" "$3" "${@:5}"
	write_admin <<<"$1"
	assert_setting "$2" "$4" "${@:5}"
}

# Prints the hosts that the model's key is bound to, when it is meant for $1.
model_hosts() {
	jq -n --arg host "$1" '{project: $ENV.PROJECT, harness: "claude", model_key: "K", model_host: $host}' |
		administered sandbox helper policy-resolve | jq -c '[.policy.credentials[].hosts[]]'
}

@test "company defaults apply in order, and users may override them" {
	write_admin config.d/10-a.yaml <<<'{profile: strict, egress: {allow: [a.org]}}'
	write_admin config.d/20-b.yaml <<<'profile: open'
	write_admin config.d/20-b.yaml.bak <<<'profile: strict'
	assert_setting network.mode open
	write_config <<<'profile: balanced'
	assert_equal "$(resolution '.policy | [.network.mode, .egress.allow]')" '["allowlist",["a.org"]]'
}

@test "a lowered flag is reported apart from lowered configuration, and names the limit" {
	write_config <<<'harness: {yolo: true}'
	write_admin <<<'{min_profile: balanced, allow_yolo: false}'
	assert_equal "$(resolution '.lowered[]' --profile open)" \
		"--profile asks for network.mode open, but admin.min_profile makes it allowlist"
	assert_contains "$(resolution '.notices[]')" "config.yaml:1 asks for harness.yolo true, but admin.allow_yolo"
	assert_equal "$(resolution .lowered --profile strict)" '[]'
	run -0 administered sandbox policy explain network.mode --profile open
	[[ ${lines[0]} == *allowlist*"admin /etc/sandbox/admin.yaml:1" ]]
	[[ ${lines[2]} == *open*"flag --profile  held back by admin.min_profile" ]]
}

@test "each cap holds" {
	write_config <<<'{egress: {feeds: [], large_upload_mb: 0}, resources: {cpu: 4, memory: 1Gi}}'
	limits 'min_profile: strict' network.mode open deny --pack open
	limits 'egress_allow_only: [a.org]' network.mode open allowlist --pack open
	limits 'allow_yolo: false' harness.yolo true false
	limits 'allow_mount: false' workspace.mode mount copy
	limits 'allow_mount: false' 'filesystem.context | length' 1 0 --context /usr/share
	limits 'allow_host_ports: false' mcp.host_ports true false
	limits 'allow_unblock: false' egress.feeds '[]' '["builtin"]'
	limits 'block_large_uploads: true' 'egress | [.block_large_uploads, .large_upload_mb]' \
		'[false,0]' '[true,25]'
	limits 'max_resources: {cpu: 500m, memory: 2G}' 'resources | {cpu, memory}' \
		'{"cpu":"4","memory":"1Gi"}' '{"cpu":"500m","memory":"1Gi"}'
}

@test "a lock holds a setting to the company's value, and still lets it tighten" {
	write_admin config.d/a.yaml <<<'{egress: {allow: [a.org]}, env: {pass: [A]}}'
	write_config <<<'egress: {allow: [b.org], unblocked: [c.org]}'
	limits 'locked: [egress.allow]' 'egress | .allow + .unblocked' '["a.org","b.org","c.org"]' '["a.org"]'
	limits 'locked: [env]' env '{"pass":["A","B"],"set":["C=1"]}' '{"pass":["A"],"set":[]}' --env B --env C=1
	limits 'locked: [workspace.masks]' 'workspace.unmask | index(".env") != null' true false --unmask .env
	limits 'locked: [profile]' network.mode open allowlist --pack open
	assert_setting network.mode deny --profile strict
	write_admin <<<'locked: [egres.allow]'
	run -1 administered sandbox policy show
	assert_contains "$output" "did you mean egress.allow?"
}

@test "a locked denial outlasts a change of pack, and no narrower grant reopens it" {
	write_admin packs/firm/pack.yaml <<<'{version: 1, name: firm, filesystem: {deny_read: [/srv]}}'
	write_admin config.d/a.yaml <<<'pack: firm'
	limits 'locked: [filesystem.deny_read]' admin.deny_read '[]' '["/srv"]' --pack open
}

@test "what the admin closes in the home stays closed whatever HOME says" {
	echo 'root:x:0:0::/accounts/me:/bin/sh' >"$ADMIN/../passwd"
	write_admin <<<'deny_read: [~/.aws]'
	assert_setting admin.deny_read "[\"/accounts/me/.aws\",\"$HOME/.aws\"]"
}

@test "a required pack is the base, and another pack can only tighten it" {
	write_admin packs/firm/pack.yaml <<<'{version: 1, name: firm, extends: balanced}'
	limits 'required_pack: firm' pack open firm --pack open
	assert_setting network.mode allowlist --pack open --profile open
	assert_contains "$(resolution '.lowered[]' --pack open)" "admin.required_pack makes it firm"
	assert_setting network.mode deny --pack strict
}

@test "the user cannot supply the required pack, unless its digest is pinned" {
	write_pack firm <<<'extends: strict'
	write_admin <<<'required_pack: firm'
	run -1 administered sandbox policy show
	assert_contains "$output" "goes in /etc/sandbox/packs"
	write_admin <<<"{required_pack: firm, required_pack_digest: '$(sandbox pack show firm -o json | jq -r .digest)'}"
	assert_setting network.mode deny
	write_pack firm <<<'extends: open'
	run -1 administered sandbox policy show
	assert_contains "$output" "admin.required_pack_digest"
}

@test "only allowed harnesses run, and only as we define them" {
	write_admin <<<'allowed_harnesses: [other]'
	run -1 administered sandbox policy show --harness claude
	assert_contains "$output" "admin.allowed_harnesses (/etc/sandbox/admin.yaml:1) lists only other"
	write_admin <<<'allowed_harnesses: [claude-code]'
	assert_setting pack balanced --harness claude
	install -D -m 644 "$BUILD/share/sandbox/packs/harnesses/claude.yaml" "$CONFIG/harnesses/claude.yaml"
	run -1 administered sandbox policy show --harness claude
	assert_contains "$output" "your own definition of claude"
}

@test "limits on agents hold for a plain command, and for a harness of the user's own" {
	mkdir -p "$CONFIG/harnesses"
	echo '{version: 1, name: mine, title: Mine, command: /opt/bin/claude}' >"$CONFIG/harnesses/mine.yaml"
	resolve_program() {
		jq -n --arg program "$1" '{project: $ENV.PROJECT, $program}' | administered sandbox helper policy-resolve
	}
	write_admin <<<'locked: [yolo]'
	resolve_program claude
	assert_setting pack balanced --harness mine
	for limit in 'allow_yolo: false' 'required_pack: strict' 'allowed_harnesses: [codex]'; do
		write_admin <<<"$limit"
		resolve_program make
		run -1 administered sandbox run -- ./claude
		assert_contains "$output" "admin.${limit%:*} does not allow Claude Code as a plain command"
		run -1 administered sandbox policy show --harness mine
		assert_contains "$output" "your own definition"
	done
}

@test "a harness of the user's own opens no host past a limit" {
	mkdir -p "$CONFIG/harnesses"
	echo '{version: 1, name: mine, title: Mine, command: sh, hosts: [a.org]}' >"$CONFIG/harnesses/mine.yaml"
	limits 'allow_unblock: false' egress.harness_hosts '["a.org"]' '[]' --harness mine
	limits 'min_profile: strict' egress.harness_hosts '["a.org"]' '[]' --harness mine
	assert_setting 'egress.harness_hosts | length > 0' true --harness claude
	limits 'required_pack: readonly' egress.harness_hosts '["a.org"]' '[]' --harness mine
	assert_setting 'egress.harness_hosts | length > 0' true --harness claude
	limits 'required_pack: balanced' egress.harness_hosts '["a.org"]' '["a.org"]' --harness mine
}

@test "a host port is no way out of a network that is locked shut" {
	limits 'required_pack: strict' ports.host '[3128]' '[]' --host-port 3128
	limits 'required_pack: balanced' ports.host '[3128]' '[3128]' --host-port 3128
	write_admin config.d/firm.yaml <<<'{network: {mode: deny}, ports: {host: [5432]}}'
	limits 'locked: [network]' ports.host '[3128,5432]' '[5432]' --host-port 3128
}

@test "a credential opens no host or port past a limit" {
	local hosts='credentials | [.[].hosts[]]' both=(--credential A=a.org --credential B=api.github.com)
	local all='["a.org:443","api.github.com:443"]' listed='["api.github.com:443"]'
	limits 'locked: [credentials]' "$hosts" "$all" '[]' "${both[@]}"
	limits 'min_profile: strict' "$hosts" "$all" '[]' "${both[@]}"
	limits 'locked: [egress.allow]' "$hosts" "$all" "$listed" "${both[@]}"
	limits 'egress_allow_only: ["*.github.com"]' "$hosts" "$all" "$listed" "${both[@]}"
	limits 'egress_block: [a.org]' "$hosts" "$all" "$listed" "${both[@]}"
	assert_contains "$(resolution '.lowered[]' "${both[@]}")" "which admin.egress_block refuses"
	limits 'locked: [egress.ports]' "$hosts" '["a.org:22"]' '[]' --credential A=a.org:22
	write_config <<<'egress: {allow: ["a.org:22", "b.org:443"]}'
	assert_setting egress.allow '["b.org:443"]'
	write_admin config.d/a.yaml <<<'egress: {allow: ["a.org:22"]}'
	assert_setting "$hosts" '["a.org:22"]' --credential A=a.org:22
}

@test "the model's key passes a lock on its way to the provider, but not to a gateway" {
	assert_equal "$(model_hosts gw.example.com:443)" '["gw.example.com:443"]'
	write_admin <<<'locked: [credentials]'
	assert_equal "$(model_hosts api.anthropic.com:443)" '["api.anthropic.com:443"]'
	assert_equal "$(model_hosts api.anthropic.com:8443)" '[]'
	assert_equal "$(model_hosts gw.example.com:443)" '[]'
}

@test "a folder that must be copied is not mounted as a project, a part of one, or a grant" {
	local rule='require_copy_for: [~/work/Client-*]'
	mkdir -p "$HOME/work/client-a/sub" "$HOME/work/own"
	ln -s work/client-a "$HOME/link"
	limits "$rule" workspace.mode mount mount
	write_config <<<'filesystem: {allow_write: [~/link, ~/work/own, ~/l*], allow_read: [~/work]}'
	limits "$rule" 'filesystem | .allow_write + .allow_read + .context | length' 5 1 --context ../link/sub
	for folder in work work/client-a work/client-a/sub; do
		cd "$HOME/$folder"
		limits "$rule" workspace.mode mount copy
	done
}

@test "trust in projects can be locked" {
	echo 'profile: open' >.sandbox.yaml
	sandbox policy trust --yes
	limits 'locked: [project_trust]' network.mode open allowlist
	run -1 administered sandbox policy trust --yes
	assert_contains "$output" "admin.locked has project_trust"
}

@test "policy allow names the limit that refuses a host, and changes nothing" {
	for limit in 'allow_unblock: false' 'egress_block: [example.com]' 'egress_allow_only: [b.org]'; do
		write_admin <<<"$limit"
		run -1 administered sandbox policy allow '*.a.example.com'
		assert_contains "$output" "admin.${limit%%:*} refuses it"
		[[ ! -e $CONFIG/config.yaml ]]
	done
	administered sandbox policy allow b.org
}

@test "an admin file that is invalid, unreadable or open to others stops everything" {
	write_admin <<<'min_profil: strict'
	run -1 administered sandbox policy show
	assert_contains "$output" "/etc/sandbox/admin.yaml:1: min_profil: unknown key"
	write_admin </dev/null
	administered sandbox policy show
	chmod 000 "$ADMIN/admin.yaml"
	run -1 administered setpriv --bounding-set=-all sandbox policy show
	assert_contains "$output" "Permission denied"
	chmod 644 "$ADMIN/admin.yaml"
	chmod g+w "$ADMIN"
	run -1 administered sandbox policy show
	assert_contains "$output" "/etc/sandbox can be written by other users"
	chmod g-w "$ADMIN"
	run -1 administered unshare --map-user=1000 sandbox policy show
	assert_contains "$output" "must belong to root"
	ln -sf missing "$ADMIN/admin.yaml"
	run -1 administered sandbox policy show
	assert_contains "$output" "cannot read /etc/sandbox/admin.yaml"
}

@test "the admin file's helpers take the place of SANDBOX_HELPER_PATH" {
	mkdir "$HOME/mine" "$ADMIN/helpers"
	printf '#!/bin/sh\necho mine\n' >"$HOME/mine/sbx-policy-resolve"
	printf '#!/bin/sh\necho firm\n' >"$ADMIN/helpers/sbx-policy-resolve"
	chmod +x "$HOME"/mine/* "$ADMIN"/helpers/*
	export SANDBOX_HELPER_PATH=$HOME/mine
	stage() { administered sandbox helper policy-resolve <<<'{"project": "/nowhere"}'; }
	assert_equal "$(stage)" mine
	write_admin </dev/null
	assert_contains "$(stage)" '"policy"'
	write_admin <<<'helpers: [/etc/sandbox/none, /etc/sandbox/helpers]'
	assert_equal "$(stage)" firm
	chmod o+w "$ADMIN"/helpers/*
	run -1 stage
	assert_contains "$output" "can be written by other users"
}

@test "no combination of layers escapes a limit, and an untrusted project loosens nothing" {
	administered python3 "$TESTS/helpers/policy_property.py" --seed 1 --cases 300
}
