/* io_uring. */
#include <linux/io_uring.h>
#include <sys/param.h>

#include "syscalls/exchange.h"
#include "syscalls/families.h"
#include "syscalls/newest.h"

static CONSTANTS(setup_flags, "IORING_SETUP_", IORING_SETUP_IOPOLL, IORING_SETUP_SQPOLL,
		 IORING_SETUP_SQ_AFF, IORING_SETUP_CQSIZE, IORING_SETUP_CLAMP,
		 IORING_SETUP_ATTACH_WQ, IORING_SETUP_R_DISABLED, IORING_SETUP_SUBMIT_ALL,
		 IORING_SETUP_COOP_TASKRUN, IORING_SETUP_TASKRUN_FLAG, IORING_SETUP_SQE128,
		 IORING_SETUP_CQE32, IORING_SETUP_SINGLE_ISSUER, IORING_SETUP_DEFER_TASKRUN,
		 IORING_SETUP_NO_MMAP, IORING_SETUP_REGISTERED_FD_ONLY, IORING_SETUP_NO_SQARRAY,
		 IORING_SETUP_HYBRID_IOPOLL, IORING_SETUP_CQE_MIXED, IORING_SETUP_SQE_MIXED,
		 IORING_SETUP_SQ_REWIND);
static CONSTANTS(features, "IORING_FEAT_", IORING_FEAT_SINGLE_MMAP, IORING_FEAT_NODROP,
		 IORING_FEAT_SUBMIT_STABLE, IORING_FEAT_RW_CUR_POS, IORING_FEAT_CUR_PERSONALITY,
		 IORING_FEAT_FAST_POLL, IORING_FEAT_POLL_32BITS, IORING_FEAT_SQPOLL_NONFIXED,
		 IORING_FEAT_EXT_ARG, IORING_FEAT_NATIVE_WORKERS, IORING_FEAT_RSRC_TAGS,
		 IORING_FEAT_CQE_SKIP, IORING_FEAT_LINKED_FILE, IORING_FEAT_REG_REG_RING,
		 IORING_FEAT_RECVSEND_BUNDLE, IORING_FEAT_MIN_TIMEOUT, IORING_FEAT_RW_ATTR,
		 IORING_FEAT_NO_IOWAIT);
static CONSTANTS(enter_flags, "IORING_ENTER_", IORING_ENTER_GETEVENTS, IORING_ENTER_SQ_WAKEUP,
		 IORING_ENTER_SQ_WAIT, IORING_ENTER_EXT_ARG, IORING_ENTER_REGISTERED_RING,
		 IORING_ENTER_ABS_TIMER, IORING_ENTER_EXT_ARG_REG, IORING_ENTER_NO_IOWAIT);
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
		 IORING_REGISTER_FILE_ALLOC_RANGE, IORING_REGISTER_PBUF_STATUS,
		 IORING_REGISTER_NAPI, IORING_UNREGISTER_NAPI, IORING_REGISTER_CLOCK,
		 IORING_REGISTER_CLONE_BUFFERS, IORING_REGISTER_SEND_MSG_RING,
		 IORING_REGISTER_ZCRX_IFQ, IORING_REGISTER_RESIZE_RINGS, IORING_REGISTER_MEM_REGION,
		 IORING_REGISTER_QUERY, IORING_REGISTER_ZCRX_CTRL, IORING_REGISTER_BPF_FILTER);
static CONSTANTS_OR(ring_choices, NULL, IORING_REGISTER_USE_REGISTERED_RING);
static CHOICE_AND_FLAGS(flagged_registrations, registrations, INT32_MAX, ring_choices);
static CONSTANTS(polling_operations, "IO_URING_NAPI_", IO_URING_NAPI_REGISTER_OP,
		 IO_URING_NAPI_STATIC_ADD_ID, IO_URING_NAPI_STATIC_DEL_ID);
static CONSTANTS(trackings, "IO_URING_NAPI_TRACKING_", IO_URING_NAPI_TRACKING_DYNAMIC,
		 IO_URING_NAPI_TRACKING_STATIC, IO_URING_NAPI_TRACKING_INACTIVE);
static CONSTANTS(cloning_flags, "IORING_REGISTER_", IORING_REGISTER_SRC_REGISTERED,
		 IORING_REGISTER_DST_REPLACE);
