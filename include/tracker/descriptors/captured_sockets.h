/* Names a socket and its ends for -yy, from what the BPF capture saw in the kernel. */
#pragma once

#include <stdint.h>

#include "base/span.h"

/* A text such as "TCP:[10.0.0.1:22]", to be freed, for the start of a struct captured_socket. */
char *captured_socket_text(struct span bytes, uint64_t inode);
