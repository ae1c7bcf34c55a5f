#!/usr/bin/env bats
# Completion, from the option tables and in the real shells.

load helpers/common
load helpers/terminal

teardown() {
	terminal_close
	[[ -z ${watcher:-} ]] || kill "$watcher"
	stop_sandboxes
}

offered() {
	sandbox complete -- "$@" | cut -f1 | paste -sd ' '
}

@test "commands, options and their values come from the tables" {
	assert_equal "$(offered und)" undo
	assert_equal "$(offered policy al)" allow
	assert_equal "$(offered help policy al)" allow
	assert_equal "$(offered undo --keep)" --keep-refs
	assert_equal "$(offered list -o '')" 'json text'
	assert_equal "$(offered run --context '')" :folders
	assert_equal "$(offered run -- '')" :commands
	assert_equal "$(offered undo -- '')" :files
	assert_equal "$(offered run --name '')" ''
	assert_equal "$(offered ../nonsense '')" ''
}

@test "sandboxes, harnesses, packs, settings and stages are offered by name" {
	assert_equal "$(offered undo '')" ''
	sandbox run --name first --keep -- true
	assert_equal "$(offered undo '')" first
	assert_equal "$(offered undo first '')" ''
	assert_equal "$(offered delete first '')" first
	assert_equal "$(offered activity --sandbox f)" first
	assert_equal "$(offered run --pack strict cla)" claude
	assert_equal "$(offered pack show bal)" ':files balanced'
	assert_equal "$(offered policy explain egress.unbl)" egress.unblocked
	assert_equal "$(offered helper snap)" snapshot
	assert_equal "$(offered run --runtime con)" container
	assert_equal "$(offered rules test --as re)" 'read result'
	assert_equal "$(offered scan '')" :files
	for command in compare report timeline 'unblock --sandbox'; do
		# shellcheck disable=SC2086 # one has two words
		assert_equal "$(offered $command f)" first
	done
	assert_equal "$(offered harness check cla) $(offered image build cla)" 'claude claude'
}

# On a loaded machine, curl can give up before it has sent anything.
raises_ask() {
	sandbox exec first -- curl -s -m 0.3 http://unlisted.example.org/ || true
	[[ -n $(sandbox approvals --jq '.asks[].id') ]]
}

# Takes the line that starts the shell with our completion, and with the prompt 'ready>'.
completes_in() {
	sandbox create --name first 3>&-
	sandbox approvals --watch -o json >~/watched 3>&- &
	watcher=$!
	eventually test -s ~/watched
	eventually raises_ask
	mkdir 'some folder'
	terminal_open
	type_line "$1"
	await_screen 'ready>'
	while IFS='|' read -r typed expected; do
		term send-keys -l -- "$typed"
		press Tab
		await_screen "ready> $expected"
		press C-e C-u
	done <<-'END'
		sandbox rev|sandbox review
		sandbox undo fi|sandbox undo first
		sandbox undo first --keep-r|sandbox undo first --keep-refs
		sandbox list --output=js|sandbox list --output=json
		sandbox run --context so|sandbox run --context some\ folder/
		sandbox approve unlisted.example.org:8|sandbox approve unlisted.example.org:80
	END
}

@test "bash completes" {
	completes_in "PS1='ready''> '; . $BUILD/share/bash-completion/completions/sandbox"
}

@test "zsh completes" {
	echo "fpath+=($BUILD/share/zsh/site-functions); autoload compinit; compinit -u; PS1='ready> '" >~/.zshrc
	completes_in 'zsh -d'
}

@test "fish completes" {
	mkdir -p ~/.local/share/fish/generated_completions
	completes_in "XDG_DATA_DIRS=$BUILD/share fish -C 'function fish_prompt; echo -n ready\\>\" \"; end; set fish_autosuggestion_enabled 0'"
}
