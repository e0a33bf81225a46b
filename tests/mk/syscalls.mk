# These programs make calls that fail on purpose, and look at few results.
$(BUILD)/tests/programs/family_% $(BUILD)/tests/programs/bad_arguments \
	$(BUILD)/tests/programs/descriptor_moves: PROGRAM_FLAGS += -U_FORTIFY_SOURCE

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
$(BUILD)/tests/programs/wide_arguments: PROGRAM_FLAGS += -U_FORTIFY_SOURCE -m32 \
	-idirafter /usr/include/x86_64-linux-gnu
endif
