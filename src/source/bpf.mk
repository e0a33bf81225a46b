# The BPF program, compiled once for all processors and embedded through a generated header.

BPF_SKELETON := $(BUILD)/gen/program.skel.h $(BUILD)/gen/lean.skel.h
# The kernel's headers include <asm/types.h>, which lies in the host's own folder.
BPF_FLAGS = -target bpf -std=gnu11 -ffreestanding -Iinclude $(PACKAGE_FLAGS) \
	-idirafter /usr/include/$(shell $(CLANG) -print-multiarch 2>/dev/null) -Wall -Wextra $(WERROR)

ifneq ($(filter BPF_CAPTURE,$(FOUND)),)
SKELETON_USERS := program uring_hooks
$(SKELETON_USERS:%=$(BUILD)/src/source/bpf/%.o) $(SKELETON_USERS:%=$(BUILD)/tidy/src/source/bpf/%.ok): $(BPF_SKELETON)

# bpftool's linker keeps the types that libbpf needs, and drops the rest of the debug information.
$(BPF_SKELETON): $(BUILD)/gen/%.skel.h: src/source/bpf/programs/program.bpf.c
	$(call say,BPF)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_FLAGS) $(if $(filter lean,$*),-DLEAN) -O2 -g -MMD -MP -MT $@ -MF $@.d -c -o $@.debug.o $<
	$(Q)$(BPFTOOL) gen object $@.o $@.debug.o
	$(Q){ printf '#pragma GCC system_header\n/* NOLINTBEGIN */\n' && \
		$(BPFTOOL) gen skeleton $@.o name $*_skeleton && echo '/* NOLINTEND */'; } >$@

-include $(BPF_SKELETON:=.d)
endif
