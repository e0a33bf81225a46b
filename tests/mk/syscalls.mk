# These programs make calls that fail on purpose, and look at few results.
$(BUILD)/tests/programs/family_% $(BUILD)/tests/programs/bad_arguments \
	$(BUILD)/tests/programs/descriptor_moves: PROGRAM_FLAGS += -U_FORTIFY_SOURCE

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
NARROW_FLAGS := -m32 -idirafter /usr/include/x86_64-linux-gnu
$(BUILD)/tests/programs/wide_arguments: PROGRAM_FLAGS += -U_FORTIFY_SOURCE $(NARROW_FLAGS)
programs: $(BUILD)/tests/programs/uring-32
programs: $(BUILD)/tests/programs/transfers-32 $(BUILD)/tests/programs/locks-32

# Each family's program again, for i386.
programs: $(patsubst %.c,$(BUILD)/%-32,$(wildcard tests/programs/family_*.c))
$(BUILD)/tests/programs/%-32: tests/programs/%.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) $(PROGRAM_FLAGS) $(NARROW_FLAGS) -MMD -MP -MF $@.d -o $@ $<
endif
