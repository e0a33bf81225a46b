/* The BPF program. This file has its parts that serve probes, samples and watchpoints. */
#include "calls.bpf.h"
#include "crashes.bpf.h"
#include "outputs.bpf.h"
#include "signals.bpf.h"
#include "uring.bpf.h"

/* PERF_SAMPLE_TIME of linux/perf_event.h. */
#define SAMPLE_HAS_TIME 4

/* The kernel offers the helpers that read memory only to programs that say this. */
char program_license[] SEC("license") = "GPL";

/* Attached to nothing: systrail runs it once, in its own thread. It returns that thread's id. */
SEC("raw_tp")
int systrail_self(void *context)
{
	(void)context;
	remember_viewpoint();
	own_kernel_pid = bpf_get_current_pid_tgid() >> 32;
	return (int32_t)bpf_get_current_pid_tgid();
}

/* Other users of the same probe would miss the hit if this returned 0. */
SEC("kprobe")
int systrail_probe(void *context)
{
	(void)context;
	if (table.hits_get_stacks)
		end_snapshot(begin_snapshot(MACHINE_OF_PROBES, CAPTURED_HIT), MACHINE_OF_PROBES);
	return 1;
}

SEC("kprobe")
int systrail_outputs(void *context)
{
	uint64_t hit = bpf_get_attach_cookie(context);
	const struct output_recipe *recipe = &recipes[hit % OUTPUT_RECIPES_MAX];
	struct kept_entry now = {0};
	struct open_call call = read_hit(context, hit, recipe, &now);

	if (!(hit & OUTPUT_AT_RETURN)) {
		if (traced(own_tid()))
			bpf_map_update_elem(&open_calls, &call, &now, BPF_ANY);
		return 1;
	}
	const struct kept_entry *entry = bpf_map_lookup_elem(&open_calls, &call);
	struct step_machine *machine =
		entry ? begin_snapshot(MACHINE_OF_PROBES, CAPTURED_OUTPUTS) : 0;

	if (machine) {
		machine->record.value = (int32_t)call.recipe;
		follow_recipe(recipe, entry, &now);
		send_pieces(MACHINE_OF_PROBES);
		machine->busy = false;
	}
	bpf_map_delete_elem(&open_calls, &call);
	return 1;
}

SEC("raw_tp")
int systrail_event(void *context)
{
	(void)context;
	if (table.hits_get_stacks)
		end_snapshot(begin_snapshot(MACHINE_OF_EVENTS, CAPTURED_HIT), MACHINE_OF_EVENTS);
	return 0;
}

struct perf_sample_data {
	uint64_t sample_flags, time;
} RELOCATED;

struct bpf_perf_event_data_kern {
	struct perf_sample_data *data;
} RELOCATED;

/* Since Linux 6.3 a sample has its time before the program runs. Before that this is 0. */
static __always_inline uint64_t time_of_sample(void *context)
{
	struct bpf_perf_event_data_kern *event;

	/* The copy makes a plain number of the pointer, which the verifier wants for an offset. */
	bpf_probe_read_kernel(&event, sizeof(void *), &context);
	struct perf_sample_data *sample = BPF_CORE_READ(event, data);

	return bpf_core_field_exists(sample->sample_flags) &&
			       BPF_CORE_READ(sample, sample_flags) & SAMPLE_HAS_TIME
		       ? BPF_CORE_READ(sample, time)
		       : 0;
}

/* Adds what perf's own sample lacks. That one follows only if this returns 1. */
SEC("perf_event")
int systrail_sample(void *context)
{
	struct task_struct *task = running_task();
	struct step_machine *machine = begin_snapshot(MACHINE_OF_SAMPLES, CAPTURED_BESIDE_SAMPLE);

	if (!machine)
		return 1;
	machine->record.time = time_of_sample(context);
	if (reads_in_place)
		learn_registers_offset(task, (void *)bpf_task_pt_regs(task));
	if (registers_offset) {
		uint64_t sp = user_sp(task);

		add_goroutine(MACHINE_OF_SAMPLES, sp);
		add_alternate_stack(MACHINE_OF_SAMPLES, task, sp);
	}
	add_python(MACHINE_OF_SAMPLES, PYTHON_SAMPLE_BUDGET);
	if (machine->used || machine->record.flags & CAPTURED_CONTINUES)
		send_pieces(MACHINE_OF_SAMPLES);
	machine->busy = false;
	return 1;
}

struct bpf_perf_event_data {
	uint64_t addr;
} RELOCATED;

/*
 * Takes the place of perf's own sample. x86 traps just after the access, so if no other thread
 * shares the memory, it still holds what the access left.
 */
SEC("perf_event")
int systrail_access(struct bpf_perf_event_data *context)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct step_machine *machine = begin_snapshot(MACHINE_OF_WATCHES, CAPTURED_ACCESS);
	struct capture_piece *piece = machine ? begin_piece(machine) : 0;
	uint64_t address = context->addr;

	if (piece) {
		bool known = on_x86() && BPF_CORE_READ(task, mm, mm_users.counter) == 1 &&
			     !bpf_probe_read_user(piece + 1, sizeof(uint64_t),
						  user_pointer(address & ~UINT64_C(7)));

		end_piece(machine, MACHINE_OF_WATCHES, piece,
			  (struct capture_piece){address, known ? sizeof(uint64_t) : 0,
						 CAPTURED_WATCHED});
	}
	end_snapshot(machine, MACHINE_OF_WATCHES);
	return 0;
}

uint64_t asked_registers[CAPTURE_REGISTERS_MAX];

/* Attached to nothing: systrail runs it with a descriptor of a blocked thread's folder in /proc. */
SEC("raw_tp")
int systrail_ask(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = task_of_folder((int32_t)context->args[0]);

	return task && registers_offset &&
	       !bpf_probe_read_kernel(asked_registers, registers_size(), user_registers(task));
}
