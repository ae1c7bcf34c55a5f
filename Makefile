# Everything is found by its place in the tree; CONTRIBUTING.md has the conventions.

VERSION = 0.4.0
PREFIX ?= /usr/local
BUILD ?= build

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wno-format-truncation \
	-Wno-unknown-warning-option -Wno-missing-field-initializers -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla
COMPILE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DSBX_VERSION='"$(VERSION)"' -Ilib $(WARNINGS)
HARDENING = -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fPIE -fstack-protector-strong \
	-fstack-clash-protection -ffunction-sections -fdata-sections
LINK_FLAGS = -Wl,-z,relro,-z,now,--gc-sections,--as-needed,--exclude-libs,ALL
# Loading these for a few functions adds over a millisecond to a start, so their archives are used where the
# system has them. A packager can pass SMALL_LIBRARIES='-lnettle -ldeflate -lyaml'.
archive = $(or $(filter /%,$(shell $(CC) -print-file-name=lib$1.a)),-l$1)
SMALL_LIBRARIES := $(call archive,nettle) $(call archive,deflate) $(call archive,yaml)
# With --as-needed, each program loads only those that it calls.
LIBRARIES = -ljq $(SMALL_LIBRARIES) -lgit2 -lz -lzstd -lbrotlidec -lcurl -lssl -lcrypto -lmnl -lpcre2-8 \
	-lncursesw

OBJ = $(BUILD)/obj
LIBEXEC = $(BUILD)/libexec/sandbox
objects = $(patsubst %.c,$(OBJ)/%.o,$(wildcard $1))

NAMES = $(sort $(notdir $(basename $(wildcard libexec/*.c)) \
	$(patsubst %/,%,$(dir $(wildcard libexec/*/*.c)))))
PROGRAMS = $(BUILD)/bin/sandbox $(NAMES:%=$(LIBEXEC)/%)
# No library of ours is inside a sandbox, where all but the first run; the dispatcher is on every start path.
STATIC = $(BUILD)/bin/sandbox $(LIBEXEC)/sbx-init $(LIBEXEC)/sbx-hook $(LIBEXEC)/sbx-stand-in

# libexec/PROGRAM/cmd_NAME.c makes PROGRAM answer to sandbox-NAME.
COMMAND_SOURCES = $(wildcard libexec/sandbox-*/cmd_*.c)
link_for = $(LIBEXEC)/sandbox-$(patsubst cmd_%.c,%,$(notdir $1))
LINKS = $(filter-out $(PROGRAMS),$(foreach source,$(COMMAND_SOURCES),$(call link_for,$(source))))

