/*
 * The capture that needs only tracefs: eprobes where the kernel has them, and else the copies that
 * newer kernels put into their per-call events. It copies fixed sizes, and costs a record a piece.
 */
#pragma once

#include "source/capture.h"
#include "source/tracefs/instance.h"
#include "syscalls/print.h"

/* Never fails: on a kernel that has neither, it captures nothing. The style must outlive it. */
struct capture *tracefs_capture_create(struct instance *instance, const struct style *style);
