/* Decodes the kernel's stack records into the frames of the call that they follow. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder stacks_decoder;
