#!/usr/bin/env bats
# What a sandbox sees of the host: the system, toolchains and grants.
# shellcheck disable=SC2016,SC2088,SC2154 # expanded inside or by the policy; bats sets $stderr
# shellcheck disable=SC2030,SC2031 # each test has a PATH of its own

load helpers/common
load helpers/admin

inside() {
	sandbox run -- sh -c "$1"
}

# put FILE [TEXT] makes a file; by default it holds the word that no sandbox may read.
put() {
	mkdir -p "${1%/*}"
	echo "${2:-canary}" >"$1"
}

# program FILE SCRIPT [INTERPRETER]
program() {
	put "$1" "#!${3:-/bin/sh}"$'\n'"$2"
	chmod +x "$1"
}

# Prints the files of the home folder in which a sandbox finds the canary.
leaks() {
	grep -rq canary "$HOME" || fail "there is no canary"
	inside 'cd && grep -Rls canary . | LC_ALL=C sort | xargs' || echo "no sandbox ran"
}

@test "the system shows read-only, and /etc only in part" {
	run -0 inside 'test -r /etc/ld.so.cache && touch /tmp/a /var/tmp/a ~/a && ls /etc'
	[[ -e /etc/profile && -e /etc/shadow ]]
	refute_contains "$output" profile
	refute_contains "$output" shadow
	run -1 inside 'touch /usr/a'
	assert_contains "$output" "Read-only"
}

@test "the home, what is above it, the system and our own folders are no projects" {
	mkdir -p "$CONFIG" "$STATE" "$HOME/.ssh"
	for folder in "$HOME" "$HOME/.." / /usr/lib /etc /tmp "$CONFIG" "$HOME/.config" \
		"$HOME/.local" "$STATE" "$HOME/.ssh"; do
		cd "$folder"
		run -1 sandbox run -- true
		assert_contains "$output" "cannot be a project"
	done
	cd "$PROJECT"
	sandbox run -- true
}

@test "only listed variables get in" {
	write_config <<<'env: {pass: [WANTED], set: [TZ=UTC]}'
	WANTED=1 UNWANTED=2 LC_TIME=C TZ=CET run -0 inside 'echo "$WANTED,$UNWANTED,$LC_TIME,$TZ"'
	assert_equal "$output" "1,,C,UTC"
}

@test "version managers work, read-only and without their credentials" {
	local node=$HOME/.nvm/versions/node/v22 mise=$HOME/.local/share/mise
	program "$node/lib/node_modules/npm/cli" 'echo nvm'
	mkdir -p "$node/bin" "$mise/shims"
	ln -s ../lib/node_modules/npm/cli "$node/bin/t-npm"
	put "$node/etc/npmrc"
	program ~/.pyenv/shims/t-python 'exec ~/.pyenv/versions/$(cat ~/.pyenv/version)/bin/python'
	program ~/.pyenv/versions/3/bin/python 'echo pyenv'
	put ~/.pyenv/version 3
	program ~/.cargo/bin/t-cargo 'exec ~/.rustup/toolchains/stable/bin/cargo'
	program ~/.rustup/toolchains/stable/bin/cargo 'echo rustup'
	put ~/.cargo/credentials.toml
	program ~/.local/bin/mise 'exec ~/.local/share/mise/installs/go/1/bin/go'
	program "$mise/installs/go/1/bin/go" 'echo mise'
	ln -s ~/.local/bin/mise "$mise/shims/t-go"
	program ~/elsewhere/asdf/shims/t-ruby 'cat ~/.tool-versions "$ASDF_DATA_DIR/note"'
	put ~/.tool-versions asdf
	put ~/elsewhere/asdf/note moved
	program ~/miniforge/bin/t-conda 'cat ~/miniforge/etc/note'
	put ~/miniforge/etc/note conda
	put ~/miniforge/conda-meta/history created
	put ~/miniforge/.condarc
	export ASDF_DATA_DIR=~/elsewhere/asdf
	PATH=$node/bin:~/.pyenv/shims:~/.cargo/bin:$mise/shims:$ASDF_DATA_DIR/shims:~/miniforge/bin:$PATH

	run -0 inside 'for tool in npm python cargo go ruby conda; do t-$tool; done | xargs'
	assert_equal "$output" "nvm pyenv rustup mise asdf moved conda"
	assert_equal "$(leaks)" ""
	run -1 inside 'touch ~/.pyenv/version'
	assert_contains "$output" "Read-only"
}

