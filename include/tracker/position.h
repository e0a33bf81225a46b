/* How far the tracker has come in the stream. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct stream_position {
	uint64_t time; /* of the last record */
	bool in_gap;   /* records of this very time may be among the lost ones */
	bool had_loss;
};
