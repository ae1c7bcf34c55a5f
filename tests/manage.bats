#!/usr/bin/env bats
# list, status, delete, recreate, prune, config and explain.
# shellcheck disable=SC2016,SC2154 # scripts for the shell inside; bats sets $stderr

load helpers/common
load helpers/terminal

setup() {
	common_setup
	mkdir -p "$CONFIG/harnesses"
	printf '%s\n' 'version: 1' 'name: toy' 'title: Toy' 'command: echo' 'args: {model: --model}' \
		>"$CONFIG/harnesses/toy.yaml"
}

teardown() {
	terminal_close
	stop_sandboxes
}

# Leaves a stopped sandbox, after running the command if there is one.
keep() {
	sandbox run --keep --name "$1" -- sh -c "${2:-true}" 2>/dev/null
}

names() {
	sandbox list -o json "$@" | jq -r '[.sandboxes[].name] | join(" ")'
}

field() {
	sandbox list -o json | jq -r --arg name "$1" ".sandboxes[] | select(.name == \$name) | $2"
}

edit_record() {
	local file=$STATE/sandboxes/$1/record.json
	jq "$2" "$file" >"$file.new" && mv "$file.new" "$file"
}

# Moves a sandbox's making, and its last stop, so many days into the past.
backdate() {
	edit_record "$1" ".created_ms -= $2 * 86400000 | .stopped_ms -= $3 * 86400000"
}

@test "list shows each sandbox with its state, times, pack, project and labels" {
	run -0 sandbox list
	assert_contains "$output" 'no sandbox yet'
	keep old 'touch file'
	backdate old 9 3
	sandbox create toy --name box --label team=web --label $'note=\e[2J'
	run -0 --separate-stderr sandbox list
	[[ ${lines[1]} =~ ^box\ +toy\ +running\ +[0-9]+s\ +[0-9]+s\ +native\ +mount\ +balanced\ +current\ +-\ +~/myapp\ +team=web,note=.x1b ]]
	[[ ${lines[2]} =~ ^old\ +-\ +stopped\*\ +9d\ +3d\  ]]
	assert_equal "$(names --label team=web)" box
	assert_equal "$(names --label team)" box
	assert_equal "$(names --label team=we)" ''
	assert_equal "$(names --label team --label other)" ''
}

@test "a sandbox with something running in it is not idle" {
	sandbox run --detach --name box -- sleep 600
	assert_equal "$(field box '[.idle_since_ms, .detached, .job] | tojson')" '[null,1,"running"]'
}

@test "list tells which sandboxes no longer match the configuration" {
	keep stopped
	sandbox create --name running
	echo 'egress: {allow: [example.com]}' | write_config
	assert_equal "$(field running .config)" current
	echo 'env: {set: [A=1]}' | write_config
	assert_equal "$(field running .config) $(field stopped .config)" 'restart current'
	echo 'filesystem: {deny_read: [private]}' | write_config
	sandbox restart running
	assert_equal "$(field running .config)" current
	echo 'setup_command: "true"' | write_config
	assert_equal "$(field running .config) $(field stopped .config)" 'recreate recreate'
	echo 'nonsense: 1' | write_config
	assert_equal "$(field stopped .config)" refused
}

@test "a project's own file counts for its sandboxes alone" {
	keep here
	mkdir ../other
	(cd ../other && keep there)
	echo 'setup_command: "true"' >.sandbox.yaml
	sandbox policy trust --yes
	assert_equal "$(field here .config) $(field there .config)" 'recreate current'
}

@test "many sandboxes are listed in order" {
	keep box
	for i in {100..199}; do
		mkdir "$STATE/sandboxes/n$i"
		sed "s/\"name\":\"box\"/\"name\":\"n$i\"/" "$STATE/sandboxes/box/record.json" \
			>"$STATE/sandboxes/n$i/record.json"
	done
	assert_equal "$(names)" "$(echo box n{100..199})"
}

@test "after a kill, list shows the true state and the work" {
	sandbox run --detach --name box -- sh -c 'touch file; exec sleep 600'
	eventually test -e file
	kill_supervisor box
	eventually eval '[[ $(field box .state) == stopped ]]'
	assert_equal "$(field box '[.pending, .job] | tojson')" '[true,"interrupted"]'
}

@test "a damaged record is shown as such, is never pruned, and can be deleted" {
	keep box 'touch file'
	keep fine
	echo '{"format":1,' >"$STATE/sandboxes/box/record.json"
	assert_equal "$(field box .state) $(field fine .state)" 'damaged stopped'
	run -1 sandbox status box
	assert_contains "$output" 'sandbox delete box'
	sandbox prune --idle 0s --yes --force
	assert_equal "$(names)" box
	ls "$STATE"/projects/*/snapshots/objects
	run -0 sandbox delete box --yes
	assert_contains "$output" 'is damaged'
	assert_equal "$(names)" ''
	sandbox prune
	run ! ls "$STATE"/projects/*/snapshots/objects
}