static CONSTANTS(operations, "IORING_OP_", IORING_OP_NOP, IORING_OP_READV, IORING_OP_WRITEV,
		 IORING_OP_FSYNC, IORING_OP_READ_FIXED, IORING_OP_WRITE_FIXED, IORING_OP_POLL_ADD,
		 IORING_OP_POLL_REMOVE, IORING_OP_SYNC_FILE_RANGE, IORING_OP_SENDMSG,
		 IORING_OP_RECVMSG, IORING_OP_TIMEOUT, IORING_OP_TIMEOUT_REMOVE, IORING_OP_ACCEPT,
		 IORING_OP_ASYNC_CANCEL, IORING_OP_LINK_TIMEOUT, IORING_OP_CONNECT,
		 IORING_OP_FALLOCATE, IORING_OP_OPENAT, IORING_OP_CLOSE, IORING_OP_FILES_UPDATE,
		 IORING_OP_STATX, IORING_OP_READ, IORING_OP_WRITE, IORING_OP_FADVISE,
		 IORING_OP_MADVISE, IORING_OP_SEND, IORING_OP_RECV, IORING_OP_OPENAT2,
		 IORING_OP_EPOLL_CTL, IORING_OP_SPLICE, IORING_OP_PROVIDE_BUFFERS,
		 IORING_OP_REMOVE_BUFFERS, IORING_OP_TEE, IORING_OP_SHUTDOWN, IORING_OP_RENAMEAT,
		 IORING_OP_UNLINKAT, IORING_OP_MKDIRAT, IORING_OP_SYMLINKAT, IORING_OP_LINKAT,
		 IORING_OP_MSG_RING, IORING_OP_FSETXATTR, IORING_OP_SETXATTR, IORING_OP_FGETXATTR,
		 IORING_OP_GETXATTR, IORING_OP_SOCKET, IORING_OP_URING_CMD, IORING_OP_SEND_ZC,
		 IORING_OP_SENDMSG_ZC, IORING_OP_READ_MULTISHOT, IORING_OP_WAITID,
		 IORING_OP_FUTEX_WAIT, IORING_OP_FUTEX_WAKE, IORING_OP_FUTEX_WAITV,
		 IORING_OP_FIXED_FD_INSTALL, IORING_OP_FTRUNCATE, IORING_OP_BIND, IORING_OP_LISTEN,
		 IORING_OP_RECV_ZC, IORING_OP_EPOLL_WAIT, IORING_OP_READV_FIXED,
		 IORING_OP_WRITEV_FIXED, IORING_OP_PIPE, IORING_OP_NOP128, IORING_OP_URING_CMD128);
static CONSTANTS(operation_flags, "IO_URING_OP_", IO_URING_OP_SUPPORTED);
CONSTANTS(uring_entry_flags, "IOSQE_", IOSQE_FIXED_FILE, IOSQE_IO_DRAIN, IOSQE_IO_LINK,
	  IOSQE_IO_HARDLINK, IOSQE_ASYNC, IOSQE_BUFFER_SELECT, IOSQE_CQE_SKIP_SUCCESS);
static CONSTANTS(restrictions, "IORING_RESTRICTION_", IORING_RESTRICTION_REGISTER_OP,
		 IORING_RESTRICTION_SQE_OP, IORING_RESTRICTION_SQE_FLAGS_ALLOWED,
		 IORING_RESTRICTION_SQE_FLAGS_REQUIRED);
static CONSTANTS(resource_flags, "IORING_RSRC_REGISTER_", IORING_RSRC_REGISTER_SPARSE);
static CONSTANTS(worker_kinds, "IO_WQ_", IO_WQ_BOUND, IO_WQ_UNBOUND);
static CONSTANTS(special_files, "IORING_REGISTER_FILES_", IORING_REGISTER_FILES_SKIP);

enum {
	POINTER_ARG = 2,
	COUNT_ARG = 3,
};

#define RING UNSIGNED(head), UNSIGNED(tail), UNSIGNED(ring_mask), UNSIGNED(ring_entries)
#define RECORD struct io_sqring_offsets
static STRUCT(submission_offsets, RING, UNSIGNED(flags), UNSIGNED(dropped), UNSIGNED(array),
	      HEXED(resv1, OPTIONAL), RESERVED(resv2, resv1, 8));
