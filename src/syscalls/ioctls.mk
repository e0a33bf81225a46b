# The names of ioctl requests and the longest tables come from the headers that the compiler sees.
IOCTL_TABLES := $(BUILD)/gen/ioctl_requests.h $(BUILD)/gen/ioctl_constants.h

$(IOCTL_TABLES): $(BUILD)/gen/ioctl_%.h: src/syscalls/ioctls/list-% $(BUILD)/settings \
	include/syscalls/newest.h include/syscalls/newest_requests.h
	$(call say,GEN)
	@mkdir -p $(@D)
	$(Q)$< $(CC) -iquote include >$@

IOCTL_SOURCES := $(wildcard src/syscalls/ioctls/*.c)
$(IOCTL_SOURCES:%.c=$(BUILD)/%.o) $(IOCTL_SOURCES:%.c=$(BUILD)/tidy/%.ok): | $(IOCTL_TABLES)
