#include "source/bpf/program.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/bpf/few_types.h"
#include "source/bpf/uring_hooks.h"

#include "program.skel.h"

#define RING_PREFIX "ring"
/* A call whose start has been forgotten counts as slow. */
#define TIMED_THREADS 16384
/* For two sets of steps, the running one and the next, each twice the size of the first. */
#define RESTYLE_ROOM 4
#define RING_SIZE_MIN ((uint64_t)4 * CAPTURE_RECORD_MAX)
#define RING_SIZE_MAX (UINT64_C(1) << 30)

static uint64_t round_up_to_power(uint64_t value)
{
	uint64_t power = 1;

	while (power < value)
		power *= 2;
	return power;
}

/* The number in a ring's name, or -1 for another map. */
static int ring_number(const struct bpf_map *map)
{
	if (bpf_map__type(map) != BPF_MAP_TYPE_RINGBUF)
		return -1;
	return (int)strtol(bpf_map__name(map) + strlen(RING_PREFIX), NULL, 8);
}

/* A CPU beyond the count, such as one that comes online later, shares a ring. */
static void size_rings(struct bpf_program_handle *program, uint64_t size_for_each_cpu)
{
	uint64_t cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	uint64_t count = MIN(round_up_to_power(cpus), CAPTURE_RINGS_MAX);
	uint64_t size = round_up_to_power(size_for_each_cpu * howmany(cpus, count));
	struct bpf_map *map;

	program->ring_count = count;
	program->skeleton->rodata->ring_mask = (uint32_t)count - 1;
	size = MIN(MAX(size, RING_SIZE_MIN), RING_SIZE_MAX);
	bpf_object__for_each_map(map, program->skeleton->obj)
	{
		if (ring_number(map) >= (int)count)
			bpf_map__set_autocreate(map, false);
		else if (ring_number(map) >= 0)
			bpf_map__set_max_entries(map, (uint32_t)size);
	}
}

/* Each program that is left out shortens the start. */
static void choose_programs(struct bpf_program_handle *program,
			    const struct bpf_capture_options *options)
{
	struct program_skeleton *skeleton = program->skeleton;

	skeleton->rodata->copies_stacks = options->stacks;
	skeleton->rodata->sifts = options->sifts;
	skeleton->rodata->counts_calls = options->counts;
	bpf_program__set_autoload(skeleton->progs.systrail_switch, options->sifts);
	if (options->counts)
		bpf_map__set_max_entries(skeleton->maps.totals, 2 * STEP_CALL_NUMBERS);
	skeleton->rodata->watches = options->watches;
	bpf_program__set_autoload(skeleton->progs.systrail_enter, !options->no_calls);
	bpf_program__set_autoload(skeleton->progs.systrail_exit, !options->no_calls);
	bpf_program__set_autoload(skeleton->progs.systrail_probe, options->stacks);
	bpf_program__set_autoload(skeleton->progs.systrail_event, options->stacks);
	bpf_program__set_autoload(skeleton->progs.systrail_ask, options->stacks);
	bpf_program__set_autoload(skeleton->progs.systrail_access, options->watches);
	hooks_claim(&program->calls, skeleton->progs.systrail_enter);
	hooks_claim(&program->calls, skeleton->progs.systrail_exit);
	uring_hooks_choose(&program->uring, skeleton, options->uring);
	if (options->stacks)
		bpf_map__set_max_entries(skeleton->maps.call_starts, TIMED_THREADS);
}

bool program_write_steps(struct bpf_program_handle *program, const struct compiled_steps *compiled)
{
	size_t size = compiled->count * sizeof(struct step);
	struct step *steps = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
				  bpf_map__fd(program->skeleton->maps.steps), 0);

	if (steps == MAP_FAILED)
		return false;
	memcpy(steps + compiled->first, compiled->steps + compiled->first,
	       size - compiled->first * sizeof(*steps));
	munmap(steps, size);
	return true;
}

bool program_refused(struct error *error, const char *what)
{
	if (errno == EPERM)
		return fail(error, "the kernel does not allow it here (%m); it takes CAP_BPF and "
				   "CAP_PERFMON, no lockdown, and no seccomp filter on bpf()");
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		return fail(error, "the kernel does not describe its types; it needs "
				   "CONFIG_DEBUG_INFO_BTF, and /sys mounted");
	return fail(error, "cannot %s: %m; it needs Linux 5.10 with CONFIG_BPF_EVENTS", what);
}

void program_silence_library(void)
{
	if (!getenv("SYSTRAIL_BPF_LOG"))
		libbpf_set_print(NULL);
}

bool program_may_read_in_place(void)
{
	return libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT, BPF_FUNC_task_pt_regs, NULL) >
	       0;
}

