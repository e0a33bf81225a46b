# The programs that only an arm64 machine can run.
ifneq ($(filter aarch64-%,$(shell $(CC) -dumpmachine)),)
programs: $(addprefix $(BUILD)/tests/programs/arm64/,descriptor_waits narrow tagged thread_exec)

# clang needs no second cross compiler for 32-bit code, and the arm64 linker takes it too.
$(BUILD)/tests/programs/arm64/narrow: tests/programs/arm64/narrow.c
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)clang --target=armv7a-linux-gnueabihf -marm -O1 $(WARNINGS) -ffreestanding -nostdlib -static \
		--ld-path=aarch64-linux-gnu-ld -o $@ $<
endif

$(BUILD)/tidy/tests/programs/arm64/narrow.ok: TIDY_TARGET := --target=armv7a-linux-gnueabihf
