/*
 * Memory for the arguments of the calls under test. It lies at one address in every run, and is
 * filled by a seeded generator, so two tracers' lines can be compared with nothing masked.
 */
#pragma once

#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define ARENA 0x10000000UL
#define ARENA_SIZE 0x4000UL
/* The first address that cannot be read. */
#define EDGE (ARENA + ARENA_SIZE)
/* Where pointers inside a struct point, and where the generator stops. */
#define FAR (ARENA + 0x1000)
#define FILLED 0x2000
/* Bits that the kernel drops from an argument that is an int. */
#define JUNK ((unsigned long)0xfacefeed00000000ULL)

static uint32_t seed;

static inline uint32_t draw(void)
{
	seed = seed * 1664525 + 1013904223;
	return (seed ^ seed >> 15) * 0x2c1b3c6d >> 7 ^ seed << 25;
}

/* Mostly what programs put in structs: zeros, small numbers, single flags and pointers. */
static inline uint32_t draw_word(void)
{
	uint32_t kind = draw() % 100;

	if (kind < 45)
		return 0;
	if (kind < 70)
		return draw() % 6;
	if (kind < 80)
		return draw() % 48;
	if (kind < 88)
		return 1U << draw() % 32;
	return kind < 95 ? FAR + draw() % 64 * 8 : draw();
}

/* Round 0 gives zeros, round 1 ones, and each other a mix of its own for each key. */
static inline void fill(unsigned round, uint32_t key)
{
	uint32_t *words = (uint32_t *)ARENA;

	seed = key * 2654435761U + round;
	for (size_t i = 0; i < FILLED / sizeof(*words); i++)
		words[i] = round < 2 ? -round : draw_word();
	/* Odd rounds suit members of 64 bits, many of which are pointers. */
	for (size_t i = 0; round > 1 && round % 2 && i < FILLED / sizeof(*words); i += 2) {
		uint32_t kind = draw() % 10;

		if (kind < 3)
			words[i] = FAR + draw() % 64 * 8;
		if (kind < 7)
			words[i + 1] = 0;
	}
}

static inline void map_arena(void)
{
	void *at = mmap((void *)ARENA, ARENA_SIZE + 0x10000, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1, 0);

	if (at == MAP_FAILED || mprotect((void *)EDGE, 0x10000, PROT_NONE))
		err(1, "mapping the arena");
}
