# The programs that tests/answered/compare runs.
ANSWERED := $(BUILD)/tests/answered
ANSWERED_PROGRAMS := $(ANSWERED)/ioctls $(ANSWERED)/calls
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
ANSWERED_PROGRAMS += $(ANSWERED_PROGRAMS:=32)
endif
BUILD_ANSWERED = mkdir -p $(@D) && $(CC) $(LANGUAGE) $(WARNINGS) -O1 -g -I$(BUILD)/gen -o $@ $<

.PHONY: answered
programs answered: $(ANSWERED)/answer $(ANSWERED_PROGRAMS)

$(ANSWERED)/answer: %: %.o $(LIBRARY)
	$(call say,LINK)
	$(Q)$(LINK)

$(filter %32,$(ANSWERED_PROGRAMS)): $(BUILD)/%32: %.c tests/answered/arena.h $(IOCTL_TABLES)
	$(call say,CC)
	$(Q)$(BUILD_ANSWERED) -m32 -idirafter /usr/include/x86_64-linux-gnu

$(filter-out %32,$(ANSWERED_PROGRAMS)): $(BUILD)/%: %.c tests/answered/arena.h $(IOCTL_TABLES)
	$(call say,CC)
	$(Q)$(BUILD_ANSWERED)

$(BUILD)/tidy/tests/answered/ioctls.ok: $(IOCTL_TABLES)
