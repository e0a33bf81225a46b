/* Moving bytes through descriptors. */
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/falloc.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* The buffers that the fixed fetches take. */
#define BUFFERS_WRITTEN 6
#define BUFFERS_READ 4

CONSTANTS(transfer_flags, "RWF_", RWF_HIPRI, RWF_DSYNC, RWF_SYNC, RWF_NOWAIT, RWF_APPEND,
	  RWF_NOAPPEND, RWF_ATOMIC, RWF_DONTCACHE, RWF_NOSIGNAL);
CONSTANTS(splice_flags, "SPLICE_F_", SPLICE_F_MOVE, SPLICE_F_NONBLOCK, SPLICE_F_MORE,
	  SPLICE_F_GIFT);
static CONSTANTS(advice, "POSIX_FADV_", POSIX_FADV_NORMAL, POSIX_FADV_RANDOM, POSIX_FADV_SEQUENTIAL,
		 POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED, POSIX_FADV_NOREUSE);
static CONSTANTS(allocation_modes, "FALLOC_FL_", FALLOC_FL_KEEP_SIZE, FALLOC_FL_PUNCH_HOLE,
		 FALLOC_FL_NO_HIDE_STALE, FALLOC_FL_COLLAPSE_RANGE, FALLOC_FL_ZERO_RANGE,
		 FALLOC_FL_INSERT_RANGE, FALLOC_FL_UNSHARE_RANGE, FALLOC_FL_WRITE_ZEROES);
static CONSTANTS(sync_range_flags, "SYNC_FILE_RANGE_", SYNC_FILE_RANGE_WAIT_BEFORE,
		 SYNC_FILE_RANGE_WRITE, SYNC_FILE_RANGE_WAIT_AFTER);
static CONSTANTS(close_range_flags, "CLOSE_RANGE_", CLOSE_RANGE_UNSHARE, CLOSE_RANGE_CLOEXEC);
CONSTANTS(seek_origins, "SEEK_", SEEK_SET, SEEK_CUR, SEEK_END, SEEK_DATA, SEEK_HOLE);

void print_iovecs(struct view *view, uint64_t address, uint64_t count, uint64_t total,
		  void (*print_data)(struct view *view, uint64_t address, uint64_t size))
{
	uint64_t limit = view_abbreviated(view) ? view->style->string_limit : UINT64_MAX;
	struct iovec vector;
	uint64_t i = 0;

	if (!view_fits(address, count, 2 * (size_t)view_word(view)) ||
	    (count ? !view_load(view, view->time, address, &a_remote_iovec, &vector) : !address)) {
		print_address(view, address);
		return;
	}
	put(view, "[");
	for (; i < count && i < limit; i++) {
		if (!view_load(view, view->time, address + i * 2 * view_word(view), &a_remote_iovec,
			       &vector))
			break;
		uint64_t size = vector.iov_len < total ? vector.iov_len : total;

		total -= total == UINT64_MAX ? 0 : size;
		put(view, "{iov_base=");
		print_data(view, (uintptr_t)vector.iov_base, size);
		print_uint(view, ", iov_len=", vector.iov_len);
		put(view, i + 1 < count ? "}, " : "}");
	}
	if (i < count)
		print_list_cut(view, address + i * 2 * view_word(view), 2 * (size_t)view_word(view),
			       i == limit);
	put(view, "]");
}

void plan_iovecs(struct plan *plan, struct operand count, struct operand total, unsigned unrolled)
{
	unsigned word = plan_word(plan);
	struct fetch array = plan->base;

	array.count = count;
	array.total = total;
	array.unit = 2 * word;
	array.limit = MIN(plan_array_limit(plan, array.unit), FETCH_VECTORS_MAX);
	array.unrolled = unrolled;
	struct fetch buffer = plan_follow(plan, plan_add(plan, array), 0);

	buffer.count = operand_member(word, word);
	buffer.unit = 1;
	buffer.limit = plan_buffer_size(plan);
	buffer.shares_total = total.base != OPERAND_NONE;
	if (buffer.limit)
		plan_add(plan, buffer);
}

