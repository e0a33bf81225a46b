# Built as distributions build their programs, without frame pointers.
$(BUILD)/tests/programs/frames $(BUILD)/tests/programs/frames-32: \
	PROGRAM_FLAGS = -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -pthread

ifneq ($(NARROW_FLAGS),)
programs: $(BUILD)/tests/programs/frames-32
endif
