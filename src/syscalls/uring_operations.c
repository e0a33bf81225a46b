/* Each operation of io_uring: the syscall that it is like, and where its entry has the arguments.
 */
#include <linux/io_uring.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"
#include "syscalls/uring.h"

static CONSTANTS(sync_flags, "IORING_FSYNC_", IORING_FSYNC_DATASYNC);
static CONSTANTS(poll_flags, "IORING_POLL_", IORING_POLL_ADD_MULTI, IORING_POLL_UPDATE_EVENTS,
		 IORING_POLL_UPDATE_USER_DATA, IORING_POLL_ADD_LEVEL);
static CONSTANTS(timeout_flags, "IORING_TIMEOUT_", IORING_TIMEOUT_ABS, IORING_TIMEOUT_UPDATE,
		 IORING_TIMEOUT_BOOTTIME, IORING_TIMEOUT_REALTIME, IORING_LINK_TIMEOUT_UPDATE,
		 IORING_TIMEOUT_ETIME_SUCCESS, IORING_TIMEOUT_MULTISHOT,
		 IORING_TIMEOUT_IMMEDIATE_ARG);
static CONSTANTS(socket_modes, "IORING_RECVSEND_", IORING_RECVSEND_POLL_FIRST,
		 IORING_RECV_MULTISHOT, IORING_RECVSEND_FIXED_BUF, IORING_RECVSEND_BUNDLE,
		 IORING_SEND_VECTORIZED);
static CONSTANTS(accept_modes, "IORING_ACCEPT_", IORING_ACCEPT_MULTISHOT, IORING_ACCEPT_DONTWAIT,
		 IORING_ACCEPT_POLL_FIRST);
static CONSTANTS(message_commands, "IORING_MSG_", IORING_MSG_DATA, IORING_MSG_SEND_FD);

static const struct item ready_events = ARG(, as_noted_flags, .constants = &poll_events);

#define RECORD struct uring_entry
#define FIELD(member, role) \
	{ \
		offsetof(RECORD, member), sizeof(FIELD_OF(member)), (role) \
	}
#define AT(member) FIELD(member, FIELD_PLAIN)
#define FILE_AT FIELD(fd, FIELD_FILE)
#define INPUT_AT FIELD(file_index, FIELD_INPUT_FILE)
#define NOTHING \
	{ \
		0 \
	}

#define EXTRA(name, member, type, ...) MEMBER_AT(#name, member, type, __VA_ARGS__)
#define EXTRA_FLAGS(name, member, table) EXTRA(name, member, as_flags, .constants = &(table))
#define EXTRAS(...) .extras = ITEMS(__VA_ARGS__)
#define PRIORITY EXTRA(ioprio, ioprio, as_io_priority)
#define TRANSFER EXTRA_FLAGS(flags, op_flags, transfer_flags), PRIORITY
#define SOCKET_MODE EXTRA_FLAGS(mode, ioprio, socket_modes)
#define SLOT EXTRA(slot, file_index, as_slot)

const struct item *const uring_common_extras =
	ITEMS(EXTRA_FLAGS(sqe_flags, flags, uring_entry_flags), UNSIGNED(buf_index),
	      UNSIGNED(personality));

#define AS(name_, other) .row = {.name = URING_PREFIX #name_, .classes = URING, .like = #other}
#define SAME(name) AS(name, name)
#define OWN(name_, result_, ...) \
	.row = {.name = URING_PREFIX #name_, \
		.classes = URING, \
		.result = (result_), \
		.args = ITEMS(__VA_ARGS__)}
#define FIELDS(...) .fields = {__VA_ARGS__}

#define BUFFER FIELDS(FILE_AT, AT(addr), AT(len), AT(off)), EXTRAS(TRANSFER)
#define VECTORS FIELDS(FILE_AT, AT(addr), AT(len), AT(off), NOTHING, AT(op_flags)), EXTRAS(PRIORITY)
#define SOCKET_DATA FIELDS(FILE_AT, AT(addr), AT(len), AT(op_flags))
#define SEND SOCKET_DATA, EXTRAS(SOCKET_MODE, EXTRA(dest_addr, off, as_address))
#define MESSAGE FIELDS(FILE_AT, AT(addr), AT(op_flags)), EXTRAS(SOCKET_MODE)
#define TWO_PATHS FIELDS(AT(fd), AT(addr), AT(len), AT(off), AT(op_flags))
#define ATTRIBUTE AT(addr), AT(off), AT(len)
#define COMMAND(name) \
	OWN(name, RET_INT, FD(fd), XINT(cmd_op), XINT(flags)), \
		FIELDS(FILE_AT, AT(off), AT(op_flags))
#define SENDS_VECTORS (URING_SENDS | URING_VECTORED)

