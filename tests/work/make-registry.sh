#!/usr/bin/env bash
# Fills a folder with the package "answer", laid out as each ecosystem's registry serves it.
set -euo pipefail

registry=$1
mkdir -p "$registry"/{sources,npm,simple/answer,go/example.org/answer/@v,maven/org/example/answer/1}
cd "$registry/sources"

# Writes stdin to a file, making its folder.
write() {
	install -D -m 644 /dev/stdin "$1"
}

for_npm() {
	write package/package.json <<<'{"name": "answer", "version": "1.0.0"}'
	write package/index.js <<<'module.exports = 42'
	tar czf ../npm/answer-1.0.0.tgz package
	jq '{name, "dist-tags": {latest: .version}, versions: {(.version):
		(.dist.tarball = "http://mock.npmjs.org/npm/answer-1.0.0.tgz")}}' \
		package/package.json >../npm/answer
}

for_pip() {
	write answer.py <<<'VALUE = 42'
	write answer-1.0.dist-info/METADATA <<<$'Metadata-Version: 2.1\nName: answer\nVersion: 1.0'
	write answer-1.0.dist-info/WHEEL <<<$'Wheel-Version: 1.0\nRoot-Is-Purelib: true'
	write answer-1.0.dist-info/RECORD <<<'answer.py,,'
	python3 -m zipfile -c ../simple/answer/answer-1.0-py3-none-any.whl answer.py ./*.dist-info
}

# The index is a git repository, which every version of cargo reads.
for_cargo() {
	write answer-1.0.0/Cargo.toml <<<$'[package]\nname = "answer"\nversion = "1.0.0"'
	write answer-1.0.0/src/lib.rs <<<'pub const VALUE: u8 = 42;'
	tar czf ../answer-1.0.0.crate answer-1.0.0
	write index/config.json <<<'{"dl": "http://mock.crates.io/{crate}-{version}.crate"}'
	sha256sum ../answer-1.0.0.crate |
		jq -Rc '{name: "answer", vers: "1.0.0", deps: [], features: {}, cksum: .[:64]}' |
		write index/an/sw/answer
	git init -qb main index
	git -C index add .
	git -C index -c user.name=Registry -c user.email=registry@example.org commit -qm answer
	git -C index update-server-info
	mv index/.git ../crates.git
}

for_go() {
	local module=example.org/answer@v1.0.0 served=../go/example.org/answer/@v/v1.0.0
	write $module/go.mod <<<'module example.org/answer'
	write $module/answer.go <<<$'package answer\nconst Value = 42'
	cp $module/go.mod $served.mod
	echo '{"Version": "v1.0.0"}' >$served.info
	python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for name in sys.argv[2:]: archive.write(name)' $served.zip $module/*
}

for_maven() {
	cat >../maven/org/example/answer/1/answer-1.pom <<-'END'
		<project>
			<modelVersion>4.0.0</modelVersion>
			<groupId>org.example</groupId><artifactId>answer</artifactId><version>1</version>
			<packaging>pom</packaging>
			<properties><value>42</value></properties>
		</project>
	END
}

for_npm
for_pip
for_cargo
for_go
for_maven
