/*
 * Gives each probed call of TLS its plain text and its socket. A library knows only a session, so
 * the socket is learnt from the syscalls: it is the one that is given to the session, or used
 * inside a call. Where the program
 * carries the bytes itself, it is the one from which the thread has just read a record of TLS.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder tls_decoder;
