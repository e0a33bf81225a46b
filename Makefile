# docs/development.md describes the targets. V=1 shows each command.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

BUILD := build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
WERROR ?= -Werror
CLANG ?= clang
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin" command -v bpftool)
JOBS ?= $(shell nproc)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

Q := $(if $(filter 1,$(V)),,@)
say = $(if $(filter 1,$(V))$(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-5s %s\n' $(1) $@)
# Each use sets its own variables, in parallel unless the caller already chose how parallel.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

ifneq ($(and $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS))),)

# Libraries are detected as this file is read, so goals beside deps need a second reading.
.PHONY: $(MAKECMDGOALS)
deps:
	$(Q)tests/tools/deps $(filter-out deps,$(MAKECMDGOALS))
	$(Q)$(MAKE) $(PARALLEL) $(filter-out deps,$(MAKECMDGOALS))
$(filter-out deps,$(MAKECMDGOALS)): deps
	@:

else

# A tarball has no history, so `make dist` leaves the version in .version.
RELEASE := 0.1.0
VERSION := $(or $(file <.version),$(RELEASE)$(shell test -e .git && \
	git log -1 --format=+git%cd.%h --date=format:%Y%m%d 2>/dev/null))

# Each optional library is used if found. WITH_LIBBPF=0, for example, leaves one out.
has_package = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo 1 || echo 0)
has_header = $(shell $(CC) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo 1 || echo 0)
WITH_ELFUTILS ?= $(call has_package,libdw libelf)
WITH_LIBBPF ?= $(call has_package,libbpf)
WITH_LIBIBERTY ?= $(call has_header,libiberty/demangle.h)
WITH_ZSTD ?= $(call has_package,libzstd)
WITH_LIBTRACECMD ?= $(call has_package,libtracecmd)
has_program = $(shell $(1) --version >/dev/null 2>&1 && echo 1 || echo 0)
WITH_BPF_CAPTURE ?= $(if $(filter 0,$(WITH_LIBBPF) $(call has_program,$(CLANG)) \
	$(call has_program,$(or $(BPFTOOL),false))),0,1)
OPTIONAL := ELFUTILS LIBBPF BPF_CAPTURE LIBIBERTY LIBTRACECMD ZSTD
FOUND := $(strip $(foreach name,$(OPTIONAL),$(if $(filter 1,$(WITH_$(name))),$(name))))
ELFUTILS_PACKAGES := libdw libelf
LIBBPF_PACKAGES := libbpf
LIBIBERTY_LIBS := -liberty
LIBTRACECMD_PACKAGES := libtracecmd
ZSTD_PACKAGES := libzstd
ELFUTILS_GIVES := elfutils (libdw-dev): user symbols, source lines and variables
LIBBPF_GIVES := libbpf (libbpf-dev): kernel arguments by name
BPF_CAPTURE_GIVES := the BPF capture (libbpf-dev, clang, bpftool): every argument, at full speed
LIBIBERTY_GIVES := libiberty (libiberty-dev): C++ and Rust names
LIBTRACECMD_GIVES := libtracecmd (libtracecmd-dev): reading recordings
ZSTD_GIVES := libzstd (libzstd-dev): debug info that is compressed with zstd, and a longer past in the flight recorder

REQUIRED := libtracefs libtraceevent audit readline
PACKAGES := $(REQUIRED) $(foreach name,$(FOUND),$($(name)_PACKAGES))
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES) 2>/dev/null))
LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) \
	$(foreach name,$(FOUND),$($(name)_LIBS)) -lm -pthread $(LDLIBS)

LANGUAGE := -std=gnu11 -D_GNU_SOURCE -pthread
WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wstrict-prototypes -Wshadow $(WERROR)
ALL_CPPFLAGS := -Iinclude -I$(BUILD)/gen $(PACKAGE_FLAGS) $(FOUND:%=-DHAVE_%=1) $(CPPFLAGS)
# Hidden, or a shared library would call our function in place of its own, as readline's xrealloc.
ALL_CFLAGS := $(LANGUAGE) $(WARNINGS) -fvisibility=hidden -ffunction-sections -fdata-sections \
	$(if $(filter 1,$(LTO)),-flto=auto) $(CFLAGS)
ALL_LDFLAGS := -Wl,--as-needed,--gc-sections $(LDFLAGS)
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

