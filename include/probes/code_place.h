/* An address in the code of a process, at some time. */
#pragma once

#include "model/mappings.h"

struct code_place {
	int32_t pid;
	const struct mapping *mapping;
	uint64_t address;
	bool returns_here; /* it is a return address, so the call before it is meant */
	uint64_t time;
	const struct mappings *all;
};
