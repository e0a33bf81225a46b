/* The clock of base/units.h. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "base/units.h"

#define LABEL "monotonic"

/* A time namespace shifts our clock, but not the one that stamps the records. */
static uint64_t namespace_offset;

static void read_offset(void)
{
	struct text offsets = {0};

	file_read(&offsets, "/proc/self/timens_offsets");
	char *at = strstr(offsets.data, LABEL);

	if (at) {
		namespace_offset = (uint64_t)strtoll(at + strlen(LABEL), &at, 10) * NS_PER_SEC;
		namespace_offset += strtoull(at, NULL, 10);
	}
	text_free(&offsets);
}

uint64_t monotonic_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct timespec now;

	pthread_once(&once, read_offset);
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec - namespace_offset;
}
