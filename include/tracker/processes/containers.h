/* Gives each thread the name of its container. A child has that of its parent until its exec. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder containers_decoder;
