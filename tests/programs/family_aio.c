/* Asynchronous I/O with the io_ calls. */
#include "family.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <sys/uio.h>

#define ADDRESS(pointer) ((uintptr_t)(pointer))

struct mask {
	const uint64_t *set;
	size_t size;
};

static void transfers(aio_context_t context)
{
	struct iovec vectors[] = {{"one", 3}, {"two", 3}};
	struct io_event *events = at_edge(4 * sizeof(*events));
	int fd = open("/dev/zero", O_RDWR);
	struct iocb *blocks[] = {
		EDGE(struct iocb, .aio_data = 1, .aio_lio_opcode = IOCB_CMD_PWRITE,
		     .aio_fildes = fd, .aio_buf = ADDRESS("text"), .aio_nbytes = 4,
		     .aio_offset = 1LL << 40),
		EDGE(struct iocb, .aio_lio_opcode = IOCB_CMD_PREAD, .aio_fildes = fd,
		     .aio_buf = ADDRESS(at_edge(8)), .aio_nbytes = 8),
		EDGE(struct iocb, .aio_lio_opcode = IOCB_CMD_PWRITEV, .aio_fildes = fd,
		     .aio_buf = ADDRESS(vectors), .aio_nbytes = 2),
	};

	SYS(io_submit, context, COUNT(blocks), blocks);
	SYS(io_getevents, context, 1, 1, events, EDGE(struct time, 5, 0));
	SYS(io_pgetevents, context, 2, 4, events, NULL,
	    EDGE(struct mask, EDGE(uint64_t, 6), sizeof(uint64_t)));
	SYS(io_getevents, context, 0, 4, events, EDGE(struct time, 0, 0));
	SYS(io_pgetevents, 0, -1L, WILD, events, EDGE(struct time, -1, -1),
	    EDGE(struct mask, unreadable(), WILD));
	SYS(io_cancel, context, blocks[0], events);
#ifdef __NR_io_pgetevents_time64
	SYS(io_pgetevents_time64, context, 0, 1, events, EDGE(struct wide_time, 0, 1), NULL);
#endif
}

static void refused_blocks(void)
{
	struct iovec vectors[] = {{"one", 3}, {unreadable(), 3}};
	struct iocb **list = at_edge(2 * sizeof(struct iocb *));

	for (uint16_t opcode = 0; opcode < 11; opcode++) {
		list[0] = EDGE(
			struct iocb, .aio_lio_opcode = opcode, .aio_fildes = -1,
			.aio_buf = ADDRESS(opcode == IOCB_CMD_PWRITE ? (void *)"text" : vectors),
			.aio_nbytes = 2, .aio_offset = -1, .aio_reqprio = -3);
		list[1] = fill(at_edge(sizeof(struct iocb)), sizeof(struct iocb));
		list[1]->aio_lio_opcode = opcode;
		list[1]->aio_flags = opcode;
		SYS(io_submit, 0, 2, list);
		SYS(io_cancel, 0, list[1], NULL);
	}
	list[0] = EDGE(struct iocb, .aio_lio_opcode = IOCB_CMD_PWRITE, .aio_reqprio = 0x4003,
		       .aio_flags = IOCB_FLAG_IOPRIO | IOCB_FLAG_RESFD, .aio_resfd = 1);
	list[1] = NULL;
	for (long count = -1; count < 4; count++)
		SYS(io_submit, WILD, count, list);
	list[1] = unreadable();
	SYS(io_submit, 0, 1, list + 1);
	SYS(io_submit, 0, 1, NULL);
	SYS(io_cancel, 0, unreadable(), unreadable());
}

int main(void)
{
	aio_context_t *context = at_edge(sizeof(*context));

	SYS(io_setup, 0, context);
	SYS(io_setup, JUNK(8), context);
	transfers(*context);
	refused_blocks();
	SYS(io_destroy, *context);
	return 0;
}
