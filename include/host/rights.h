/* What this process may do. Its capabilities decide that, and not its user id. */
#pragma once

#include <linux/capability.h>

#include "base/error.h"

bool rights_have(int capability);
/* Fails if the rights come from a set-id or capability-bearing file. */
bool rights_check_origin(struct error *error);