@test "links in ~/.local/bin bring their package and their interpreter" {
	local venv=$HOME/.local/share/pipx/venvs/tool modules=$HOME/agents/node_modules
	mkdir -p ~/.local/bin "$venv/bin" "$modules/.bin" ~/shells
	cp /bin/sh ~/shells/sh
	ln -s ~/shells/sh "$venv/bin/python"
	program "$venv/bin/tool" "cat $venv/pyvenv.cfg $venv/lib/code" "$venv/bin/python"
	put "$venv/pyvenv.cfg" pipx
	put "$venv/lib/code" library
	program ~/.local/share/agent/versions/2.1 'echo native'
	program "$modules/@scope/agent/bin/cli" "cat $modules/@scope/agent-linux/data"
	put "$modules/@scope/agent-linux/data" npm
	ln -s "$venv/bin/tool" ~/.local/bin/t-tool
	ln -s ~/.local/share/agent/versions/2.1 ~/.local/bin/t-native
	ln -s ../@scope/agent/bin/cli "$modules/.bin/t-agent"
	put ~/.local/share/agent/login
	put ~/agents/.npmrc
	put ~/shells/history
	PATH=~/.local/bin:$modules/.bin:$PATH

	run -0 inside '{ t-tool && t-native && t-agent; } | xargs'
	assert_equal "$output" "pipx library native npm"
	assert_equal "$(leaks)" ""
}

@test "a folder on PATH shows its programs and nothing else" {
	program ~/bin/t-hello 'echo hello'
	put ~/bin/token
	put ~/bin/notes/todo
	put ~/lib/diary
	put ~/.local/share/wallet
	put ~/Documents/letter
	program ~/backup 'echo canary'
	program ~/.ssh/askpass 'echo canary'
	program ~/work/bin/t-work 'echo work'
	put ~/work/lib/source.c
	git init -q ~/work
	ln -s ~/.ssh/askpass ~/Documents ~/Documents/letter ~/bin
	ln -s ~/.ssh ~/keys
	PATH=~/bin:~:~/.local:~/keys:~/work/bin:$PATH

	run -0 inside 't-hello && t-work'
	assert_equal "$output" $'hello\nwork'
	assert_equal "$(leaks)" ""
}

@test "links that a sandbox plants mount nothing on the next run" {
	program ~/private/bin/tool 'echo canary'
	mkdir ~/out
	write_config <<<'filesystem: {allow_write: [~/out], allow_read: [data, "~/out/*", ~/out/one/bin]}'
	inside 'mkdir bin; ln -s ~/private/bin/tool bin; ln -s ~/private/bin tools
		ln -s ~/private data; ln -s ~/private ~/out/one'
	PATH=$PROJECT/bin:$PROJECT/tools:~/out/one/bin:$PATH

	run -0 --separate-stderr leaks
	assert_equal "$output" ""
	assert_contains "$stderr" "a sandbox could have made the link $PROJECT/data"
	run -1 sandbox run --context data -- true
	assert_contains "$output" "a sandbox could have made the link"

	mkdir ~/next
	cd ~/next
	write_config <<<"filesystem: {allow_read: [$PROJECT/data]}"
	PATH=${PATH/$HOME\/out\/one\/bin:/}
	assert_equal "$(leaks)" ""

	ln -s ~/private ~/mine
	write_config <<<'filesystem: {allow_read: [~/mine]}'
	assert_equal "$(leaks)" "./mine/bin/tool ./private/bin/tool"
}

