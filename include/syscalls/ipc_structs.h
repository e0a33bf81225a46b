/* The structs that shmctl, semctl and msgctl take and give. */
#pragma once

#include "syscalls/view.h"

/* For each kind of object: what IPC_SET reads, what IPC_STAT writes, and the limits. */
extern const struct object segment_owner, segment_status, segment_limits, segment_usage;
extern const struct object semaphore_owner, semaphore_status, semaphore_limits;
extern const struct object queue_owner, queue_status, queue_limits;

/* The table that holds for one of those in this ABI. */
const struct object *ipc_struct_for(const struct object *object, enum abi abi);
