/* What an io_uring operation has beyond the syscall that it is shown as. */
#pragma once

#include <stdbool.h>

#include "wire/uring.h"

struct uring_call {
	struct uring_entry entry; /* only its user_data, if the call's arguments are unknown */
	uint32_t completion_flags;
	uint8_t arg_count;  /* of the row's arguments, those that the operation has */
	bool fills_slot;    /* what it opens becomes a registered file, not a descriptor */
	bool may_be_silent; /* its success would have no completion entry */
};