SHOW(show_iovecs)
{
	uint64_t count = view->args[item->length];

	if (item->flow == FLOW_IN) {
		print_iovecs(view, value, count, UINT64_MAX, print_buffer);
	} else if (view_succeeded(view)) {
		print_iovecs(view, value, count, (uint64_t)view->call->ret, print_buffer);
	} else {
		view->time = MEMORY_BEFORE;
		print_array(view, &a_remote_iovec, value, count);
	}
}

PLAN(plan_counted_iovecs)
{
	struct operand count = operand_argument(plan, item->length);

	if (item->flow == FLOW_IN) {
		plan_iovecs(plan, count, (struct operand){0}, BUFFERS_WRITTEN);
		return;
	}
	plan_iovecs(plan, count, operand_argument(plan, LENGTH_RESULT), BUFFERS_READ);
	plan->base.when = FETCH_ENTRY;
	as_array.plan(plan, &(struct item){.object = &a_remote_iovec, .length = item->length});
}

/* The second half of [0] => [4096]. */
SHOW(show_new_offset)
{
	uint64_t before;
	uint64_t after;

	if (view->call->ret && view_load(view, MEMORY_BEFORE, value, item->object, &before) &&
	    view_load(view, MEMORY_AFTER, value, item->object, &after)) {
		print_uint(view, " => [", after);
		put(view, "]");
	}
}

PLAN(plan_new_offset)
{
	plan_object(plan, item->object);
}

/* _llseek() takes the high half first. */
SHOW(show_split_offset)
{
	text_int(view->out, (int64_t)(value << 32 | view->args[2]));
}

POINTER_TYPE(as_iovecs, show_iovecs, plan_counted_iovecs);
static POINTER_TYPE(as_new_offset, show_new_offset, plan_new_offset);
static const struct type as_split_offset = {.print = show_split_offset, .kind = VALUE_NUMBER};
static SCALAR(an_offset, 8, as_signed);

#define RECORD struct iovec
STRUCT(a_remote_iovec, MEMBER(iov_base, as_address), UNSIGNED(iov_len));
#undef RECORD

#define OFFSET(name) IN(name, an_offset, .flow = FLOW_REWRITTEN)
#define SEND_FILE(offset_object) \
	FD(out_fd), FD(in_fd), IN(offset, offset_object, .flow = FLOW_REWRITTEN), \
		ARG(offset, as_new_offset, .object = &(offset_object), FROM(2), .flow = FLOW_OUT, \
		    .joined = true), \
		ULONG(count, FROM(3))
#define REMOTE ARRAY_IN(remote_iov, a_remote_iovec, 4), ULONG(riovcnt), ULONG(flags)

#define RECORD struct newest_cachestat_range
static STRUCT(a_cached_range, MEMBER(off, as_hex), UNSIGNED(len));
#undef RECORD
#define RECORD struct newest_cachestat
static STRUCT(a_cache_status, UNSIGNED(nr_cache), UNSIGNED(nr_dirty), UNSIGNED(nr_writeback),
	      UNSIGNED(nr_evicted), UNSIGNED(nr_recently_evicted));
#undef RECORD