@test "status without a name shows the installation" {
	keep old 'touch file'
	sandbox create --name box
	run -0 sandbox status
	assert_contains "$output" '1 running, 1 stopped'
	assert_equal "$(sandbox status --json | jq -c '[.pack, .running, .pending]')" '["balanced",1,1]'
	echo 'nonsense: 1' | write_config
	run -1 sandbox status
	assert_contains "$output" nonsense
}

@test "status shows protections, credentials and traffic, and never a value" {
	echo made-up >.env
	KEY=made-up-value sandbox create toy --name box --credential KEY=api.example.com --model big
	sandbox exec box -- sh -c 'curl -s https://a.example.net/; curl -s https://a.example.net/; true'
	for _ in running stopped; do
		eventually eval 'sandbox status box | grep -q "0 reached, 1 refused"'
		run -0 sandbox status box
		for text in seccomp '$KEY goes only to api.example.com:443' .env '--model big'; do
			assert_contains "$output" "$text"
		done
		refute_contains "$output$(sandbox status box -o json)" made-up
		sandbox stop box
	done
	assert_equal "$(sandbox status box --json | jq .details.traffic.requests_refused)" 2
}

@test "status says when today's policy would not start a sandbox" {
	sandbox run toy --keep --name box --prompt task
	refute_contains "$(sandbox status box)" 'would not start'
	echo 'harness: {allowed: [claude]}' | write_config
	assert_contains "$(sandbox status box)" 'would not start today: toy is not allowed'
	rm "$CONFIG/config.yaml"
	cd / && mv "$PROJECT" "$PROJECT.moved"
	assert_contains "$(sandbox status box)" 'cannot find its project'
}

