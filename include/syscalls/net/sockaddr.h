/* Socket addresses, as arguments and inside other structs. */
#pragma once

#include "syscalls/view.h"

/* No more of an address is decoded: the size of a sockaddr_storage. */
#define SOCKADDR_SIZE 128

extern const struct type as_sockaddr, as_sockaddr_out;
/* A member that holds an address in place. */
extern const struct type as_inner_sockaddr;

#define SOCKADDR_IN(name, size_arg) ARG(name, as_sockaddr, .length = (size_arg))
/* Argument size_arg points at the size. */
#define SOCKADDR_OUT(name, size_arg) \
	ARG(name, as_sockaddr_out, .length = (size_arg), .flow = FLOW_OUT)

/* The address of size bytes at pointer. Returns its family, or -1 if only the pointer is shown. */
int print_sockaddr(struct view *view, uint64_t pointer, uint64_t size);
