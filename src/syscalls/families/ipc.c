/* System V IPC, and the call through which a 32-bit program can reach all of it. */
#include <linux/msg.h>
#include <linux/sem.h>
#include <linux/shm.h>

#include "syscalls/families.h"
#include "syscalls/ipc_structs.h"

#define PERMISSION_BITS 0777
/* The first argument of ipc() holds a version above the call. */
#define CALL_BITS 16
#define CALL_MASK ((1U << CALL_BITS) - 1)

/* The arguments of ipc(). */
enum {
	IPC_CALL,
	IPC_FIRST,
	IPC_SECOND,
	IPC_THIRD,
	IPC_POINTER,
	IPC_FIFTH
};

static CONSTANTS_OR(keys, NULL, IPC_PRIVATE);
static CONSTANTS_OR(get_flags, NULL, IPC_CREAT, IPC_EXCL, IPC_NOWAIT);
static CONSTANTS_OR(segment_flags, NULL, IPC_CREAT, IPC_EXCL, SHM_HUGETLB, SHM_NORESERVE);
static CONSTANTS(attach_flags, "SHM_", SHM_RDONLY, SHM_RND, SHM_REMAP, SHM_EXEC);
static CONSTANTS(queue_flags, "MSG_", MSG_NOERROR, MSG_EXCEPT, MSG_COPY, IPC_NOWAIT);
static CONSTANTS(operation_flags, "SEM_", SEM_UNDO, IPC_NOWAIT);
static CONSTANTS(layouts, "IPC_", IPC_64);
static CONSTANTS(segment_commands, "SHM_", IPC_RMID, IPC_SET, IPC_STAT, IPC_INFO, SHM_LOCK,
		 SHM_UNLOCK, SHM_STAT, SHM_INFO, SHM_STAT_ANY);
static CONSTANTS(queue_commands, "MSG_", IPC_RMID, IPC_SET, IPC_STAT, IPC_INFO, MSG_STAT, MSG_INFO,
		 MSG_STAT_ANY);
static CONSTANTS(semaphore_commands, "SEM_", IPC_RMID, IPC_SET, IPC_STAT, IPC_INFO, GETPID, GETVAL,
		 GETALL, GETNCNT, GETZCNT, SETVAL, SETALL, SEM_STAT, SEM_INFO, SEM_STAT_ANY);
static CONSTANTS(page_shifts, "SHM_", SHM_HUGE_SHIFT);

SHOW(show_flags_and_mode)
{
	uint64_t page_size = item->constants == &segment_flags ? value >> SHM_HUGE_SHIFT : 0;
	uint64_t flags = value & ~(PERMISSION_BITS | page_size << SHM_HUGE_SHIFT);

	if (flags) {
		print_flags(view, item->constants, flags);
		put(view, "|");
	}
	if (page_size) {
		text_uint(view->out, page_size);
		put(view, "<<");
		as_named_int.print(view, &(struct item){.constants = &page_shifts}, SHM_HUGE_SHIFT);
		put(view, "|");
	}
	text_octal(view->out, value & PERMISSION_BITS);
}

SHOW(show_command)
{
	if (value & IPC_64) {
		print_flags(view, &layouts, IPC_64);
		put(view, "|");
	}
	print_choice(view, item->constants, value & ~(uint64_t)IPC_64);
}

SHOW(show_message)
{
	uint64_t size = view_length(view, item);
	uint64_t text = value + view_word(view);
	int64_t type;

	if (!view_load(view, view->time, value, &a_long, &type) ||
	    (size && view->style->string_limit && !view_struct(view, view->time, text, 1).data)) {
		print_address(view, value);
		return;
	}
	print_int(view, "{mtype=", type);
	put(view, ", mtext=");
	print_buffer(view, text, size);
	put(view, "}");
}

PLAN(plan_message)
{
	struct fetch message = plan->base;

	message.count = operand_length(plan, item);
	message.unit = 1;
	message.limit = plan_buffer_size(plan);
	message.extra = plan_word(plan);
	plan_add(plan, message);
}

