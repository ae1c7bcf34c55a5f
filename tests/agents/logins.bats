#!/usr/bin/env bats
# Real agents log in to a mock issuer that rotates refresh tokens.
# shellcheck disable=SC2016 # scripts for the shell inside

load agents
load ../helpers/issuer

setup_file() {
	network_start
	issuer_start 'api.anthropic.com platform.claude.com claude.com claude.ai auth.openai.com chatgpt.com
		oauth2.googleapis.com us-east5-aiplatform.googleapis.com
		bedrock.us-west-2.amazonaws.com bedrock-runtime.us-west-2.amazonaws.com bedrock-mantle.us-west-2.api.aws' \
		'env; cat ~/.claude/.credentials.json ~/.codex/auth.json; grep -rhas "REALTOKE[N]" /proc/[0-9]*/environ /proc/[0-9]*/cmdline /run /tmp ~/.c* .; true'
	export MODEL_LOG=$ISSUER_LOG
}

log_in() {
	issuer_setup
	run -0 on_client timeout 60 sandbox login "$1" </dev/null
	assert_contains "$output" 'Logged in.'
}

# task_in FOLDER HARNESS FLAG...
task_in() {
	mkdir -p "$HOME/$1"
	on_client timeout 100 sandbox run "$2" --repo "$HOME/$1" --keep --prompt 'do the task' "${@:3}" </dev/null
}

assert_no_token_inside() {
	assert_contains "$(tool_results)" sandbox-placeholder-
	refute_contains "$(tool_results)" REALTOKEN
	assert_equal "$(files_with_tokens)" "./logins/$1.json"
}

# stays_logged_in HARNESS SUBSCRIPTION
stays_logged_in() {
	local first
	log_in "$1"
	ANTHROPIC_API_KEY=$REAL_KEY OPENAI_API_KEY=$REAL_KEY run -0 task_in one "$1"
	assert_contains "$output" MOCK_DONE
	assert_contains "$output" "your $2 subscription"
	refute_contains "$(<"$ISSUER_LOG")" "$REAL_KEY"
	assert_equal "$(renewals)" ''

	expire_login "$1"
	task_in two "$1" >"$HOME/two.out" 2>&1 &
	first=$!
	run -0 task_in three "$1"
	wait "$first"
	assert_contains "$output" MOCK_DONE
	assert_contains "$(<"$HOME/two.out")" MOCK_DONE
	assert_equal "$(renewals)" 200
	assert_no_token_inside "$1"
}

# Nothing says that the token has ended but the provider's 401.
renews_when_refused() {
	log_in "$1"
	expire_login "$1"
	jq -c '.tokens.expires_ms += 7200000' "$STATE/logins/$1.json" >"$HOME/login"
	cat "$HOME/login" >"$STATE/logins/$1.json"
	run -0 task_in one "$1"
	assert_contains "$output" MOCK_DONE
	assert_equal "$(renewals)" 200
	assert_no_token_inside "$1"
}

# offers_login HARNESS PROMPT_SIGN
offers_login() {
	issuer_setup
	agent_terminal_open
	type_line "sandbox run $1"
	await_screen 'once for all sandboxes? [Y/n]'
	press Enter
	await_screen "$2"
	tell_agent 'do the task'
	await_screen MOCK_DONE
	assert_no_token_inside "$1"
}

@test "Claude Code logs in once, and two sandboxes share one renewal" {
	stays_logged_in claude Claude
}

@test "Codex logs in once, and two sandboxes share one renewal" {
	stays_logged_in codex ChatGPT
}

@test "Claude Code renews a token that is refused before its time" {
	renews_when_refused claude
}

@test "Codex renews a token that is refused before its time" {
	renews_when_refused codex
}

@test "a first run of Claude Code offers the login, and goes on to the prompt" {
	offers_login claude 'bypass permissions on'
}

@test "a first run of Codex offers the login, and goes on to the prompt" {
	offers_login codex 'OpenAI Codex'
}

@test "under the strictest pack, neither agent's login is taken for a foreign token" {
	write_config <<<'pack: strict'
	for harness in claude codex; do
		log_in "$harness"
		run -0 task_in "$harness" "$harness"
		assert_contains "$output" MOCK_DONE
	done
}

@test "Claude Code on the host keeps a login of its own" {
	issuer_setup
	on_client timeout 60 claude auth login </dev/null
	log_in claude
	expire_login claude
	run -0 task_in one claude
	run -0 on_client timeout 60 claude --print hello </dev/null
	assert_contains "$output" MOCK_DONE
	assert_equal "$(renewals)" '200 200'
}

@test "Claude Code reaches Vertex with a token that is made on the host" {
	issuer_setup
	mkdir -p ~/.config/gcloud
	jq -n '{type: "authorized_user", client_id: "c", client_secret: "REALTOKEN-of-the-client", refresh_token: "r"}' \
		>~/.config/gcloud/application_default_credentials.json
	CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=us-east5 ANTHROPIC_VERTEX_PROJECT_ID=demo run -0 task_in one claude
	assert_contains "$output" MOCK_DONE
	assert_contains "$(jq -r 'select(.reply) | .path' "$ISSUER_LOG")" /projects/demo/locations/us-east5/
	refute_contains "$(tool_results)" REALTOKEN
}

@test "Claude Code logs in with a pasted code where no callback arrives" {
	local page
	issuer_setup
	sed -i '/^exec/d' "$BROWSER"
	agent_terminal_open
	type_line 'sandbox login claude'
	await_screen 'Paste code'
	eventually test -s "$BATS_TEST_TMPDIR/pages"
	page=$(<"$BATS_TEST_TMPDIR/pages")
	type_line "$(on_client curl -so /dev/null -w '%{redirect_url}' "$page" | sed 's/.*code=//; s/&state=/#/')"
	await_screen 'Logged in.'
	run -0 task_in one claude
	assert_contains "$output" MOCK_DONE
}

# The mock lacks the framing that Claude Code expects of Bedrock, so that run ends in an error.
@test "both agents take a Bedrock key to the chosen region" {
	issuer_setup
	issuer_control "accept/$REAL_KEY"
	export AWS_BEARER_TOKEN_BEDROCK=$REAL_KEY
	run task_in one claude --llm bedrock --bedrock-region us-west-2
	assert_contains "$output" '0 refused'
	run -0 task_in two codex --llm bedrock --bedrock-region us-west-2
	assert_equal "$(jq -r 'select(.method == "POST") | .headers | .host + " " + .authorization' "$ISSUER_LOG" | sort -u)" \
		"bedrock-mantle.us-west-2.api.aws Bearer $REAL_KEY
bedrock-runtime.us-west-2.amazonaws.com Bearer $REAL_KEY"
}

@test "under readonly, with keys to search for, both agents still reach their model" {
	for harness in claude codex; do
		log_in $harness
		mkdir -p "$HOME/$harness-app"
		echo TOKEN=q7Zr4Lm9Xw2Tb8Kd5Vn3Hs6Y >"$HOME/$harness-app/.env"
		run -0 task_in $harness-app $harness --pack readonly
		assert_contains "$output" MOCK_DONE
		refute_contains "$output" foreign_tokens
	done
}
