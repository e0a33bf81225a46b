/* The addresses of the sockets that exist in a process's network namespace, by inode. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/map.h"
#include "base/text.h"

#define SOCKET_TABLES 5

/*
 * What has been read of one namespace. It starts as all zeros, and serves for any number of
 * sockets and processes, as each table is read whole and only once.
 */
struct socket_names {
	uint64_t network; /* the namespace's inode */
	pid_t tid;	  /* a thread that is in it */
	struct socket_table {
		struct text contents;
		struct map lines; /* by inode */
	} tables[SOCKET_TABLES];
	struct map listening; /* a set of TCP ports */
	struct map accepted;  /* a set of inodes, of the sockets that have been named */
	struct text pairs;    /* the inodes of Unix sockets and their peers */
	struct map peers;     /* by inode, into that */
};

/* Appends a text such as "TCP:[10.0.0.1:22->10.0.0.2:5141]". False if the socket is not listed. */
bool socket_names_put(struct socket_names *names, pid_t tid, uint64_t inode, struct text *out);
/* Of a socket that has been named: whether it is a connection on a port that is listened on. */
bool socket_names_is_accepted(const struct socket_names *names, uint64_t inode);
/* Leaves names as all zeros. */
void socket_names_free(struct socket_names *names);
