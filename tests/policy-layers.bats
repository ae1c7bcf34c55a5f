#!/usr/bin/env bats
# Packs, configuration, overlays, flags and the project's file, without an admin file.
# shellcheck disable=SC2016,SC2088

load helpers/common
load helpers/policy
load helpers/terminal

teardown() {
	terminal_close
}

@test "the default is the balanced pack, with secrets masked" {
	assert_setting pack balanced
	assert_setting network.mode allowlist
	assert_setting egress.lists '["docs","forges","registries","toolchains"]'
	assert_setting 'workspace.masks | index(".env") != null and index(".ssh") != null' true
	assert_equal "$(resolution '.notices + .lowered')" '[]'
}

@test "the built-in packs differ in network, workspace and prompts" {
	local posture='| [.network.mode, .workspace.mode, .harness.yolo, .egress.ports]'
	assert_equal "$(resolution ".policy $posture" --pack open)" '["open","mount",true,[80,443]]'
	assert_equal "$(resolution ".policy $posture" --pack strict)" '["deny","copy",false,[443]]'
}

@test "the balanced profile brings the curated lists to a pack that has none" {
	assert_setting 'egress.lists | length' 4 --pack open --profile balanced
	write_pack own <<<'network: {mode: allowlist}'
	assert_setting egress.lists '[]' --pack own
}

@test "later layers replace single values and ports, and add to other lists" {
	write_config <<<'{profile: open, egress: {allow: [a.example.com], ports: [8080, 443]}}'
	echo '{profile: strict, egress: {allow: [b.example.com]}}' >"$HOME/one.yaml"
	echo 'egress: {ports: [22]}' >"$HOME/two.yaml"
	assert_setting network.mode open
	assert_setting egress.ports '[443,8080]'
	assert_setting network.mode deny --policy ../one.yaml
	assert_setting network.mode allowlist --policy ../one.yaml --profile balanced
	assert_setting 'egress | [.allow, .ports]' '[["a.example.com","b.example.com"],[22]]' \
		--policy ../one.yaml --policy '~/two.yaml'
	run -1 sandbox policy show --policy ../three.yaml
	assert_contains "$output" "there is no file"
}

@test "each flag sets its setting" {
	mkdir "$HOME/lib"
	assert_setting harness.yolo false --safe
	assert_setting workspace.snapshot false --no-snapshot
	assert_setting 'workspace.unmask | index("dev.env") != null' true --unmask dev.env
	assert_setting filesystem.context "[\"$HOME/lib\"]" --context ../lib
	assert_setting env '{"pass":["EDITOR"],"set":["A=2 "]}' --env A=1 --env EDITOR --env 'A=2 '
	assert_setting credentials '[{"name":"T","hosts":["a.example.com:443","b.example.com:8443"]}]' \
		--credential T=A.example.com --credential T=b.example.com:8443
}

@test "a bad flag is a usage error that names it" {
	run -2 sandbox policy show --profile loose
	assert_contains "$output" "--profile: must be strict, balanced or open"
	run -2 sandbox policy show --credential hunter2
	assert_contains "$output" "NAME=HOST"
	refute_contains "$output" hunter2
	run -2 sandbox policy show --credential 'T=*.example.com'
	run -2 sandbox policy show --unmask /etc/passwd
}

@test "a variable that looks like a secret gets a notice, without its value" {
	assert_equal "$(resolution .notices --env COLOUR=red)" '[]'
	run -0 resolution '.notices[]' --env API_TOKEN=hunter2
	assert_contains "$output" "--credential API_TOKEN=HOST"
	refute_contains "$output" hunter2
}

@test "a bound variable is never passed in as it is" {
	write_config <<<'env: {pass: [T, U]}'
	assert_setting env.pass '["T","U"]'
	assert_setting env.pass '["U"]' --credential T=example.com
}

@test "credentials and variables can be written as maps" {
	write_config <<-'EOF'
		credentials:
		  GH_TOKEN: [api.github.com, "github.com:443"]
		  NPM: npm.example.com
		env:
		  set: {CI: true, EMPTY: ""}
	EOF
	assert_setting 'credentials | map(.hosts)' \
		'[["api.github.com:443","github.com:443"],["npm.example.com:443"]]'
	assert_setting env.set '["CI=true","EMPTY="]'
}

