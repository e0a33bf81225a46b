/* Which threads the program of arrivals stands in for, and how it sends their records. */
#pragma once

#include "selectors.bpf.h"
#include "wire/stand_in.h"

/* The kernel's MAX_PID_NS_LEVEL and TASK_COMM_LEN, which no header exports. */
#define NAMESPACE_LEVELS 33
#define NAME_SIZE 16
#define PATH_SIZE 4096
#define VECTOR_SIZE 1024

struct list_head {
	struct list_head *next;
} RELOCATED;

struct task_struct___arriving {
	uint32_t flags;
	struct task_struct *real_parent;
	struct css_set *cgroups;
	struct list_head thread_node;
	char comm[NAME_SIZE];
} RELOCATED;

#define MORE(task) ((struct task_struct___arriving *)(task))

const volatile uint32_t own_namespace; /* its inode */
const volatile int32_t own_pid;
const volatile bool has_capture;
uint64_t lost_records;

struct thread_map {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_IDS / THREADS_PER_BLOCK);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, uint32_t);
	__type(value, struct thread_block);
};

/* The capture's own, if there is one. */
struct thread_map captured SEC(".maps");
/* Here an entry's listing says whether the pid list has the thread, and its state is a stage. */
struct thread_map marks SEC(".maps");

enum stage {
	NO_STAGE,
	UNANNOUNCED,
	STOOD_IN_FOR,
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4 << 20);
} ring SEC(".maps");

/* What an exec is about to overwrite. */
struct begun_exec {
	uint64_t slots[SLOT_COUNT];
	uint32_t number;
	uint32_t compat;
	struct capture_record record;
	struct capture_piece piece;
	uint8_t vector[VECTOR_SIZE];
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, uint32_t);
	__type(value, struct begun_exec);
} begun_execs SEC(".maps");

/* A program may be preempted by another, but the kernel never runs one twice at once on a CPU. */
enum scratch_owner {
	OF_ENTRY,
	OF_RETURN,
	OF_BIRTH,
	OF_FORK,
	OF_RENAME,
	OF_EXEC,
	OF_EXIT,
	OF_SIGNAL,
	OF_MOVE,
	SCRATCH_OWNERS,
};

struct scratch {
	struct begun_exec exec;
	uint8_t registers[ARM64_REGISTERS_SIZE];
	struct stand_in event;
	char text[PATH_SIZE];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SCRATCH_OWNERS);
	__type(key, uint32_t);
	__type(value, struct scratch);
} scratches SEC(".maps");

static __always_inline struct scratch *scratch_of(uint32_t owner)
{
	return bpf_map_lookup_elem(&scratches, &owner);
}

static __always_inline struct thread_entry *entry_in(struct thread_map *map, uint32_t tid)
{
	uint32_t index = tid / THREADS_PER_BLOCK;
	struct thread_block *block = bpf_map_lookup_elem(map, &index);

	return block ? &block->threads[tid % THREADS_PER_BLOCK] : 0;
}

static __always_inline struct thread_entry *capture_entry(uint32_t tid)
{
	return has_capture ? entry_in(&captured, tid) : 0;
}

static __always_inline bool is_captured(uint32_t tid)
{
	const struct thread_entry *entry = capture_entry(tid);

	return entry && entry->listing == THREAD_LISTED;
}

static __always_inline uint32_t own_tid(void)
{
	return (uint32_t)bpf_get_current_pid_tgid();
}

/* The thread's id in systrail's pid namespace, or 0 if it has none there. */
__noinline int local_id(uint64_t task)
{
	struct pid *ids = BPF_CORE_READ((struct task_struct *)task, thread_pid);
	uint32_t deepest = BPF_CORE_READ(ids, level);

	for (uint32_t level = 0; level < NAMESPACE_LEVELS; level++) {
		if (level > deepest)
			break;
		struct upid *id =
			(void *)((char *)ids->numbers + level * bpf_core_type_size(struct upid));

		if (BPF_CORE_READ(id, ns, ns.inum) == own_namespace)
			return BPF_CORE_READ(id, nr);
	}
	return 0;
}

/* Rounds down, and shows the verifier that the result is below a power of two. */
static __always_inline uint64_t whole_words(uint64_t size, uint64_t limit)
{
	barrier_var(size);
	return size & (limit - 8);
}

static __always_inline bool send(struct capture_record *record, uint64_t size, uint64_t wakeup)
{
	record->time = bpf_ktime_get_ns();
	record->size = (uint16_t)size;
	record->cpu = (uint16_t)bpf_get_smp_processor_id();
	if (!bpf_ringbuf_output(&ring, record, size, wakeup))
		return true;
	__sync_fetch_and_add(&lost_records, 1);
	return false;
}

static __always_inline uint64_t *begin_event(struct scratch *scratch, uint32_t tid,
					     enum stand_in_event event)
{
	scratch->event = (struct stand_in){.record = {.kernel_tid = (int32_t)tid,
						      .number = (int16_t)event,
						      .kind = CAPTURED_STAND_IN}};
	return scratch->event.values;
}

/* text is a string in the kernel, or NULL. */
static __always_inline bool send_event(struct scratch *scratch, const char *text)
{
	int64_t size = text ? bpf_probe_read_kernel_str(scratch->text, PATH_SIZE - 8, text) : 0;

	return send(&scratch->event.record,
		    sizeof(scratch->event) + whole_words(size < 0 ? 0 : size + 7, PATH_SIZE),
		    scratch->event.record.number == STAND_IN_ARRIVAL ? BPF_RB_FORCE_WAKEUP
								     : BPF_RB_NO_WAKEUP);
}

/* Begins to stand in for the thread, if it can. With a full ring, its next event tries again. */
__noinline int announce(uint32_t owner, uint64_t address)
{
	struct task_struct *task = (struct task_struct *)address;
	uint32_t tid = BPF_CORE_READ(task, pid);
	struct thread_entry *mark = entry_in(&marks, tid);
	struct thread_entry *capture = capture_entry(tid);
	struct scratch *scratch = scratch_of(owner);
	int32_t pid = local_id((uint64_t)BPF_CORE_READ(task, group_leader));

	if (!mark || !scratch || !pid || pid == own_pid)
		return 0;
	struct task_struct *parent = BPF_CORE_READ(MORE(task), real_parent);
	uint64_t *values = begin_event(scratch, tid, STAND_IN_ARRIVAL);

	values[0] = local_id(address);
	values[1] = pid;
	values[2] = local_id((uint64_t)BPF_CORE_READ(parent, group_leader));
	mark->listing = THREAD_UNLISTED;
	mark->state = send_event(scratch, MORE(task)->comm) ? STOOD_IN_FOR : UNANNOUNCED;
	if (capture)
		capture->listing = THREAD_LISTED;
	return mark->state == STOOD_IN_FOR;
}

/* NULL unless the running thread, which has or had this id, is being stood in for. */
static __always_inline struct scratch *standing_in(uint32_t owner, uint32_t tid)
{
	const struct thread_entry *mark = entry_in(&marks, tid);

	if (!mark || !mark->state ||
	    (mark->state == UNANNOUNCED && !announce(owner, bpf_get_current_task())))
		return 0;
	return scratch_of(owner);
}
