/* NETLINK_SOCK_DIAG's messages about internet sockets, and what those of other families share. */
#pragma once

#include "syscalls/netlink/attributes.h"

extern const struct payload inet_request, inet_old_request, inet_answer;

extern const struct constants tcp_states, tcp_state_bits, memory_counters, shutdown_flags;
/* A struct inet_diag_sockid, in a struct whose first byte is the family. */
extern const struct type as_socket_id;
/* A mask of the attributes that are wanted, which item->constants names. */
extern const struct type as_extensions;

#define AS_MEMORY_COUNTERS AS_INDEXED(a_uint, memory_counters)
#define STATES(field) MEMBER(field, as_bit_numbers, .constants = &tcp_state_bits)
