#include "syscalls/ipc_structs.h"

#include <linux/msg.h>
#include <linux/sem.h>
#include <linux/shm.h>

/* A 32-bit ABI keeps a time as two words, the low one first. */
typedef __s64 ipc_time __attribute__((aligned(4)));

/* The kernel's structs with "64" in their names, in one form for all machines. */
struct permissions {
	uint32_t key, uid, gid, cuid, cgid;
	uint16_t mode, padding[3];
	unsigned long unused[2];
};
struct shared_segment {
	struct permissions shm_perm;
	unsigned long shm_segsz;
	ipc_time shm_atime, shm_dtime, shm_ctime;
	int32_t shm_cpid, shm_lpid;
	unsigned long shm_nattch;
};
struct semaphores {
	struct permissions sem_perm;
	ipc_time sem_otime, sem_ctime;
	unsigned long sem_nsems;
};
struct padded_semaphores {
	struct permissions sem_perm;
	long sem_otime, unused1, sem_ctime, unused2;
	unsigned long sem_nsems;
};
struct message_queue {
	struct permissions msg_perm;
	ipc_time msg_stime, msg_rtime, msg_ctime;
	unsigned long msg_cbytes, msg_qnum, msg_qbytes;
	int32_t msg_lspid, msg_lrpid;
};

#define RECORD struct permissions
#define OWNER \
	MEMBER(uid, as_uid), MEMBER(gid, as_uid), MEMBER(mode, as_octal), HIDDEN(padding), \
		HIDDEN(unused)
static STRUCT(an_owner, OWNER, HIDDEN(key), HIDDEN(cuid), HIDDEN(cgid));
static STRUCT(all_permissions, OWNER, UNSIGNED(key), MEMBER(cuid, as_uid), MEMBER(cgid, as_uid));
#undef RECORD

#define RECORD struct shared_segment
const struct object segment_owner = {.size = sizeof(struct permissions),
				     .members = ITEMS(NESTED(shm_perm, an_owner))};
STRUCT(segment_status, NESTED(shm_perm, all_permissions), UNSIGNED(shm_segsz),
       MEMBER(shm_cpid, as_pid), MEMBER(shm_lpid, as_pid), UNSIGNED(shm_nattch),
       UNSIGNED(shm_atime), UNSIGNED(shm_dtime), UNSIGNED(shm_ctime));
#undef RECORD
#define RECORD struct shminfo64
STRUCT(segment_limits, UNSIGNED(shmmax), UNSIGNED(shmmin), UNSIGNED(shmmni), UNSIGNED(shmseg),
       UNSIGNED(shmall), HIDDEN(__unused1), HIDDEN(__unused2), HIDDEN(__unused3),
       HIDDEN(__unused4));
#undef RECORD
#define RECORD struct shm_info
STRUCT(segment_usage, SIGNED(used_ids), UNSIGNED(shm_tot), UNSIGNED(shm_rss), UNSIGNED(shm_swp),
       UNSIGNED(swap_attempts), UNSIGNED(swap_successes));
#undef RECORD

#define SEMAPHORE_MEMBERS \
	NESTED(sem_perm, all_permissions), UNSIGNED(sem_otime), UNSIGNED(sem_ctime), \
		UNSIGNED(sem_nsems)
#define RECORD struct semaphores
const struct object semaphore_owner = {.size = sizeof(struct permissions),
				       .members = ITEMS(NESTED(sem_perm, an_owner))};
STRUCT(semaphore_status, SEMAPHORE_MEMBERS);
#undef RECORD
#define RECORD struct padded_semaphores
static STRUCT(padded_semaphore_status, SEMAPHORE_MEMBERS);
#undef RECORD
#define RECORD struct seminfo
STRUCT(semaphore_limits, SIGNED(semmap), SIGNED(semmni), SIGNED(semmns), SIGNED(semmnu),
       SIGNED(semmsl), SIGNED(semopm), SIGNED(semume), SIGNED(semusz), SIGNED(semvmx),
       SIGNED(semaem));
#undef RECORD

#define RECORD struct message_queue
STRUCT(queue_owner, NESTED(msg_perm, an_owner), HIDDEN(msg_stime), HIDDEN(msg_rtime),
       HIDDEN(msg_ctime), HIDDEN(msg_cbytes), HIDDEN(msg_qnum), UNSIGNED(msg_qbytes));
STRUCT(queue_status, NESTED(msg_perm, all_permissions), UNSIGNED(msg_stime), UNSIGNED(msg_rtime),
       UNSIGNED(msg_ctime), HIDDEN(msg_cbytes), UNSIGNED(msg_qnum), UNSIGNED(msg_qbytes),
       MEMBER(msg_lspid, as_pid), MEMBER(msg_lrpid, as_pid));
#undef RECORD
#define RECORD struct msginfo
STRUCT(queue_limits, SIGNED(msgpool), SIGNED(msgmap), SIGNED(msgmax), SIGNED(msgmnb),
       SIGNED(msgmni), SIGNED(msgssz), SIGNED(msgtql), UNSIGNED(msgseg));
#undef RECORD

const struct object *ipc_struct_for(const struct object *object, enum abi abi)
{
	return object == &semaphore_status && abi == ABI_X86_64 ? &padded_semaphore_status : object;
}
