#!/usr/bin/env bats
# What an allowed host may be sent: request rules, foreign tokens, masked keys, large uploads.
# shellcheck disable=SC2016,SC2154 # the shell inside expands variables; bats sets $stderr

load helpers/common
load helpers/network
load helpers/admin

SECRET=q7Zr4Lm9Xw2Tb8Kd5Vn3Hs6Yf1Pc0Ja

setup() {
	network_setup
	configure
}

teardown() {
	stop_sandboxes
}

# configure [LINE...] allows every test host, and adds the lines.
configure() {
	printf '%s\n' 'egress: {allow: ["*.example.com", "api.example.com:7"]}' "$@" | write_config
}

# inside [FLAG...] SCRIPT. There `ask` is curl that prints the status, and `get` the body.
inside() {
	KEY=sk-made-up-0123456789 on_client sandbox run "${@:1:$#-1}" -- sh -c '
		ask() { curl -s --path-as-is -o /dev/null -w "%{http_code} " "$@"; }
		get() { curl -sS "$@"; }; '"${*: -1}"
}

@test "a rule refuses its methods and paths, over TLS and in plain HTTP, and no others" {
	configure 'requests: {block: ["delete, put API.example.com /repos/*/keys/**"]}'
	run -0 --separate-stderr inside 'for scheme in https http; do
			ask -X DELETE $scheme://api.example.com/repos/a/keys/1
			ask --noproxy "*" -X PUT $scheme://api.example.com/repos/a/keys
			ask -X DELETE $scheme://api.example.com/repos/a/labels/1
		done
		ask https://api.example.com/repos/a/keys/1
		ask -X DELETE https://other.example.com/repos/a/keys/1'
	assert_equal "$output" '403 403 200 403 403 200 200 200 '
	assert_equal "$(received .method)" 'DELETE DELETE GET DELETE'
	assert_contains "$stderr" 'DELETE,PUT api.example.com /repos/*/keys/** in requests.block'
}

@test "another spelling of the path or the method is the same request" {
	script='to=https://api.example.com
		for path in /x/../admin/a /admin%2Fa //%41dmin/a "/admin;v=1/a" /%2561dmin; do
			ask -X DELETE "$to$path"
		done
		ask -d x -H "X-HTTP-Method-Override: delete" $to/admin/a
		ask -d x "$to/admin/a?_method=DELETE"
		ask -X DELETE -H "X-Original-URL: /admin" $to/
		for methods in a,b,c,d a,b,c; do ask "$to/?_method=$methods"; done'
	run -0 --separate-stderr inside "$script"
	assert_equal "$output" '200 200 200 200 200 200 200 200 200 200 '
	configure 'requests: {block: [DELETE api.example.com /admin/**]}'
	run -0 --separate-stderr inside "$script"
	assert_equal "$output" '403 403 403 403 403 403 403 403 400 200 '
	assert_contains "$stderr" 'too many methods or paths'
}

@test "TLS is opened only for hosts with a rule, under an authority for those alone" {
	network_name plain.example.com "$WEB_ADDRESS"
	configure 'requests: {read_only: [api.example.com, "*.example.org", 203.0.113.8/29]}'
	run -0 inside 'for host in api plain; do
			get -o /dev/null -v https://$host.example.com 2>&1 | grep issuer:
		done; cat "$NODE_EXTRA_CA_CERTS" >ca.crt'
	assert_contains "${lines[0]}" 'sandbox '
	assert_contains "${lines[1]}" 'Test CA'
	assert_contains "$(openssl x509 -in ca.crt -noout -ext nameConstraints | xargs)" \
		'Permitted: DNS:example.org IP:203.0.113.8/255.255.255.248 DNS:api.example.com'
}