/* Without IPC_64 in the command, ipc() and 32-bit Arm use structs of the 1990s. */
static bool has_old_layout(const struct view *view, uint64_t command)
{
	return !(command & IPC_64) &&
	       (view->call->abi == ABI_ARM || !strcmp(syscall_name(view->call->syscall), "ipc"));
}

SHOW(show_control)
{
	if (has_old_layout(view, view->args[item->length]))
		print_address(view, value);
	else
		print_pointer(view, ipc_struct_for(item->object, view->call->abi), value);
}

PLAN(plan_control)
{
	plan_object(plan, ipc_struct_for(item->object, plan->abi));
}

/* ipc() takes some pointers by their address. */
static bool follow(struct view *view, uint64_t *pointer)
{
	if (view_load(view, view->time, *pointer, &an_address, pointer))
		return true;
	print_address(view, *pointer);
	return false;
}

static void plan_behind(struct plan *plan, unsigned words)
{
	plan->base = plan_follow(plan, plan_bytes(plan, (size_t)words * plan_word(plan)), 0);
}

SHOW(show_far_control)
{
	if (follow(view, &value))
		show_control(view, item, value);
}

PLAN(plan_far_control)
{
	plan_behind(plan, 1);
	plan_control(plan, item);
}

SHOW(show_far_message)
{
	if (follow(view, &value))
		show_message(view, item, value);
}

PLAN(plan_far_message)
{
	plan_behind(plan, 2);
	plan_message(plan, item);
}

/* The type that was asked for lies after the pointer to the message. */
SHOW(show_far_type)
{
	int64_t type;

	if (view_load(view, view->time, value + view_word(view), &a_long, &type))
		print_int(view, ", ", type);
}

/* ipc() returns 0, and stores the segment's address. */
SHOW(show_attached)
{
	if (memory_read(&view->call->memory, MEMORY_AFTER, view->args[IPC_THIRD], &value,
			view_word(view)))
		text_hex(view->out, value);
	else
		put(view, "?");
}

PLAN(plan_attached)
{
	plan->base.address = operand_argument(plan, IPC_THIRD);
	plan_object(plan, &an_address);
}

SHOW(show_unknown_call)
{
	if (value >> CALL_BITS) {
		text_uint(view->out, value >> CALL_BITS);
		print_uint(view, "<<", CALL_BITS);
		put(view, "|");
	}
	text_uint(view->out, value & CALL_MASK);
}

static TEXT_TYPE(as_flags_and_mode, show_flags_and_mode);
static TEXT_TYPE(as_command, show_command);
static TEXT_TYPE(as_far_type, show_far_type);
static const struct type as_unknown_call = {.print = show_unknown_call, .kind = VALUE_NUMBER};
static POINTER_TYPE(as_message, show_message, plan_message);
static POINTER_TYPE(as_control, show_control, plan_control);
static POINTER_TYPE(as_far_control, show_far_control, plan_far_control);
static POINTER_TYPE(as_far_message, show_far_message, plan_far_message);
static FLAT_TYPE(as_attached, show_attached, plan_attached);

#define RECORD struct sembuf
static STRUCT(an_operation, UNSIGNED(sem_num), SIGNED(sem_op), ANY_OF(sem_flg, operation_flags));
#undef RECORD

#define KEY(...) CHOICE(key, keys, __VA_ARGS__)
#define GET_FLAGS(name, table, ...) \
	ARG(name, as_flags_and_mode, .size = 4, .constants = &(table), __VA_ARGS__)
#define COMMAND(table, ...) ARG(cmd, as_command, .size = 4, .constants = &(table), __VA_ARGS__)
#define BY_CONTROL(arg, cases, ...) BY_COMMAND(arg, ~(uint32_t)IPC_64, cases, __VA_ARGS__)
#define OPERATIONS INT(semid), ARRAY_IN(sops, an_operation, 2), UINT(nsops)

