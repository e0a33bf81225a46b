/* System V IPC and POSIX message queues. */
#include <fcntl.h>
#include <mqueue.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

#include "syscalls/families.h"

#define PERMISSION_BITS 0777
/* Asks for the current layout of a struct; the C library adds it and does not export it. */
#define IPC_64 0x100

static CONSTANTS_OR(keys, NULL, IPC_PRIVATE);
static CONSTANTS(get_flags, "IPC_", IPC_CREAT, IPC_EXCL, IPC_NOWAIT);
static CONSTANTS(segment_flags, "IPC_", IPC_CREAT, IPC_EXCL, SHM_HUGETLB, SHM_NORESERVE);
static CONSTANTS(attach_flags, "SHM_", SHM_RDONLY, SHM_RND, SHM_REMAP, SHM_EXEC);
static CONSTANTS(queue_flags, "MSG_", MSG_NOERROR, MSG_EXCEPT, MSG_COPY, IPC_NOWAIT);
static CONSTANTS(operation_flags, "SEM_", SEM_UNDO, IPC_NOWAIT);
static CONSTANTS(segment_commands, "SHM_", IPC_RMID, IPC_SET, IPC_STAT, IPC_INFO, SHM_LOCK,
		 SHM_UNLOCK, SHM_STAT, SHM_INFO, SHM_STAT_ANY);
static CONSTANTS(queue_commands, "MSG_", IPC_RMID, IPC_SET, IPC_STAT, IPC_INFO, MSG_STAT, MSG_INFO,
		 MSG_STAT_ANY);
static CONSTANTS(semaphore_commands, "SEM_", IPC_RMID, IPC_SET, IPC_STAT, IPC_INFO, GETPID, GETVAL,
		 GETALL, GETNCNT, GETZCNT, SETVAL, SETALL, SEM_STAT, SEM_INFO, SEM_STAT_ANY);
static CONSTANTS(attribute_flags, "O_", O_NONBLOCK);

SHOW(show_flags_and_mode)
{
	if (value & ~(uint64_t)PERMISSION_BITS) {
		print_flags(view, item->constants, value & ~(uint64_t)PERMISSION_BITS);
		put(view, "|");
	}
	text_octal(view->out, value & PERMISSION_BITS);
}

SHOW(show_command)
{
	if (value & IPC_64 && view->style->constants == CONSTANTS_NAMED) {
		put(view, "IPC_64|");
		value &= ~(uint64_t)IPC_64;
	}
	print_choice(view, item->constants, value);
}

SHOW(show_message)
{
	uint64_t size = item->flow == FLOW_OUT ? (uint64_t)view->call->ret : view->args[2];
	int64_t type;

	if (!view_read(view, value, &type, sizeof(type)))
		return;
	print_int(view, "{mtype=", type);
	put(view, ", mtext=");
	print_buffer(view, value + sizeof(type), size);
	put(view, "}");
}

PLAN(plan_message)
{
	struct fetch message = plan->base;

	message.count = operand_argument(plan, item->flow == FLOW_OUT ? LENGTH_RESULT : 2);
	message.unit = 1;
	message.limit = plan_buffer_size(plan);
	message.extra = plan_word(plan);
	plan_add(plan, message);
}

static TEXT_TYPE(as_flags_and_mode, show_flags_and_mode);
static TEXT_TYPE(as_command, show_command);
static POINTER_TYPE(as_message, show_message, plan_message);

#define RECORD struct sembuf
static STRUCT(an_operation, UNSIGNED(sem_num), SIGNED(sem_op), ANY_OF(sem_flg, operation_flags));
#undef RECORD
#define RECORD struct mq_attr
static STRUCT(queue_attributes, ANY_OF(mq_flags, attribute_flags), SIGNED(mq_maxmsg),
	      SIGNED(mq_msgsize), SIGNED(mq_curmsgs));
#undef RECORD

#define KEY CHOICE(key, keys)
#define GET_FLAGS(name, table) ARG(name, as_flags_and_mode, .size = 4, .constants = &(table))
#define COMMAND(table) ARG(cmd, as_command, .size = 4, .constants = &(table))
#define OPERATIONS INT(semid), ARRAY_IN(sops, an_operation, 2), UINT(nsops)

static const struct row rows[] = {
	CALL(shmget, IPC, RET_INT, KEY, ULONG(size), GET_FLAGS(shmflg, segment_flags)),
	CALL(shmat, IPC | MEMORY, RET_HEX, INT(shmid), PTR(shmaddr), FLAGS(shmflg, attach_flags)),
	CALL(shmdt, IPC | MEMORY, RET_INT, PTR(shmaddr)),
	CALL(shmctl, IPC, RET_INT, INT(shmid), COMMAND(segment_commands), PTR(buf)),
	CALL(semget, IPC, RET_INT, KEY, INT(nsems), GET_FLAGS(semflg, get_flags)),
	CALL(semop, IPC, RET_INT, OPERATIONS),
	CALL(semtimedop, IPC, RET_INT, OPERATIONS, IN(timeout, a_timespec)),
	CALL(semctl, IPC, RET_INT, INT(semid), INT(semnum), COMMAND(semaphore_commands), PTR(arg)),
	CALL(msgget, IPC, RET_INT, KEY, GET_FLAGS(msgflg, get_flags)),
	CALL(msgsnd, IPC, RET_INT, INT(msqid), ARG(msgp, as_message), ULONG(msgsz),
	     FLAGS(msgflg, queue_flags)),
	CALL(msgrcv, IPC, RET_INT, INT(msqid), ARG(msgp, as_message, .flow = FLOW_OUT),
	     ULONG(msgsz), LONG(msgtyp), FLAGS(msgflg, queue_flags)),
	CALL(msgctl, IPC, RET_INT, INT(msqid), COMMAND(queue_commands), PTR(buf)),
	CALL(ipc, IPC, RET_INT, UINT(call), INT(first), HEX(second), HEX(third), PTR(ptr),
	     HEX(fifth)),
	CALL(mq_open, DESC, RET_FD, NAME(name), FLAGS(oflag, open_flags),
	     MODE(mode, IF_SET(1, O_CREAT)), IN(attr, queue_attributes, IF_SET(1, O_CREAT))),
	CALL(mq_unlink, 0, RET_INT, NAME(name)),
	CALL(mq_timedsend, DESC, RET_INT, FD(mqdes), BUFFER_IN(msg_ptr, 2), ULONG(msg_len),
	     UINT(msg_prio), IN(abs_timeout, a_timespec)),
	CALL(mq_timedreceive, DESC, RET_INT, FD(mqdes), BUFFER_OUT(msg_ptr, 2), ULONG(msg_len),
	     OUT(msg_prio, a_uint), IN(abs_timeout, a_timespec)),
	CALL(mq_notify, DESC, RET_INT, FD(mqdes), IN(sevp, a_sigevent)),
	CALL(mq_getsetattr, DESC, RET_INT, FD(mqdes), IN(newattr, queue_attributes),
	     OUT(oldattr, queue_attributes)),
	LIKE_BUT(semtimedop_time64, semtimedop, WIDE_TIME),
	LIKE_BUT(mq_timedsend_time64, mq_timedsend, WIDE_TIME),
	LIKE_BUT(mq_timedreceive_time64, mq_timedreceive, WIDE_TIME),
};

FAMILY(ipc_family, rows);
