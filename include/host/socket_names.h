/* The addresses of the sockets that exist in a process's network namespace, by inode. */
#pragma once

#include <sys/types.h>

#include "base/map.h"

/*
 * names maps inodes to empty struct texts. Fills in those it can, with a text such as
 * "TCP:[10.0.0.1:22->10.0.0.2:5141]".
 */
void socket_names_find(struct map *names, pid_t tid);
