/* Asynchronous I/O: the io_ calls. */
#include <linux/aio_abi.h>

#include "syscalls/families.h"

/* An experiment that the header mentions, and no kernel has. */
#define IOCB_CMD_PREADX 4

static CONSTANTS(opcodes, "IOCB_CMD_", IOCB_CMD_PREAD, IOCB_CMD_PWRITE, IOCB_CMD_FSYNC,
		 IOCB_CMD_FDSYNC, IOCB_CMD_PREADX, IOCB_CMD_POLL, IOCB_CMD_NOOP, IOCB_CMD_PREADV,
		 IOCB_CMD_PWRITEV);
static CONSTANTS(block_flags, "IOCB_FLAG_", IOCB_FLAG_RESFD, IOCB_FLAG_IOPRIO);

static void print_head(struct view *view, const struct iocb *block)
{
	print_hex(view, "{aio_data=", block->aio_data);
	if (block->aio_key)
		print_uint(view, ", aio_key=", block->aio_key);
	if (block->aio_rw_flags) {
		put(view, ", aio_rw_flags=");
		print_flags(view, &transfer_flags, (uint32_t)block->aio_rw_flags);
	}
	put(view, ", aio_lio_opcode=");
	constant_print_decimal(view->out, view->style->constants, &opcodes, block->aio_lio_opcode);
	if (block->aio_flags & IOCB_FLAG_IOPRIO) {
		put(view, ", aio_reqprio=");
		as_io_priority.print(view, NULL, (uint16_t)block->aio_reqprio);
	} else if (block->aio_reqprio) {
		print_int(view, ", aio_reqprio=", block->aio_reqprio);
	}
	put(view, ", aio_fildes=");
	print_fd(view, (int)block->aio_fildes);
}

static void print_transfer(struct view *view, const struct iocb *block)
{
	unsigned opcode = block->aio_lio_opcode;
	bool valid = (int64_t)block->aio_nbytes >= 0;
	bool vectors = valid && (opcode == IOCB_CMD_PREADV || opcode == IOCB_CMD_PWRITEV);

	put(view, ", aio_buf=");
	if (vectors && opcode == IOCB_CMD_PWRITEV)
		print_iovecs(view, block->aio_buf, block->aio_nbytes, UINT64_MAX, print_buffer);
	else if (vectors)
		print_array(view, &a_remote_iovec, block->aio_buf, block->aio_nbytes);
	else if (valid && opcode == IOCB_CMD_PWRITE)
		print_buffer(view, block->aio_buf, block->aio_nbytes);
	else
		text_hex(view->out, block->aio_buf);
	if (!vectors)
		print_uint(view, ", aio_nbytes=", block->aio_nbytes);
	print_int(view, ", aio_offset=", block->aio_offset);
}

static void print_notice(struct view *view, const struct iocb *block)
{
	if (block->aio_flags) {
		put(view, ", aio_flags=");
		print_flags(view, &block_flags, block->aio_flags);
	}
	if (block->aio_flags & IOCB_FLAG_RESFD) {
		put(view, ", aio_resfd=");
		print_fd(view, (int)block->aio_resfd);
	} else if (block->aio_resfd) {
		print_hex(view, ", aio_resfd=", block->aio_resfd);
	}
}

SHOW(show_block)
{
	struct iocb block;

	if (!view_read(view, value, &block, sizeof(block)))
		return;
	print_head(view, &block);
	switch (block.aio_lio_opcode) {
	case IOCB_CMD_PREAD:
	case IOCB_CMD_PWRITE:
	case IOCB_CMD_PREADV:
	case IOCB_CMD_PWRITEV:
		print_transfer(view, &block);
		print_notice(view, &block);
		break;
	case IOCB_CMD_POLL:
		put(view, ", aio_buf=");
		print_flags(view, &poll_events, block.aio_buf);
		print_notice(view, &block);
		break;
	default:
		break;
	}
	put(view, "}");
}

#define FIELD(name) operand_member(offsetof(struct iocb, name), sizeof(((struct iocb *)0)->name))

PLAN(plan_block)
{
	plan->base.parent = plan_bytes(plan, sizeof(struct iocb));
	plan->base.address = FIELD(aio_buf);
	uint32_t choice = plan_choice(plan, FIELD(aio_lio_opcode));

	plan_case(plan, choice, IOCB_CMD_PWRITE);
	plan_buffer(plan, FIELD(aio_nbytes));
	plan_case(plan, choice, IOCB_CMD_PREADV);
	plan_array(plan, &a_remote_iovec, FIELD(aio_nbytes));
	plan_case(plan, choice, IOCB_CMD_PWRITEV);
	plan_iovecs(plan, FIELD(aio_nbytes), (struct operand){0}, 0);
}

static POINTER_TYPE(as_block, show_block, plan_block);
static WORD_SCALAR(a_block_pointer, as_block);

SHOW(show_blocks)
{
	uint64_t count = view_length(view, item);

	if (count >> (8 * view_word(view) - 1))
		print_address(view, value);
	else
		print_array(view, &a_block_pointer, value, count);
}

PLAN(plan_blocks)
{
	plan_array(plan, &a_block_pointer, operand_length(plan, item));
}

static void print_cancelled(struct view *view, const void *bytes)
{
	print_head(view, bytes);
	put(view, "}");
}

static POINTER_TYPE(as_blocks, show_blocks, plan_blocks);
static OBJECT(a_cancelled_block, sizeof(struct iocb), print_cancelled);

#define RECORD struct io_event
static STRUCT(an_event, MEMBER(data, as_hex), MEMBER(obj, as_hex), SIGNED(res), SIGNED(res2));
#undef RECORD

#define GET_EVENTS \
	PTR(ctx_id), LONG(min_nr), LONG(nr), ARRAY_OUT(events, an_event), IN(timeout, a_timespec)

static const struct row rows[] = {
	CALL(io_setup, MEMORY, RET_INT, UINT(nr_events), OUT(ctx_idp, an_address)),
	CALL(io_destroy, MEMORY, RET_INT, PTR(ctx_id)),
	CALL(io_submit, 0, RET_INT, PTR(ctx_id), LONG(nr), ARG(iocbpp, as_blocks, .length = 1)),
	CALL(io_cancel, 0, RET_INT, PTR(ctx_id), IN(iocb, a_cancelled_block),
	     OUT(result, an_event)),
	CALL(io_getevents, 0, RET_INT, GET_EVENTS),
	CALL(io_pgetevents, 0, RET_INT, GET_EVENTS, ARG(usig, as_mask_and_size)),
	LIKE_BUT(io_pgetevents_time64, io_pgetevents, WIDE_TIME),
};

FAMILY(aio_family, rows);
