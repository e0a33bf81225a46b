/* Finds the process that has bound an address. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

/*
 * Appends who holds this address, such as "0.0.0.0:80", in the network namespace of the thread.
 * protocol is as endpoint_protocol() gives it. False if nobody does.
 */
bool port_holder_put(struct text *out, pid_t tid, const char *protocol, const char *address);
