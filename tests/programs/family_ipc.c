/* System V IPC and message queues, in a namespace of their own. */
#include "family.h"

#include <fcntl.h>
#include <linux/ipc.h>
#include <linux/mqueue.h>
#include <linux/msg.h>
#include <linux/sem.h>
#include <linux/shm.h>
#include <signal.h>

#define KEY 0x1234abcd
#define NO_ID 0x7fed0000
#define ROOM 128
#define HUGE_2MB (21 << SHM_HUGE_SHIFT)

struct message {
	long type;
	char text[40];
};

#ifndef __NR_semtimedop
#define __NR_semtimedop __NR_semtimedop_time64 /* NOLINT(bugprone-reserved-identifier) */
#endif

/* As IPC_SET takes it, for each kind of object. */
static void *owner(unsigned mode)
{
	struct ipc64_perm *permissions = at_edge(ROOM);

	*permissions = (struct ipc64_perm){.uid = 0, .gid = 70000, .mode = mode};
	return permissions;
}

static void segments(void)
{
	long id = SYS(shmget, JUNK(KEY), 8192, JUNK(IPC_CREAT | IPC_EXCL | 0640));

	SYS(shmget, -1, WILD, SHM_HUGETLB | SHM_NORESERVE | HUGE_2MB | 0x10007);
	SYS(shmget, 1, 0, HUGE_2MB);
	SYS(shmget, 1, 0, 0);
	SYS(shmget, 1, 0, 0x10000);
	for (int command = 0; command < 17; command++) {
		SYS(shmctl, command ? id : NO_ID, command,
		    command == IPC_SET ? owner(0600) : at_edge(ROOM));
		SYS(shmctl, JUNK(NO_ID), JUNK(command | IPC_64), unreadable());
	}
	SYS(shmdt, SYS(shmat, id, 0x20000000, SHM_RND | SHM_RDONLY));
	SYS(shmat, NO_ID, NULL, -1);
	SYS(shmctl, id, IPC_RMID, NULL);
}

static void semaphores(void)
{
	struct sembuf *operations = at_edge(2 * sizeof(*operations));
	long id = SYS(semget, KEY, JUNK(2), IPC_CREAT | 0600);

	SYS(semget, -2, -1, -1);
	for (int command = 0; command < 22; command++) {
		void *argument = command == IPC_SET ? owner(0660) : at_edge(ROOM);

		SYS(semctl, command ? id : NO_ID, 0, command, command == SETVAL ? NULL : argument);
		SYS(semctl, NO_ID, JUNK(1), JUNK(command | IPC_64), unreadable());
	}
	operations[0] = (struct sembuf){1, 2, SEM_UNDO};
	operations[1] = (struct sembuf){65535, -32768, -1};
	for (unsigned count = 0; count < 4; count++)
		SYS(semtimedop, id, operations, JUNK(count), EDGE(struct wide_time, 1, 2));
	SYS(semctl, id, 0, IPC_RMID, 0);
}

static void queues(void)
{
	struct message *message = EDGE(struct message, 7, "a text that is longer than the limit");
	long id = SYS(msgget, KEY, IPC_CREAT | 0600);

	SYS(msgsnd, id, message, sizeof(message->text), IPC_NOWAIT);
	SYS(msgsnd, id, message, 0, JUNK(0));
	SYS(msgsnd, NO_ID, EDGE(long, -1), 4, -1);
	SYS(msgsnd, id, NULL, WILD, 0);
	SYS(msgrcv, id, message, 5, -9L, MSG_NOERROR | IPC_NOWAIT);
	SYS(msgrcv, id, message, sizeof(message->text), 8, MSG_EXCEPT | IPC_NOWAIT);
	SYS(msgrcv, id, message, 1, WILD, IPC_NOWAIT);
	for (int command = 0; command < 15; command++) {
		SYS(msgctl, command ? id : NO_ID, command,
		    command == IPC_SET ? owner(0666) : at_edge(ROOM));
		SYS(msgctl, NO_ID, JUNK(command | IPC_64), unreadable());
	}
	SYS(msgctl, id, IPC_RMID, NULL);
}