#undef RECORD
#define RECORD struct io_cqring_offsets
static STRUCT(completion_offsets, RING, UNSIGNED(overflow), UNSIGNED(cqes), UNSIGNED(flags),
	      HEXED(resv1, OPTIONAL), RESERVED(resv2, resv1, 8));
#undef RECORD
#define RECORD struct io_uring_params
CONDITION(shares_workers, record->flags &IORING_SETUP_ATTACH_WQ)
static STRUCT(ring_parameters, ANY_OF(flags, setup_flags), HEXED(sq_thread_cpu),
	      UNSIGNED(sq_thread_idle), DESCRIPTOR(wq_fd, IF(shares_workers)),
	      RESERVED_LIST(resv, wq_fd, 3, __u32), UNSIGNED(sq_entries, AFTER),
	      UNSIGNED(cq_entries, AFTER), ANY_OF(features, features, AFTER),
	      NESTED(sq_off, submission_offsets, AFTER), NESTED(cq_off, completion_offsets, AFTER));
#undef RECORD

SHOW(show_file)
{
	if ((int)value < -1)
		as_named_int.print(view, &(struct item){.constants = &special_files}, value);
	else
		print_fd(view, (int)value);
}

SHOW(show_resources)
{
	print_sized(view, item->object, value, (uint32_t)view->args[COUNT_ARG]);
}

PLAN(plan_resources)
{
	plan_sized(plan, item->object, operand_int(plan, COUNT_ARG));
}

static TEXT_TYPE(as_file, show_file);
static POINTER_TYPE(as_resources, show_resources, plan_resources);
static SCALAR(a_file, 4, as_file);

#define FILES_IN(field) POINTS_AT_ARRAY(field, a_file, nr)
#define BUFFERS_IN(field) POINTS_AT_ARRAY(field, a_remote_iovec, nr)
#define TAGS POINTS_AT_ARRAY(tags, a_hex_u64, nr)
#define RESOURCES(name, data) \
	const struct object name = {MEMBERS(UNSIGNED(nr), ANY_OF(flags, resource_flags), \
					    HEXED(resv2, OPTIONAL), data, TAGS), \
				    .least = sizeof(RECORD)}
#define UPDATES(name, data) \
	const struct object name = {MEMBERS(UNSIGNED(offset), HEXED(resv, OPTIONAL), data, TAGS, \
					    UNSIGNED(nr), HEXED(resv2, OPTIONAL)), \
				    .least = sizeof(RECORD)}

#define RECORD struct io_uring_rsrc_register
static RESOURCES(some_files, FILES_IN(data));
static RESOURCES(some_buffers, BUFFERS_IN(data));
#undef RECORD
#define RECORD struct io_uring_rsrc_update2
static UPDATES(some_new_files, FILES_IN(data));
static UPDATES(some_new_buffers, BUFFERS_IN(data));
#undef RECORD
#define RECORD struct io_uring_files_update
static STRUCT(a_file_update, UNSIGNED(offset), HEXED(resv, OPTIONAL),
	      MEMBER(fds, as_array, .object = &a_file, .length = COUNT_ARG));
#undef RECORD
#define RECORD struct io_uring_rsrc_update
static STRUCT(a_ring, MEMBER(offset, as_id), HEXED(resv, OPTIONAL), DESCRIPTOR(data));
static STRUCT(a_ring_slot, UNSIGNED(offset), HEXED(resv, OPTIONAL), HEXED(data, OPTIONAL));
#undef RECORD
#define RECORD struct io_uring_buf_reg
static STRUCT(a_buffer_ring, ADDRESS(ring_addr), UNSIGNED(ring_entries), UNSIGNED(bgid),
	      RESERVED(pad, bgid, 2), ELEMENTS(resv, a_hex_u64, OPTIONAL));
#undef RECORD

#define RECORD struct newest_io_uring_buf_status
static STRUCT(a_buffer_status, UNSIGNED(buf_group), UNSIGNED(head));
#undef RECORD
#define RECORD struct newest_io_uring_napi
CONDITION(registers, record->opcode == IO_URING_NAPI_REGISTER_OP)
CONDITION(names_one, !registers(record))
static STRUCT(a_polling, HEXED(busy_poll_to), HEXED(prefer_busy_poll),
	      ONE_OF(opcode, polling_operations), ONE_OF(op_param, trackings, IF(registers)),
	      UNSIGNED(op_param, IF(names_one)), HEXED(resv, OPTIONAL));
