/* The part of a --where that the kernel can decide. What passes there is tested again in full. */
#pragma once

#include "model/sieve.h"
#include "output/where.h"

/* For the calls that one syscall makes and returns from. With has_ids, the kernel's pids are ours.
 */
struct sieve where_sieve(struct where *where, const struct syscall *syscall, enum abi abi,
			 bool has_ids);
/* Whether no call that succeeds can pass, so that the kernel need only do as for -Z. */
bool where_needs_failure(const struct where *where);