/* The commands that have a struct. The rest of the arguments say how the call passes it. */
#define SETS(command, object_, ...) CASE(command, ARG(__VA_ARGS__, .object = &(object_)))
#define GETS(command, object_, ...) SETS(command, object_, __VA_ARGS__, .flow = FLOW_OUT)
#define SEGMENT_CASES(...) \
	SETS(IPC_SET, segment_owner, __VA_ARGS__), GETS(IPC_STAT, segment_status, __VA_ARGS__), \
		GETS(SHM_STAT, segment_status, __VA_ARGS__), \
		GETS(SHM_STAT_ANY, segment_status, __VA_ARGS__), \
		GETS(IPC_INFO, segment_limits, __VA_ARGS__), \
		GETS(SHM_INFO, segment_usage, __VA_ARGS__)
#define SEMAPHORE_CASES(...) \
	SETS(IPC_SET, semaphore_owner, __VA_ARGS__), \
		GETS(IPC_STAT, semaphore_status, __VA_ARGS__), \
		GETS(SEM_STAT, semaphore_status, __VA_ARGS__), \
		GETS(SEM_STAT_ANY, semaphore_status, __VA_ARGS__), \
		GETS(IPC_INFO, semaphore_limits, __VA_ARGS__), \
		GETS(SEM_INFO, semaphore_limits, __VA_ARGS__)
#define QUEUE_CASES(...) \
	SETS(IPC_SET, queue_owner, __VA_ARGS__), GETS(IPC_STAT, queue_status, __VA_ARGS__), \
		GETS(MSG_STAT, queue_status, __VA_ARGS__), \
		GETS(MSG_STAT_ANY, queue_status, __VA_ARGS__), \
		GETS(IPC_INFO, queue_limits, __VA_ARGS__), \
		GETS(MSG_INFO, queue_limits, __VA_ARGS__)

static const struct variant segment_cases[] = {SEGMENT_CASES(buf, as_control, .length = 1)};
static const struct variant semaphore_cases[] = {SEMAPHORE_CASES(arg, as_control, .length = 2)};
static const struct variant queue_cases[] = {QUEUE_CASES(buf, as_control, .length = 1)};

#define FIRST FROM(IPC_FIRST)
#define SECOND FROM(IPC_SECOND)
#define THIRD FROM(IPC_THIRD)
#define POINTER FROM(IPC_POINTER)
#define FIFTH FROM(IPC_FIFTH)
#define INNER_OPERATIONS \
	INT(semid, FIRST), ARRAY_IN(sops, an_operation, IPC_SECOND, POINTER), UINT(nsops, SECOND)
#define INNER_MESSAGE(type, ...) \
	ARG(msgp, type, .length = IPC_SECOND, POINTER, __VA_ARGS__), ULONG(msgsz, SECOND)

static const struct variant inner_segment_cases[] = {
	SEGMENT_CASES(buf, as_control, .length = IPC_SECOND, POINTER)};
static const struct variant inner_semaphore_cases[] = {
	SEMAPHORE_CASES(arg, as_far_control, .length = IPC_THIRD, POINTER)};
static const struct variant inner_queue_cases[] = {
	QUEUE_CASES(buf, as_control, .length = IPC_SECOND, POINTER)};
