# The programs that the tests of probes look into, each built in the ways that its tests need.
PROBED := $(BUILD)/tests/probed
PROBED_SOURCE := tests/programs/probed
PROBED_FLAGS := -D_GNU_SOURCE -g -O0 -fno-omit-frame-pointer

have_command = $(shell command -v $(1) 2>/dev/null)
PROBED_COMPILERS := gcc $(if $(call have_command,clang),clang)
PROBED_VARIANTS := $(foreach compiler,$(PROBED_COMPILERS),$(foreach level,O0 O2, \
	$(foreach version,4 5,$(PROBED)/values-$(compiler)-$(level)-$(version))))
PROBED_OBJECTS := $(foreach compiler,g++ clang++,$(if $(call have_command,$(compiler)), \
	$(foreach name,objects passing,$(PROBED)/$(name)-$(compiler)-O0 $(PROBED)/$(name)-$(compiler)-O2)))

PROBED_AWKWARD := $(addprefix $(PROBED)/awkward-,$(if $(call have_command,g++),cc cc-no-plt) \
	$(if $(call have_command,go),go) $(if $(call have_command,rustc),rs))

programs: probed-programs
.PHONY: probed-programs check-debuginfo
probed-programs: $(PROBED_VARIANTS) $(PROBED_OBJECTS) $(PROBED_AWKWARD) \
	$(addprefix $(PROBED)/,awkward-c awkward-c-no-plt flow flow-fixed flow-static libplugin.so sleepers outputs texts family \
	marked-O0 marked-O2 caller-lazy caller-now caller-no-plt caller-fixed)

# One word of a name such as values-gcc-O2-5.
variant = $(word $(1),$(subst -, ,$*))

$(PROBED):
	$(Q)mkdir -p $@

$(PROBED)/values-%: $(PROBED_SOURCE)/values.c | $(PROBED)
	$(Q)$(call variant,1) -$(call variant,2) -gdwarf-$(call variant,3) -o $@ $<

$(PROBED)/objects-%: $(PROBED_SOURCE)/objects.cc | $(PROBED)
	$(Q)$(call variant,1) -$(call variant,2) -g -o $@ $<

$(PROBED)/passing-%: $(PROBED_SOURCE)/passing.cc | $(PROBED)
	$(Q)$(call variant,1) -$(call variant,2) -std=c++17 -g -o $@ $<

$(PROBED)/texts: $(PROBED_SOURCE)/texts.c | $(PROBED)
	$(Q)$(CC) $(PROBED_FLAGS) -o $@ $<

$(PROBED)/flow-fixed: PROBED_FLAGS += -no-pie -DSIGNAL_STACK
$(PROBED)/flow-static: PROBED_FLAGS += -static -DNO_PLUGINS
$(PROBED)/flow $(PROBED)/flow-fixed $(PROBED)/flow-static: $(PROBED_SOURCE)/flow.c | $(PROBED)
	$(Q)$(CC) $(PROBED_FLAGS) -o $@ $<

$(PROBED)/libplugin.so: $(PROBED_SOURCE)/plugin.c | $(PROBED)
	$(Q)$(CC) $(PROBED_FLAGS) -shared -fPIC -Wl,-soname,libplugin.so -o $@ $<

$(PROBED)/family: $(PROBED_SOURCE)/family.c $(PROBED)/libplugin.so
	$(Q)$(CC) $(PROBED_FLAGS) -pthread -o $@ $< -L$(PROBED) -lplugin -Wl,-rpath,'$$ORIGIN'

$(PROBED)/marked-%: $(PROBED_SOURCE)/marked.c | $(PROBED)
	$(Q)$(CC) -$* -idirafter /usr/include/$(shell gcc -print-multiarch) -o $@ $<

$(PROBED)/caller-now: CALLER_FLAGS := -Wl,-z,now
$(PROBED)/caller-no-plt: CALLER_FLAGS := -fno-plt
$(PROBED)/caller-fixed: CALLER_FLAGS := -fno-pie -no-pie
$(PROBED)/caller-%: $(PROBED_SOURCE)/caller.c | $(PROBED)
	$(Q)$(CC) -O0 -fno-builtin -w -s $(CALLER_FLAGS) -o $@ $<

$(PROBED)/awkward-%-no-plt: AWKWARD_FLAGS := -fno-plt
$(PROBED)/awkward-c $(PROBED)/awkward-c-no-plt: $(PROBED_SOURCE)/awkward.c | $(PROBED)
	$(Q)$(CC) -D_GNU_SOURCE -g -O2 -pthread $(AWKWARD_FLAGS) -o $@ $<

$(PROBED)/awkward-cc $(PROBED)/awkward-cc-no-plt: $(PROBED_SOURCE)/awkward.cc | $(PROBED)
	$(Q)g++ -g -O2 -pthread $(AWKWARD_FLAGS) -o $@ $<

$(PROBED)/awkward-go: $(PROBED_SOURCE)/awkward.go | $(PROBED)
	$(Q)CC=gcc CGO_ENABLED=1 GOCACHE=$(abspath $(BUILD))/go-cache go build -ldflags=-linkmode=external -o $@ $<

$(PROBED)/awkward-rs: $(PROBED_SOURCE)/awkward.rs | $(PROBED)
	$(Q)MAKEFLAGS= rustc -g -O -o $@ $<

$(PROBED)/sleepers $(PROBED)/outputs: $(PROBED)/%: $(PROBED_SOURCE)/%.c | $(PROBED)
	$(Q)$(CC) $(PROBED_FLAGS) -pthread -o $@ $<

# Downloads about 900 MB, so it is no part of `make check`.
check-debuginfo: all
	$(Q)BUILD=$(BUILD) tests/debuginfo/run

$(BUILD)/tests/unit/probe_x86: LIBS += -lZydis
