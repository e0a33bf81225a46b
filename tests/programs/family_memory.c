/* Maps memory, and uses System V IPC objects that it removes again. */
#include <stddef.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

#define SIZE 65536

static void mappings(void)
{
	char *area =
		mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	mprotect(area, SIZE, PROT_READ | PROT_WRITE);
	madvise(area, SIZE, MADV_DONTDUMP);
	mlock2(area, 1, MLOCK_ONFAULT);
	munlock(area, 1);
	msync(area, SIZE, MS_SYNC | MS_INVALIDATE);
	munmap(mremap(area, SIZE, 2 * SIZE, MREMAP_MAYMOVE), 2 * SIZE);
	(void)mmap(NULL, 0, PROT_READ, MAP_SHARED | MAP_HUGETLB | 21 << MAP_HUGE_SHIFT, 99, SIZE);
}

static void ipc(void)
{
	struct {
		long type;
		char text[8];
	} message = {7, "message"};
	int segment = shmget(IPC_PRIVATE, SIZE, IPC_CREAT | 0600);
	int semaphores = semget(IPC_PRIVATE, 2, 0600);
	int queue = msgget(IPC_PRIVATE, IPC_CREAT | IPC_EXCL | 0600);

	shmdt(shmat(segment, NULL, SHM_RDONLY));
	shmctl(segment, IPC_RMID, NULL);
	semop(semaphores, (struct sembuf[]){{0, 1, SEM_UNDO}, {1, 0, IPC_NOWAIT}}, 2);
	semctl(semaphores, 0, IPC_RMID, 0);
	msgsnd(queue, &message, sizeof(message.text), IPC_NOWAIT);
	msgrcv(queue, &message, sizeof(message.text), -9, MSG_NOERROR | IPC_NOWAIT);
	msgctl(queue, IPC_RMID, NULL);
}

int main(void)
{
	mappings();
	ipc();
	return 0;
}
