#include "syscalls/tls_records.h"

#define HEADER_SIZE 5
#define MAJOR_VERSION 3
#define MINOR_VERSION_MAX 3
/* Of the first byte of a record's length. */
#define LENGTH_MAX 0x48

enum tls_record tls_record_at(struct span bytes)
{
	const uint8_t *header = bytes.data;

	return bytes.size >= HEADER_SIZE && header[0] >= TLS_RECORD_CHANGE &&
			       header[0] <= TLS_RECORD_DATA && header[1] == MAJOR_VERSION &&
			       header[2] <= MINOR_VERSION_MAX && header[3] <= LENGTH_MAX
		       ? header[0]
		       : TLS_RECORD_NONE;
}
