# An agent that says where it runs. Load it after helpers/common.

toy_setup() {
	mkdir -p "$CONFIG/harnesses" "$HOME/bin"
	toy_define toy
	export PATH=$HOME/bin:$PATH SHELL=/bin/bash
}

toy_define() {
	cat >"$CONFIG/harnesses/$1.yaml" <<-END
		version: 1
		name: $1
		aliases: [$1-alias]
		title: Toy
		command: $1
		args: {on_host: [--version, login]}
	END
	cat >"$HOME/bin/$1" <<-'END'
		#!/bin/sh
		[ "$(cat /proc/1/comm)" = sbx-init ] && where=inside || where=host
		printf '%s %s' "$where" "$(pwd)"
		printf ' [%s]' "$@"
		echo
		[ "$1" != fail ] || exit 7
	END
	chmod +x "$HOME/bin/$1"
}
