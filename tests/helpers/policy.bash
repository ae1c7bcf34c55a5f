# Questions to the resolved policy. Load it after helpers/common.

# Prints a jq filter's view of the resolution that a run here with these flags would get.
resolution() {
	local filter=$1 json
	shift
	json=$(${ADMIN:+administered} sandbox policy show -o json "$@") || return
	jq -cr "$filter" <<<"$json"
}

# assert_setting KEY EXPECTED [FLAG...], with lists as compact JSON.
assert_setting() {
	local actual
	actual=$(resolution ".policy.$1" "${@:3}") && assert_equal "$actual" "$2"
}

# Writes the user's pack NAME, with stdin after its heading.
write_pack() {
	mkdir -p "$CONFIG/packs/$1"
	{
		printf 'version: 1\nname: %s\n' "$1"
		cat
	} >"$CONFIG/packs/$1/pack.yaml"
}