@test "a WebSocket, or a protocol that cannot be read, is refused on a read-only host" {
	script='ask -H "Upgrade: websocket" -H "Connection: Upgrade" https://api.example.com/
		python3 -c "import socket
s = socket.create_connection((\"api.example.com\", 7))
s.sendall(b\"SSH-2.0-Test\r\n\")
print(s.recv(5).decode())" 2>/dev/null'
	run -0 --separate-stderr inside "$script"
	assert_equal "$output" '200 ready'
	configure 'requests: {read_only: [api.example.com]}'
	run -1 --separate-stderr inside "$script"
	assert_equal "$output" '403 '
	assert_contains "$stderr" 'only HTTP that we can read'
}

@test "a rule for a new host cuts its tunnels, and refuses it until a restart" {
	on_client sandbox create --name late
	on_client sandbox exec late -- curl -sSN --stderr - https://api.example.com/forever >stream 2>&1 3>&- &
	eventually grep -q one stream
	configure 'requests: {read_only: [api.example.com]}'
	eventually grep -q curl: stream
	run -56 on_client sandbox exec late -- curl -sv https://api.example.com
	assert_contains "$output" 'apply after a restart'
	on_client sandbox restart late
	run -0 on_client sandbox exec late -- curl -sS https://api.example.com
	assert_equal "$output" hello
}

@test "readonly: npm installs and audits, but does not publish" {
	mkdir package
	echo '{"name": "tiny", "version": "1.0.0"}' >package/package.json
	tar czf "$NETWORK/tiny.tgz" package
	echo '{"name": "mine", "version": "1.0.0"}' >package.json
	npm='npm --registry https://api.example.com/npm/ --//api.example.com/npm/:_authToken=x --no-update-notifier'
	run -1 inside --pack readonly "$npm install tiny && $npm publish"
	assert_contains "$output" 'found 0 vulnerabilities'
	assert_contains "$output" 'requests.read_only'
	[[ -f node_modules/tiny/package.json ]]
	assert_contains "$(received '.method + .path')" POST/npm/-/npm/v1/security/advisories/bulk
	refute_contains "$(received .method)" PUT
	NODE_EXTRA_CA_CERTS=$NETWORK/ca.pem inside "$npm publish"
	assert_contains "$(received '.method + .path')" PUT/npm/mine
}

@test "readonly: git clones, with large files, but does not push" {
	make_repository
	mkdir -p "$NETWORK/lfs"
	echo large >"$NETWORK/lfs/$(echo large | sha256sum | cut -c-64)"
	git lfs pointer --file "$NETWORK"/lfs/* >data 2>/dev/null
	echo 'data filter=lfs' >.gitattributes
	git add . && git commit -qm data && git clone -q --bare . "$NETWORK/git/app"
	script='GIT_LFS_SKIP_SMUDGE=1 git clone -q https://me:pw@api.example.com/git/app /tmp/app && cd /tmp/app &&
		git config lfs.url https://api.example.com/lfs/app.git/info/lfs &&
		git lfs install --skip-repo >/dev/null && git lfs pull && cat data &&
		git commit -q --allow-empty -m more && git push -q --no-verify'
	run -1 --separate-stderr inside --pack readonly "$script"
	assert_equal "${lines[0]}" large
	assert_contains "$stderr" 403
	assert_equal "$(git -C "$NETWORK/git/app" log -1 --format=%s)" data
	inside "$script"
	assert_equal "$(git -C "$NETWORK/git/app" log -1 --format=%s)" more
}

@test "strict and readonly send a bound host its own credential and no other" {
	script='to=https://api.example.com
		ask -H "Authorization: Bearer $KEY" -b session=theirs $to; ask -u "me:$KEY" "$to?key=$KEY"
		ask -H "Authorization: Bearer theirs" $to; ask -H "X-Api-Key: theirs,$KEY" $to
		ask -u "'$SECRET':$KEY" $to; ask -H "X-Api-Key: $KEY" "$to?access%5Ftoken=theirs"
		ask -u "$KEY:x-oauth-basic" $to; ask -u "$KEY:theirs" $to
		ask -H "Authorization: Basic $(printf "$KEY:\0theirs" | base64 -w0)" $to'
	for pack in strict readonly; do
		run -0 --separate-stderr inside --pack $pack --credential KEY=api.example.com "$script"
		assert_equal "$output" '200 200 403 403 403 403 200 403 403 '
		assert_contains "$stderr" requests.foreign_tokens
		refute_contains "$(<"$NETWORK/requests")" theirs
	done
	run -0 --separate-stderr inside --credential KEY=api.example.com "$script"
	assert_equal "$output" '200 200 200 200 200 200 200 200 200 '
}

@test "policy check judges a request as the daemon does, and a project can only tighten" {
	run -0 sandbox policy check --pack readonly --method POST github.com/a/b.git/git-upload-pack
	assert_contains "$output" 'in requests.allow'
	echo 'requests: {allow: [POST github.com], block: [GET github.com /private/**]}' >.sandbox.yaml
	run -1 sandbox policy check --pack readonly --method POST github.com/a/b.git/git-receive-pack
	assert_contains "$output" requests.read_only
	run -1 sandbox policy check --method GET github.com/private/x
	assert_contains "$output" .sandbox.yaml:1
	run -0 sandbox policy check --pack readonly --harness claude --method POST api.anthropic.com
	run -0 sandbox policy export --pack readonly --format openshell
	refute_contains "$output" 'host: "github.com"'
	configure 'requests: {block: [DELTE github.com]}'
	run -1 sandbox policy check github.com
	assert_contains "$output" "'DELTE' is no HTTP method"
}

@test "a lock on read-only hosts, or a required pack, leaves the user no exception" {
	admin_setup
	configure 'requests: {allow: [POST github.com]}'
	write_admin config.d/company.yaml <<<'requests: {read_only: [github.com]}'
	run -0 administered sandbox policy check --method POST github.com
	for limit in 'locked: [requests.read_only]' 'required_pack: readonly'; do
		write_admin <<<"$limit"
		run -1 administered sandbox policy check --method POST github.com
		assert_contains "$output" requests.read_only
	done
}

@test "a key from a masked file does not leave, and is written nowhere; a word does" {
	printf 'NODE_ENV=development\r\nSTRIPE="%s"\r\n' "$SECRET" >.env
	script='to=https://api.example.com; read -r key
		ask "$to/?q=$key"; ask -u "me:$key" $to; ask -d "a=$key" http://other.example.com
		ask "$to/?q=$(printf %s "$key" | od -An -v -tx1 | tr -d "\n" | tr " " %)"
		{ head -c 300000 /dev/zero; echo "$key"; } | ask -T - $to/long
		ask -d development $to; head -c 300000 /dev/zero | ask -T - $to/zeroes'
	run -0 --separate-stderr inside --credential KEY=api.example.com "$script" <<<"$SECRET"
	assert_equal "$output" '403 403 403 403 403 200 200 '
	assert_contains "$stderr" 'a key from the masked file .env'
	assert_contains "$(received .sha256)" "$(head -c 300000 /dev/zero | sha256sum | cut -c-64)"
	run -1 grep -rq "$SECRET" "$STATE" "$NETWORK/requests"
	run -0 --separate-stderr inside --credential KEY=api.example.com --unmask .env "$script" <<<"$SECRET"
	assert_equal "$output" '200 200 200 200 200 200 200 '
}

@test "no part of a key leaves, though it comes a byte to a chunk" {
	echo "TOKEN=$SECRET" >.env
	network_serve 203.0.113.11:80 python3 -c 'import socket, sys
client = socket.create_server(("203.0.113.11", 80)).accept()[0]
with open(sys.argv[1], "wb", 0) as out:
    while data := client.recv(65536): out.write(data)
    out.write(b"closed")' "$NETWORK/raw"
	network_name raw.example.com 203.0.113.11
	run -0 --separate-stderr inside 'python3 -c "import socket, time
s = socket.create_connection((\"raw.example.com\", 80))
s.sendall(b\"PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1000\r\n\" + b\"-\" * 4096 + b\"\r\n\")
for c in input():
    s.sendall(b\"1\r\n%s\r\n\" % c.encode())
    time.sleep(0.005)
print(s.recv(12).decode())"' < <(eventually grep -qse ----- "$NETWORK/raw" && echo "$SECRET")
	assert_equal "$output" 'HTTP/1.1 403'
	eventually grep -q closed "$NETWORK/raw"
	assert_contains "$(<"$NETWORK/raw")" -----
	refute_contains "$(tr -cd 'a-zA-Z' <"$NETWORK/raw")" qZ
}

@test "a key is found in a compressed body, and a body that cannot be searched is refused" {
	seq 30000 >harmless
	# The key lies across two of the pieces that a body is unpacked in.
	{ head -c 65530 /dev/zero; echo "$SECRET"; seq 30000; } >secret
	for name in secret harmless; do
		{ gzip </dev/null; gzip <$name; } >$name.gzip
		zstd -q $name -o $name.zstd
		node -e 'for (const [pack, end] of [["deflate", "deflate"], ["deflateRaw", "raw.deflate"], ["brotliCompress", "br"]])
			fs.writeFileSync(`${process.argv[1]}.${end}`, zlib[pack + "Sync"](fs.readFileSync(process.argv[1]), {params: {1: 4}}))' $name
	done
	for end in gzip zstd br; do head -c -9 harmless.$end >odd.cut.$end; done
	head -c 270M /dev/zero | zstd -q -1 >odd.huge.zstd
	cp harmless odd.lzma
	script='for file in harmless.* secret.* odd.*; do
		ask -H "Content-Encoding: ${file##*.}" --data-binary @$file http://api.example.com/$file; done'
	run -0 inside "$script"
	assert_equal "$output" "$(printf '200 %.0s' {1..15})"

	network_forget
	echo "TOKEN=$SECRET" >.env
	run -0 --separate-stderr inside "$script"
	assert_equal "$output" "200 200 200 200 200 $(printf '403 %.0s' {1..10})"
	assert_equal "$(received .sha256)" "$(sha256sum harmless.* | cut -c-64 | xargs)"
	assert_contains "$stderr" 'a key from the masked file .env'
	assert_contains "$stderr" 'cannot be searched'
	run -0 inside 'head -c 33M /dev/urandom | zstd --fast | get -H "Content-Encoding: zstd" -T - http://api.example.com'
	assert_contains "$output" 'its compressed body is over 32 MiB'
}

@test "a key does not leave in a WebSocket message, and other messages arrive whole" {
	cat >talk.py <<-'END'
		import hashlib, os, socket
		s = socket.create_connection(("api.example.com", 80))
		s.sendall(b"GET /messages HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
		          b"Sec-WebSocket-Key: x\r\nSec-WebSocket-Extensions: permessage-deflate\r\n\r\n")
		replies = s.makefile("rb")
		while replies.readline().strip(): pass
		key = input().encode()
		for parts in [b"hi"], [b"abc" * 100000, b"", b"end"], [b"-" * 2000 + key[:9], key[9:]]:
		    for i, part in enumerate(parts):
		        mask = os.urandom(4)
		        s.sendall(bytes([(i == 0) | 128 * (i == len(parts) - 1), 255]) + len(part).to_bytes(8, "big")
		                  + mask + bytes(byte ^ mask[n % 4] for n, byte in enumerate(part)))
		    print(replies.read(66)[2:].decode() == hashlib.sha256(b"".join(parts)).hexdigest())
	END
	run -0 inside 'python3 talk.py' <<<"$SECRET"
	assert_equal "$output" $'True\nTrue\nTrue'
	assert_contains "$(<"$NETWORK/requests")" permessage-deflate

	network_forget
	echo "TOKEN=$SECRET" >.env
	run -1 --separate-stderr inside 'python3 talk.py' <<<"$SECRET"
	assert_equal "$output" $'True\nTrue'
	assert_contains "$stderr" 'a key from the masked file .env'
	refute_contains "$(<"$NETWORK/requests")" "${SECRET::9}"
	refute_contains "$(<"$NETWORK/requests")" permessage-deflate
}

@test "a WebSocket frame that cannot be searched does not leave" {
	echo "TOKEN=$SECRET" >.env
	run -0 --separate-stderr inside 'python3 -' <<-'END'
		import socket
		# A plain frame, a compressed one, and one without a mask.
		for head in b"\x81\x82\0\0\0\0", b"\xc1\x82\0\0\0\0", b"\x81\x02":
		    s = socket.create_connection(("api.example.com", 80))
		    s.sendall(b"GET /messages HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: x\r\n\r\n")
		    replies = s.makefile("rb")
		    while replies.readline().strip(): pass
		    s.sendall(head + b"hi")
		    try:
		        print(len(replies.read(66)))
		    except ConnectionResetError:
		        print("reset")
	END
	assert_equal "$output" $'66\nreset\nreset'
	assert_equal "$(received '.frame // empty')" hi
	assert_contains "$stderr" 'a WebSocket frame is compressed or malformed'
}

# lifted CURL-ARGUMENT...: the request is refused, and passes after the command that it is told of.
lifted() {
	local reply
	reply=$(sandbox exec box -- curl -sS "$@")
	assert_contains "$reply" 'outside the sandbox: sandbox unblock --sandbox box '
	sh -c "$(jq -r '.error.hint | sub("^[^:]*: "; "")' <<<"$reply")"
	assert_equal "$(sandbox exec box -- curl -sS "$@")" hello
}

@test "a masked file past the limits is named, and crowds out no other's keys" {
	head -c 300K /dev/urandom | base64 -w 24 >a.key
	seq 1300000 >b.key
	truncate -s 9M binary.key
	{ seq 300000; echo "TOKEN=$SECRET"; } >c.key
	run -0 --separate-stderr inside "ask -d $SECRET http://api.example.com; ask http://api.example.com"
	assert_equal "$output" '403 200 '
	assert_contains "$stderr" 'not searched for every masked key: a.key is past the limit'
}

@test "a hidden data set crowds out no masked file's keys" {
	mkdir .secrets web
	(cd .secrets && seq 4100 | xargs touch)
	echo "TOKEN=$SECRET" >web/.env
	run -0 --separate-stderr inside "ask -d $SECRET http://api.example.com; ask http://api.example.com"
	assert_equal "$output" '403 200 '
}

@test "each refusal names a command that lifts it, and no more, in the running sandbox" {
	echo "TOKEN=$SECRET" >"it's.env"
	echo 'requests: {block: ["DELETE,PUT api.example.com /repos/**"]}' >.sandbox.yaml
	configure 'requests: {read_only: [other.example.com], foreign_tokens: false}'
	KEY=sk-made-up-0123456789 on_client sandbox create --name box --credential KEY=api.example.com 3>&-
	lifted -d x https://other.example.com
	assert_contains "$(sandbox exec box -- curl -sS -X PUT https://other.example.com)" read_only
	lifted -X DELETE https://api.example.com/repos/a
	lifted -H 'Authorization: Bearer theirs' https://api.example.com
	lifted -d "$SECRET" https://api.example.com
	assert_contains "$(sandbox exec box -- curl -sS "https://other.example.com/$SECRET")" masked_secret
	lifted -d x -H 'Content-Encoding: lzma' https://api.example.com
}

@test "sparing a file spares the keys in it, and none that ends like one of them" {
	echo "TOKEN=$SECRET" | tee a.env >b.env
	echo "TOKEN=Zx$SECRET" >c.env
	KEY=sk-made-up-0123456789 on_client sandbox create --name box --credential KEY=api.example.com 3>&-
	run -1 sandbox unblock --sandbox box --keys-of "$PWD/b.env" api.example.com
	assert_contains "$output" 'its path within the project'
	run -0 sandbox unblock --sandbox box --keys-of b.evn api.example.com
	assert_contains "$output" 'there is no file'
	assert_contains "$(sandbox exec box -- curl -sS -d "$SECRET" https://api.example.com)" masked_secret
	run -0 sandbox unblock --sandbox box --keys-of b.env api.example.com
	refute_contains "$output" 'there is no file'
	assert_equal "$(sandbox exec box -- curl -sS -d "$SECRET" https://api.example.com)" hello
	assert_contains "$(sandbox exec box -- curl -sS -d "Zx$SECRET" https://api.example.com)" 'masked file c.env'
}

@test "the summary of a sandbox that is gone names a command for the next" {
	configure 'requests: {read_only: [api.example.com]}'
	script='ask -d x https://api.example.com; python3 -c "import socket
s = socket.create_connection((\"api.example.com\", 7))
s.sendall(b\"SSH-2.0-Test\r\n\")
print(s.recv(5).decode())" 2>/dev/null'
	run -1 --separate-stderr inside "$script"
	assert_equal "$output" '403 '
	grep -o 'sandbox unblock --always.*' <<<"$stderr" | sh -e
	run -0 --separate-stderr inside "$script"
	assert_equal "$output" '200 ready'
}

@test "what the administrator blocks or locks, no command lifts, and none is named" {
	admin_setup
	write_admin config.d/company.yaml <<<'requests: {block: [DELETE github.com], foreign_tokens: false}'
	write_admin <<<'locked: [requests.foreign_tokens, workspace.masks]'
	run -0 administered sandbox unblock --always --rule 'PUT github.com'
	for words in "--rule 'DELETE github.com'" '--exempt github.com' '--foreign-tokens github.com' \
		'--keys-of .env github.com'; do
		run -1 administered sh -c "sandbox unblock --always $words"
		assert_contains "$output" 'refuses it'
	done
	configure 'requests: {unblocked: [DELETE github.com], exempt: [github.com]}'
	run -1 administered sandbox policy check --method DELETE github.com
	run -0 administered sandbox helper policy-resolve <<<"{\"project\": \"$PWD\"}"
	assert_equal "$(jq -r '.policy.admin.fixed | join(",")' <<<"$output")" \
		'DELETE github.com,requests.exempt,requests.foreign_token_hosts,requests.foreign_tokens,requests.masked_keys'
}

@test "no key is read through a link" {
	echo "TOKEN=$SECRET" >"$HOME/private"
	mkdir .aws
	ln -s "$HOME/private" .env
	ln -s "$HOME/private" .aws/credentials
	run -0 inside "ask -d $SECRET http://api.example.com"
	assert_equal "$(received .body)" "$SECRET"
	cp "$HOME/private" .aws/config
	run -0 --separate-stderr inside "ask -d $SECRET http://api.example.com"
	assert_equal "$output" '403 '
}

UPLOAD='up() { head -c 700000 /dev/zero | ask --data-binary @- "$1"; }; '

@test "a large upload is reported once, summed over a domain's names" {
	network_name one.example.com 203.0.113.10
	write_config <<<'{profile: open, egress: {large_upload_mb: 1}}'
	run -0 --separate-stderr inside "$UPLOAD"'up https://one.example.com'
	refute_contains "$stderr" 'large upload'
	run -0 --separate-stderr inside "$UPLOAD"'for n in one two two; do up https://$n.example.com; done'
	assert_equal "$output" '200 200 200 '
	assert_contains "$stderr" 'large upload to two.example.com (more than 1 MiB)'
}

@test "the cut ends a tunnel or a request and refuses later ones, but spares a chosen host" {
	write_config <<<'{profile: open, egress: {large_upload_mb: 1, block_large_uploads: true, allow: [api.example.com]}}'
	for scheme in https http; do
		network_forget
		run -0 --separate-stderr inside "$UPLOAD"'for n in api api api one one; do up '$scheme'://$n.example.com; done
			get http://two.example.com'
		[[ $output == '200 200 200 200 '@(000|100|403)' '* ]] || fail "$output"
		assert_contains "$output" 'large upload blocked'
		assert_contains "$output" 'sandbox policy allow two.example.com'
		assert_equal "$(grep -c "$(head -c 700000 /dev/zero | sha256sum | cut -c-64)" "$NETWORK/requests")" 4
	done
}
