/* The flags of open(), four of which have other values on Arm than on x86. */
#pragma once

#include "syscalls/constants.h"

/* With the access mode, and without. */
extern const struct constants open_flags, open_modifiers;

/* Whether a call with these flags follows a link at the end of its path. */
bool open_follows_link(enum abi abi, uint64_t flags);
/* Whether it makes a file with no name, so that its path is only the directory's. */
bool open_is_unnamed(uint64_t flags);