#undef RECORD
#define RECORD struct newest_io_uring_clock_register
static STRUCT(a_clock, ONE_OF(clockid, clocks));
#undef RECORD
#define RECORD struct newest_io_uring_clone_buffers
static STRUCT(a_cloning, DESCRIPTOR(src_fd), ANY_OF(flags, cloning_flags), UNSIGNED(src_off),
	      UNSIGNED(dst_off), UNSIGNED(nr));
#undef RECORD

CONSTANTS(uring_cancel_flags, "IORING_ASYNC_CANCEL_", IORING_ASYNC_CANCEL_ALL,
	  IORING_ASYNC_CANCEL_FD, IORING_ASYNC_CANCEL_ANY, IORING_ASYNC_CANCEL_FD_FIXED,
	  IORING_ASYNC_CANCEL_USERDATA, IORING_ASYNC_CANCEL_OP);
static CONSTANTS(region_flags, "IORING_MEM_REGION_REG_", IORING_MEM_REGION_REG_WAIT_ARG);
static CONSTANTS(message_flags_of_rings, "IORING_MSG_RING_", IORING_MSG_RING_CQE_SKIP,
		 IORING_MSG_RING_FLAGS_PASS);
static CONSTANTS(queries, "IO_URING_QUERY_", IO_URING_QUERY_OPCODES, IO_URING_QUERY_ZCRX,
		 IO_URING_QUERY_SCQ, IO_URING_QUERY_ZCRX_EVENT);

#define RECORD struct newest_io_uring_sync_cancel_reg
static STRUCT(a_cancellation, ADDRESS(addr), DESCRIPTOR(fd), ANY_OF(flags, uring_cancel_flags),
	      NESTED(timeout, a_timespec64), ONE_OF(opcode, operations));
#undef RECORD
#define RECORD struct io_uring_file_index_range
static STRUCT(a_slot_range, UNSIGNED(off), UNSIGNED(len), HEXED(resv, OPTIONAL));
#undef RECORD
#define RECORD struct io_uring_sqe
static STRUCT(a_ring_message, NUMBERED(opcode, operations), ANY_OF(flags, uring_entry_flags),
	      UNSIGNED(ioprio), DESCRIPTOR(fd), HEXED(off), HEXED(addr), UNSIGNED(len),
	      ANY_OF(msg_ring_flags, message_flags_of_rings), HEXED(user_data), UNSIGNED(buf_index),
	      UNSIGNED(personality), UNSIGNED(file_index), MEMBER_AT("optval", addr3, as_hex));
#undef RECORD
#define RECORD struct newest_io_uring_zcrx_offsets
static STRUCT(receive_offsets, UNSIGNED(head), UNSIGNED(tail), UNSIGNED(rqes));
#undef RECORD
#define RECORD struct newest_io_uring_zcrx_ifq_reg
static STRUCT(a_receive_queue, UNSIGNED(if_idx), UNSIGNED(if_rxq), UNSIGNED(rq_entries),
	      HEXED(flags), ADDRESS(area_ptr), ADDRESS(region_ptr),
	      NESTED(offsets, receive_offsets), UNSIGNED(zcrx_id), UNSIGNED(rx_buf_len),
	      ADDRESS(event_desc));
#undef RECORD
#define RECORD struct io_uring_params
static STRUCT(new_sizes, UNSIGNED(sq_entries), UNSIGNED(cq_entries), ANY_OF(flags, setup_flags));
#undef RECORD
#define RECORD struct newest_io_uring_mem_region_reg
static STRUCT(a_region, ADDRESS(region_uptr), ANY_OF(flags, region_flags));
#undef RECORD
#define RECORD struct newest_io_uring_query_opcode
static STRUCT(known_opcodes, UNSIGNED(nr_request_opcodes), UNSIGNED(nr_register_opcodes),
	      ANY_OF(feature_flags, features), ANY_OF(ring_setup_flags, setup_flags),
	      ANY_OF(enter_flags, enter_flags), ANY_OF(sqe_flags, uring_entry_flags),
	      UNSIGNED(nr_query_opcodes));
