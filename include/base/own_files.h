/*
 * Files whose names systrail makes up, or opens again in mid-run. They may lie in a folder that the
 * target can write to, so nothing that is found there is trusted. Each function sets errno.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Whether this is a plain file of ours, or of the caller of sudo, with no other name. */
bool own_file_is(const struct stat *status);
/*
 * Opens the folder that path lies in, and points *name at the rest. Another user's link is followed
 * only to a folder that they could write to themselves.
 */
int own_folder_open(const char *path, const char **name);
/* Creates a file, or opens one that own_file_is(). EEXIST if anything else has the name. */
int own_file_open(const char *path, int flags, mode_t mode);
/*
 * Makes a private folder of this name, and returns its path for the caller to free, or NULL. It
 * lies in the first of these that no other user owns a part of: the folder in the environment's
 * variable, in_home below $HOME, and in_home below our user's real home.
 */
char *own_folder_make(const char *variable, const char *in_home, const char *name);
