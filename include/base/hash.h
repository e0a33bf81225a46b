/* 64-bit FNV-1a, for keys of a struct map. Recordings hold such keys, so it must not change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* Continues a hash, which begins as HASH_START, over these bytes. */
static inline uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
	return hash;
}

/* Continues it over a number, alike on machines of either byte order. */
static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
	for (unsigned shift = 0; shift < 64; shift += 8)
		hash = hash_more(hash, &(uint8_t){(uint8_t)(number >> shift)}, 1);
	return hash;
}