#undef RECORD
#define RECORD struct newest_io_uring_query_zcrx
static STRUCT(known_receiving, HEXED(register_flags), HEXED(area_flags), UNSIGNED(nr_ctrl_opcodes),
	      HEXED(features), UNSIGNED(rq_hdr_size), UNSIGNED(rq_hdr_alignment));
#undef RECORD
#define RECORD struct newest_io_uring_query_scq
static STRUCT(known_rings, UNSIGNED(hdr_size), UNSIGNED(hdr_alignment));
#undef RECORD
#define RECORD struct newest_io_uring_query_zcrx_event
static STRUCT(known_events, HEXED(event_flags), UNSIGNED(stats_size),
	      UNSIGNED(stats_off_alignment));
#undef RECORD

#define RECORD struct newest_io_uring_query_hdr
SHOW(show_answer)
{
	static const struct object *const answers[] = {
		[IO_URING_QUERY_OPCODES] = &known_opcodes,
		[IO_URING_QUERY_ZCRX] = &known_receiving,
		[IO_URING_QUERY_SCQ] = &known_rings,
		[IO_URING_QUERY_ZCRX_EVENT] = &known_events,
	};
	const RECORD *query = (const void *)view->record;
	const struct object *answer =
		query->query_op < COUNT_OF(answers) ? answers[query->query_op] : NULL;

	if (answer && view->time == MEMORY_AFTER && !query->result && query->size >= answer->size)
		print_pointer(view, answer, value);
	else
		print_address(view, value);
}

PLAN(plan_answer)
{
	plan_sized(plan, &known_opcodes, operand_length(plan, item));
}

static POINTER_TYPE(as_answer, show_answer, plan_answer);
#define QUERY_MEMBERS \
	MEMBER(query_data, as_answer, LENGTH_IN(size)), ONE_OF(query_op, queries), UNSIGNED(size), \
		SIGNED(result)
/* As long a chain as a capture can follow. */
static STRUCT(a_last_query, QUERY_MEMBERS, ADDRESS(next_entry));
static STRUCT(a_second_query, QUERY_MEMBERS,
	      MEMBER(next_entry, as_pointer, .object = &a_last_query));
static STRUCT(a_query, QUERY_MEMBERS, MEMBER(next_entry, as_pointer, .object = &a_second_query));
#undef RECORD

SHOW(show_query)
{
	view->time = view_succeeded(view) ? MEMORY_AFTER : MEMORY_BEFORE;
	print_pointer(view, &a_query, value);
}

PLAN(plan_query)
{
	plan_object(plan, &a_query);
	plan->base.when = FETCH_ENTRY;
	plan_bytes(plan, a_query.size);
}

static POINTER_TYPE(as_query, show_query, plan_query);

#define RECORD struct io_uring_restriction
SHOW(show_restriction)
{
	const RECORD *restriction = (const void *)view->record;

	print_choice(view, &restrictions, value);
	if (value > IORING_RESTRICTION_SQE_FLAGS_REQUIRED)
		text_printf(view->out, " /* op: %#x */", restriction->sqe_op);
}

static TEXT_TYPE(as_restriction, show_restriction);
CONDITION(on_registration, record->opcode == IORING_RESTRICTION_REGISTER_OP)
CONDITION(on_operation, record->opcode == IORING_RESTRICTION_SQE_OP)
CONDITION(on_flags, record->opcode == IORING_RESTRICTION_SQE_FLAGS_ALLOWED ||
			    record->opcode == IORING_RESTRICTION_SQE_FLAGS_REQUIRED)
static STRUCT(a_restriction, MEMBER(opcode, as_restriction),
	      ONE_OF(register_op, registrations, IF(on_registration)),
	      ONE_OF(sqe_op, operations, IF(on_operation)),
	      ANY_OF(sqe_flags, uring_entry_flags, IF(on_flags)), HEXED(resv, OPTIONAL),
	      ELEMENTS(resv2, a_hex_int, OPTIONAL));
#undef RECORD

