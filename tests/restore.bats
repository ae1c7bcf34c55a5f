#!/usr/bin/env bats
# sbx-snapshot restore: exact, three-way, and safe to interrupt.

load helpers/common
load helpers/snapshot

setup() {
	snapshot_setup
}

@test "random edits of random trees are undone and redone exactly" {
	python3 "$TESTS/snapshot_property.py" "$SNAPSHOT" "$BATS_TEST_TMPDIR/trees" {1..15}
}

@test "everything comes back after rm -rf, ignored and sparse files too" {
	put src/main.c && put .gitignore '*.log' && put run.log && mkdir empty && ln -s src link
	truncate -s 20M sparse && echo end >>sparse && chmod 750 src/main.c
	local original
	original=$(tree_state)
	begin_run
	find . -mindepth 1 -delete
	end_run
	undo '"preview": true'
	assert_equal "$(reply '.changes[].path')$(ls -A)" '.gitignore empty link run.log sparse src/main.c'
	undo
	assert_equal "$(tree_state)" "$original"
	(($(du -k sparse | cut -f1) < 5000))
}

@test "later edits stay; where they overlap, nothing changes without force, and force can be redone" {
	put both old && put agents old && put users old
	begin_run
	put both agent && put agents agent && put new/agents
	end_run
	put both user && put users user && put new/users
	local edited
	edited=$(tree_state)
	undo
	assert_equal "$(reply '.conflicts[]')" both
	assert_equal "$(tree_state)" "$edited"
	undo '"force": true'
	assert_equal "$(cat both agents users | xargs) $(ls new)" 'old old user users'
	redo
	assert_equal "$(tree_state)" "$edited"
}

@test "only the chosen paths are restored" {
	put a/one old && put a/two old && put b/three old
	begin_run
	rm -r a && put b/three new && put c/four
	end_run
	undo '"paths": ["a/one", "c"]'
	assert_equal "$(find . -mindepth 1 | sort | xargs) $(cat b/three)" './a ./a/one ./b ./b/three new'
}

@test "a second restore changes nothing and gives the same way back" {
	put file old
	begin_run
	put file new
	end_run
	undo
	local first
	first=$(reply '.before, .after')
	undo
	assert_equal "$(reply '.before, .after, .changes[], .conflicts[]')" "$first"
}

@test "a missing or corrupt snapshot changes nothing" {
	put a old && head -c 100K /dev/urandom >z
	begin_run
	local pack edited
	pack=$(echo "$STORE"/objects/pack/*.pack)
	put a new && put z new
	end_run
	edited=$(tree_state)
	cp "$pack" "$HOME/sound" && chmod u+w "$pack"
	for damage in "dd if=/dev/zero of=$pack bs=1 seek=50000 count=9 conv=notrunc" "truncate -s 99 $pack" "rm $pack"; do
		$damage
		run -1 undo
		assert_contains "$output" 'missing or damaged'
		assert_equal "$(tree_state)" "$edited"
	done
	cp "$HOME/sound" "$pack"
	undo
	assert_equal "$(cat a)" old
}

@test "a stored name that is no name of one file restores nothing" {
	in_store() { git --git-dir "$STORE" "$@"; }
	# Undoes to a snapshot whose one entry, a file, has this name.
	undo_to() {
		local tree tag
		tree=$(printf '100644 %s\0%b' "$1" "$(in_store rev-parse "$END:a/file" | sed 's/../\\x&/g')" |
			in_store hash-object -w --literally -t tree --stdin)
		tag=$(in_store cat-file tag "$END" | sed "1s/ .*/ $tree/" | in_store hash-object -w --literally -t tag --stdin)
		printf '%s\n' "$tree" "$tag" | in_store pack-objects -q --window=0 --compression=0 "$STORE/objects/pack/pack"
		call restore "$(restore_members "$END" "$tag")"
	}
	put a/file
	begin_run
	end_run
	for name in .. ../outside a/b; do
		run -1 undo_to "$name"
		assert_contains "$output" 'missing or damaged'
	done
	[[ -e a/file && ! -e a/b && ! -e ../outside ]]
	undo_to plain
	assert_equal "$(echo *)" plain
}