PACKS = $(patsubst %,$(BUILD)/share/sandbox/%,$(shell find packs -type f) apparmor)
PAGES = $(foreach page,$(basename $(notdir $(wildcard man/*.md))), \
	$(BUILD)/share/man/man$(subst .,,$(suffix $(page)))/$(page))

COMPLETIONS = $(addprefix $(BUILD)/share/,bash-completion/completions/sandbox \
	zsh/site-functions/_sandbox fish/vendor_completions.d/sandbox.fish)
SCHEMAS = $(patsubst %,$(BUILD)/share/sandbox/schema/%.json,config pack admin)

# The C programs of the test suite: cmocka suites in tests/unit, probes in tests/tools.
TEST_SOURCES = $(wildcard tests/unit/*.c tests/tools/*.c)
TEST_PROGRAMS = $(addprefix $(BUILD)/tests/,$(notdir $(TEST_SOURCES:.c=)))

C_SOURCES = $(wildcard bin/*.c lib/*/*.c libexec/*.c libexec/*/*.c tests/*/*.c)
C_HEADERS = $(wildcard lib/*/*.h libexec/*/*.h tests/*/*.h)
SCRIPTS = $(wildcard .ci/run packaging/*.sh packaging/debian/post* completions/*.bash tests/conformance) \
	$(shell find tests -name run -o -name '*.sh' -o -name '*.bash' -o -name '*.bats')

.PHONY: all programs test-programs install uninstall dist deb clean format lint demo
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: programs $(PAGES) $(SCHEMAS)
programs: $(PROGRAMS) $(LINKS) $(PACKS) $(COMPLETIONS)
test-programs: programs $(TEST_PROGRAMS) $(BUILD)/tests/fuzz

$(OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OBJ)/libsbx.a: $(call objects,lib/*/*.c) $(wildcard lib/*/)
	@rm -f $@
	$(AR) qcs $@ $(filter %.o,$^)

# With a run path, glibc crashes a static program before main().
RUN_PATHS = -Wl,-rpath%
link = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LINK_FLAGS) -o $@ $(if $(filter $@,$(STATIC)), \
	$(filter-out $(RUN_PATHS),$(LDFLAGS)) $^ -static-pie,$(LDFLAGS) $^ -pie -pthread $(LIBRARIES))

$(BUILD)/bin/sandbox: $(OBJ)/bin/sandbox.o $(OBJ)/libsbx.a
	$(link)

$(NAMES:%=$(LIBEXEC)/%): $$(call objects,libexec/$$(@F).c libexec/$$(@F)/*.c) $(OBJ)/libsbx.a
	$(link)

$(TEST_PROGRAMS): LIBRARIES += -lcmocka
$(TEST_PROGRAMS): $$(call objects,tests/*/$$(@F).c) $(OBJ)/libsbx.a
	$(link)

$(BUILD)/tests/fuzz: $(call objects,tests/fuzz/*.c) $(OBJ)/libsbx.a | $(PACKS)
	$(link)

$(LINKS): | $(PROGRAMS)
	ln -sf $(word 2,$(subst /, ,$(wildcard libexec/*/$(@F:sandbox-%=cmd_%.c)))) $@

$(BUILD)/share/sandbox/packs/%: packs/%
	@install -D -m 644 $< $@

$(BUILD)/share/sandbox/apparmor: packaging/apparmor
	@install -D -m 644 $< $@

$(foreach name,bash zsh fish, \
	$(eval $(filter $(BUILD)/share/$(name)%,$(COMPLETIONS)): completions/sandbox.$(name)))
$(COMPLETIONS):
	@install -D -m 644 $< $@

$(SCHEMAS): $(LIBEXEC)/sandbox-policy
	@mkdir -p $(@D)
	$< schema $(basename $(@F)) >$@

$(PAGES): man/$$(@F).md packaging/man.sed
	@mkdir -p $(@D)
	lowdown -s -Tman --out-no-smarty -M title=$(basename $(@F)) \
		-M section=$(subst .,,$(suffix $(@F))) -M source="sandbox $(VERSION)" -o $@ $<
	sed -i -f packaging/man.sed $@

INSTALLED = $(PROGRAMS) $(LINKS) $(PACKS) $(COMPLETIONS) $(PAGES) $(SCHEMAS)
installed = $(patsubst $(BUILD)/%,"$(DESTDIR)$(PREFIX)/%",$1)

# A program is renamed into place, so that a running sandbox never finds it missing or half written.
install: all
	@$(foreach f,$(PROGRAMS),install -D -m 755 $f $(call installed,$f.new) && \
		mv -f $(call installed,$f.new $f) &&) true
	@$(foreach f,$(LINKS),cp -Pf $f $(call installed,$f) &&) true
	@$(foreach f,$(filter-out $(PROGRAMS) $(LINKS),$(INSTALLED)), \
		install -D -m 644 $f $(call installed,$f) &&) true
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/sandbox"

uninstall:
	@rm -f $(call installed,$(INSTALLED))
	@rm -rf $(call installed,$(LIBEXEC) $(BUILD)/share/sandbox)
	@echo "Removed $(DESTDIR)$(PREFIX)/bin/sandbox. Each user's sandboxes and settings are still there."

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=sandbox-$(VERSION)/ -o $(BUILD)/sandbox-$(VERSION).tar.gz HEAD

deb:
	@packaging/install-packages.sh build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -j"$$(nproc)" install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/sandbox >/dev/null
	@packaging/deb.sh $(BUILD) $(VERSION)

clean:
	rm -rf $(BUILD)

demo:
	@packaging/install-packages.sh build demo
	@$(MAKE) -s -j"$$(nproc)" programs
	@packaging/demo.sh $(BUILD)

include tests/suites.mk

# `make format lint FILES="a.c b.h c.bats"` takes only those.
FILES = $(C_SOURCES) $(C_HEADERS) $(SCRIPTS)

format:
	@clang-format -i $(filter %.c %.h,$(FILES))

lint:
	@echo $(filter %.c %.h,$(FILES)) | xargs -r clang-format --dry-run -Werror
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -r -P "$$(nproc)" -I FILE \
		clang-tidy --quiet FILE -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	@echo $(filter-out %.c %.h,$(FILES)) | xargs -r shellcheck -x
	@# Fails, and names them, if folders of lib/ include each other in a circle.
	@grep -Eo '^#include "[a-z]+/' lib/*/*.[ch] | awk -F '[/"]' '{ print $$4, $$2 }' | tsort >/dev/null

-include $(C_SOURCES:%.c=$(OBJ)/%.d)
