#!/usr/bin/env bats
# sandbox activity

load helpers/common

teardown() {
	[[ -z ${follower:-} ]] || kill "$follower"
	stop_sandboxes
}

refused_in() {
	sandbox run --name "$1" -- curl -so /dev/null "http://$2" 2>/dev/null
}

events() {
	sandbox activity -o json "$@" | jq -r '"\(.sequence) \(.sandbox) \(.host // .code)"'
}

@test "events of all sandboxes are numbered in order, and outlast their sandbox" {
	assert_equal "$(sandbox activity)" ""
	refused_in one a.example.com
	refused_in two b.example.com
	assert_equal "$(events | xargs)" \
		"1 one created 2 one a.example.com 3 one stopped 4 one deleted 5 two created 6 two b.example.com 7 two stopped 8 two deleted"
	assert_equal "$(events --since 6 | xargs)" "7 two stopped 8 two deleted"
	assert_equal "$(events --sandbox one --since 2 | xargs)" "3 one stopped 4 one deleted"
	run -0 sandbox activity --sandbox two
	[[ ${lines[1]} == *"6 "*" two refused b.example.com:80: it is not on the allow list; to allow it: sandbox policy allow b.example.com" ]]
	run -2 sandbox activity --since 5m
	assert_contains "$output" "the number of an event"
}

@test "a start, a stop and an undo are events" {
	sandbox run --keep --name box -- touch file
	sandbox undo box --yes
	sandbox start box 3>&-
	sandbox stop box
	assert_equal "$(events | cut -d' ' -f3 | xargs)" "created stopped undone started stopped"
	assert_contains "$(sandbox activity)" "stopped: another command stopped it"
}

@test "-f follows, also when one kind fills its room, which costs no other kind an event" {
	sandbox activity -f -o json >~/followed 3>&- &
	follower=$!
	refused_in box first.example.com
	for round in 1 2; do
		eventually grep -q "\"sequence\":$((round * 4))," ~/followed
		head -c 1100000 /dev/zero | tr '\0' ' ' >>"$STATE/activity/refused.jsonl"
		refused_in box "round$round.example.com"
	done
	refused_in box last.example.com
	eventually grep -q '"sequence":16,' ~/followed
	assert_equal "$(jq .sequence ~/followed)" "$(seq 16)"
	assert_equal "$(events | grep -c 'created\|stopped\|deleted')" 12
	assert_equal "$(events | grep -o '[a-z0-9]*.example.com' | xargs)" "round2.example.com last.example.com"
}

@test "sandboxes that run at once share no number" {
	for name in a b c d; do
		mkdir ~/"$name"
		(cd ~/"$name" && refused_in "$name" x.example.com) 3>&- &
		runs+=($!)
	done
	wait "${runs[@]}"
	assert_equal "$(events | cut -d' ' -f1)" "$(seq 16)"
}
