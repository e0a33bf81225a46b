/* Asynchronous I/O: the io_ calls and io_uring. */
#include <linux/aio_abi.h>
#include <linux/io_uring.h>

#include "syscalls/families.h"

static CONSTANTS(setup_flags, "IORING_SETUP_", IORING_SETUP_IOPOLL, IORING_SETUP_SQPOLL,
		 IORING_SETUP_SQ_AFF, IORING_SETUP_CQSIZE, IORING_SETUP_CLAMP,
		 IORING_SETUP_ATTACH_WQ, IORING_SETUP_R_DISABLED, IORING_SETUP_SUBMIT_ALL,
		 IORING_SETUP_COOP_TASKRUN, IORING_SETUP_TASKRUN_FLAG, IORING_SETUP_SQE128,
		 IORING_SETUP_CQE32, IORING_SETUP_SINGLE_ISSUER, IORING_SETUP_DEFER_TASKRUN);
static CONSTANTS(features, "IORING_FEAT_", IORING_FEAT_SINGLE_MMAP, IORING_FEAT_NODROP,
		 IORING_FEAT_SUBMIT_STABLE, IORING_FEAT_RW_CUR_POS, IORING_FEAT_CUR_PERSONALITY,
		 IORING_FEAT_FAST_POLL, IORING_FEAT_POLL_32BITS, IORING_FEAT_SQPOLL_NONFIXED,
		 IORING_FEAT_EXT_ARG, IORING_FEAT_NATIVE_WORKERS, IORING_FEAT_RSRC_TAGS,
		 IORING_FEAT_CQE_SKIP, IORING_FEAT_LINKED_FILE);
static CONSTANTS(enter_flags, "IORING_ENTER_", IORING_ENTER_GETEVENTS, IORING_ENTER_SQ_WAKEUP,
		 IORING_ENTER_SQ_WAIT, IORING_ENTER_EXT_ARG, IORING_ENTER_REGISTERED_RING);
static CONSTANTS(registrations, "IORING_REGISTER_", IORING_REGISTER_BUFFERS,
		 IORING_UNREGISTER_BUFFERS, IORING_REGISTER_FILES, IORING_UNREGISTER_FILES,
		 IORING_REGISTER_EVENTFD, IORING_UNREGISTER_EVENTFD, IORING_REGISTER_FILES_UPDATE,
		 IORING_REGISTER_EVENTFD_ASYNC, IORING_REGISTER_PROBE, IORING_REGISTER_PERSONALITY,
		 IORING_UNREGISTER_PERSONALITY, IORING_REGISTER_RESTRICTIONS,
		 IORING_REGISTER_ENABLE_RINGS, IORING_REGISTER_FILES2,
		 IORING_REGISTER_FILES_UPDATE2, IORING_REGISTER_BUFFERS2,
		 IORING_REGISTER_BUFFERS_UPDATE, IORING_REGISTER_IOWQ_AFF,
		 IORING_UNREGISTER_IOWQ_AFF, IORING_REGISTER_IOWQ_MAX_WORKERS,
		 IORING_REGISTER_RING_FDS, IORING_UNREGISTER_RING_FDS, IORING_REGISTER_PBUF_RING,
		 IORING_UNREGISTER_PBUF_RING, IORING_REGISTER_SYNC_CANCEL,
		 IORING_REGISTER_FILE_ALLOC_RANGE);

#define RECORD struct io_sqring_offsets
static STRUCT(submission_offsets, UNSIGNED(head), UNSIGNED(tail), UNSIGNED(ring_mask),
	      UNSIGNED(ring_entries), UNSIGNED(flags), UNSIGNED(dropped), UNSIGNED(array));
#undef RECORD
#define RECORD struct io_cqring_offsets
static STRUCT(completion_offsets, UNSIGNED(head), UNSIGNED(tail), UNSIGNED(ring_mask),
	      UNSIGNED(ring_entries), UNSIGNED(overflow), UNSIGNED(cqes), UNSIGNED(flags));
#undef RECORD
#define RECORD struct io_uring_params
static STRUCT(ring_parameters, ANY_OF(flags, setup_flags), MEMBER(sq_thread_cpu, as_hex),
	      UNSIGNED(sq_thread_idle), UNSIGNED(sq_entries), UNSIGNED(cq_entries),
	      ANY_OF(features, features), NESTED(sq_off, submission_offsets),
	      NESTED(cq_off, completion_offsets));
#undef RECORD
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
	CALL(io_uring_setup, DESC, RET_FD, UINT(entries), OUT(params, ring_parameters)),
	CALL(io_uring_enter, DESC | SIGNALS, RET_INT, FD(fd), UINT(to_submit), UINT(min_complete),
	     FLAGS(flags, enter_flags), SIGNAL_SET(sig, 5), ULONG(sigsz)),
	CALL(io_uring_register, DESC | MEMORY, RET_INT, FD(fd), CHOICE(opcode, registrations),
	     PTR(arg), UINT(nr_args)),
	LIKE(io_pgetevents_time64, io_pgetevents),
};

FAMILY(aio_family, rows);
