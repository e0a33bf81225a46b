/* How the BPF program builds a record, and sends it to the ring of its CPU. */
#pragma once

#include "kernel.bpf.h"
#include "wire/event.h"

/* The smallest page that any kernel has. No copy crosses one, so each succeeds or fails whole. */
#define PAGE_MIN 4096
/* For a page, or for a description whose last name begins at the end of one. */
#define PIECE_ROOM (sizeof(struct capture_piece) + PAGE_MIN + 512)

/* These are set before loading. */
const volatile uint32_t ring_mask;
const volatile bool gives_calls; /* some threads may have the program as their source */

uint64_t lost_records[CAPTURE_RINGS_MAX];
/* Those of io_uring are counted apart, since each is a call and not only its pieces. */
uint64_t lost_uring_records[CAPTURE_RINGS_MAX];
/* So are those that only add to a record of tracefs. */
uint64_t lost_captures[CAPTURE_RINGS_MAX];
uint32_t uring_losses;

/* For each ring, the bytes after which a reader that sleeps is woken; a cache line each. */
struct ring_alarm alarms[CAPTURE_RINGS_MAX];

struct ring_map {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, PAGE_MIN);
};

/* systrail makes this and its rings; see source/bpf/large_maps.h. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, CAPTURE_RINGS_MAX);
	__type(key, uint32_t);
	__array(values, struct ring_map);
} rings SEC(".maps");

static __always_inline void count_loss(uint64_t *counts)
{
	uint64_t index = bpf_get_smp_processor_id() & ring_mask;

	barrier_var(index);
	__sync_fetch_and_add(&counts[index % CAPTURE_RINGS_MAX], 1);
}

static __always_inline void count_uring_loss(void)
{
	count_loss(lost_uring_records);
	__sync_fetch_and_add(&uring_losses, 1);
}

/*
 * The reader polls, as waking it costs the target an interrupt. From a long sleep, it is woken by
 * a change in a thread's life, or when a flood begins.
 */
static __always_inline uint64_t wakeup_for(uint64_t index, int32_t size, uint8_t kind)
{
	barrier_var(index);
	struct ring_alarm *alarm = &alarms[index % CAPTURE_RINGS_MAX];

	if (alarm->bytes_left <= 0)
		return BPF_RB_NO_WAKEUP;
	if (kind == EVENT_ARRIVAL || kind == EVENT_EXEC || kind == EVENT_END)
		alarm->bytes_left = 0;
	alarm->bytes_left -= size;
	return alarm->bytes_left > 0 ? BPF_RB_NO_WAKEUP : BPF_RB_FORCE_WAKEUP;
}

/* False if the ring is full. A record with no time gets that of now. */
static __always_inline bool send_record(struct capture_record *record, uint32_t size)
{
	uint32_t cpu = bpf_get_smp_processor_id();
	uint32_t index = cpu & ring_mask;
	void *ring = bpf_map_lookup_elem(&rings, &index);
	uint8_t kind = record->kind;

	if (!record->time)
		record->time = bpf_ktime_get_ns();
	record->size = (uint16_t)size;
	record->cpu = (uint16_t)cpu;
	if (!ring)
		return false;
	if (!bpf_ringbuf_output(ring, record, size,
				wakeup_for(cpu & ring_mask, (int32_t)size, kind)))
		return true;
	if ((kind | 1) == CAPTURED_COMPLETION) /* or a submission */
		count_uring_loss();
	else
		count_loss(kind >= EVENT_ENTRY && kind != EVENT_SENDING ? lost_records
									: lost_captures);
	if (kind == EVENT_CALL)
		count_loss(lost_records);
	return false;
}

/* The kernel never runs a program twice at once on one CPU, so each has its own state there. */
enum machine_owner {
	MACHINE_OF_ENTRY,
	MACHINE_OF_EXIT,
	MACHINE_OF_PROBES,
	MACHINE_OF_EVENTS,
	MACHINE_OF_WATCHES,
	MACHINE_OF_SIGNALS,
	MACHINE_OF_SAMPLES,
	MACHINE_OF_SUBMISSIONS,
	MACHINE_OF_COMPLETIONS,
	MACHINE_OF_EXECS,
	MACHINE_OF_EXECS_AGAIN,
	MACHINE_OWNERS,
};

