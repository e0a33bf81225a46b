/*
 * Decodes the copies of stacks that come by themselves: those of probes and events, of calls that
 * were blocked at an attach, of samples and of watchpoints. A syscall's comes with its pieces.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder snapshots_decoder;
