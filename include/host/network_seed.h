/* Asks the kernel for the names of the network interfaces and of the generic netlink families. */
#pragma once

#include "wire/note.h"

/* Posts a NOTE_NETWORK_NAMES with those of systrail's own network namespace, if there are any. */
void network_seed(const struct notes *notes);
