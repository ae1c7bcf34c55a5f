# mock_issuer.py, playing each host of a subscription. Load it after helpers/network.

ISSUER_ADDRESS=203.0.113.21

# issuer_start 'HOST...' STEP...
issuer_start() {
	local host hosts
	read -d "" -ra hosts <<<"$1" || true
	for host in "${hosts[@]}"; do
		network_name "$host" "$ISSUER_ADDRESS"
	done
	network_certificate "$NETWORK/issuer.pem" "${hosts[@]}"
	export ISSUER_LOG=$NETWORK/issuer.jsonl ISSUER_HOST=${hosts[0]}
	network_serve "$ISSUER_ADDRESS:443" python3 -B "$TESTS/mock_issuer.py" --bind "$ISSUER_ADDRESS" \
		--port 443 --cert "$NETWORK/issuer.pem" --log "$ISSUER_LOG" "${@:2}"
}

# issuer_control lifetime/SECONDS | expire | accept/KEY
issuer_control() {
	on_client curl -sSf -o /dev/null --cacert "$NETWORK/ca.pem" "https://$ISSUER_HOST/control/$1"
}

# Gives the user a browser that agrees to everything.
issuer_setup() {
	export BROWSER=$BATS_TEST_TMPDIR/browser
	cat >"$BROWSER" <<-END
		#!/bin/sh
		echo "\$1" >>$BATS_TEST_TMPDIR/pages
		exec curl -sSL --cacert $NETWORK/ca.pem "\$1" >>$BATS_TEST_TMPDIR/browser.log 2>&1
	END
	chmod +x "$BROWSER"
	issuer_control lifetime/3600
	: >"$ISSUER_LOG"
}

# The status of each renewal so far, on one line.
renewals() {
	jq -r 'select(.grant.grant_type == "refresh_token") | .status' "$ISSUER_LOG" | xargs
}

# Ends the access tokens, at the issuer and by the clock of a stored login.
expire_login() {
	local file=$STATE/logins/$1.json aged
	aged=$(jq -c '.tokens.issued_ms -= 7200000 | .tokens.expires_ms -= 7200000' "$file")
	echo "$aged" >"$file"
	issuer_control expire
}

# The files in our state that hold a real token.
files_with_tokens() {
	(cd "$STATE" && grep -rl REALTOKEN .)
}
