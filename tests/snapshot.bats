#!/usr/bin/env bats
# sbx-snapshot take and collect: what a walk finds, and what the store keeps.

load helpers/common
load helpers/snapshot

setup() {
	snapshot_setup
}

# The name is in two parts, so that this file is not itself taken for a secret.
token() {
	echo "ghp""_aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zAbCdE"
}

# Takes snapshots until one is answered from the cache, which then stays the same file.
is_cached() {
	local before
	before=$(stat -c '%i %z' "$STORE/cache")
	take
	[[ $(stat -c '%i %z' "$STORE/cache") == "$before" ]]
}

@test "equal trees have equal ids, and content, mode and empty folders each count" {
	put src/main.c one
	begin_run
	for edit in 'put src/main.c two' 'chmod 600 src/main.c' 'mkdir src/empty' 'chmod 700 .'; do
		eval "$edit"
		take
		[[ $ID != "$START" ]] || fail "not seen: $edit"
		rm -r src && put src/main.c one && chmod 755 .
		take
		assert_equal "$ID" "$START"
	done
}

@test "an edit that keeps the size and the time is seen" {
	put file one
	touch -d 2020-01-01 file
	begin_run
	eventually is_cached
	put file two
	touch -d 2020-01-01 file
	end_run
	[[ $END != "$START" ]]
}

@test "an unchanged project is answered with no file read, no pack opened and no flush" {
	put src/main.c && put .env && put node_modules/x/index.js
	take
	eventually is_cached
	traced_take() {
		request "\"holder\": \"two\", $RULES" |
			strace -f -o "$HOME/trace" -e trace=openat,openat2,fsync "$SNAPSHOT" take
	}
	assert_contains "$(traced_take)" '"secrets":[".env"]'
	run -1 grep -E 'fsync|main\.c|\.pack|libgit2|libcrypto' "$HOME/trace"
	put src/main.c changed
	traced_take
	grep -q fsync "$HOME/trace"
}