/* By position, since the headers lack the newer opcodes. */
static const struct uring_operation operations[] = {
	{OWN(unknown, RET_INT, UINT(opcode), INT(fd), HEX(off, .size = 8), PTR(addr), UINT(len),
	     XINT(flags)),
	 FIELDS(AT(opcode), AT(fd), AT(off), AT(addr), AT(len), AT(op_flags)),
	 .habits = URING_REPEATABLE},
	{OWN(notification, RET_INT)},
	{OWN(message, RET_INT)},
	{OWN(nop, RET_INT)},
	{AS(readv, preadv2), VECTORS, .habits = URING_VECTORED},
	{AS(writev, pwritev2), VECTORS, .habits = SENDS_VECTORS},
	{SAME(fsync), FIELDS(FILE_AT),
	 EXTRAS(EXTRA_FLAGS(flags, op_flags, sync_flags), EXTRA(offset, off, as_signed),
		UNSIGNED(len))},
	{AS(read_fixed, pread64), BUFFER},
	{AS(write_fixed, pwrite64), BUFFER, .habits = URING_SENDS},
	{OWN(poll_add, &ready_events, FD(fd), FLAGS(events, poll_events), FLAGS(flags, poll_flags)),
	 FIELDS(FILE_AT, AT(op_flags), AT(len)), .habits = URING_REPEATABLE},
	{OWN(poll_remove, RET_INT, HEX(target, .size = 8), FLAGS(flags, poll_flags)),
	 FIELDS(AT(addr), AT(len)),
	 EXTRAS(EXTRA_FLAGS(events, op_flags, poll_events), EXTRA(new_user_data, off, as_hex))},
	{SAME(sync_file_range), FIELDS(FILE_AT, AT(off), AT(len), AT(op_flags))},
	{SAME(sendmsg), MESSAGE, .habits = SENDS_VECTORS | URING_NESTED},
	{SAME(recvmsg), MESSAGE, .habits = URING_REPEATABLE},
	{OWN(timeout, RET_INT, IN(timeout, a_timespec64), ULOFF(count),
	     FLAGS(flags, timeout_flags)),
	 FIELDS(AT(addr), AT(off), AT(op_flags)), .habits = URING_REPEATABLE},
	{OWN(timeout_remove, RET_INT, HEX(target, .size = 8), FLAGS(flags, timeout_flags)),
	 FIELDS(AT(addr), AT(op_flags)), EXTRAS(EXTRA(timeout, off, as_address))},
	{AS(accept, accept4), FIELDS(FILE_AT, AT(addr), AT(off), AT(op_flags)),
	 EXTRAS(EXTRA_FLAGS(mode, ioprio, accept_modes), SLOT),
	 .habits = URING_OPENS | URING_REPEATABLE},
	{OWN(async_cancel, RET_INT, HEX(target, .size = 8), FLAGS(flags, uring_cancel_flags),
	     INT(fd, IF_SET(1, IORING_ASYNC_CANCEL_FD))),
	 FIELDS(AT(addr), AT(op_flags), AT(fd))},
	{OWN(link_timeout, RET_INT, IN(timeout, a_timespec64), FLAGS(flags, timeout_flags)),
	 FIELDS(AT(addr), AT(op_flags))},
	{SAME(connect), FIELDS(FILE_AT, AT(addr), AT(off))},
	{SAME(fallocate), FIELDS(FILE_AT, AT(len), AT(off), AT(addr))},
	{SAME(openat), FIELDS(AT(fd), AT(addr), AT(op_flags), AT(len)), EXTRAS(SLOT),
	 .habits = URING_OPENS},
	{SAME(close), FIELDS(FIELD(fd, FIELD_CLOSED_FILE))},
	{OWN(files_update, RET_INT, ARRAY_IN(fds, an_int, 1), UINT(count), INT(offset)),
	 FIELDS(AT(addr), AT(len), AT(off))},
	{SAME(statx), FIELDS(AT(fd), AT(addr), AT(op_flags), AT(len), AT(off))},
	{AS(read, pread64), BUFFER},
	{AS(write, pwrite64), BUFFER, .habits = URING_SENDS},
	{AS(fadvise, fadvise64_64), FIELDS(FILE_AT, AT(off), AT(len), AT(op_flags)),
	 EXTRAS(EXTRA(len64, addr, as_unsigned))},
	{SAME(madvise), FIELDS(AT(addr), AT(len), AT(op_flags)),
	 EXTRAS(EXTRA(len64, off, as_unsigned))},
	{SAME(send), SEND, .habits = URING_SENDS | URING_REPEATABLE},
	{SAME(recv), SOCKET_DATA, EXTRAS(SOCKET_MODE), .habits = URING_REPEATABLE},
	{SAME(openat2), FIELDS(AT(fd), AT(addr), AT(off), AT(len)), EXTRAS(SLOT),
	 .habits = URING_OPENS},
	{SAME(epoll_ctl), FIELDS(AT(fd), AT(len), AT(off), AT(addr))},
	{OWN(splice, RET_INT, FD(fd_in), LOFF(off_in), FD(fd_out), LOFF(off_out), UINT(len),
	     FLAGS(flags, splice_flags)),
	 FIELDS(INPUT_AT, AT(addr), FILE_AT, AT(off), AT(len), AT(op_flags))},
	{OWN(provide_buffers, RET_INT, PTR(addr), UINT(len), INT(count), UINT(group), UINT(first)),
	 FIELDS(AT(addr), AT(len), AT(fd), AT(buf_index), AT(off))},
	{OWN(remove_buffers, RET_INT, INT(count), UINT(group)), FIELDS(AT(fd), AT(buf_index))},
	{SAME(tee), FIELDS(INPUT_AT, FILE_AT, AT(len), AT(op_flags))},
	{SAME(shutdown), FIELDS(FILE_AT, AT(len))},
	{AS(renameat, renameat2), TWO_PATHS},
	{SAME(unlinkat), FIELDS(AT(fd), AT(addr), AT(op_flags))},
	{SAME(mkdirat), FIELDS(AT(fd), AT(addr), AT(len))},
	{SAME(symlinkat), FIELDS(AT(addr), AT(fd), AT(off))},
	{SAME(linkat), TWO_PATHS},
	{OWN(msg_ring, RET_INT, FD(fd), CHOICE(command, message_commands), INT(res),
	     HEX(data, .size = 8), XINT(flags)),
	 FIELDS(FILE_AT, AT(addr), AT(len), AT(off), AT(op_flags))},
	{SAME(fsetxattr), FIELDS(FILE_AT, ATTRIBUTE, AT(op_flags))},
	{SAME(setxattr), FIELDS(AT(addr3), ATTRIBUTE, AT(op_flags))},
	{SAME(fgetxattr), FIELDS(FILE_AT, ATTRIBUTE)},
	{SAME(getxattr), FIELDS(AT(addr3), ATTRIBUTE)},
	{SAME(socket), FIELDS(AT(fd), AT(off), AT(len)), EXTRAS(SLOT), .habits = URING_OPENS},
	{COMMAND(cmd), .habits = URING_REPEATABLE},
	{AS(send_zc, send), SEND, .habits = URING_SENDS | URING_ZERO_COPY},
	{AS(sendmsg_zc, sendmsg), MESSAGE,
	 .habits = SENDS_VECTORS | URING_NESTED | URING_ZERO_COPY},
	{AS(read_multishot, pread64), BUFFER, .habits = URING_REPEATABLE},
	{SAME(waitid), FIELDS(AT(len), AT(fd), AT(off), AT(file_index))},
	{SAME(futex_wait), FIELDS(AT(addr), AT(off), AT(addr3), AT(fd))},
	{SAME(futex_wake), FIELDS(AT(addr), AT(addr3), AT(off), AT(fd))},
	{SAME(futex_waitv), FIELDS(AT(addr), AT(len))},
	{OWN(fixed_fd_install, RET_FD, FD(fd), XINT(flags)),
	 FIELDS(FIELD(fd, FIELD_SLOT), AT(op_flags))},
	{AS(ftruncate, ftruncate64), FIELDS(FILE_AT, AT(off))},
	{SAME(bind), FIELDS(FILE_AT, AT(addr), AT(off))},
	{SAME(listen), FIELDS(FILE_AT, AT(len))},
	{OWN(recv_zc, RET_INT, FD(sockfd), UINT(len), UINT(queue)),
	 FIELDS(FILE_AT, AT(len), AT(file_index)), EXTRAS(SOCKET_MODE), .habits = URING_REPEATABLE},
	{SAME(epoll_wait), FIELDS(FILE_AT, AT(addr), AT(len))},
	{AS(readv_fixed, preadv2), VECTORS, .habits = URING_VECTORED},
	{AS(writev_fixed, pwritev2), VECTORS, .habits = SENDS_VECTORS},
	{AS(pipe, pipe2), FIELDS(AT(addr), AT(op_flags)), EXTRAS(SLOT), .habits = URING_OPENS},
	{OWN(nop128, RET_INT), .habits = URING_WIDE},
	{COMMAND(cmd128), .habits = URING_REPEATABLE | URING_WIDE},
};

const struct uring_operation *uring_operation(int opcode)
{
	size_t index = (size_t)(opcode - URING_UNKNOWN);

	return index < COUNT_OF(operations) ? &operations[index] : NULL;
}
