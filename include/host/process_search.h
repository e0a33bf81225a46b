/* Finds the running processes that descend from one, or that have a name. */
#pragma once

#include "base/error.h"
#include "host/proc.h"
#include "model/selectors.h"

/* Appends all the descendants of these processes, each after its parent, without systrail's. */
void processes_below(const struct ids *ancestors, struct ids *found);
/* Appends those whose name matches. For a name that the kernel has cut, the whole one counts too.
 */
void processes_named(const char *glob, struct ids *found);
/* Turns the glob into the same test for a BPF program. */
bool name_selector_compile(struct name_selector *selector, const char *glob, struct error *error);
