/* Prints a call of TLS as a read or a write of its socket, whichever library made it. */
#pragma once

#include "model/call.h"

extern const struct call_printer tls_printer;