/* The state of one run of steps. */
struct step_machine {
	uint64_t slots[SLOT_COUNT];
	uint32_t elements_left[STEP_LEVELS];
	uint32_t place;
	uint32_t scanned; /* pointers of the current vector */
	/* The operation of io_uring, and the registered files that its arguments stand for. */
	struct uring_entry operation;
	uint64_t runner; /* the task that has made it busy */
	struct fixed_file {
		struct file *file;
		int32_t fd;
	} fixed_files[2];
	/* The walk in progress, up the path of a file. */
	void *entry;
	void *mount;
	uint32_t names_size;
	int32_t fd;
	/* The walk in progress, up the frames of Python. */
	struct python_cursor python;
	struct python_frame python_frame;
	/* The copy in progress. */
	uint64_t copy_address;
	uint32_t copy_left;
	uint8_t copy_piece;
	bool copy_is_string;
	bool faulted;
	bool ring_was_full;
	bool busy;
	uint32_t used; /* bytes of pieces */
	struct capture_record record;
	uint8_t pieces[CAPTURE_RECORD_MAX - sizeof(struct capture_record)];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, MACHINE_OWNERS);
	__type(key, uint32_t);
	__type(value, struct step_machine);
} machines SEC(".maps");

static __always_inline struct step_machine *machine_of(uint32_t owner)
{
	return bpf_map_lookup_elem(&machines, &owner);
}

/* Sends the pieces so far. If the ring is full, the run ends. */
static __always_inline void send_pieces_of(struct step_machine *machine)
{
	uint64_t used = machine->used;

	if (machine->ring_was_full)
		return;
	if (used > sizeof(machine->pieces) ||
	    !send_record(&machine->record, used + sizeof(machine->record))) {
		machine->ring_was_full = true;
		machine->place = machine->copy_left = 0;
	}
	machine->used = 0;
	machine->record.flags |= CAPTURED_CONTINUES;
}

/* Like each function that is not static, this is verified once, which keeps loading quick. */
__noinline int send_pieces(uint32_t owner)
{
	struct step_machine *machine = machine_of(owner);

	if (machine)
		send_pieces_of(machine);
	return 0;
}

static __always_inline void begin_record(struct step_machine *machine, struct capture_record record)
{
	machine->record = record;
	machine->used = 0;
	machine->faulted = machine->ring_was_full = false;
}

/* Room of PIECE_ROOM bytes. */
static __always_inline struct capture_piece *begin_piece(struct step_machine *machine)
{
	uint64_t used = machine->used;

	if (used > sizeof(machine->pieces) - PIECE_ROOM)
		return 0;
	barrier_var(used);
	return (struct capture_piece *)(machine->pieces + used);
}

/* Counts size more bytes as used, and keeps PIECE_ROOM free. */
static __always_inline void use_room(struct step_machine *machine, uint32_t owner, uint32_t size)
{
	machine->used += size;
	if (machine->used <= sizeof(machine->pieces) - PIECE_ROOM)
		return;
	machine->record.flags |= CAPTURED_UNFINISHED;
	send_pieces(owner);
	machine->record.flags &= ~CAPTURED_UNFINISHED;
}

/* Returns the size with its padding, which must not keep the bytes of an earlier call. */
static __always_inline uint32_t pad(void *bytes, uint64_t size)
{
	barrier_var(size);
	if (size <= PIECE_ROOM - sizeof(struct capture_piece) - sizeof(uint64_t))
		*(uint64_t *)((char *)bytes + size) = 0;
	return (size + 7) & ~7U;
}

static __always_inline void end_piece(struct step_machine *machine, uint32_t owner,
				      struct capture_piece *piece, struct capture_piece head)
{
	*piece = head;
	use_room(machine, owner, sizeof(head) + pad(piece + 1, head.size));
}
