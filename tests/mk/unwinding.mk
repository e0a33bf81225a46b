# Built as distributions build their programs, without frame pointers.
$(BUILD)/tests/programs/frames $(BUILD)/tests/programs/frames-32 \
$(BUILD)/tests/programs/frames-static $(BUILD)/tests/programs/crashes: \
	PROGRAM_FLAGS = -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -pthread

ifneq ($(NARROW_FLAGS),)
programs: $(BUILD)/tests/programs/frames-32
endif

# The linker warns of dlopen, which the scenes that this one plays do not call.
programs: $(BUILD)/tests/programs/frames-static
$(BUILD)/tests/programs/frames-static: tests/programs/frames.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(PROGRAM_FLAGS) -static -o $@ $< 2>/dev/null
