/* Takes out of a call's event what a recording is not to hold. */
#pragma once

#include "wire/event.h"

/* How much of a call stays. */
enum call_share {
	SHARE_NONE,
	SHARE_NUMBERS, /* its registers, and which files its descriptors stand for */
	SHARE_NAMES,   /* also what its pointers point at, but no stack */
	SHARE_ALL,
};

/* Shortens a whole entry, exit or call in place, and returns its new size. */
size_t strip_call(struct capture_record *event, size_t size, enum call_share share);