static const struct variant receive_versions[] = {
	CASE(0, INNER_MESSAGE(as_far_message, .flow = FLOW_OUT),
	     ARG(msgtyp, as_far_type, POINTER, .flow = FLOW_OUT, .joined = true),
	     FLAGS(msgflg, queue_flags, THIRD)),
};
static const struct variant inner_calls[] = {
	INNER(SEMOP, semop, RET_INT, INNER_OPERATIONS),
	INNER(SEMTIMEDOP, semtimedop, RET_INT, INNER_OPERATIONS, IN(timeout, a_timespec, FIFTH)),
	INNER(SEMGET, semget, RET_INT, KEY(FIRST), INT(nsems, SECOND),
	      GET_FLAGS(semflg, get_flags, THIRD)),
	INNER(SEMCTL, semctl, RET_INT, INT(semid, FIRST), INT(semnum, SECOND),
	      COMMAND(semaphore_commands, THIRD),
	      BY_CONTROL(IPC_THIRD, inner_semaphore_cases, IN(arg, an_address, POINTER))),
	INNER(MSGSND, msgsnd, RET_INT, INT(msqid, FIRST), INNER_MESSAGE(as_message),
	      FLAGS(msgflg, queue_flags, THIRD)),
	INNER(MSGRCV, msgrcv, RET_INT, INT(msqid, FIRST),
	      BY_COMMAND(IPC_CALL, ~CALL_MASK, receive_versions,
			 INNER_MESSAGE(as_message, .flow = FLOW_OUT), LONG(msgtyp, FIFTH),
			 FLAGS(msgflg, queue_flags, THIRD))),
	INNER(MSGGET, msgget, RET_INT, KEY(FIRST), GET_FLAGS(msgflg, get_flags, SECOND)),
	INNER(MSGCTL, msgctl, RET_INT, INT(msqid, FIRST), COMMAND(queue_commands, SECOND),
	      BY_CONTROL(IPC_SECOND, inner_queue_cases, PTR(buf, POINTER))),
	INNER(SHMAT, shmat, RET(as_attached), INT(shmid, FIRST), PTR(shmaddr, POINTER),
	      FLAGS(shmflg, attach_flags, SECOND)),
	INNER(SHMDT, shmdt, RET_INT, PTR(shmaddr, POINTER)),
	INNER(SHMGET, shmget, RET_INT, KEY(FIRST), ULONG(size, SECOND),
	      GET_FLAGS(shmflg, segment_flags, THIRD)),
	INNER(SHMCTL, shmctl, RET_INT, INT(shmid, FIRST), COMMAND(segment_commands, SECOND),
	      BY_CONTROL(IPC_SECOND, inner_segment_cases, PTR(buf, POINTER))),
};

static const struct row rows[] = {
	CALL(shmget, IPC, RET_INT, KEY(), ULONG(size), GET_FLAGS(shmflg, segment_flags)),
	CALL(shmat, IPC | MEMORY, RET_HEX, INT(shmid), PTR(shmaddr), FLAGS(shmflg, attach_flags)),
	CALL(shmdt, IPC | MEMORY, RET_INT, PTR(shmaddr)),
	CALL(shmctl, IPC, RET_INT, INT(shmid), COMMAND(segment_commands),
	     BY_CONTROL(1, segment_cases, PTR(buf))),
	CALL(semget, IPC, RET_INT, KEY(), INT(nsems), GET_FLAGS(semflg, get_flags)),
	CALL(semop, IPC, RET_INT, OPERATIONS),
	CALL(semtimedop, IPC, RET_INT, OPERATIONS, IN(timeout, a_timespec)),
	CALL(semctl, IPC, RET_INT, INT(semid), INT(semnum), COMMAND(semaphore_commands),
	     BY_CONTROL(2, semaphore_cases, PTR(arg))),
	CALL(msgget, IPC, RET_INT, KEY(), GET_FLAGS(msgflg, get_flags)),
	CALL(msgsnd, IPC, RET_INT, INT(msqid), ARG(msgp, as_message, .length = 2), ULONG(msgsz),
	     FLAGS(msgflg, queue_flags)),
	CALL(msgrcv, IPC, RET_INT, INT(msqid), ARG(msgp, as_message, .length = 2, .flow = FLOW_OUT),
	     ULONG(msgsz), LONG(msgtyp), FLAGS(msgflg, queue_flags)),
	CALL(msgctl, IPC, RET_INT, INT(msqid), COMMAND(queue_commands),
	     BY_CONTROL(1, queue_cases, PTR(buf))),
	CALL(ipc, IPC, RET_INT,
	     BY_COMMAND(IPC_CALL, CALL_MASK, inner_calls, ARG(call, as_unknown_call), HEX(first),
			HEX(second), HEX(third), HEX(ptr), HEX(fifth))),
	LIKE_BUT(semtimedop_time64, semtimedop, WIDE_TIME),
};

FAMILY(ipc_family, rows);