#define RECORD struct io_uring_probe_op
static STRUCT(a_probed_operation, NUMBERED(op, operations), HEXED(resv, OPTIONAL),
	      ANY_OF(flags, operation_flags), HEXED(resv2, OPTIONAL));
#undef RECORD
#define RECORD struct io_uring_probe
SHOW(show_probed_operations)
{
	const RECORD *probe = (const void *)view->record;
	uint32_t room = (uint32_t)view->args[COUNT_ARG];

	print_array_up_to(view, &a_probed_operation, value,
			  view->time == MEMORY_AFTER ? probe->ops_len : room,
			  MIN(room, view_array_limit(view)));
}

PLAN(plan_probed_operations)
{
	plan_array(plan, &a_probed_operation, operand_int(plan, COUNT_ARG));
}

static POINTER_TYPE(as_probed_operations, show_probed_operations, plan_probed_operations);
static STRUCT(a_probe, NUMBERED(last_op, operations), UNSIGNED(ops_len), HEXED(resv, OPTIONAL),
	      ELEMENTS(resv2, a_hex_int, OPTIONAL), TRAILING(ops, as_probed_operations));

/* The kernel wants it all zeros, and then there is nothing to say of it. */
static bool is_blank(struct view *view, uint64_t address)
{
	size_t size = sizeof(RECORD) + MIN((uint32_t)view->args[COUNT_ARG], UINT8_MAX + 1) *
					       sizeof(struct io_uring_probe_op);
	struct span span = view_struct(view, MEMORY_BEFORE, address, sizeof(RECORD));

	for (size_t i = 0; i < MIN(size, span.size); i++)
		if (span.data[i])
			return false;
	return true;
}

SHOW(show_probe_request)
{
	if (!is_blank(view, value))
		print_pointer(view, &a_probe, value);
}

SHOW(show_probe_reply)
{
	bool blank = is_blank(view, value);

	if (view_succeeded(view)) {
		put(view, blank ? "" : " => ");
		print_pointer(view, &a_probe, value);
	} else if (blank) {
		print_address(view, value);
	}
}

PLAN(plan_probe)
{
	plan_object(plan, &a_probe);
	plan_elements(plan, (struct operand){0}, 1,
		      sizeof(RECORD) + (UINT8_MAX + 1) * sizeof(struct io_uring_probe_op));
}
#undef RECORD

SHOW(show_worker_limits)
{
	uint64_t count = (uint32_t)view->args[COUNT_ARG],
		 shown = MIN(count, view_array_limit(view));
	struct span span = view_struct(view, view->time, value, count ? sizeof(uint32_t) : 0);

	if (item->joined && !view_has_request(view, value))
		return;
	put(view, item->joined ? " => " : "");
	if (!value || (count && !span.data) || (item->joined && !view_succeeded(view))) {
		print_address(view, value);
		return;
	}
	put(view, "[");
	shown = MIN(shown, span.size / sizeof(uint32_t));
	for (uint32_t i = 0, limit; i < shown; i++) {
		memcpy(&limit, span.data + i * sizeof(limit), sizeof(limit));
		put(view, "[");
		as_decimal_choice.print(view, &(struct item){.constants = &worker_kinds}, i);
		print_uint(view, "]=", limit);
		put(view, i + 1 < count ? ", " : "");
	}
	put(view, shown < count ? "...]" : "]");
}

PLAN(plan_worker_limits)
{
	plan_array(plan, &a_uint, operand_int(plan, COUNT_ARG));
}

static POINTER_TYPE(as_probe_request, show_probe_request, plan_probe);
static POINTER_TYPE(as_probe_reply, show_probe_reply, plan_probe);
static POINTER_TYPE(as_worker_limits, show_worker_limits, plan_worker_limits);

#define COUNT UINT(nr_args, FROM(COUNT_ARG))
#define TWICE(before, after) \
	ARG(arg, before, .flow = FLOW_REWRITTEN), \
		ARG(arg, after, .flow = FLOW_BOTH, .joined = true, FROM(POINTER_ARG))

