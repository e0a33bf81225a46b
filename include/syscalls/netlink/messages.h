/* What is sent and received through a socket: netlink messages, or else plain bytes. */
#pragma once

#include "syscalls/view.h"

/* As as_buffer, in a call whose first argument is the socket. */
extern const struct type as_socket_data;

/* As print_buffer(), but decodes the bytes if the call is known to be on a netlink socket. */
void print_socket_data(struct view *view, uint64_t address, uint64_t size);
/*
 * Has what is added next be fetched only if the first argument is a netlink socket. It also sets
 * plan->whole_buffers, which the caller clears.
 */
void plan_netlink(struct plan *plan);