SOURCES := $(filter-out %.bpf.c,$(wildcard src/*.c src/*/*.c src/*/*/*.c src/*/*/*/*.c))
ifeq ($(filter BPF_CAPTURE,$(FOUND)),)
SOURCES := $(filter-out src/source/bpf/%,$(SOURCES))
endif
ifeq ($(filter ELFUTILS,$(FOUND)),)
SOURCES := $(filter-out src/symbols/elf/%,$(SOURCES))
endif
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
LIBRARY := $(BUILD)/libsystrail.a
BINARY := $(if $(wildcard src/main.c),$(BUILD)/systrail)
GENERATED := $(BUILD)/gen/version.h

.PHONY: all objects deps demo install uninstall dist deb static clean FORCE
all: objects $(BINARY)
	@$(foreach name,$(filter-out $(FOUND),$(OPTIONAL)),echo 'Built without $($(name)_GIVES)';)

objects: $(OBJECTS)

$(BUILD)/systrail: $(OBJECTS)
	$(call say,LINK)
	$(Q)$(LINK)

$(LIBRARY): $(filter-out $(BUILD)/src/main.o,$(OBJECTS))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcsT $@ $^

# Rewrites a file only when its text changes, so that what depends on it is rebuilt only then.
update = mkdir -p $(@D) && echo '$(subst ','\'',$(1))' >$@.new && \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/gen/version.h: FORCE
	@$(call update,#define SYSTRAIL_VERSION "$(VERSION)")

SETTINGS := $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ALL_LDFLAGS) $(LIBS)
$(BUILD)/settings: FORCE
	@$(PKG_CONFIG) --exists $(REQUIRED) || \
		{ echo 'systrail needs $(REQUIRED) and pkg-config: run `make deps`' >&2; exit 1; }
	@$(call update,$(SETTINGS))

deps:
	$(Q)tests/tools/deps

demo: all
	$(Q)$(if $(filter 0,$(shell id -u)),,sudo) $(BUILD)/systrail cat /etc/os-release >/dev/null

INSTALLED := $(BINDIR)/systrail $(MANDIR)/man1/systrail.1 $(BASHDIR)/systrail $(ZSHDIR)/_systrail \
	$(FISHDIR)/systrail.fish

install: all
	install -D -m 755 $(BUILD)/systrail '$(DESTDIR)$(BINDIR)/systrail'
	install -D -m 644 man/systrail.1 '$(DESTDIR)$(MANDIR)/man1/systrail.1'
	install -D -m 644 completions/systrail.bash '$(DESTDIR)$(BASHDIR)/systrail'
	install -D -m 644 completions/systrail.zsh '$(DESTDIR)$(ZSHDIR)/_systrail'
	install -D -m 644 completions/systrail.fish '$(DESTDIR)$(FISHDIR)/systrail.fish'

uninstall:
	rm -f $(INSTALLED:%='$(DESTDIR)%')

ARCHIVE := systrail-$(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(ARCHIVE)/ --add-virtual-file=$(ARCHIVE)/.version:$(VERSION) \
		-o $(BUILD)/$(ARCHIVE).tar.gz HEAD

# In $(BUILD)/release, so that the slow link stays out of everyday builds.
AS_RELEASE = $(PARALLEL) BUILD=$(BUILD)/release LTO=1

deb:
	$(Q)rm -rf $(BUILD)/deb
	$(Q)$(MAKE) $(AS_RELEASE) DESTDIR=$(BUILD)/deb/root PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions install
	$(Q).ci/package $(BUILD)/deb $(VERSION) $(BUILD)

# Debian has no static libtracecmd. Readline and libiberty define some of our names themselves.
AS_STATIC = WITH_LIBTRACECMD=0 PKG_CONFIG='$(PKG_CONFIG) --static' LDFLAGS='-static -Wl,--wrap=dlopen $(LDFLAGS)' \
	CPPFLAGS='-DSTATIC_BUILD $(foreach name,xcalloc xrealloc xstrdup xmemdup xasprintf,-D$(name)=systrail_$(name)) $(CPPFLAGS)'

static:
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/static $(AS_STATIC) all

clean:
	rm -rf $(BUILD)

-include $(wildcard src/*/*.mk)
include tests/rules.mk
-include $(wildcard tests/mk/*.mk)

$(BUILD)/%.o: %.c $(BUILD)/settings | $(GENERATED)
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d) $(wildcard $(BUILD)/tests/*/*.d)

endif