@test "paths on the host become absolute, with the project's own name taken literally" {
	mkdir "$HOME/a[1]"
	cd "$HOME/a[1]"
	write_config <<<'filesystem: {allow_read: [~/.kube/, ../lib, "/opt//x/./*"], deny_read: [private]}'
	assert_setting filesystem.allow_read "[\"/opt/x/*\",\"$HOME/.kube\",\"$HOME/lib\"]"
	assert_setting filesystem.deny_read "[\"$HOME/a[[]1]/private\"]"
}

@test "naming a built-in exception as a mask hides it" {
	assert_setting 'workspace.unmask | index(".env.example") != null' true
	write_config <<<'workspace: {masks: [.env.example]}'
	assert_setting 'workspace.unmask | index(".env.example")' null
}

@test "a harness brings its hosts, and gets its section under any of its names" {
	write_config <<<'harnesses: {claude-code: {egress: {allow: [a.example.com]}}}'
	assert_setting 'egress | [.allow, .harness_hosts]' '[[],[]]'
	assert_setting egress.allow '["a.example.com"]' --harness claude
	assert_setting 'egress.harness_hosts | index("api.anthropic.com") != null' true --harness claude
	write_config <<<'harnesses: {cluade: {profile: strict}}'
	assert_contains "$(resolution '.notices[]')" "'cluade' is no harness"
}

@test "no later layer widens harness.allowed" {
	write_pack own <<<'harness: {allowed: [claudecode]}'
	assert_setting pack own --pack own --harness claude
	write_pack own <<<'harness: {allowed: [other]}'
	write_config <<<'harness: {allowed: [claude]}'
	run -1 sandbox policy show --pack own --harness claude
	assert_contains "$output" "claude is not allowed: harness.allowed ($CONFIG/packs/own/pack.yaml:3)"
}

@test "the model's key becomes a binding" {
	jq -n '{project: $ENV.PROJECT, harness: "claude", model_key: "K", model_host: "gw.example.com:8443"}' |
		sandbox helper policy-resolve >../reply
	assert_equal "$(jq -c .policy.credentials ../reply)" '[{"name":"K","hosts":["gw.example.com:8443"]}]'
}

@test "the sources name every file that was read" {
	write_config <<<'pack: own'
	write_pack own </dev/null
	touch .sandbox.yaml
	assert_equal "$(resolution '.policy.sources[] | select(startswith($ENV.HOME))')" \
		"$(printf '%s\n' "$CONFIG"/{config.yaml,packs/own,packs/own/pack.yaml} "$PROJECT/.sandbox.yaml")"
}

@test "explain gives each value's layer, file and line" {
	write_config <<<$'egress:\n  allow:\n    - a.example.com\n    - b.example.com'
	run -0 sandbox policy explain egress.allow
	[[ ${lines[1]} == egress.allow*b.example.com*"user ~/.config/sandbox/config.yaml:4" ]]
	sandbox policy explain -o json harness.yolo --safe >../reply
	assert_equal "$(jq -c .settings ../reply)" \
		'[{"key":"harness.yolo","value":"false","source":"flag","origin":"--safe"}]'
	run -2 sandbox policy explain egress.alow
	assert_contains "$output" "did you mean egress.allow?"
}

@test "a project's file tightens at once, and loosens only while it is trusted" {
	cat >.sandbox.yaml <<-'EOF'
		profile: open
		egress: {allow: [a.example.com], block: [b.example.com], ports: [443, 22], feeds: []}
		harness: {yolo: false}
	EOF
	local view='| [.network.mode, .harness.yolo] + (.egress | [.allow, .block, .ports, .feeds])'
	local held='["allowlist",false,[],["b.example.com"],[443],["builtin"]]'
	assert_equal "$(resolution ".policy $view")" "$held"
	assert_contains "$(resolution '.notices[]')" "asks for network.mode open, egress.allow a.example.com"
	run -0 sandbox policy trust --yes
	assert_contains "$output" "egress.allow: [a.example.com]"
	assert_equal "$(resolution ".policy $view")" '["open",false,["a.example.com"],["b.example.com"],[22,443],[]]'
	sandbox policy trust --remove
	assert_equal "$(resolution ".policy $view")" "$held"
	sandbox policy trust --yes
	echo '# changed' >>.sandbox.yaml
	assert_equal "$(resolution ".policy $view")" "$held"
}

