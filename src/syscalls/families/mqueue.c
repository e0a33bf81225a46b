/* POSIX message queues. */
#include <fcntl.h>
#include <linux/mqueue.h>

#include "syscalls/families.h"

static CONSTANTS(attribute_flags, "O_", O_NONBLOCK);

#define RECORD struct mq_attr
#define LIMITS SIGNED(mq_maxmsg), SIGNED(mq_msgsize), SIGNED(mq_curmsgs), HIDDEN(__reserved)
static STRUCT(attributes, ANY_OF(mq_flags, attribute_flags), LIMITS);
/* mq_open() ignores the flags. */
static STRUCT(first_attributes, MEMBER(mq_flags, as_hex), LIMITS);
#undef RECORD

static const struct row rows[] = {
	CALL(mq_open, DESC, RET_FD, NAME(name), FLAGS(oflag, open_flags),
	     MODE(mode, IF_SET(1, O_CREAT)), IN(attr, first_attributes, IF_SET(1, O_CREAT))),
	CALL(mq_unlink, 0, RET_INT, NAME(name)),
	CALL(mq_timedsend, DESC, RET_INT, FD(mqdes), BUFFER_IN(msg_ptr, 2), ULONG(msg_len),
	     UINT(msg_prio), IN(abs_timeout, a_timespec)),
	CALL(mq_timedreceive, DESC, RET_INT, FD(mqdes), BUFFER_OUT(msg_ptr, 2), ULONG(msg_len),
	     OUT(msg_prio, a_uint), IN(abs_timeout, a_timespec)),
	CALL(mq_notify, DESC, RET_INT, FD(mqdes), IN(sevp, a_sigevent)),
	CALL(mq_getsetattr, DESC, RET_INT, FD(mqdes), IN(newattr, attributes),
	     OUT(oldattr, attributes)),
	LIKE_BUT(mq_timedsend_time64, mq_timedsend, WIDE_TIME),
	LIKE_BUT(mq_timedreceive_time64, mq_timedreceive, WIDE_TIME),
};

FAMILY(mqueue_family, rows);