bool program_open(struct bpf_program_handle *program, const struct compiled_steps *compiled,
		  const struct bpf_capture_options *options, struct error *error)
{
	struct bpf_test_run_opts run = {.sz = sizeof(run)};
	struct few_types types;
	struct bpf_map *map;

	program_silence_library();
	few_types_begin(&types);
	struct program_skeleton *skeleton = program_skeleton__open_opts(&types.options);

	*program = (struct bpf_program_handle){.skeleton = skeleton};
	if (!skeleton)
		return few_types_load(&types, NULL) || program_refused(error, "read the program");
	skeleton->rodata->follows_children = options->follow;
	skeleton->rodata->traces_everyone = options->everyone;
	skeleton->rodata->reads_in_place = program_may_read_in_place();
	skeleton->rodata->through_perf = program->calls.through_perf = program->uring.through_perf =
		hooks_need_perf();
	choose_programs(program, options);
	size_rings(program, options->ring_size);
	program->step_room = compiled->count * (options->restyles ? RESTYLE_ROOM : 1);
	bpf_map__set_max_entries(skeleton->maps.steps, (uint32_t)program->step_room);
	if (!few_types_load(&types, skeleton->skeleton) || !program_write_steps(program, compiled))
		return program_refused(error, "load the program");
	if (bpf_prog_test_run_opts(bpf_program__fd(skeleton->progs.systrail_self), &run))
		return program_refused(error, "run the program");
	program->own_kernel_tid = (int32_t)run.retval;
	bpf_object__for_each_map(map, skeleton->obj)
	{
		if (ring_number(map) >= 0 && bpf_map__autocreate(map))
			program->ring_fds[ring_number(map)] = bpf_map__fd(map);
	}
	program->threads_fd = bpf_map__fd(skeleton->maps.threads);
	program->lost_records = skeleton->bss->lost_records;
	program->lost_uring_records = skeleton->bss->lost_uring_records;
	program->table = &skeleton->bss->table;
	program->probe_fd = bpf_program__fd(skeleton->progs.systrail_probe);
	program->event_fd = bpf_program__fd(skeleton->progs.systrail_event);
	program->access_fd = bpf_program__fd(skeleton->progs.systrail_access);
	program->object = skeleton->obj;
	return (!program_skeleton__attach(skeleton) &&
		(options->no_calls ||
		 hooks_add_calls(&program->calls, skeleton->progs.systrail_enter,
				 skeleton->progs.systrail_exit))) ||
	       program_refused(error, "attach the program");
}

void program_close(struct bpf_program_handle *program)
{
	hooks_abandon(&program->uring);
	hooks_abandon(&program->calls);
	program_skeleton__destroy(program->skeleton);
	program->skeleton = NULL;
}

/* Only the page that is needed is mapped: all of a mapping would count as our memory. */
static bool list_thread(int fd, int32_t kernel_tid, enum thread_listing listing)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t offset = (size_t)kernel_tid * sizeof(struct thread_entry);
	uint8_t *bytes = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      (off_t)(offset - offset % page));

	if (bytes == MAP_FAILED)
		return false;
	bytes[offset % page + offsetof(struct thread_entry, listing)] = listing;
	munmap(bytes, page);
	return true;
}

bool thread_map_write(int fd, const struct source_threads *threads, enum thread_listing listing,
		      struct error *error)
{
	/* 0 is what a thread that has gone translates to. */
	for (size_t i = 0; i < threads->count; i++)
		if (threads->items[i].kernel_tid > 0 &&
		    !list_thread(fd, threads->items[i].kernel_tid, listing))
			return fail(error, "cannot tell the BPF capture of thread %d: %m",
				    threads->items[i].kernel_tid);
	return true;
}

bool program_ask_registers(struct bpf_program_handle *program, int folder, uint64_t *registers)
{
	uint64_t argument = (uint64_t)folder;
	struct bpf_test_run_opts run = {
		.sz = sizeof(run), .ctx_in = &argument, .ctx_size_in = sizeof(argument)};

	if (bpf_prog_test_run_opts(bpf_program__fd(program->skeleton->progs.systrail_ask), &run) ||
	    !run.retval)
		return false;
	memcpy(registers, program->skeleton->bss->asked_registers,
	       sizeof(program->skeleton->bss->asked_registers));
	return true;
}

struct call_totals program_totals(const struct bpf_program_handle *program, bool compat, int nr)
{
	uint32_t index = (uint32_t)(compat * STEP_CALL_NUMBERS + nr);
	size_t cpus = (size_t)MAX(libbpf_num_possible_cpus(), 1);
	struct call_totals *each = xcalloc(cpus, sizeof(*each));
	struct call_totals all = {.min_ns = UINT64_MAX};

	bpf_map_lookup_elem(bpf_map__fd(program->skeleton->maps.totals), &index, each);
	for (const struct call_totals *one = each; one < each + cpus; one++) {
		all.calls += one->calls;
		all.errors += one->errors;
		all.total_ns += one->total_ns;
		all.min_ns = one->calls ? MIN(all.min_ns, one->min_ns) : all.min_ns;
		all.max_ns = MAX(all.max_ns, one->max_ns);
	}
	free(each);
	return all;
}