@test "a pack's name that is no name is blamed on its line" {
	write_config <<<'pack: my pack'
	run -1 sandbox policy show
	assert_contains "$output" "config.yaml:1: 'my pack' is no name"
}

@test "trust needs a yes, typed or given as a flag" {
	echo 'profile: open' >.sandbox.yaml
	run -2 sandbox policy trust
	assert_contains "$output" --yes
	assert_setting network.mode allowlist
	terminal_open
	type_line 'sandbox policy trust'
	await_screen 'Trust this file? [y/N]'
	press Enter
	await_screen 'nothing was changed'
	assert_setting network.mode allowlist
	term send-keys -R \; clear-history
	type_line 'sandbox policy trust'
	await_screen '[y/N]'
	type_line y
	await_screen 'Trusted, until it changes.'
	assert_setting network.mode open
}

@test "trust is for one project, and shows the sections of every harness" {
	echo 'harnesses: {claude: {filesystem: {allow_write: ["~"]}}}' >.sandbox.yaml
	run -0 sandbox policy trust --yes
	assert_contains "$output" 'filesystem.allow_write: ["~"]  # for claude'
	assert_setting filesystem.allow_write "[\"$HOME\"]" --harness claude
	cp -r . ../clone
	cd ../clone
	assert_setting filesystem.allow_write '[]' --harness claude
}

@test "a trusted project cannot loosen a flag, and lowering one is reported" {
	echo '{profile: strict, harness: {yolo: true}}' >.sandbox.yaml
	sandbox policy trust --yes
	assert_setting harness.yolo true --pack strict
	assert_setting harness.yolo false --safe
	assert_equal "$(resolution '.lowered[]' --profile open)" \
		"--profile asks for network.mode open, but ~/myapp/.sandbox.yaml makes it deny"
}

@test "an overlay that a sandbox could write or redirect needs trust" {
	echo 'profile: open' | tee inside.yaml >"$HOME/outside.yaml"
	ln -s "$HOME/outside.yaml" leaving.yaml
	ln -s "$PROJECT/leaving.yaml" "$HOME/crossing.yaml"
	assert_setting network.mode open --policy ../outside.yaml
	for file in inside.yaml leaving.yaml ../crossing.yaml; do
		assert_setting network.mode allowlist --policy "$file"
	done
	sandbox policy trust --yes --policy inside.yaml
	assert_setting network.mode open --policy inside.yaml
}

@test "a pack in the project needs trust, for what it extends too" {
	printf 'version: 1\nname: own\nextends: open\negress: {block: [b.example.com]}\n' >pack.yaml
	assert_equal "$(resolution '.policy | [.pack, .network.mode, .egress.block]' --pack .)" \
		'["balanced","allowlist",["b.example.com"]]'
	assert_contains "$(resolution '.notices[]' --pack .)" "network.mode open"
	echo 'pack: ./pack.yaml' >.sandbox.yaml
	assert_setting pack balanced
	sandbox policy trust --yes
	assert_equal "$(resolution '.policy | [.pack, .network.mode]')" '["own","open"]'
}

@test "a project's file that is a link, a FIFO, huge or invalid stops the run" {
	ln -s /dev/zero .sandbox.yaml
	run -1 sandbox policy show
	assert_contains "$output" "is a link"
	rm .sandbox.yaml
	mkfifo .sandbox.yaml
	run -1 sandbox policy show
	assert_contains "$output" "not a regular file"
	rm .sandbox.yaml
	truncate -s 1G .sandbox.yaml
	run -1 sandbox policy show
	assert_contains "$output" ".sandbox.yaml"
	printf '"\\e[2J": 1\n' >.sandbox.yaml
	run -1 sandbox policy show
	assert_contains "$output" '\x1b[2J: unknown key'
}

@test "in the home, which is no project, the user's own file is not held back" {
	write_config <<<'profile: open'
	cd "$HOME"
	assert_setting network.mode open
}
