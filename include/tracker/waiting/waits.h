/* Splits each call's duration into running, blocked and waiting for a CPU, in call->wait. */
#pragma once

#include "tracker/decoder.h"

/* It acts on a stream with START_WHY_SLOW, and needs call->wait zeroed when a call is pushed. */
extern const struct decoder waits_decoder;
