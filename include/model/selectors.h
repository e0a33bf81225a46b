/* A name or a cgroup to be traced, in a form that a BPF program can test. */
#pragma once

#include <stdint.h>

#define NAME_SELECTORS_MAX 16
#define CGROUP_SELECTORS_MAX 64
/* The kernel tells of this many threads of a process that is moved; /proc has any more. */
#define MOVED_THREADS_MAX 256
/* Of a glob, without its stars. */
#define NAME_SELECTOR_LENGTH_MAX 63

/* An automaton, in which bit N says that N characters of the glob have been matched. */
struct name_selector {
	uint64_t steps[256]; /* for each byte, the bits that it moves on */
	uint64_t stars;	     /* the bits that any byte leaves set */
	uint64_t end;
};

/* For a unit: a cgroup of some name in any hierarchy, with only slices above it. */
#define ANY_HIERARCHY (-1)
/* For a container: likewise, whatever lies above it. */
#define ANY_PLACE (-2)
#define CGROUP_NAME_WORDS 32

/* A cgroup gets a new id each time that it is made, so it is known by its names. */
struct cgroup_selector {
	uint64_t anchor; /* the id of the mounted cgroup */
	uint64_t hash;	 /* the sum of cgroup_name_hash() over the names below that */
	int32_t hierarchy;
	uint32_t depth; /* how many those names are */
};

/* Of a name padded with NULs, so many levels below the anchor. A unit's has the level 0. */
static inline __attribute__((always_inline)) uint64_t cgroup_name_hash(const uint64_t *words,
								       uint64_t level)
{
	uint64_t hash = level + 1;

	for (int i = 0; i < CGROUP_NAME_WORDS; i++) {
		hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return hash;
}
