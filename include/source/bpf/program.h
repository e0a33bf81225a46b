/* The BPF program in the kernel: loading it, and the memory that it shares with us. */
#pragma once

#include "source/bpf/compile.h"
#include "source/bpf/hooks.h"
#include "source/source.h"

struct program_skeleton;

struct bpf_program_handle {
	struct program_skeleton *skeleton;
	const struct bpf_object *object;
	struct hooks calls, uring;
	int ring_fds[CAPTURE_RINGS_MAX];
	size_t ring_count;
	const uint64_t *lost_records; /* for each ring; the program adds to them */
	const uint64_t *lost_uring_records;
	struct step_table *table;
	size_t step_room;
	int threads_fd;
	int probe_fd, event_fd, access_fd; /* programs to attach later; negative if not loaded */
	int32_t own_kernel_tid;		   /* of the thread that loaded it */
};

/* Loads it with these steps and an empty table, and attaches it. Close it even on failure. */
bool program_open(struct bpf_program_handle *program, const struct compiled_steps *compiled,
		  const struct bpf_capture_options *options, struct error *error);
void program_close(struct bpf_program_handle *program);
/* Copies in steps that end within step_room. Sets errno on failure. */
bool program_write_steps(struct bpf_program_handle *program, const struct compiled_steps *compiled);
/* Sets the listing of these threads in a map of struct thread_block. */
bool thread_map_write(int fd, const struct source_threads *threads, enum thread_listing listing,
		      struct error *error);
/* What reads_in_place of source/bpf/kernel.bpf.h may be set to. */
bool program_may_read_in_place(void);
/* Keeps libbpf's messages back, unless the environment asks for them. */
void program_silence_library(void);
/* Fails with the likely reason why libbpf could not do what. */
bool program_refused(struct error *error, const char *what);
/* The CAPTURE_REGISTERS_MAX saved words of the thread whose folder in /proc this is. */
bool program_ask_registers(struct bpf_program_handle *program, int folder, uint64_t *registers);
/* What the program has counted of one call, on all CPUs together. */
struct call_totals program_totals(const struct bpf_program_handle *program, bool compat, int nr);
