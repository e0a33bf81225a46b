/*
 * Without the BPF capture, a descriptor has the name that it was opened with, and nothing in the
 * stream tells that another process has renamed or removed the file. This has /proc asked.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder renames_decoder;
