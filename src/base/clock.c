/* The clock of base/units.h. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"

#define LABEL "monotonic"
#define READING_MAX_NS (NS_PER_MS / 10)

/* A time namespace shifts our clock, but not the one that stamps the records. */
static uint64_t namespace_offset;

static void read_offset(void)
{
	char offsets[128] = "";
	int fd = open("/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	char *at = read(fd, offsets, sizeof(offsets) - 1) > 0 ? strstr(offsets, LABEL) : NULL;

	if (at) {
		namespace_offset = (uint64_t)strtoll(at + strlen(LABEL), &at, 10) * NS_PER_SEC;
		namespace_offset += strtoull(at, NULL, 10);
	}
	close(fd);
}

uint64_t monotonic_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct timespec now;

	pthread_once(&once, read_offset);
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec - namespace_offset;
}

/* Reads again if it has lost its CPU between the two clocks. */
int64_t wall_offset_ns(void)
{
	struct timespec wall;
	uint64_t before, after;
	int tries = 8;

	do {
		before = monotonic_ns();
		clock_gettime(CLOCK_REALTIME, &wall);
		after = monotonic_ns();
	} while (after - before > READING_MAX_NS && --tries);
	return wall.tv_sec * (int64_t)NS_PER_SEC + wall.tv_nsec - (int64_t)after;
}
