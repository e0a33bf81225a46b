/* Asynchronous I/O: the io_ calls. */
#include <linux/aio_abi.h>

#include "syscalls/families.h"

#define RECORD struct io_event
static STRUCT(an_event, MEMBER(data, as_hex), MEMBER(obj, as_hex), SIGNED(res), SIGNED(res2));
#undef RECORD

#define GET_EVENTS \
	PTR(ctx_id), LONG(min_nr), LONG(nr), ARRAY_OUT(events, an_event), IN(timeout, a_timespec)

static const struct row rows[] = {
	CALL(io_setup, MEMORY, RET_INT, UINT(nr_events), OUT(ctx_idp, an_address)),
	CALL(io_destroy, MEMORY, RET_INT, PTR(ctx_id)),
	CALL(io_submit, 0, RET_INT, PTR(ctx_id), LONG(nr), PTR(iocbpp)),
	CALL(io_cancel, 0, RET_INT, PTR(ctx_id), PTR(iocb), PTR(result)),
	CALL(io_getevents, 0, RET_INT, GET_EVENTS),
	CALL(io_pgetevents, 0, RET_INT, GET_EVENTS, PTR(usig)),
	LIKE_BUT(io_pgetevents_time64, io_pgetevents, WIDE_TIME),
};

FAMILY(aio_family, rows);
