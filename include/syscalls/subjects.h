/* What a syscall acts on: its files by their whole paths, and the other end of its socket. */
#pragma once

#include "model/descriptors.h"

#define SUBJECT_FILES_MAX 4

/* Whether this is a syscall with a row, whose arguments were seen. */
static inline bool subjects_known(const struct call *call)
{
	return call->kind == CALL_SYSCALL && call->syscall && !call->args_unknown;
}

/* The number in the argument with this name, or otherwise if the call has none. */
uint64_t subject_argument(const struct call *call, const char *name, uint64_t otherwise);
/* The flags of an open of any kind. False for another call, or if they were not captured. */
bool subject_open_flags(const struct call *call, uint64_t *flags);
/*
 * The call's path argument number nth, from 0, joined to its folder; or the file behind its
 * descriptor, if it names no path. To be freed. NULL if that is not known.
 */
char *subject_path(const struct call *call, unsigned nth);
/* Whether the call has returned a new descriptor, and what that refers to if it is known. */
bool subject_opens(const struct call *call);
const struct description *subject_opened(const struct call *call);
/* Fills in what its descriptors refer to, the one that it returned last. Returns how many. */
size_t subject_files(const struct call *call, const struct description *files[SUBJECT_FILES_MAX]);
/* The address in its arguments, as "10.0.0.2:5432", "/run/a.sock" or "@name". To be freed. */
char *subject_address(const struct call *call);
/* The same for the other end of its socket, by that address or else by the descriptor. */
char *subject_peer(const struct call *call);
/* The same for the socket's own end. */
char *subject_local(const struct call *call);
