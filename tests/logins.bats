#!/usr/bin/env bats
# Logins, and other tokens that expire, with a small agent. tests/agents has the real ones.
# shellcheck disable=SC2016,SC2119,SC2120 # scripts for the shell inside; `run` passes arguments

load helpers/common
load helpers/network
load helpers/issuer

FUNCTIONS='token() { jq -r ".$1" ~/.toy; }
	get() { curl -sS -w " status=%{http_code}" -H "Authorization: Bearer $(token access_token)" "https://$1"; }
	post() { curl -sS -d "$1" https://issuer.example.com/token; }'

setup_file() {
	network_start
	issuer_start 'model.example.com issuer.example.com oauth2.googleapis.com aiplatform.googleapis.com'
}

setup() {
	common_setup
	issuer_setup
	mkdir -p "$CONFIG/harnesses" "$HOME/bin"
	cp "$TESTS/helpers/subscriber.py" "$HOME/bin/toy"
	export PATH=$HOME/bin:$PATH
	cat >"$CONFIG/harnesses/toy.yaml" <<-END
		version: 1
		name: toy
		title: Toy
		command: toy
		api_url: https://model.example.com
		api_url_variable: TOY_URL
		hosts: [model.example.com, issuer.example.com]
		keys: [{llm: metered, variable: TOY_KEY}]
		login:
		  llm: plan
		  title: Toy plan
		  args: [login]
		  pages: [issuer.example.com]
		  files: [.toy]
		  api_url: https://model.example.com
		  issuer: {token_url: "https://issuer.example.com/token", forbidden: [make_key]}
	END
}

teardown() {
	sandbox stop box --yes 2>/dev/null || true
}

log_in() {
	on_client sandbox login toy "$@" </dev/null
}

# log_in_unopened PAGE WARNING: the agent waits for its page until we have warned of it.
# shellcheck disable=SC2094 # it reads what has been written so far
log_in_unopened() {
	local status=0
	on_client sandbox login toy -- "$1" &>~/said < <(eventually grep -qs "$2" ~/said) || status=$?
	cat ~/said
	return "$status"
}

# inside SCRIPT FLAG...
inside() {
	on_client sandbox run toy "${@:2}" --prompt "$FUNCTIONS; $1" </dev/null
}

in_box() {
	on_client sandbox exec box -- sh -c "$FUNCTIONS; $1" </dev/null
}

@test "a login is stored for the user alone, the agent sees placeholders, and nothing else is left" {
	mkdir "$HOME/tmp"
	TMPDIR=$HOME/tmp run -0 log_in
	assert_contains "$output" sandbox-placeholder-
	refute_contains "$output" REALTOKEN
	assert_equal "$(files_with_tokens)" ./logins/toy.json
	assert_equal "$(stat -c %a "$STATE/logins/toy.json") $(jq .format "$STATE/logins/toy.json")" '600 1'
	assert_equal "$(find "$STATE/sandboxes" "$STATE/projects" "$HOME/tmp" -mindepth 1)" ''

	run -0 inside 'env; cat ~/.toy; get model.example.com/echo'
	assert_contains "$output" '{"bearer": "****'
	refute_contains "$output" REALTOKEN
	assert_contains "$(tail -1 "$ISSUER_LOG")" 'Bearer REALTOKEN'
}

@test "a login wins over a key that is merely there, but not over a choice" {
	export TOY_KEY=a-key-of-the-user
	log_in
	run -0 inside 'echo "key=[$TOY_KEY]"'
	assert_contains "$output" 'your Toy plan stays outside'
	assert_contains "$output" 'key=[]'
	run -0 inside true --llm metered
	assert_contains "$output" '$TOY_KEY stays outside'
	run -0 inside true --credential TOY_KEY=model.example.com
	assert_contains "$output" '$TOY_KEY stays outside'
	TOY_URL=https://gateway.example.com run -0 inside true
	assert_contains "$output" '$TOY_KEY stays outside and goes only to gateway'
	run -1 inside 'cat ~/.toy' --llm none
}

@test "sandboxes that meet an expiry together renew once, and go on with the new refresh token" {
	local jobs=()
	log_in
	on_client sandbox create toy --name box
	expire_login toy
	for folder in one two three; do
		mkdir "$HOME/$folder"
		inside 'get model.example.com/echo' --repo "$HOME/$folder" >"$HOME/$folder.out" 2>&1 &
		jobs+=($!)
	done
	wait "${jobs[@]}"
	assert_equal "$(cat "$HOME"/*.out | grep -c status=200) $(renewals)" '3 200'
	expire_login toy
	assert_contains "$(in_box 'get model.example.com/echo')" status=200
	assert_equal "$(renewals)" '200 200'
}

@test "a renewal outlasts a sandbox that stops in the middle of it" {
	log_in
	expire_login toy
	inside 'get model.example.com/echo & sleep 0.15'
	run -0 inside 'get model.example.com/echo'
	assert_contains "$output" status=200
	assert_equal "$(renewals)" 200
}

@test "a login works under the strictest pack" {
	write_config <<<'pack: strict'
	log_in
	run -0 inside 'get model.example.com/echo'
	assert_contains "$output" status=200
}

@test "neither the agent nor the browser of a login is one that a sandbox could have planted" {
	sandbox run -- true
	cp "$BROWSER" "$HOME/bin/toy" .
	PATH=$PROJECT:$PATH run -1 log_in
	assert_contains "$output" 'which a sandbox can write'
	BROWSER=$PROJECT/browser run -1 log_in_unopened https://issuer.example.com/authorize 'open the page'
	assert_contains "$output" 'open the page yourself'
	[[ ! -e $BATS_TEST_TMPDIR/pages ]]
}

@test "the agent's own renewals get placeholders, and do not all reach the issuer" {
	log_in
	expire_login toy
	run -0 inside 'for n in 1 2 3; do post "grant_type=refresh_token&refresh_token=$(token refresh_token)" >~/new
		mv ~/new ~/.toy; done; cat ~/.toy; get model.example.com/echo'
	assert_contains "$output" status=200
	refute_contains "$output" REALTOKEN
	assert_equal "$(renewals)" 200
}

@test "a sandbox can neither replace the login nor turn it into another credential" {
	local stored
	log_in
	stored=$(<"$STATE/logins/toy.json")
	: >"$ISSUER_LOG"
	run -0 inside 'post "grant_type=authorization_code&code=1"; post grant_type=token-exchange
		get model.example.com/a//%6Dake_KEY; echo {} >~/.toy' --name box --keep
	assert_contains "$output" 'cannot be made or changed in here'
	assert_contains "$output" 'cannot be traded'
	assert_contains "$output" 'cannot make or revoke'
	assert_equal "$(<"$ISSUER_LOG")" ''
	assert_equal "$(<"$STATE/logins/toy.json")" "$stored"
	on_client sandbox start box
	assert_contains "$(in_box 'get model.example.com/echo')" status=200
}

@test "no spelling of a path trades a login, or hides a forbidden word" {
	log_in
	: >"$ISSUER_LOG"
	run -0 inside 'get "issuer.example.com//token?grant_type=exchange&subject_token=$(token access_token)"
		get model.example.com/%256Dake_key; get "model.example.com/a;make_key"'
	assert_equal "$(grep -c '"code":"login_inside"' <<<"$output")" 3
	assert_equal "$(<"$ISSUER_LOG")" ''
	run -0 inside 'get "model.example.com/echo?to=a%2525b"'
	assert_contains "$output" status=200
}

@test "logout and a new login both reach a sandbox that is running" {
	log_in
	on_client sandbox create toy --name box
	assert_contains "$(in_box 'get model.example.com/echo')" status=200
	sandbox logout toy
	run -0 in_box 'get model.example.com/echo'
	assert_contains "$output" 'sandbox login toy'
	assert_contains "$output" status=403
	run -1 files_with_tokens
	log_in
	assert_contains "$(in_box 'get model.example.com/echo')" status=200
}

@test "a login that the issuer has ended says what to do, and so does a damaged one" {
	log_in
	expire_login toy
	sed -i 's/"refresh":"REAL/"refresh":"/' "$STATE/logins/toy.json"
	run -0 inside 'get model.example.com/echo; get model.example.com/echo'
	assert_contains "$output" 'does not accept the login'
	assert_contains "$output" 'sandbox login toy'
	assert_equal "$(renewals)" 400
	echo '{' >"$STATE/logins/toy.json"
	run -1 inside true
	assert_contains "$output" 'replace it: sandbox login toy'
	log_in
}

@test "a login that fails keeps the old one, and only the provider's pages are opened" {
	local stored
	log_in
	stored=$(<"$STATE/logins/toy.json")
	rm "$BATS_TEST_TMPDIR/pages"
	run -1 log_in_unopened https://issuer.example.com.example.net/authorize 'not opening'
	assert_contains "$output" 'not opening'
	assert_contains "$output" 'nothing was stored'
	[[ ! -e $BATS_TEST_TMPDIR/pages ]]
	assert_equal "$(<"$STATE/logins/toy.json")" "$stored"
}

@test "the browser is not sent to a callback port that another program holds" {
	local entry holder login
	network_entry client
	"${entry[@]}" python3 -m http.server --bind 127.0.0.1 1455 >/dev/null 2>&1 3>&- &
	holder=$!
	eventually on_client curl -s -o /dev/null 127.0.0.1:1455
	log_in -- https://issuer.example.com/authorize 1455 &>~/said 3>&- &
	login=$!
	eventually grep -q 'port 1455 is taken' ~/said
	stop_sandboxes
	wait "$login" || true
	kill "$holder"
	[[ ! -e $BATS_TEST_TMPDIR/pages ]]
}

# vertex SCRIPT
vertex() {
	on_client sandbox run --llm vertex -- sh -c 'get() { curl -sS -w " status=%{http_code}" \
		-H "Authorization: Bearer $CLOUDSDK_AUTH_ACCESS_TOKEN" https://aiplatform.googleapis.com/echo; }; '"$1"
}

@test "a Vertex token is made on the host from a user's credentials, and made again when it ends" {
	run -1 vertex get
	assert_contains "$output" 'gcloud auth application-default login'
	mkdir -p ~/.config/gcloud
	jq -n '{type: "authorized_user", client_id: "c", client_secret: "REALTOKEN-of-the-client", refresh_token: "r"}' \
		>~/.config/gcloud/application_default_credentials.json
	issuer_control lifetime/4
	run -0 vertex 'env; cat ~/.config/gcloud/*; get; sleep 4; get'
	assert_equal "$(grep -o status=200 <<<"$output" | wc -l) $(renewals)" '2 200 200'
	refute_contains "$output" REALTOKEN
}

@test "a service account's key signs for a Vertex token, unless it lies in the project" {
	local assertion
	openssl genrsa -out ~/key.pem 2048
	jq -n --rawfile key ~/key.pem '{type: "service_account", client_email: "robot@example.org", private_key: $key}' |
		tee account.json >~/account.json
	GOOGLE_APPLICATION_CREDENTIALS=$PROJECT/account.json run -1 vertex get
	assert_contains "$output" 'which a sandbox can write'
	GOOGLE_APPLICATION_CREDENTIALS=$HOME/account.json run -0 vertex get
	assert_contains "$output" status=200
	assertion=$(jq -r '.grant.assertion // empty' "$ISSUER_LOG")
	assert_equal "${assertion##*.}" \
		"$(printf %s "${assertion%.*}" | openssl dgst -sha256 -sign ~/key.pem | basenc --base64url -w0 | tr -d =)"
	assert_equal "$(jq -Rr 'split(".")[1] | gsub("-"; "+") | gsub("_"; "/") | @base64d | fromjson | .iss + " " + .aud' <<<"$assertion")" \
		'robot@example.org https://oauth2.googleapis.com/token'
}
