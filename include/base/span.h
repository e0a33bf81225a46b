/* A run of bytes that belong to something else. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct span {
	const uint8_t *data; /* unaligned; NULL when there are none to be had */
	size_t size;
};
