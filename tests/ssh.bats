#!/usr/bin/env bats
# --ssh-agent, with an agent, a server and keys that the tests make.
# shellcheck disable=SC2016 # the shell inside expands variables

load helpers/common
load helpers/network
load helpers/admin

SERVER=203.0.113.22

setup_file() {
	network_start
	network_name git.example.com $SERVER
	# ssh finds the home in the password file, so the test's machines get one of their own.
	printf 'tester:x:%d:%d::%s:/bin/sh\n' $EUID "$(id -g)" "$NETWORK/home" >"$NETWORK/passwd"
	export KEYS=$NETWORK/keys SSH_AUTH_SOCK=$NETWORK/agent
	mkdir "$KEYS"
	for key in host mine other; do
		on_client ssh-keygen -q -t ed25519 -N '' -C $key -f "$KEYS/$key"
	done
	ssh-agent -D -a "$SSH_AUTH_SOCK" </dev/null >/dev/null 2>&1 3>&- &
	echo $! >>"$NETWORK/pids"
	eventually ssh-add -q "$KEYS/other" "$KEYS/mine"
	network_serve $SERVER:22 /usr/sbin/sshd -D -e -f /dev/null -h "$KEYS/host" \
		-o "ListenAddress $SERVER:22" -o "ListenAddress $SERVER:2222" -o 'PidFile none' \
		-o "AuthorizedKeysFile $KEYS/mine.pub" -o 'StrictModes no' -o 'MaxAuthTries 3'
	eventually network_listens $SERVER:2222
}

setup() {
	common_setup
	make_repository
	REMOTE=$BATS_TEST_TMPDIR/remote.git
	git clone -q --bare . "$REMOTE"
	SSH=$NETWORK/home/.ssh
	rm -rf "$SSH" && mkdir -p "$SSH"
	printf '%s %s\n' 'git.example.com,[git.example.com]:2222' "$(<"$KEYS/host.pub")" \
		unrelated.example.org "$(<"$KEYS/other.pub")" >"$SSH/known_hosts"
}

teardown() {
	stop_sandboxes
}

# inside [FLAG...] SCRIPT
inside() {
	on_client sandbox run "${@:1:$#-1}" -- sh -ec "${*: -1}"
}

@test "git clones from and pushes to the project's remote, by its alias and hashed host key" {
	cp "$KEYS"/mine* "$SSH"
	on_client ssh-keygen -q -H -f "$SSH/known_hosts" >/dev/null 2>&1
	printf '%s\n' 'Host work' 'HostName git.example.com' 'Port 2222' 'User tester' \
		'IdentityFile ~/.ssh/mine' 'IdentitiesOnly yes' 'Host secret-name' >"$SSH/config"
	git remote add origin "work:$REMOTE"
	script='git clone -q "$(git remote get-url origin)" /tmp/clone
		git commit -q --allow-empty -m pushed; git push -q origin main'
	run -128 inside "$script"
	run -0 inside --ssh-agent "$script"
	assert_equal "$(git -C "$REMOTE" log -1 --format=%s)" pushed

	run -0 inside --ssh-agent 'cat /etc/ssh/*; grep -rls "PRIVATE KEY" /etc/ssh /run/sandbox ~ '"$NETWORK"' || echo none'
	assert_contains "$output" $'\nnone'
	refute_contains "$output" secret-name
	refute_contains "$output" "$(cut -d' ' -f2 "$KEYS/other.pub")"
}

@test "the user's GIT_SSH_COMMAND is kept, and any allowed host and port works" {
	write_config <<<'{ssh: {agent: true}, egress: {allow: ["git.example.com:2222"]}}'
	GIT_SSH_COMMAND='ssh -l tester -o StrictHostKeyChecking=accept-new' \
		run -0 inside "git ls-remote ssh://git.example.com:2222$REMOTE"
	assert_contains "$output" refs/heads/main
}

@test "a remote that the sandbox adds, or that a list blocks, is not opened" {
	git remote add origin "tester@git.example.com:$REMOTE"
	script="git ls-remote ssh://tester@git.example.com:2222$REMOTE"
	inside --ssh-agent "git ls-remote origin; git remote add mine ssh://git.example.com:2222/x"
	run -128 inside --ssh-agent "$script"
	assert_contains "$output" 'not in egress.ports'
	git remote set-url --push origin "ssh://git.example.com:2222$REMOTE"
	inside --ssh-agent "$script"
	write_config <<<'egress: {block: [git.example.com]}'
	run -128 inside --ssh-agent "$script"
	assert_contains "$output" egress.block
	rm "$CONFIG/config.yaml"
	run -128 inside --ssh-agent --pack readonly "$script"
	assert_contains "$output" 'has request rules'
}

