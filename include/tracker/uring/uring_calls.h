/* Makes a call of each io_uring operation, from the records of wire/uring.h. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder uring_decoder;
