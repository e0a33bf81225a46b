/* Keeps the directory of process ids that -Y and --pidns-translation print from. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder pids_decoder;
