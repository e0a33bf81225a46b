/* Tells whether the bytes that a call moves begin with a record of TLS. */
#pragma once

#include "base/span.h"

/* The numbers are those of RFC 8446. */
enum tls_record {
	TLS_RECORD_NONE,
	TLS_RECORD_CHANGE = 20,
	TLS_RECORD_ALERT,
	TLS_RECORD_HANDSHAKE,
	TLS_RECORD_DATA,
};

enum tls_record tls_record_at(struct span bytes);