static const struct row rows[] = {
	CALL(read, DESC, RET_INT, FD(fd), BUFFER_OUT(buf, 2), ULONG(count)),
	CALL(write, DESC, RET_INT, FD(fd), BUFFER_IN(buf, 2), ULONG(count)),
	CALL(pread64, DESC, RET_INT, FD(fd), BUFFER_OUT(buf, 2), ULONG(count), LOFF(offset)),
	CALL(pwrite64, DESC, RET_INT, FD(fd), BUFFER_IN(buf, 2), ULONG(count), LOFF(offset)),
	CALL(readv, DESC, RET_INT, FD(fd), IOVECS_OUT(iov, 2), ULONG(iovcnt)),
	CALL(writev, DESC, RET_INT, FD(fd), IOVECS_IN(iov, 2), ULONG(iovcnt)),
	CALL(preadv, DESC, RET_INT, FD(fd), IOVECS_OUT(iov, 2), ULONG(iovcnt),
	     LOFF(offset, HALVES)),
	CALL(pwritev, DESC, RET_INT, FD(fd), IOVECS_IN(iov, 2), ULONG(iovcnt),
	     LOFF(offset, HALVES)),
	CALL(preadv2, DESC, RET_INT, FD(fd), IOVECS_OUT(iov, 2), ULONG(iovcnt),
	     LOFF(offset, HALVES), FLAGS(flags, transfer_flags, FROM(5))),
	CALL(pwritev2, DESC, RET_INT, FD(fd), IOVECS_IN(iov, 2), ULONG(iovcnt),
	     LOFF(offset, HALVES), FLAGS(flags, transfer_flags, FROM(5))),
	CALL(process_vm_readv, 0, RET_INT, PID(pid), IOVECS_OUT(local_iov, 2), ULONG(liovcnt),
	     REMOTE),
	CALL(process_vm_writev, 0, RET_INT, PID(pid), IOVECS_IN(local_iov, 2), ULONG(liovcnt),
	     REMOTE),
	CALL(sendfile, DESC | NETWORK, RET_INT, SEND_FILE(a_ulong)),
	CALL(sendfile64, DESC | NETWORK, RET_INT, SEND_FILE(a_u64)),
	CALL(splice, DESC, RET_INT, FD(fd_in), OFFSET(off_in), FD(fd_out), OFFSET(off_out),
	     ULONG(len), FLAGS(flags, splice_flags)),
	CALL(tee, DESC, RET_INT, FD(fd_in), FD(fd_out), ULONG(len), FLAGS(flags, splice_flags)),
	CALL(vmsplice, DESC, RET_INT, FD(fd), IOVECS_IN(iov, 2), ULONG(nr_segs),
	     FLAGS(flags, splice_flags)),
	CALL(copy_file_range, DESC, RET_INT, FD(fd_in), OFFSET(off_in), FD(fd_out), OFFSET(off_out),
	     ULONG(len), UINT(flags)),
	CALL(lseek, DESC, RET_INT, FD(fd), LONG(offset), CHOICE(whence, seek_origins)),
	CALL(_llseek, DESC, RET_INT, FD(fd), ARG(offset, as_split_offset),
	     OUT(result, a_u64, FROM(3)), CHOICE(whence, seek_origins, FROM(4))),
	CALL(close, DESC, RET_INT, FD(fd)),
	CALL(close_range, 0, RET_INT, UINT(first), UINT(last), FLAGS(flags, close_range_flags)),
	CALL(dup, DESC, RET_FD, FD(oldfd)),
	CALL(dup2, DESC, RET_FD, FD(oldfd), FD(newfd)),
	CALL(dup3, DESC, RET_FD, FD(oldfd), FD(newfd), FLAGS(flags, open_modifiers)),
	CALL(pipe, DESC, RET_INT, OUT(pipefd, fd_pair)),
	CALL(pipe2, DESC, RET_INT, OUT(pipefd, fd_pair), FLAGS(flags, open_modifiers)),
	CALL(sync, 0, RET_INT),
	CALL(syncfs, DESC, RET_INT, FD(fd)),
	CALL(fsync, DESC, RET_INT, FD(fd)),
	CALL(fdatasync, DESC, RET_INT, FD(fd)),
	CALL(sync_file_range, DESC, RET_INT, FD(fd), LOFF(offset), LOFF(nbytes),
	     FLAGS(flags, sync_range_flags)),
	CALL(sync_file_range2, DESC, RET_INT, FD(fd), FLAGS(flags, sync_range_flags), LOFF(offset),
	     LOFF(nbytes)),
	CALL(fallocate, DESC, RET_INT, FD(fd), FLAGS(mode, allocation_modes), LOFF(offset),
	     LOFF(len)),
	CALL(readahead, DESC, RET_INT, FD(fd), LOFF(offset), ULONG(count)),
	CALL(fadvise64, DESC, RET_INT, FD(fd), LOFF(offset), ULONG(len), CHOICE(advice, advice)),
	CALL(fadvise64_64, DESC, RET_INT, FD(fd), LOFF(offset), LOFF(len), CHOICE(advice, advice)),
	CALL(arm_fadvise64_64, DESC, RET_INT, FD(fd), CHOICE(advice, advice), LOFF(offset),
	     LOFF(len)),
	CALL(cachestat, DESC, RET_INT, FD(fd), IN(range, a_cached_range),
	     OUT(cstat, a_cache_status), XINT(flags)),
};

FAMILY(io_family, rows);
