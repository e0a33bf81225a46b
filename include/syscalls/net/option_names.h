/* The names of the levels of socket options, and of the options at each. */
#pragma once

#include "syscalls/view.h"

extern const struct constants socket_levels;

/* Some numbers have one name in setsockopt, and another in getsockopt. */
void print_option_name(struct view *view, int level, uint32_t option, bool getting);