static const struct variant cases[] = {
	CASE(IORING_REGISTER_BUFFERS, ARRAY_IN(arg, a_remote_iovec, COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_FILES, ARRAY_IN(arg, an_fd, COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_EVENTFD, ARRAY_IN(arg, an_fd, COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_EVENTFD_ASYNC, ARRAY_IN(arg, an_fd, COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_FILES_UPDATE, IN(arg, a_file_update), COUNT),
	CASE(IORING_REGISTER_PROBE, TWICE(as_probe_request, as_probe_reply), COUNT),
	CASE(IORING_REGISTER_RESTRICTIONS, ARRAY_IN(arg, a_restriction, COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_FILES2, ARG(arg, as_resources, .object = &some_files), COUNT),
	CASE(IORING_REGISTER_FILES_UPDATE2, ARG(arg, as_resources, .object = &some_new_files),
	     COUNT),
	CASE(IORING_REGISTER_BUFFERS2, ARG(arg, as_resources, .object = &some_buffers), COUNT),
	CASE(IORING_REGISTER_BUFFERS_UPDATE, ARG(arg, as_resources, .object = &some_new_buffers),
	     COUNT),
	CASE(IORING_REGISTER_IOWQ_AFF, ARG(arg, as_cpus, .length = COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_IOWQ_MAX_WORKERS, TWICE(as_worker_limits, as_worker_limits), COUNT),
	CASE(IORING_REGISTER_RING_FDS, ARRAY_IN(arg, a_ring, COUNT_ARG, .flow = FLOW_REWRITTEN),
	     COUNT),
	CASE(IORING_UNREGISTER_RING_FDS, ARRAY_IN(arg, a_ring_slot, COUNT_ARG), COUNT),
	CASE(IORING_REGISTER_PBUF_RING, IN(arg, a_buffer_ring), COUNT),
	CASE(IORING_UNREGISTER_PBUF_RING, IN(arg, a_buffer_ring), COUNT),
	CASE(IORING_REGISTER_PBUF_STATUS, OUT(arg, a_buffer_status), COUNT),
	CASE(IORING_REGISTER_NAPI, IN(arg, a_polling, .flow = FLOW_REWRITTEN), COUNT),
	CASE(IORING_UNREGISTER_NAPI, OUT(arg, a_polling), COUNT),
	CASE(IORING_REGISTER_CLOCK, IN(arg, a_clock), COUNT),
	CASE(IORING_REGISTER_CLONE_BUFFERS, IN(arg, a_cloning), COUNT),
	CASE(IORING_REGISTER_SYNC_CANCEL, IN(arg, a_cancellation), COUNT),
	CASE(IORING_REGISTER_FILE_ALLOC_RANGE, IN(arg, a_slot_range), COUNT),
	CASE(IORING_REGISTER_SEND_MSG_RING, IN(arg, a_ring_message), COUNT),
	CASE(IORING_REGISTER_ZCRX_IFQ, IN(arg, a_receive_queue, .flow = FLOW_REWRITTEN), COUNT),
	CASE(IORING_REGISTER_RESIZE_RINGS, IN(arg, new_sizes, .flow = FLOW_REWRITTEN), COUNT),
	CASE(IORING_REGISTER_MEM_REGION, IN(arg, a_region), COUNT),
	CASE(IORING_REGISTER_QUERY, ARG(arg, as_query, .flow = FLOW_BOTH), COUNT),
};

static CONSTANTS(special_slots, "IORING_FILE_INDEX_", IORING_FILE_INDEX_ALLOC);

/* The member holds the slot's number plus 1. */
SHOW(show_slot)
{
	if (value == IORING_FILE_INDEX_ALLOC)
		print_choice(view, &special_slots, value);
	else
		text_uint(view->out, value - 1);
}

const struct type as_slot = {.print = show_slot, .kind = VALUE_NUMBER};

static const struct row rows[] = {
	CALL(io_uring_setup, DESC, RET_FD, UINT(entries), EXTENDED(params, ring_parameters, 1)),
	CALL(io_uring_enter, DESC | SIGNALS, RET_INT, FD(fd), UINT(to_submit), UINT(min_complete),
	     FLAGS(flags, enter_flags), SIGNAL_SET(sig, 5), ULONG(sigsz)),
	CALL(io_uring_register, DESC | MEMORY, RET_INT, FD(fd),
	     FLAGS(opcode, flagged_registrations),
	     BY_COMMAND(1, INT32_MAX, cases, PTR(arg), UINT(nr_args))),
};

FAMILY(io_uring_family, rows);