@test "of two copies in the store, the sound one is used" {
	put a old
	begin_run
	local pack damaged
	pack=$(echo "$STORE"/objects/pack/*.pack)
	cp "$pack" "$HOME/sound" && cp "${pack%.pack}.idx" "${pack%/*}/twin.idx"
	put a new
	end_run
	for damaged in "$pack" "${pack%/*}/twin.pack"; do
		cp -f "$HOME/sound" "$pack" && cp -f "$HOME/sound" "${pack%/*}/twin.pack" && chmod u+w "$damaged"
		echo rubbish | dd of="$damaged" bs=1 seek=14 conv=notrunc status=none
		undo
		assert_equal "$(cat a)" old
		redo
	done
}

@test "what no snapshot covers is named, and never deleted" {
	put node_modules/x/index.js old && put notes old
	begin_run
	put node_modules/x/index.js new && truncate -s 5G huge notes
	put web/node_modules/y/index.js
	end_run
	undo
	assert_equal "$(reply '.uncovered[]')" 'huge node_modules notes.kept-1'
	assert_equal "$(echo * "$(cat notes)")" 'huge node_modules notes notes.kept-1 old'
}

@test "what is in the way is kept on a file system whose rename takes no flags, as on NFS" {
	put notes old && put notes.kept-1 earlier
	begin_run
	truncate -s 5G notes
	end_run
	request "$(restore_members "$END" "$START")" |
		strace -o "$HOME/trace" -e trace=renameat2 -e inject=renameat2:error=EINVAL "$SNAPSHOT" restore
	assert_equal "$(stat -c %s notes notes.kept-1 notes.kept-2 | xargs)" "4 8 $((5 << 30))"
}

@test "dependencies that moved with their folder are not taken for new ones" {
	put web/app.js && put web/node_modules/x/index.js
	begin_run
	mv web site
	end_run
	undo
	assert_equal "$(reply '.uncovered[]')" 'site/node_modules web/node_modules'
	[[ -f web/app.js && -f site/node_modules/x/index.js ]]
}

@test "a masked secret that the user changes during the run is left alone, even by force" {
	put .env first && put file old
	begin_run
	put .env second && put file new && put saved.pem
	end_run '"masked": [".env", "saved.pem"]'
	undo '"force": true'
	assert_equal "$(cat .env saved.pem file | xargs)" 'second saved.pem old'
}

@test "a visible or new file with a secret's name is undone and redone like any other" {
	put .env old && put gone.pem
	begin_run
	put .env new && rm gone.pem && put made.pem
	end_run '"visible": [".env", "gone.pem"]'
	undo
	assert_equal "$(echo * "$(cat .env)")" 'gone.pem old'
	redo
	assert_equal "$(echo * "$(cat .env)")" 'made.pem new'
}

@test "a secret that the run moved and replaced goes back to its place" {
	put config/prod.yml real
	local original
	original=$(tree_state)
	begin_run
	mv config old && put config/prod.yml planted
	end_run '"masked": ["config/prod.yml"]'
	undo '"paths": ["old"]'
	assert_equal "$(cat old/prod.yml)" real
	undo
	assert_equal "$(tree_state)" "$original"
}

@test "a masked secret that the user has since removed or made plain does not come back" {
	make_keys() { openssl genpkey -algorithm ed25519 | tee removed plain shown; }
	first=$(make_keys)
	begin_run
	make_keys
	end_run '"masked": ["plain", "removed"], "visible": ["shown"]'
	rm removed plain shown && put plain
	undo '"force": true'
	assert_equal "$(echo *) $(cat plain shown)" "plain shown plain"$'\n'"$first"
}

@test "a moved secret that the user has edited is not lost" {
	put config/prod.yml first && put file
	begin_run
	rm file && mv config file && echo second >>file/prod.yml
	end_run
	undo '"force": true'
	assert_equal "$(cat file config/prod.yml file.kept-1/prod.yml | xargs)" 'file first first second'
}

commit_in() {
	git -C "$1" commit -q --allow-empty -m "$2"
}

@test "nested repositories keep their history, whether the run deletes or adds them" {
	git init -q old && commit_in old precious
	begin_run
	rm -rf old
	for name in added used; do git init -q "$name" && commit_in "$name" agent; done
	end_run
	commit_in used user
	undo
	assert_equal "$(git -C old log --format=%s) $(git -C used log --format=%s | xargs)" 'precious user agent'
	assert_equal "$(reply '.uncovered[]') $(echo *)" 'used/.git old used'
	redo
	assert_equal "$(git -C added log --format=%s)" agent
}

@test "restoring writes through neither a link nor a hard link" {
	put folder/file old && put twin old && put "$HOME/outside/file" canary
	begin_run
	rm -r folder twin && ln -s "$HOME/outside" folder && ln "$HOME/outside/file" twin
	end_run
	undo
	assert_equal "$(cat folder/file twin "$HOME/outside/file" | xargs)" 'old old canary'
}

@test "a folder that keeps flipping into a link leads neither a snapshot nor a restore outside" {
	put folder/file old && put "$HOME/outside/file" canary && ln -s "$HOME/outside" link
	begin_run
	put folder/file new && put folder/more
	end_run
	python3 -c 'import ctypes
while True: ctypes.CDLL(None).renameat2(-100, b"folder", -100, b"link", 2)' 3>&- &
	local flipper=$! outside
	outside=$(tree_state "$HOME/outside")
	eventually test -L folder
	eventually grep -qs canary folder/file
	for _ in {1..10}; do
		undo '"force": true' && redo || break
	done
	kill "$flipper"
	assert_contains "$REPLY" '"after"'
	assert_equal "$(tree_state "$HOME/outside")" "$outside"
	refute_contains "$(git --git-dir "$STORE" cat-file --batch --batch-all-objects | tr -d '\0')" canary
}

prepare_mixed_run() {
	put kept/file old && put gone/file && put was-file && put was-folder/file && chmod 555 kept
	ORIGINAL=$(tree_state)
	begin_run
	put kept/file new && rm -r gone was-* && put was-file/x && ln -s kept was-folder && put locked/x
	chmod 500 locked && chmod 000 locked/x
	end_run
}

# Meddles with the Nth call of each kind that changes anything, for every N that a restore reaches.
interrupt_everywhere() {
	local fault=$1 calls call count reached=0 edited
	shift
	edited=$(find . -printf '%p %y %m\n' | sort)
	for call; do
		for ((count = 1; ; count++)); do
			request "$(restore_members "$END" "$START")" |
				strace -o "$HOME/trace" -e "trace=$call" -e "inject=$call:$fault:when=$count" \
					"$SNAPSHOT" restore >/dev/null 2>&1 || true
			calls=$(<"$HOME/trace")
			undo
			assert_equal "$call $count: $(tree_state)" "$call $count: $ORIGINAL"
			redo
			assert_equal "$call $count: $(find . -printf '%p %y %m\n' | sort)" "$call $count: $edited"
			[[ $calls == *INJECTED* || $calls == *'killed by'* ]] || break
			reached=$((reached + 1))
		done
	done
	chmod -R u+rwx .
	((reached > 10))
}

@test "a restore that is killed at any step is finished by the next" {
	prepare_mixed_run
	interrupt_everywhere signal=KILL write '?renameat' unlinkat mkdirat '?chmod' syncfs
}

@test "a restore that meets a full disk at any step is finished by the next" {
	prepare_mixed_run
	interrupt_everywhere error=ENOSPC write mkdirat
}

@test "the next snapshot finishes a killed restore, and keeps what was written in between" {
	put a old && put b old && put c old
	begin_run
	put a new && put b new && put c new
	end_run
	run -137 strace -o /dev/null -P "$PROJECT" -e inject=renameat,renameat2:signal=KILL:when=2 \
		"$SNAPSHOT" restore <<<"$(request "$(restore_members "$END" "$START")")"
	assert_equal "$(cat a b c | xargs)" 'old new new'
	put b user
	take
	assert_equal "$(cat a b c | xargs) $(find . -type f | wc -l)" 'old user old 3'
}