@test "git reads the store, which has the raw bytes and outlives the user's repository" {
	make_repository
	git config core.autocrlf true
	printf 'a\r\nb\n' >a.txt
	put a/b && put a.b && put node_modules/x && mkfifo pipe && chmod 600 a/b
	local repository
	repository=$(tree_state .git)
	take
	assert_equal "$(tree_state .git)" "$repository"
	rm -rf .git
	git --git-dir "$STORE" verify-pack "$STORE"/objects/pack/*.idx
	git --git-dir "$STORE" cat-file blob "$ID:a.txt" | cmp - a.txt
	assert_equal "$(git --git-dir "$STORE" cat-file blob "$ID:a/b")" a/b
	assert_equal "$(stat -c %a "$STORE")" 700
}

@test "a store that was emptied is filled again" {
	put file
	begin_run
	eventually is_cached
	rm -f "$STORE"/objects/pack/*
	take
	assert_equal "$(git --git-dir "$STORE" cat-file blob "$ID:file")" file
	echo rubbish | dd of="$STORE/cache" bs=1 seek=150 conv=notrunc status=none
	take
	assert_equal "$ID" "$START"
}

@test "dependency folders and huge files are uncovered, but not source folders of such names" {
	put node_modules/x/index.js && put .venv/pyvenv.cfg && put target/CACHEDIR.TAG
	put build/rules.mk && put dist/notes && put vendor/modules.txt && put src/CACHEDIR.TAG
	put .gitignore '*'
	truncate -s 5G disk.img
	take
	assert_equal "$(reply '.uncovered[]')" '.venv disk.img node_modules target'
	(($(du -sk "$STORE" | cut -f1) < 1000))
}

@test "a planted marker takes a folder out of neither this snapshot nor the next" {
	put build/rules.mk
	begin_run
	put build/CMakeCache.txt
	end_run
	assert_equal "$(reply '.uncovered[]')" ''
	take
	assert_equal "$(reply '.uncovered[]')" ''
	STORE=$STORE-fresh take
	assert_equal "$(reply '.uncovered[]')" build
}

@test "secrets are found by name, as whole folders, and by content" {
	put .env && put deep/er/.ENV && put .ssh/id && put .ssh/sub/config && put example.pem
	put node_modules/certifi/cacert.pem && put shared/values && ln -s shared/values link.pem
	put token.txt "token = $(token)"
	openssl genpkey -algorithm ed25519 -out deploy
	put parser.c '"-----BEGIN PRIVATE KEY-----"'
	put docs.md 'ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx AKIAIOSFODNN7EXAMPLE'
	take
	assert_equal "$(reply '.hazards.secrets[]')" '.env .ssh deep/er/.ENV deploy shared/values token.txt'
	put .ssh/example.pem
	take
	assert_contains "$(reply '.hazards.secrets[]')" '.env .ssh/id .ssh/sub deep'
}

@test "a secret stays one when the folder above it is renamed, locked, or it is saved anew" {
	put config/prod.yml && put app/token.txt "$(token)"
	take
	mkdir node_modules && mv app node_modules && mv config other && chmod 000 other
	take
	assert_equal "$(reply '.hazards.secrets[]')" 'node_modules/app/token.txt other/prod.yml'
	assert_equal "$(stat -c %a other)" 0
	chmod 755 other && put other/saved && mv other/saved other/prod.yml
	take
	assert_contains "$(reply '.hazards.secrets[]')" other/prod.yml
	STORE=$STORE-fresh take
	assert_equal "$(reply '.hazards.secrets[]')" ''
}

@test "a secret stays one when its link is removed, or its folder is made to look generated" {
	put build/.env && put values && ln -s values .env
	take
	rm .env && put build/CMakeCache.txt
	take
	assert_equal "$(reply '.hazards.secrets[]')" 'build/.env values'
	STORE=$STORE-fresh take
	assert_equal "$(reply '.hazards.secrets[]')" ''
}

@test "a link with a secret's name makes a secret of the folder that it leads to" {
	put keys/id && put keys/example.pem && put keys/old/id && put plain/id
	ln -s keys .ssh && ln -s plain other
	take
	assert_equal "$(reply '.hazards.secrets[]')" 'keys/id keys/old'
}

@test "a secret that is moved many times is known by its first place and its last" {
	put config/prod.yml
	take
	local place=config next
	for next in {1..18}; do
		mv "$place" "$next" && place=$next
		take
	done
	put 18/saved && mv 18/saved 18/prod.yml
	take
	assert_equal "$(reply '.hazards.secrets[]')" 18/prod.yml
	RULES='"masks": ["config/prod.yml"], "unmask": ["config/prod.yml"]' take
	assert_equal "$(reply '.hazards.secrets[]')" ''
}

@test "moving a secret to an unmasked place does not unmask it, but unmasking its own does" {
	local loose='"masks": [".env"], "unmask": ["fixtures/**"]'
	put config/.env
	RULES=$loose take
	mv config fixtures
	put fixtures/more/.env
	RULES=$loose take
	assert_equal "$(reply '.hazards.secrets[]')" fixtures/.env
	RULES='"masks": [".env"], "unmask": ["fixtures/**", "config/.env"]' take
	assert_equal "$(reply '.hazards.secrets[]')" ''
}

@test "sockets and outside hard links are found everywhere; inside ones only matter for secrets" {
	put "$HOME/outside" && put "$HOME/package" && put inside && put .env && put tool
	mkdir -p node_modules/x
	make_socket node_modules/x/socket && mkfifo pipe && chmod u+s tool
	ln "$HOME/outside" linked && ln "$HOME/package" node_modules/x/a && ln inside twin && ln .env alias
	take
	assert_equal "$(reply '.hazards.endpoints[]')" 'node_modules/x/socket pipe'
	assert_equal "$(reply '.hazards.linked_files[]')" linked
	assert_equal "$(reply '.hazards.linked_folders[]')" node_modules
	assert_equal "$(reply '.hazards.secrets[]')" '.env alias'
	assert_equal "$(reply '.hazards.set_id_files[]')" tool
}

@test "nested repositories are found in every form, but not the project's own" {
	git init -q && git init -q a && git init -q --bare b && git init -q locked/c
	put node_modules/d/.git 'gitdir: x' && put e/HEAD && put e/commondir && put plain/HEAD
	chmod 111 locked
	take
	assert_equal "$(reply '.hazards.repositories[]')" 'a/.git b e locked/c/.git node_modules/d/.git'
	chmod 755 locked
}

@test "without a holder or a store, a walk finds hazards and writes nothing" {
	put .env && put token.txt "$(token)" && mkdir .git locked && make_socket .git/monitor
	chmod 000 locked
	REPLY=$("$SNAPSHOT" take <<<"{\"project\": \"$PROJECT\", $RULES}")
	assert_equal "$(reply '.snapshot, .hazards.secrets[], .hazards.endpoints[]')" \
		'null .env locked token.txt .git/monitor'
	[[ ! -e $STORE ]]
	chmod 755 locked
}

# The clock that stamps files moves in steps.
save_last() {
	token >"$1"
	[[ $1 -nt $HOME/stamp ]]
}

@test "without a store, a token that was just saved is found among thousands of files" {
	seq 2100 | split -l 1 -a 3 - a
	touch "$HOME/stamp"
	eventually save_last z-notes
	REPLY=$("$SNAPSHOT" take <<<"{\"project\": \"$PROJECT\", $RULES}")
	assert_equal "$(reply '.hazards.secrets[]')" z-notes
}

@test "a token that is saved between the walk and the copying is not copied" {
	local copy=$HOME/copy original
	put notes plain && put other plain
	original=$(request "\"holder\": \"one\", $RULES")
	strace -o "$HOME/trace" -f -P "$copy" -e trace=fstatfs -e inject=fstatfs:signal=STOP:when=1 "$SNAPSHOT" copy \
		<<<"{\"original\": $original, \"copy\": \"$copy\", \"notes\": \"$HOME/notes\"}" 3>&- &
	eventually grep -qs 'stopped by SIGSTOP' "$HOME/trace"
	token >notes
	put other edited
	kill -CONT "$(awk '{ print $1; exit }' "$HOME/trace")"
	wait $!
	[[ -f $copy/notes && ! -s $copy/notes && $(<"$copy/other") == edited ]]
}

@test "threads that share one large folder miss no name in it" {
	seq 5000 | split -l 1 -a 3 - a
	begin_run
	assert_equal "$(git --git-dir "$STORE" ls-tree "$START" | wc -l)" "$(find . -mindepth 1 | wc -l)"
	echo edit | tee -a aaaa aeaa ahkh >/dev/null
	end_run
	diff_run
	assert_equal "$(reply '.changes[] | .path, .kind')" 'aaaa modified aeaa modified ahkh modified'
}

@test "a tree too deep to walk is hidden and named" {
	python3 -c 'import os
for _ in range(1000): os.mkdir("deeper"); os.chdir("deeper")'
	take
	assert_equal "$(reply '.uncovered[] | split("/") | length')" 129
	assert_equal "$(reply '.hazards.secrets == .uncovered')" true
	rm -rf deeper
}

@test "a folder with more entries than a tree can hold is hidden and named" {
	mkdir crowd && (cd crowd && touch {100..999})
	take
	assert_equal "$(reply '.uncovered[]')" ''
	# Each faked call leaves the first one's 902 entries, of 24 bytes, in the buffer.
	REPLY=$(STORE=$STORE-fresh request '"holder": "one"' |
		tampered -P "$PROJECT/crowd" getdents64:retval=$((902 * 24)):when=2..13000 take)
	assert_equal "$(reply '.uncovered[], .hazards.secrets[], .hazards.too_deep[]')" 'crowd crowd crowd'
}

# Offsets in a pack have 31 bits, so whatever fills one has to begin another in time.
@test "neither links nor folders make a pack grow without end" {
	python3 -c 'import os
for i in range(4600): os.symlink(f"{i:4000}", f"{i}")'
	request '"holder": "one"' | tampered clone3:error=EAGAIN take
	python3 -c 'import os
for folder in range(64):
	os.mkdir(f"f{folder}")
	os.mkfifo(first := f"f{folder}/pipe")
	for i in range(1000): os.link(first, f"f{folder}/{folder:125}{i:125}")'
	take
	assert_equal "$(find "$STORE" -name '*.pack' -size +15M | wc -l)" 2
	assert_equal "$(find "$STORE" -name '*.pack' -size +17M)" ''
	assert_equal "$(git --git-dir "$STORE" ls-tree -r "$ID" | wc -l)" $((4600 + 64 * 1001))
}

@test "a new snapshot is on the disk with every name that leads to it" {
	put file
	request '"holder": "one"' | strace -fy -o "$HOME/trace" -e trace=fsync "$SNAPSHOT" take
	for flushed in '' /objects /objects/pack /holders /holders/one; do
		grep -qF "<$STORE$flushed>) " "$HOME/trace" || fail "not flushed: store$flushed"
	done
}

@test "a copy is whole where the kernel copies nothing and reports success" {
	local original
	put file whole
	original=$(request '"holder": "one"')
	tampered copy_file_range:retval=0 copy \
		<<<"{\"original\": $original, \"copy\": \"$HOME/copy\", \"notes\": \"$HOME/notes\"}"
	assert_equal "$(<"$HOME/copy/file")" whole
}

@test "many threads and several commands at once agree on a large tree" {
	for folder in {1..30}; do
		mkdir "$folder" && seq 100 | split -l 1 - "$folder/"
	done
	head -c 20M /dev/urandom >big
	local pids=()
	for holder in a b c; do
		request "\"holder\": \"$holder\", $RULES" | "$SNAPSHOT" take >"$HOME/$holder" &
		pids+=($!)
	done
	wait "${pids[@]}"
	cmp "$HOME/a" "$HOME/b" && cmp "$HOME/a" "$HOME/c"
	take
	assert_equal "$(git --git-dir "$STORE" ls-tree -r "$ID" | wc -l)" 3001
	git --git-dir "$STORE" verify-pack "$STORE"/objects/pack/*.idx
}

@test "collecting frees only what nobody holds" {
	head -c 9M /dev/urandom >first
	local original
	original=$(tree_state)
	begin_run
	mv first "$HOME" && head -c 1M /dev/urandom >second
	HOLDER=two take
	rm second
	end_run
	collect() { REPLY=$("$SNAPSHOT" collect <<<"{\"store\": \"$STORE\"}"); }
	collect
	assert_equal "$(reply '.freed_bytes < 100000')" true
	rm "$STORE/holders/two"
	collect
	assert_equal "$(reply '.freed_bytes > 1000000')" true
	collect
	undo
	assert_equal "$(tree_state)" "$original"
}

@test "packs are gathered at the end of a run, not at its start" {
	for count in {1..40}; do
		put file "$count"
		take
	done
	packs() { find "$STORE" -name '*.pack' | wc -l; }
	assert_equal "$(packs)" 40
	START=$ID end_run
	assert_equal "$(packs)" 1
}

@test "bad requests are refused with their cause" {
	refused() {
		run -1 "$SNAPSHOT" "$1" <<<"$2"
		assert_contains "$output" "$3"
	}
	take
	refused take "$(PROJECT=$HOME request '"holder": "one"')" 'holds the home folder'
	refused take "$(STORE=$PROJECT/store request)" 'outside the project'
	refused take "$(PROJECT=$HOME/none request)" 'No such file'
	refused take "$(request '"holder": "../x"')" 'not a plain name'
	refused diff "$(request '"from": "x", "to": "y"')" 'not the id of a snapshot'
	refused restore "$(request "$(restore_members "$ID" "$ID" '"paths": ["../x"]')")" 'not a plain path'
	put .env && take
	sed -i 's/"format":1/"format":2/' "$STORE/secrets.json"
	put new
	refused take "$(request "\"holder\": \"one\", $RULES")" 'has format 2, and this release reads format 1'
	sed -i 's/format = 1$/format = 2/' "$STORE/config"
	refused diff "$(request "\"from\": \"$ID\", \"to\": \"$ID\"")" 'this release cannot read'
}