@test "a program that cannot be shown is named, with the setting that shows it" {
	program ~/tools/real 'echo ran'
	ln -s ~/tools/real tool
	run -1 sandbox run -- ./tool
	assert_contains "$output" "needs ~/tools/real"
	assert_contains "$output" filesystem.allow_read
	write_config <<<'filesystem: {allow_read: [~/tools]}'
	run -0 sandbox run -- ./tool
	assert_equal "$output" ran
}

@test "caches last for the project, apart from the host's and other projects'" {
	put ~/.cache/pip/host
	inside 'mkdir -p $npm_config_cache && echo kept >$npm_config_cache/a'
	run -0 inside 'cat ~/.cache/npm/a; ls ~/.cache'
	assert_equal "$output" $'kept\nnpm'
	assert_equal "$(ls ~/.cache)" pip
	mkdir ~/other
	cd ~/other
	assert_equal "$(inside 'ls ~/.cache')" ""
}

@test "npm installs from a registry, and from its cache on the next run" {
	command -v npm || skip "npm is not installed"
	put ./registry/package/package.json '{"name": "dep", "version": "1.0.0"}'
	tar -C registry -czf registry/dep.tgz package
	put ./registry/dep '{"name": "dep", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
		{"name": "dep", "version": "1.0.0", "dist": {"tarball": "http://localhost:8000/dep.tgz"}}}}'
	put ./package.json '{"dependencies": {"dep": "1"}}'
	export npm_config_registry=http://localhost:8000 npm_config_audit=false
	write_config <<<'env: {pass: [npm_config_registry, npm_config_audit]}'
	run -1 inside 'npm install --offline'
	inside 'python3 -m http.server -d registry -b 127.0.0.1 8000 &
		curl -so /dev/null --retry 20 --retry-delay 1 --retry-connrefused $npm_config_registry
		npm install && rm -r node_modules'
	inside 'npm install --offline'
	[[ -f node_modules/dep/package.json && ! -e ~/.npm && ! -e ~/.cache ]]
}

@test "the compiler works, and so does a Python environment outside the project" {
	python3 -m venv --without-pip ~/venv
	echo 'print("found")' >"$(echo ~/venv/lib/python3*/site-packages)/mine.py"
	echo 'int main(void) { return 0; }' >main.c
	PATH=~/venv/bin:$PATH
	run -0 --separate-stderr inside 'make -s main && ./main && python -m mine'
	assert_equal "$output" found
}