@test "delete stops a sandbox and removes all of it, but not the project's mark" {
	keep old
	sandbox create --name box
	sandbox exec box -- sh -c 'mkdir ~/shut; touch ~/shut/x; chmod 0 ~/shut ~; touch file'
	run -2 sandbox delete box
	assert_contains "$output" --yes
	run -1 sandbox delete box missing old --yes
	assert_contains "$output" 'box holds the only way back'
	assert_contains "$output" 'no sandbox called missing'
	assert_equal "$(find "$STATE" -name box -o -name old)" ''
	ls -d "$STATE"/projects/*/
	[[ -e file ]]
	keep new
}

@test "delete removes a tree that is wide, deep and closed, and follows none of its links" {
	mkdir ~/outside && touch ~/outside/kept
	keep box 'cd; deep=$(seq -s / 150)
		for n in $(seq 8); do mkdir -p $n/$deep; (cd $n; touch $(seq 2 100); ln -s ~/outside link); done
		chmod 0 [1-8]/1 [1-8]'
	[[ -d $STATE/sandboxes/box/home/8 ]]
	sandbox delete box --yes
	assert_equal "$(find "$STATE" -name link -o -name 150 -o -name box) $(ls ~/outside)" ' kept'
}

@test "delete --keep-snapshot leaves what undo needs" {
	keep box 'touch file ~/private'
	sandbox delete box --yes --keep-snapshot
	assert_equal "$(field box .state)" undo-only
	[[ ! -e $STATE/sandboxes/box/home ]]
	sandbox undo box --yes
	[[ ! -e file ]]
}

@test "delete asks for each, and defaults to no where work would be lost" {
	keep clean
	keep dirty 'touch unseen'
	keep stranded
	edit_record stranded '.stints[0].carried = {stranded: true}'
	terminal_open
	type_line 'sandbox delete clean dirty stranded; echo "status=$?"'
	await_screen 'Delete clean? [Y/n]'
	press Enter
	await_screen 'Delete dirty? [y/N]'
	await_screen 'A unseen'
	press Enter
	await_screen 'Delete stranded? [y/N]'
	await_screen 'git work that never reached the project'
	type_line y
	await_screen status=1
	assert_equal "$(names)" dirty
}

@test "delete asks again if stopping the sandbox brings work to light" {
	sandbox create --name box
	sandbox exec box -- touch file
	terminal_open
	type_line 'sandbox delete; echo "status=$?"'
	await_screen 'Stop and delete box? [y/N]'
	type_line y
	await_screen 'Delete box? [y/N]'
	press C-c
	await_screen status=130
	assert_equal "$(field box .state)" stopped
}

@test "recreate gives a fresh home and set-up, and keeps the recipe and the undo point" {
	mkdir bin
	echo 'setup_command: echo one >>~/setup' | write_config
	export PATH=$PROJECT/bin:$PATH
	sandbox create --name box --env A=1
	sandbox exec box -- touch file "$HOME/junk"
	echo 'setup_command: echo two >>~/setup' | write_config
	run -2 sandbox recreate box
	sandbox recreate box --yes
	assert_equal "$(sandbox exec box -- sh -c 'cat ~/setup; echo $A; ls ~ | grep -c junk')" $'two\n1\n0'
	assert_contains "$(sandbox exec box -- printenv PATH)" "$PROJECT/bin"
	assert_equal "$(field box .config)" current
	sandbox undo box --yes
	[[ ! -e file ]]
}

@test "recreate chooses by harness, and leaves a stopped sandbox stopped" {
	keep plain 'touch ~/mark'
	sandbox run toy --keep --name agent --prompt task
	run -0 sandbox recreate --harness toy --yes
	assert_equal "$output" 'Recreated agent.'
	[[ -e $STATE/sandboxes/plain/home/mark ]]
	sandbox recreate --all --yes
	[[ ! -e $STATE/sandboxes/plain/home/mark ]]
	assert_equal "$(field plain .state)" stopped
	run -2 sandbox recreate plain --all
}

@test "recreate leaves alone a sandbox that would not start again" {
	sandbox create --name box
	sandbox exec box -- touch "$HOME/mark"
	echo 'nonsense: 1' | write_config
	run -1 sandbox recreate box --yes
	assert_contains "$output" 'would not start'
	sandbox exec box -- test -e "$HOME/mark"
}

@test "prune goes by idle time and by age" {
	keep fresh && keep idle && keep aged
	backdate idle 8 8
	backdate aged 40 2
	run -0 sandbox prune --dry-run
	assert_contains "$output" 'Would prune idle.'
	run -2 sandbox prune
	run -2 sandbox prune --idle 3
	assert_contains "$output" 'with its unit'
	assert_equal "$(names)" 'aged fresh idle'
	assert_equal "$(sandbox prune --max-age 30d --yes -o json | jq -c .deleted)" '["aged"]'
	sandbox prune --yes
	assert_equal "$(names)" fresh
}

@test "prune spares pending work unless forced, and a running sandbox always" {
	keep dirty 'touch one'
	sandbox run --name headless -- touch two
	sandbox create --name running
	run -0 sandbox prune --idle 0s --max-age 0s --yes
	assert_contains "$output" 'unless --force: dirty, headless'
	sandbox stop running
	sandbox undo headless --yes
	[[ ! -e two ]]
	sandbox start running
	sandbox prune --idle 0s --max-age 0s --yes --force
	assert_equal "$(names)" running
	sandbox exec running -- true
}

@test "prune asks apart about those that hold work" {
	keep clean
	keep dirty 'touch file'
	terminal_open
	type_line 'sandbox prune --idle 0s; echo "status=$?"'
	await_screen 'hold no work? [y/N]'
	type_line y
	await_screen 'lose it? [y/N]'
	press Enter
	await_screen status=0
	assert_equal "$(names)" dirty
}

@test "prune clears what no sandbox needs, and keeps trust and the project's mark" {
	echo 'env: {set: [A=1]}' >.sandbox.yaml
	sandbox policy trust --yes
	keep box 'touch ~/.cache/package'
	mkdir -p "$STATE/sandboxes/leftover/home"
	touch -d '1 hour ago' "$STATE/sandboxes/leftover"
	sandbox prune
	[[ ! -e $STATE/sandboxes/leftover ]]
	ls "$STATE"/projects/*/caches/package
	assert_contains "$(sandbox prune --idle 0s --dry-run)" /caches
	ls "$STATE"/projects/*/caches/package
	sandbox prune --idle 0s --yes
	run ! ls "$STATE"/projects/*/{caches,snapshots/objects}
	sandbox run --keep --name next -- sh -c 'test "$A" = 1 && touch file'
	sandbox undo next --yes
	[[ ! -e file ]]
}

@test "prune leaves project data alone while a sandbox is on its way up" {
	sandbox run -- true
	mkdir "$STATE/sandboxes/starting"
	touch -d '1 hour ago' "$STATE/sandboxes/starting"
	flock "$STATE/sandboxes/starting" sandbox prune
	ls -d "$STATE/sandboxes/starting" "$STATE"/projects/*/caches
	sandbox prune
	run ! ls -d "$STATE"/projects/*/caches
}

@test "runs that race with prune keep their undo points" {
	(until [[ -e $HOME/done ]]; do sandbox prune --idle 0s --yes || touch "$HOME/failed"; done) &>/dev/null 3>&- &
	for i in {1..8}; do
		echo "$i" >file
		sandbox run --name "box$i" -- rm file
		sandbox undo "box$i" --yes
		assert_equal "$(<file)" "$i"
	done
	touch "$HOME/done"
	wait $!
	[[ ! -e $HOME/failed ]]
}

