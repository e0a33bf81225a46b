/* The BPF program in the kernel: loading it, and the memory that it shares with us. */
#pragma once

#include "model/selectors.h"
#include "source/bpf/compile.h"
#include "source/bpf/hooks.h"
#include "source/bpf/large_maps.h"
#include "source/source.h"

struct output_recipe;
struct program_skeleton;

struct bpf_program_handle {
	struct program_skeleton *skeleton;
	const struct bpf_object *object;
	struct hooks lives, calls, spares, uring;
	void *elf; /* that the object was read from */
	struct large_maps maps;
	struct ring_alarm *alarms;
	const uint64_t *lost_records; /* for each ring; the program adds to them */
	const uint64_t *lost_captures, *lost_uring_records;
	const struct holding *holdings; /* one for each CPU, or NULL */
	size_t holding_count;
	struct step_table *table;
	size_t step_room;
	int bell; /* becomes readable when the spares are needed; -1 once they are on, or without
		     any */
	int threads_fd;
	struct output_recipe *recipes; /* shared with the program */
	size_t recipe_count;
	int probe_fd, outputs_fd, event_fd, sample_fd,
		access_fd;	/* programs to attach later; negative if not loaded */
	int32_t own_kernel_tid; /* of the thread that loaded it */
};

/* Loads it with these steps and an empty table, and attaches it. Close it even on failure. */
bool program_open(struct bpf_program_handle *program, const struct compiled_steps *compiled,
		  const struct bpf_options *options, struct error *error);
void program_close(struct bpf_program_handle *program);
/* Attaches the spare programs, if the time has come. */
void program_add_spares(struct bpf_program_handle *program, bool has_skipped);
/* Copies in steps that end within step_room. Sets errno on failure. */
bool program_write_steps(struct bpf_program_handle *program, const struct compiled_steps *compiled);
enum thread_listing program_listing(const struct bpf_program_handle *program, int32_t kernel_tid);
/* Lists a thread, unless it is traced and is to stay so. *was gets its listing before. */
bool program_list_thread(const struct bpf_program_handle *program, int32_t kernel_tid,
			 enum thread_listing listing, enum thread_listing *was,
			 struct error *error);
/* Appends those that are THREAD_ARRIVING. */
void program_list_arriving(const struct bpf_program_handle *program,
			   struct source_threads *threads);
void program_want_name(struct bpf_program_handle *program, const struct name_selector *name);
void program_want_cgroup(struct bpf_program_handle *program, const struct cgroup_selector *cgroup);
/* Has each CPU send the entry that it has held since before this time. */
void program_release_calls(const struct bpf_program_handle *program, uint64_t before);
/* The CAPTURE_REGISTERS_MAX saved words of the thread whose folder in /proc this is. */
bool program_ask_registers(struct bpf_program_handle *program, int folder, uint64_t *registers);
/* What the program has counted of one call, on all CPUs together. */
struct call_totals program_totals(const struct bpf_program_handle *program, bool compat, int nr);
