# Tests, lint, fuzzers and the other builds of the tree. Rules for single tests are in tests/mk/.

built_from = $(addprefix $(BUILD)/,$(basename $(wildcard $(1))))
UNITS := $(call built_from,tests/unit/*.c)
FUZZERS := $(call built_from,tests/fuzz/*.c)
BENCH_TOOLS := $(call built_from,tests/bench/*.c)
PROGRAMS := $(call built_from,tests/programs/*.c tests/programs/*.cc)
SUPPORT := $(addsuffix .o,$(call built_from,tests/support/*.c))
PROGRAM_FLAGS = -O1 -g -fno-omit-frame-pointer
FUZZ_SECONDS ?= 10

.PHONY: units programs fuzzers check asan tsan cross cross-if-possible minimal fuzz lint \
	lint-format lint-shell lint-layers lint-tidy format bench bench-tools soak

units: $(UNITS)
fuzzers: $(FUZZERS)
programs: $(PROGRAMS)

$(BUILD)/tests/%.o: ALL_CPPFLAGS += -Itests

$(UNITS): %: %.o $(SUPPORT) $(LIBRARY)
	$(call say,LINK)
	$(Q)$(LINK) -lcmocka

$(BENCH_TOOLS): %: %.o $(LIBRARY)
	$(call say,LINK)
	$(Q)$(LINK)

$(FUZZERS): %: %.o $(LIBRARY)
	$(call say,LINK)
	$(Q)$(LINK) -fsanitize=fuzzer

# Programs to trace ignore CFLAGS: tests depend on the calls they make and on their debug info.
$(BUILD)/tests/programs/%: tests/programs/%.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) $(PROGRAM_FLAGS) -MMD -MP -MF $@.d -o $@ $< $(PROGRAM_LIBS)

$(BUILD)/tests/programs/%: tests/programs/%.cc
	$(call say,CXX)
	@mkdir -p $(@D)
	$(Q)$(CXX) -Wall -Wextra $(WERROR) -pthread $(PROGRAM_FLAGS) -o $@ $< $(PROGRAM_LIBS)

SANITIZED := -O1 -g -fno-omit-frame-pointer
ASAN := $(SANITIZED) -fsanitize=address,undefined -fno-sanitize-recover=all

asan:
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/asan CFLAGS='$(ASAN)' all units

tsan:
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZED) -fsanitize=thread' all

CROSS_CC := aarch64-linux-gnu-gcc

# Leaves out the programs that are built by the host's compilers, named one by one.
cross:
	$(Q)root=$$(tests/guest/arm64-root) && PKG_CONFIG_SYSROOT_DIR=$$root \
		PKG_CONFIG_LIBDIR=$$root/usr/lib/aarch64-linux-gnu/pkgconfig:$$root/usr/share/pkgconfig \
		$(MAKE) $(PARALLEL) BUILD=$(BUILD)/aarch64 CC="$(CROSS_CC) --sysroot=$$root" CFLAGS='-O1 -g' \
		PROBED_VARIANTS= PROBED_OBJECTS= PROBED_AWKWARD= $(or $(CROSS_GOALS),all programs)

# Without the compiler or the packages, tests/run says that it left the arm64 guests out.
cross-if-possible:
	$(Q)if command -v $(CROSS_CC) >/dev/null && tests/guest/arm64-root >/dev/null; then $(MAKE) cross; fi

minimal:
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/minimal CFLAGS=-O0 $(OPTIONAL:%=WITH_%=0) all

check:
	$(Q)$(MAKE) $(PARALLEL) all units programs bench-tools static asan tsan \
		$(if $(filter arm64%,$(or $(SUITES),arm64)),cross-if-possible)
	$(Q)BUILD=$(BUILD) tests/run $(SUITES)

# FUZZ names some of the targets in tests/fuzz; the default is all.
fuzz:
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(ASAN) -fsanitize=fuzzer-no-link' \
		$(if $(FUZZ),$(FUZZ:%=$(BUILD)/fuzz/tests/fuzz/%),fuzzers)
	$(Q)BUILD=$(BUILD) tests/tools/fuzz $(FUZZ_SECONDS) $(FUZZ)

PAIR := $(BUILD)/tests/bench/pair/pair
bench-tools: $(BENCH_TOOLS) $(if $(filter BPF_CAPTURE,$(FOUND)),$(PAIR) $(PAIR).bpf.o)

$(PAIR): $(PAIR).o
	$(call say,LINK)
	$(Q)$(LINK)

$(PAIR).bpf.o: tests/bench/pair/pair.bpf.c
	$(call say,BPF)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_FLAGS) -O2 -g -c -o $@ $<

# The release that the benchmarks compare with, built from this repository's history.
LAST_RELEASE := c4160e3
$(BUILD)/$(LAST_RELEASE)/build/systrail:
	$(Q)mkdir -p $(BUILD)/$(LAST_RELEASE) && git archive $(LAST_RELEASE) | tar -xC $(BUILD)/$(LAST_RELEASE)
	$(Q)$(MAKE) $(PARALLEL) -C $(BUILD)/$(LAST_RELEASE) BUILD=build all

# ROWS names some rows of tests/bench/run; the default is all.
bench: $(BUILD)/$(LAST_RELEASE)/build/systrail
	$(Q)$(MAKE) $(AS_RELEASE) all bench-tools programs
	$(Q)BUILD=$(BUILD)/release RELEASE=$(abspath $<) tests/bench/run $(ROWS)

soak:
	$(Q)$(MAKE) $(AS_RELEASE) all
	$(Q)BUILD=$(BUILD)/release tests/bench/soak

# FILES names the files to lint or format; the default is all.
FILES ?= $(shell find $(wildcard src include tests completions .ci) -type f -not -path 'tests/samples/*')
C_FILES = $(filter %.c %.h %.cc,$(FILES))
SCRIPTS = $(filter %.bash %.bats,$(FILES)) \
	$(shell grep -lE '^#!/(usr/)?bin/(env )?(ba|busybox )?sh' /dev/null $(filter-out %.bash %.bats,$(FILES)))

lint:
	$(Q)$(MAKE) $(PARALLEL) -k -Otarget lint-format lint-shell lint-layers lint-tidy

lint-format:
	$(Q)$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-shell:
	$(Q)$(if $(strip $(SCRIPTS)),shellcheck $(SCRIPTS))

lint-layers: objects
	$(Q)tests/tools/layers --objects $(BUILD) $(FILES)

ifneq ($(filter lint-tidy,$(MAKECMDGOALS)),)
TIDIED := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(FILES)))
TIDY_FLAGS = $(LANGUAGE) $(WARNINGS) $(ALL_CPPFLAGS) -Itests
lint-tidy: $(TIDIED)

# clang-tidy drops the -M options, so the compiler lists the headers that each verdict rests on.
$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(GENERATED)
	$(call say,TIDY)
	@mkdir -p $(@D)
	$(Q)$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) $(TIDY_TARGET) >$@.log 2>&1 || \
		{ grep -v ' generated\.$$' $@.log; exit 1; }
	@mv $@.log $@

$(BUILD)/tidy/%.bpf.ok: TIDY_FLAGS = $(BPF_FLAGS)
$(BUILD)/tidy/%.bpf.ok: CC = $(CLANG)
$(filter $(BUILD)/tidy/tests/programs/%,$(TIDIED)): tests/programs/.clang-tidy
-include $(TIDIED:.ok=.d)
endif

format:
	$(Q)clang-format -i $(C_FILES)
