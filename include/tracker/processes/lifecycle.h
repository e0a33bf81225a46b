/* Decodes the life of threads: how they are found or born, their execs and names, and their end. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder lifecycle_decoder;
