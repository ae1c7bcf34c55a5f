# A private /etc, whose sandbox folder is $ADMIN. Load it after helpers/common.

# What programs need of the real /etc, besides.
ETC_ENTRIES=(passwd group nsswitch.conf hosts ld.so.cache alternatives)

admin_setup() {
	local entry
	export ADMIN=$BATS_TEST_TMPDIR/etc/sandbox
	mkdir -p "$ADMIN/config.d" "$ADMIN/packs"
	for entry in "${ETC_ENTRIES[@]}"; do
		[[ ! -e /etc/$entry ]] || cp -RH "/etc/$entry" "$ADMIN/.."
	done
}

# Writes stdin to a file below /etc/sandbox; by default, the admin file.
write_admin() {
	local file=$ADMIN/${1:-admin.yaml}
	mkdir -p "${file%/*}"
	cat >"$file"
}

# Runs a command with that /etc. For a user, a user namespace makes its files root's.
administered() {
	local enter=(unshare --mount)
	((EUID == 0)) || enter+=(--map-root-user)
	# shellcheck disable=SC2016
	"${enter[@]}" sh -c 'mount --bind "${ADMIN%/*}" /etc && exec "$@"' sh "$@"
}
