/*
 * Before Linux 5.11, maps count against the locked memory of the real user who made them. Ours
 * would use up root's, and the target's own bpf() calls would fail.
 */
#pragma once

#include <bpf/libbpf.h>
#include <stdbool.h>

/* Loads the object, on such a kernel under an id that nobody has. On failure errno says why. */
bool load_sparing_locked_memory(struct bpf_object_skeleton *skeleton);
