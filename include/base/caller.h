/* The user who called sudo. The files that systrail makes for them are theirs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* False unless systrail runs as root through sudo. */
bool caller_find(uid_t *uid, gid_t *gid);
/* Gives a file that has just been made to the caller, if there is one. Returns fd, even -1. */
int caller_give(int fd);
/* As open() with O_CREAT. A file that was there keeps its owner. */
int caller_open(const char *path, int flags, mode_t mode);