@test "the administrator's limits hold for the agent and the remotes, and a project enables neither" {
	admin_setup
	resolve() {
		jq -n '{project: env.PROJECT, ssh_remotes: ["git.example.com:22"],
			flags: [{flag: "--ssh-agent", key: "ssh.agent", value: "true"}]}' |
			administered sandbox helper policy-resolve | jq -c '.policy.ssh | [.agent, .remotes]'
	}
	assert_equal "$(resolve)" '[true,["git.example.com:22"]]'
	for limit in 'allow_unblock: false' 'locked: [egress.allow]' 'locked: [egress.ports]'; do
		write_admin <<<"$limit"
		assert_equal "$(resolve)" '[true,[]]'
	done
	write_admin <<<'locked: [ssh.agent]'
	assert_contains "$(resolve)" '[false,'
	echo 'ssh: {agent: true}' >.sandbox.yaml
	run -2 inside 'ssh-add -l'
}

@test "keys can be listed and used, but not added, removed or locked" {
	run -0 inside --ssh-agent 'ssh-add -L >/tmp/keys; head -1 /tmp/keys >/tmp/one.pub
		ssh-add -T /tmp/one.pub; ssh-keygen -q -t ed25519 -N "" -f /tmp/new
		for wish in -D "-d /tmp/one.pub" /tmp/new; do ssh-add $wish && exit 1; done
		SSH_ASKPASS=echo SSH_ASKPASS_REQUIRE=force ssh-add -x || true'
	assert_equal "$(ssh-add -l | cut -d' ' -f3 | xargs)" 'other mine'
	ssh-add -q -d "$KEYS/mine"
	ssh-add -q "$KEYS/mine"
}

@test "a malformed or oversized request gets no further, and the next client is served" {
	run -0 --separate-stderr inside --ssh-agent 'python3 -c "import os, socket
for message in b\"\0\0\0\2\x0b\0\", b\"\0\0\0\5\x0d\xff\xff\xff\xff\", b\"\0\0\0\x0a\x1b\0\0\0\5query\", b\"\x7f\0\0\0\", b\"\0\0\0\1\x0b\":
    s = socket.socket(socket.AF_UNIX)
    s.connect(os.environ[\"SSH_AUTH_SOCK\"])
    s.sendall(message)
    print(list(s.recv(5)[4:]), end=\"\")"'
	assert_equal "$output" '[5][5][5][][12]'
}

@test "the relay is confined, and ends when the setting is switched off" {
	write_config <<<'ssh: {agent: true}'
	on_client sandbox create --name live
	sandbox exec live -- python3 -uc 'import os, socket
s = socket.socket(socket.AF_UNIX)
s.connect(os.environ["SSH_AUTH_SOCK"])
s.sendall(b"\0\0\0\1\x0b")
while s.recv(9999): print("listed")
print("cut")' >"$HOME/said" 3>&- &
	eventually grep -q listed "$HOME/said"
	grep -q 'Seccomp:.2' "/proc/$(pgrep -P "$(supervisor_of live)" -x sbx-ssh)/status"
	write_config <<<'ssh: {agent: false}'
	eventually grep -q cut "$HOME/said"
	run ! sandbox exec live -- ssh-add -l
}

@test "a commit that must be signed is signed through the relay, or fails naming the option" {
	git config --global commit.gpgsign true
	run -128 inside --ssh-agent 'git commit --allow-empty -m openpgp'
	assert_contains "$output" gpg.format=ssh
	git config --global gpg.format ssh
	echo "user@example.org $(<"$KEYS/mine.pub")" >"$HOME/signers"
	for key in "$KEYS/mine" "$KEYS/mine.pub" "key::$(<"$KEYS/mine.pub")"; do
		git config user.signingkey "$key"
		inside --ssh-agent 'git commit -q --allow-empty -m signed'
		on_client git -c gpg.ssh.allowedSignersFile="$HOME/signers" verify-commit HEAD
	done
	run -128 inside 'git commit --allow-empty -m unsigned'
	assert_contains "$output" --ssh-agent
	inside 'git commit -q --allow-empty --no-gpg-sign -m unsigned'
}

@test "without an agent, or with a remote behind a jump host, the run says so" {
	SSH_AUTH_SOCK='' run -0 inside --ssh-agent true
	assert_contains "$output" 'there is no SSH agent'
	echo 'ProxyJump gate.example.com' >"$SSH/config"
	git remote add origin "git.example.com:$REMOTE"
	run -0 inside --ssh-agent true
	assert_contains "$output" 'through a jump host'
}
