#include "source/tracefs/rings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/tracefs/mount.h"

#define MIB ((uint64_t)1024 * 1024)
/* At 400 MB/s, the most that one CPU was seen to write, this lasts 40 ms. */
#define RING_SIZE (16 * MIB)
#define RINGS_TOTAL (256 * MIB)
#define RING_SIZE_MIN (MIB / 4)
#define CPUS_MAX 8192

uint64_t rings_default_size(size_t cpus)
{
	return MAX(RING_SIZE_MIN, MIN(RING_SIZE, RINGS_TOTAL / MAX(cpus, 1)));
}

static size_t read_page_size(const struct instance *instance)
{
	struct text kb = {0};
	size_t size = instance_read(instance, "buffer_subbuf_size_kb", &kb)
			      ? strtoul(kb.data, NULL, 10) * 1024
			      : 0;

	text_free(&kb);
	return size ? size : (size_t)sysconf(_SC_PAGESIZE);
}

static bool configure(struct instance *instance, uint64_t size, struct error *error)
{
	struct error ignored;
	char kb[24];

	if (!size)
		size = rings_default_size((size_t)sysconf(_SC_NPROCESSORS_ONLN));
	snprintf(kb, sizeof(kb), "%" PRIu64, (size + 1023) / 1024);
	/* Wakes an idle reader at the first record. Older kernels lack the file, and do so anyway.
	 */
	instance_write(instance, "buffer_percent", "0", &ignored);
	/*
	 * A new instance inherits the options of the top one, where somebody may have changed them.
	 * Never change record-cmd or record-tgid: the kernel applies those to every instance.
	 */
	return instance_write(instance, "buffer_size_kb", kb, error) &&
	       instance_write(instance, "trace_options", "overwrite", error) &&
	       instance_write(instance, "trace_options", "nostacktrace", error) &&
	       instance_write(instance, "trace_options", "nouserstacktrace", error);
}

bool rings_open(struct rings *rings, struct instance *instance, uint64_t size, struct error *error)
{
	*rings = (struct rings){.instance = instance};
	/* The default clock is not comparable across CPUs. This one is also BPF's and perf's. */
	if (!instance_write(instance, "trace_clock", "mono", error) ||
	    !configure(instance, size, error))
		return false;
	rings->page_size = read_page_size(instance);
	/* Every possible CPU has a directory, so one that comes online later is read too. */
	for (uint16_t cpu = 0; cpu < CPUS_MAX; cpu++) {
		char file[48];

		snprintf(file, sizeof(file), "per_cpu/cpu%u/trace_pipe_raw", cpu);
		int fd = instance_open(instance, file, O_RDONLY | O_NONBLOCK);

		if (fd < 0 && errno == ENOENT && cpu >= sysconf(_SC_NPROCESSORS_CONF))
			break;
		if (fd < 0 && errno == ENOENT)
			continue;
		/* tracefs_cpu_open() would hide the descriptor, and leave it open across exec. */
		struct tracefs_cpu *handle =
			fd < 0 ? NULL : tracefs_cpu_alloc_fd(fd, (int)rings->page_size, true);

		if (!handle)
			return tracefs_refused(error, "cannot open a ring");
		ARRAY_PUSH(rings->items, rings->count, (struct ring){handle, fd, cpu, false});
	}
	return true;
}

void rings_close(struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++) {
		tracefs_cpu_free_fd(rings->items[i].handle);
		close(rings->items[i].fd);
	}
	free(rings->items);
	*rings = (struct rings){0};
}

size_t ring_read(struct ring *ring, void *page)
{
	int size;

	do
		size = tracefs_cpu_read(ring->handle, page, true);
	while (size < 0 && errno == EINTR);
	ring->offline = size < 0 && errno == ENODEV;
	return size > 0 ? (size_t)size : 0;
}

uint64_t ring_losses(const struct rings *rings, const struct ring *ring)
{
	static const char *const labels[] = {
		"\noverrun:", "\ncommit overrun:", "\ndropped events:"};
	struct text stats = {0};
	uint64_t total = 0;
	char file[48];

	snprintf(file, sizeof(file), "per_cpu/cpu%u/stats", ring->cpu);
	instance_read(rings->instance, file, &stats);
	for (size_t i = 0; i < COUNT_OF(labels); i++) {
		const char *line = strstr(stats.data, labels[i]);

		if (line)
			total += strtoull(line + strlen(labels[i]), NULL, 10);
	}
	text_free(&stats);
	return total;
}
