/* struct stat, which every ABI lays out in its own way. */
#pragma once

#include "syscalls/row.h"

/* For object.layout. The members have the names that the kernel's headers give them. */
const struct object *stat_layout(struct dialect dialect);