#ifdef __NR_ipc
/* The one call through which a 32-bit program can make them all. */
static void multiplexed(void)
{
	struct message *message = EDGE(struct message, 3, "text");
	struct sembuf *operation = EDGE(struct sembuf, 0, 1, IPC_NOWAIT);
	long queue = SYS(ipc, MSGGET, KEY, IPC_CREAT | 0600);
	long set = SYS(ipc, SEMGET, KEY, 1, IPC_CREAT | 0600);
	long segment = SYS(ipc, SHMGET, KEY, 4096, IPC_CREAT | 0600);

	SYS(ipc, MSGSND, queue, 4, IPC_NOWAIT, message);
	SYS(ipc, MSGSND, queue, 3, 0, message);
	SYS(ipc, MSGRCV, queue, 8, IPC_NOWAIT, EDGE(struct ipc_kludge, (void *)message, -5));
	SYS(ipc, IPCCALL(1, MSGRCV), queue, 8, IPC_NOWAIT, message, -5);
	SYS(ipc, MSGRCV, queue, 8, IPC_NOWAIT, EDGE(struct ipc_kludge, (void *)message, 1));
	SYS(ipc, MSGRCV, queue, 8, IPC_NOWAIT, unreadable());
	SYS(ipc, SEMOP, set, 1, 0, operation);
	SYS(ipc, SEMTIMEDOP, set, 1, 0, operation, EDGE(struct time, 1, 2));
	SYS(ipc, SHMAT, segment, SHM_RND, at_edge(sizeof(long)), 0x20000000);
	SYS(ipc, SHMDT, 0, 0, 0, 0x20000000);
	SYS(ipc, SHMAT, NO_ID, 0, unreadable(), 0);
	for (int command = IPC_SET; command <= IPC_INFO; command++) {
		SYS(ipc, MSGCTL, queue, command | IPC_64, 0, owner(0600));
		SYS(ipc, SHMCTL, segment, command | IPC_64, 0, owner(0600));
		SYS(ipc, SEMCTL, set, 0, command | IPC_64, EDGE(void *, owner(0600)));
	}
	SYS(ipc, SEMCTL, set, 0, SETVAL, EDGE(long, 3));
	SYS(ipc, SEMCTL, set, 0, GETVAL, EDGE(long, 0));
	SYS(ipc, SEMCTL, set, 0, IPC_STAT | IPC_64, NULL);
	for (int call = 0; call < 26; call++) {
		SYS(ipc, call, NO_ID, 0, 0, NULL, 0);
		SYS(ipc, IPCCALL(2, call), NO_ID, 0, 0, NULL, 0);
	}
}
#endif

static void named_queues(void)
{
	struct mq_attr *attributes = EDGE(struct mq_attr, O_NONBLOCK, 2, 64, -1, {0});
	long fd = SYS(mq_open, "queue", O_RDWR | O_CREAT | O_NONBLOCK, JUNK(0600), attributes);
	char *text = at_edge(64);

	SYS(mq_open, "queue", O_RDONLY);
	SYS(mq_open, "bad", O_CREAT, 0, EDGE(struct mq_attr, WILD, -1, WILD, 0, {0}));
	SYS(mq_open, NULL, O_CREAT, 0, unreadable());
	SYS(mq_timedsend, fd, "message", 7, JUNK(3), EDGE(struct time, 1, 2));
	SYS(mq_timedreceive, fd, text, 64, at_edge(sizeof(int)), NULL);
	SYS(mq_timedreceive, fd, text, 64, text, EDGE(struct time, -1, -1));
	SYS(mq_getsetattr, fd, attributes, attributes);
	SYS(mq_getsetattr, fd, NULL, at_edge(sizeof(*attributes)));
	for (int kind = -1; kind <= SIGEV_THREAD_ID; kind++) {
		struct sigevent *event = fill(at_edge(sizeof(*event)), sizeof(*event));

		event->sigev_notify = kind;
		event->sigev_signo = SIGUSR1;
		SYS(mq_notify, -1, event);
	}
	SYS(mq_notify, fd, EDGE(struct sigevent, .sigev_notify = SIGEV_NONE));
	SYS(mq_notify, fd, NULL);
	SYS(mq_unlink, "queue");
}

int main(void)
{
	leave_ipc_namespace();
	segments();
	semaphores();
	queues();
#ifdef __NR_ipc
	multiplexed();
#endif
	named_queues();
	return 0;
}