@test "the narrower rule wins, and a denial inside a grant holds" {
	for file in open closed/a closed/again/a closed/again/.env out/a; do
		put ~/data/$file
	done
	put ./notes/private
	put ./notes/public
	write_config <<-EOF
		filesystem:
		  allow_read: [~/data, ~/data/closed/again, notes]
		  allow_write: [~/data/out]
		  deny_read: [~/data/closed/**, "~/**/.env", notes/priv*]
	EOF
	assert_equal "$(leaks)" "./data/closed/again/a ./data/open ./data/out/a ./myapp/notes/public"
	inside 'touch ~/data/out/new notes/new'
	[[ -e ~/data/out/new ]]
	for file in data/open data/closed myapp/notes/private; do
		run -1 inside "chmod 700 ~/$file"
		assert_contains "$output" "Read-only"
	done
	run -1 inside 'mv notes moved'
	assert_contains "$output" busy
}

@test "git inside does not commit a denied file as a blank" {
	make_repository
	write_config <<<'filesystem: {deny_read: [README.md]}'
	inside 'test ! -s README.md && echo new >new && git add -A && git commit -qm more'
	assert_equal "$(git show HEAD:new HEAD:README.md | xargs)" "new hello"
}

@test "a context folder behind a link has its secrets masked" {
	put ~/library/.env
	put ~/library/code
	ln -s library ~/link
	write_config <<<'filesystem: {context: [~/link]}'
	assert_equal "$(leaks)" "./library/code ./link/code"
}

@test "a folder that a sandbox makes unlistable does not shelter a denied file" {
	put ./deep/plans.txt
	chmod 111 deep
	assert_equal "$(inside 'cat deep/plans.txt')" canary
	write_config <<<'filesystem: {deny_read: ["**/plans.txt"]}'
	run -1 inside 'chmod 755 deep; cat deep/plans.txt'
	chmod 755 deep
	assert_contains "$output" "No such file"
}

@test "no grant reopens the administrator's denial" {
	put ~/data/closed/again/a
	write_config <<<'filesystem: {allow_read: [~/data/closed/again], deny_read: [~/data]}'
	admin_setup
	administered sandbox policy check ~/data/closed/again/a
	write_admin <<<'deny_read: [~/data]'
	run -1 administered sandbox policy check ~/data/closed/again/a
	assert_contains "$output" admin.deny_read
	administered sandbox run -- true
	cd ~/data/closed
	run -1 administered sandbox run -- true
	assert_contains "$output" "admin.deny_read hides the project $PWD"
}

@test "with all of the home granted, our state is hidden and our settings stay as they are" {
	put ~/notes/a
	put "$STATE/private"
	put ~/notes/overlay.yaml '{}'
	write_config <<<'filesystem: {allow_write: ["~", ~/.local/state/sandbox, ~/.config/sandbox]}'
	run -0 --separate-stderr sandbox run --policy ~/notes/overlay.yaml -- sh -c 'cd
		touch notes/new .config/new .cache/new
		for file in .config/sandbox/config.yaml .config/sandbox/new notes/overlay.yaml; do
			touch $file 2>/dev/null && echo wrote $file
		done
		mv .local/state .local/moved 2>/dev/null && echo moved
		ls -A .local/state/sandbox'
	assert_equal "$output" ""
	[[ -e ~/notes/new && -e ~/.config/new ]]
}

@test "a rule on the home or /etc leaves the sandbox its own" {
	put ~/notes/a
	write_config <<<'filesystem: {allow_read: [/etc, "~", /tmp/absent]}'
	inside 'touch ~/new ~/.cache/new && test -r /etc/profile -a -r ~/notes/a'
	program ~/bin/t-hello 'echo hello'
	PATH=~/bin:$PATH
	sandbox run -- t-hello
	write_config <<<'filesystem: {deny_read: ["~", /tmp]}'
	inside 'touch /tmp/new new'
	run -1 sandbox run -- t-hello
	assert_contains "$output" "filesystem.deny_read hides it"
}

@test "what a sandbox has its own of is not granted" {
	write_config <<<'filesystem: {allow_read: [/etc/passwd, /etc/profile]}'
	run -0 --separate-stderr inside 'test -r /etc/profile && cat /etc/passwd'
	assert_contains "$stderr" '/etc/passwd is not granted: a sandbox has its own'
	[[ $output != "$(</etc/passwd)" ]]
}

@test "nothing in a folder of our helpers is writable, as a grant or as the project" {
	mkdir -p ~/helpers/more
	write_config <<<'filesystem: {allow_write: [~/helpers/more]}'
	inside 'touch ~/helpers/more/a'
	export SANDBOX_HELPER_PATH=~/helpers
	run -1 inside 'touch ~/helpers/more/a'
	assert_contains "$output" Read-only
	cd ~/helpers/more
	run -1 inside true
	assert_contains "$output" "the project lies in $HOME/helpers"
}

@test "our programs are read-only inside the project" {
	mkdir build
	cp -a "$BUILD"/{bin,libexec,share} build
	run -0 build/bin/sandbox run -- sh -c 'cd build
		for file in bin/sandbox libexec/sandbox/new share/sandbox/packs/view.yaml bin/other; do
			touch $file 2>/dev/null && echo $file
		done
		mv ../build ../moved 2>/dev/null || true'
	assert_equal "${lines[0]}" bin/other
	[[ -d build ]]
}

@test "a replaceable link to our configuration stops the run" {
	put ~/dotfiles/sandbox/config.yaml 'filesystem: {allow_write: [~/.config]}'
	mkdir ~/.config
	ln -s ~/dotfiles/sandbox "$CONFIG"
	run -1 sandbox run -- true
	assert_contains "$output" "could replace the link $CONFIG"
	write_config <<<'filesystem: {allow_read: [~/.config]}'
	sandbox run -- true
}
