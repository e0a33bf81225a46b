/* What each syscall does to the descriptor tables. */
#pragma once

#include "model/descriptors.h"

void descriptors_apply_entry(struct descriptors *table, const struct call *call);
/* For a call that returned, with or without an error. */
void descriptors_apply_result(struct descriptors *table, const struct call *call);
