# The suites. Each first installs the packages that it needs, so the build is a second step.

.PHONY: test-setup test openclaw downloads test-agents test-work test-runtimes test-faults \
	test-upgrade test-deb test-install test-vm test-builds test-sanitizers coverage test-valgrind \
	test-arm64 soak fuzz bench-setup bench

test-setup:
	@packaging/install-packages.sh build demo test
	@$(MAKE) -s -j"$$(nproc)" all test-programs

test: test-setup
	@tests/run $(BUILD)

$(BUILD)/agents/package.json $(BUILD)/work/package.json: $(BUILD)/%/package.json: tests/%/package.json
	@packaging/install-packages.sh $*
	install -D -m 644 $< $@
	npm install --prefix $(@D) --no-audit --no-fund --no-package-lock

openclaw:
	@tests/agents/openclaw/install.sh $(BUILD)/agents/openclaw

downloads: $(BUILD)/agents/package.json openclaw $(BUILD)/work/package.json

test-agents: test-setup $(BUILD)/agents/package.json openclaw
	@tests/run $(BUILD) tests/agents/*.bats

test-work: test-setup $(BUILD)/work/package.json $(BUILD)/agents/package.json
	@packaging/install-packages.sh work
	@tests/run $(BUILD) tests/work/*.bats
	@[ "$$(id -u)" != 0 ] || STAY_ROOT=1 tests/run $(BUILD) \
		$(filter-out %/week.bats,$(wildcard tests/work/*.bats))

test-runtimes: test-setup $(BUILD)/agents/package.json
	@packaging/install-packages.sh runtimes
	@tests/conformance $(BUILD) container
	@tests/conformance $(BUILD) ssh
	@tests/run $(BUILD) tests/runtimes/*.bats tests/runtimes/root/*.bats

test-faults: test-setup
	@tests/run $(BUILD) -- tests/faults/faults.py $(FAULTS)

SCALE = 1

soak: test-setup
	@tests/run $(BUILD) -- tests/soak/soak.py --scale $(SCALE) $(TRIALS)

# The commits of 0.1.0, 0.2.0 and 0.3.0.
RELEASES = 437d80f 6c9d979 4694026

test-upgrade: test-setup
	@set -e; for release in $(RELEASES); do \
		tree=$(BUILD)/released/$$release; \
		rm -rf $(BUILD)/tests/released; \
		mkdir -p $$tree $(BUILD)/tests/released; \
		git archive $$release | tar -x -C $$tree; \
		$(MAKE) -s -j"$$(nproc)" -C $$tree BUILD=build programs; \
		cp -a $$tree/build/bin $$tree/build/libexec $$tree/build/share $(BUILD)/tests/released; \
		tests/run $(BUILD) tests/upgrade/*.bats; \
	done

test-deb: deb
	@packaging/install-packages.sh lintian
	lintian --fail-on error,warning $(BUILD)/sandbox_$(VERSION)_*.deb
	packaging/demo.sh $(BUILD)/deb/debian/sandbox/usr >/dev/null

test-install: deb dist
	@packaging/install-packages.sh install
	@tests/install.sh $(BUILD) $(VERSION)

$(BUILD)/vm/disk: tests/vm/image.sh tests/vm/packages
	@packaging/install-packages.sh vm
	@$< $(@D)

test-vm: test-setup $(BUILD)/vm/disk
	@tests/vm/run $(BUILD) $(MACHINES)

$(BUILD)/arm64/vm/disk: tests/vm/image-arm64.sh tests/vm/packages
	@packaging/install-packages.sh arm64
	@$< $(@D)

test-arm64: $(BUILD)/arm64/vm/disk
	@$(MAKE) -s test-builds BUILDS=arm64
	@tests/vm/run $(BUILD)/arm64 arm64

test-builds: test-setup
	@packaging/install-packages.sh builds
	@tests/builds/run $(BUILD) $(BUILDS)

SANITIZERS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SECONDS_EACH = 600

fuzz:
	@packaging/install-packages.sh build fuzz
	@$(MAKE) -s -j"$$(nproc)" BUILD=$(BUILD)/fuzz CC=clang HARDENING=-fPIE LINK_FLAGS=-fsanitize=fuzzer \
		CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link -DWITH_LIBFUZZER' $(BUILD)/fuzz/tests/fuzz
	@tests/fuzz/run $(BUILD)/fuzz/tests/fuzz $(BUILD)/fuzz/corpus $(SECONDS_EACH) $(TARGETS)

test-sanitizers:
	@packaging/install-packages.sh build demo test fuzz sanitize
	@$(MAKE) -s -j"$$(nproc)" -f tests/sanitize/build.mk BUILD=$(BUILD)/sanitize all test-programs
	@tests/sanitize/run $(BUILD)/sanitize $(SUITES)

coverage: test-sanitizers
	@tests/sanitize/coverage $(BUILD)/sanitize

test-valgrind: test-setup
	@packaging/install-packages.sh valgrind
	@tests/run $(BUILD) tests/sanitize/valgrind.bats

bench-setup: test-setup
	@packaging/install-packages.sh bench runtimes
	@tests/bench/install-peers.sh $(BUILD)/peers

bench: bench-setup
	@tests/run $(BUILD) -- tests/bench/bench.py $(ROWS)
