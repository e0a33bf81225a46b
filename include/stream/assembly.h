/*
 * Makes whole events for the threads whose source is tracefs. Its records lack a call's ABI and
 * memory, a signal's origin and an exit status. The BPF capture sends those just ahead, and they
 * wait here for their record.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "model/arch.h"
#include "wire/note.h"

/* Set out, and leave the rest zero. */
struct assembly {
	struct record_sink out;
	struct note_start start;
	uint64_t gap_until;
	struct map threads;
	struct assembled_thread *recent;
};

/* Where and when a record was written, and by which thread. */
struct moment {
	uint64_t time;
	int32_t kernel_tid;
	uint16_t cpu;
	uint8_t flags; /* for the event */
};

struct witness_gap {
	uint64_t last_record;	/* its birth, its last entry or exit, or its being found blocked */
	uint64_t recorded_from; /* its attach, or the end of the last loss */
};

static inline struct moment moment_of(const struct record *record)
{
	return (struct moment){record->time, record_thread(record), record->cpu, 0};
}

/* Learns of the start, of threads that are attached, and of losses. */
void assembly_see_note(struct assembly *assembly, const struct record *note);
/* Learns which threads have BPF as their source from an event of theirs. */
void assembly_see_bpf_event(struct assembly *assembly, const struct capture_record *event);
/* Whether tracefs is the thread's source. Other threads are on its list only for their probes. */
bool assembly_owns(struct assembly *assembly, int32_t kernel_tid);
/* Keeps a record of the BPF capture for the event that follows. False if it is of another kind. */
bool assembly_keep(struct assembly *assembly, const struct record *capture);
/* Tells of the ABI that the thread's next calls are in, where a record shows it. */
void assembly_set_compat(struct assembly *assembly, int32_t kernel_tid, bool compat);
/* Likewise for its next call alone, which may be a 32-bit one in any program. */
void assembly_set_call_compat(struct assembly *assembly, int32_t kernel_tid, bool compat);
/* The thread has begun the 64-bit call with this number, or with -1 one that has no row. */
void assembly_see_witness(struct assembly *assembly, int32_t kernel_tid, int32_t nr);
/* Whether a 64-bit program's next entry has had no such witness, and when one could have come. */
bool assembly_lacks_witness(struct assembly *assembly, int32_t kernel_tid, int32_t nr,
			    struct witness_gap *gap);
/* The thread has mapped memory, which had to lie in 32 bits or not. */
void assembly_see_mapping(struct assembly *assembly, int32_t kernel_tid, bool narrow);

/* Each of these gives out one event. */
void assemble_entry(struct assembly *assembly, struct moment at, int32_t nr, const uint64_t *args);
void assemble_exit(struct assembly *assembly, struct moment at, int32_t nr, int64_t result);
void assemble_birth(struct assembly *assembly, struct moment at, struct event_birth birth);
void assemble_rename(struct assembly *assembly, struct moment at, const char *name);
void assemble_exec(struct assembly *assembly, struct moment at, int32_t old_tid, const char *path);
void assemble_end(struct assembly *assembly, struct moment at);
void assemble_signal(struct assembly *assembly, struct moment at, int signal, int code,
		     int handling);
/* The moment is of the thread that it is sent to. It gives none where BPF has done so. */
void assemble_sending(struct assembly *assembly, struct moment at, int signal, int code,
		      int verdict);
void assemble_stop(struct assembly *assembly, struct moment at);

void assembly_free(struct assembly *assembly);
