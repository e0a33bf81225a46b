#include "host/debuggers.h"

#include <string.h>
#include <sys/uio.h>

#include "base/file.h"
#include "host/maps.h"

#define TRACER_FIELD "\nTracerPid:\t"

struct sought_byte {
	uint64_t inode, offset;
	uint64_t address;
};

bool debugger_is_attached(pid_t pid)
{
	struct text status = {0};
	const char *field = file_read(&status, "/proc/%d/status", pid)
				    ? strstr(status.data, TRACER_FIELD)
				    : NULL;
	bool is_attached = field && field[strlen(TRACER_FIELD)] != '0';

	text_free(&status);
	return is_attached;
}

static bool maps_offset(void *context, const struct maps_entry *entry)
{
	struct sought_byte *search = context;

	search->address = entry->start + search->offset - entry->offset;
	return entry->inode == search->inode &&
	       search->offset - entry->offset < entry->end - entry->start;
}

bool debugger_has_changed(pid_t pid, uint64_t inode, uint64_t offset, const uint8_t *bytes,
			  size_t size)
{
	struct sought_byte search = {.inode = inode, .offset = offset};
	uint32_t word;

	if (size > sizeof(word) || !maps_find(pid, maps_offset, &search))
		return false;
	struct iovec here = {&word, size};
	struct iovec there = {(void *)(uintptr_t)search.address, size};

	return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)size &&
	       memcmp(&word, bytes, size) != 0;
}