@test "with limits configured, a run prunes, at most once an hour" {
	keep idle && keep dirty 'touch file' && keep later
	backdate idle 3 3
	backdate dirty 3 3
	sandbox run -- true
	assert_equal "$(names)" 'dirty idle later'
	echo 'prune: {idle: 2d, max_age: 0s}' | write_config
	run -7 --separate-stderr sandbox run -- sh -c 'exit 7'
	assert_equal "$output$stderr" 'Pruned idle.'
	backdate later 3 3
	sandbox run -- true
	assert_equal "$(names)" 'dirty later'
	touch -d '2 hours ago' "$STATE/pruned"
	sandbox run -- true
	assert_equal "$(names)" dirty
}

@test "a project's file cannot have sandboxes pruned until it is trusted" {
	keep box
	backdate box 3 3
	echo 'prune: {idle: 1h}' >.sandbox.yaml
	sandbox prune --auto
	assert_equal "$(names)" box
	sandbox policy trust --yes
	sandbox prune --auto
	assert_equal "$(names)" ''
}

@test "saved settings outlive the sandbox and its overlay files" {
	mkdir ~/team
	echo 'env: {set: [FROM_FILE=1]}' >~/team/config.yaml
	sandbox run toy --keep --name box --config-dir ~/team --env FROM_FLAG=2 --label a=b --model big -p task
	id=$(sandbox config save box)
	sandbox delete box --yes
	rm -r ~/team
	assert_contains "$(sandbox config list)" "$id  toy      --env FROM_FLAG=2"
	sandbox create --name box --restore-config "$id" --env MORE=3
	assert_equal "$(sandbox exec box -- printenv FROM_FILE FROM_FLAG MORE | xargs)" '1 2 3'
	assert_equal "$(names --label a=b)" box
	assert_equal "$(sandbox connect box --prompt again 2>/dev/null)" '--model big again'
	[[ ! -e $CONFIG/config.yaml ]]
}

@test "config restore changes a sandbox that exists, and restarts it if it runs" {
	echo 'env: {set: [A=first]}' >~/overlay.yaml
	sandbox create --name box --policy ~/overlay.yaml
	first=$(sandbox config save)
	echo 'env: {set: [A=second]}' >~/overlay.yaml
	sandbox config save
	run -2 sandbox config restore box
	sandbox config restore box --snapshot "$first" --yes
	assert_equal "$(sandbox exec box -- printenv A)" first
	sandbox config restore box --yes
	assert_equal "$(sandbox exec box -- printenv A)" second
	assert_equal "$(sandbox config list box -o json | jq '.snapshots | length')" 2
}

@test "saving does not make an untrusted file of the project count" {
	echo 'env: {set: [A=1]}' >overlay.yaml
	sandbox run --keep --name box --policy overlay.yaml -- true
	run -1 sandbox config save box
	assert_contains "$output" 'not trusted'
	assert_equal "$(ls "$STATE/configs/box")" ''
	sandbox policy trust --yes --policy overlay.yaml
	sandbox config save box
}

@test "wrong uses of saved settings are refused with their cause" {
	run -2 sandbox create --restore-config latest
	assert_contains "$output" 'needs --name'
	run -2 sandbox create --name box --restore-config latest --config-dir .
	run -1 sandbox create --name box --restore-config ../other
	assert_contains "$output" 'no saved settings'
	run -1 sandbox create --config-dir ~/missing
	assert_contains "$output" missing/config.yaml
	assert_equal "$(names)" ''
}

@test "explain says what a new sandbox would get and where that was set, and marks nothing" {
	mkdir -p ~/library/private ~/out
	write_config <<-'END'
		filesystem:
		  allow_read: [~/library]
		  allow_write: [~/out]
		  deny_read: [~/library/private]
		egress: {allow: [a.example.com]}
	END
	run -0 sandbox explain --harness claude --credential KEY=b.example.com -o json
	facts=$(jq -r '.facts[] | "\(.topic) \(.value) \(.origin)"' <<<"$output")
	for fact in "read-only $HOME/library user ~/.config/sandbox/config.yaml:2" \
		"writable $HOME/out user ~/.config/sandbox/config.yaml:3" \
		"hidden $HOME/library/private user ~/.config/sandbox/config.yaml:4" \
		'network a.example.com user' 'credentials KEY=b.example.com:443 flag --credential' \
		'credentials ANTHROPIC_API_KEY' 'read-only /usr built in' 'workspace mount pack'; do
		assert_contains "$facts" "$fact"
	done
	[[ ! -e $STATE/projects ]]
}

@test "explain takes a sandbox's own flags, and says when it runs with other settings" {
	sandbox create --name box --env A=1
	run -0 sandbox explain box
	[[ $output =~ A=1\ +flag\ --env ]]
	refute_contains "$output" 'until it restarts'
	echo 'env: {set: [B=1]}' | write_config
	assert_contains "$(sandbox explain box)" 'until it restarts'
}
