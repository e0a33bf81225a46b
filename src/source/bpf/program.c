#include "source/bpf/program.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/bpf/few_types.h"
#include "source/bpf/uring_hooks.h"
#include "wire/outputs.h"

#include "lean.skel.h"
#include "program.skel.h"
#include "source/bpf/direct_reads.h"
#include "source/bpf/locked_memory.h"
#include "source/bpf/parallel_load.h"
#include "syscalls/set.h"

/* A call whose start has been forgotten counts as slow. */
#define TIMED_THREADS 16384
/* For two sets of steps, the running one and the next, each twice the size of the first. */
#define RESTYLE_ROOM 4
/* The execs that may be under way on the machine at once, while names are wanted. */
#define BEGUN_EXECS 1024
#define LOG_VARIABLE "SYSTRAIL_BPF_LOG"

_Static_assert(sizeof(struct lean_skeleton__bss) == sizeof(struct program_skeleton__bss) &&
		       sizeof(struct lean_skeleton__rodata) ==
			       sizeof(struct program_skeleton__rodata),
	       "one skeleton serves both builds");

static uint32_t number_of(const char *name, bool compat)
{
	return (uint32_t)syscall_number(syscall_by_name(name),
					compat ? host_arch.compat : host_arch.native);
}

static void configure_selecting(struct program_skeleton *skeleton)
{
	skeleton->rodata->selects = true;
	bpf_map__set_max_entries(skeleton->maps.begun_execs, BEGUN_EXECS);
	for (int compat = 0; compat < 2; compat++) {
		skeleton->rodata->execve_numbers[compat] = number_of("execve", compat);
		skeleton->rodata->execveat_numbers[compat] = number_of("execveat", compat);
	}
}

static void configure(struct bpf_program_handle *program, const struct bpf_options *options)
{
	struct program_skeleton *skeleton = program->skeleton;
	struct program_skeleton__rodata *settings = skeleton->rodata;

	settings->ring_mask = program->maps.count - 1;
	settings->own_pid = getpid();
	settings->follows_children = options->follow;
	settings->reads_in_place = libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT,
							   BPF_FUNC_task_pt_regs, NULL) > 0;
	settings->through_perf = program->calls.through_perf = program->uring.through_perf =
		hooks_need_perf();
	settings->captures = !options->is_source;
	settings->gives_calls = options->is_source || options->selects;
	settings->has_twins = settings->gives_calls && hooks_can_be_preempted();
	settings->holds_calls = settings->gives_calls && !options->no_calls &&
				(settings->through_perf || !hooks_can_be_preempted());
	settings->counts_calls = options->counts;
	settings->copies_stacks = options->stacks;
	settings->takes_samples = options->samples;
	settings->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	settings->copies_callers = options->has_callers;
	settings->describes = options->describes || options->restyles;
	settings->tells_namespaces = options->style->namespaces;
	settings->watches = options->watches;
	for (int compat = 0; settings->holds_calls && settings->through_perf && compat < 2;
	     compat++)
		settings->bpf_numbers[compat] = number_of("bpf", compat);
	bpf_map__set_max_entries(skeleton->maps.bell, (uint32_t)getpagesize());
	if (options->everyone)
		settings->listing_of_all = options->is_source ? THREAD_SOURCED : THREAD_CAPTURED;
	if (options->selects)
		configure_selecting(skeleton);
	if (options->counts)
		bpf_map__set_max_entries(skeleton->maps.totals, 2 * STEP_CALL_NUMBERS);
	if (options->stacks)
		bpf_map__set_max_entries(skeleton->maps.call_starts, TIMED_THREADS);
	if (settings->holds_calls)
		bpf_map__set_max_entries(skeleton->maps.holdings,
					 (uint32_t)MAX(libbpf_num_possible_cpus(), 1));
}

/* Each program that is left out shortens the start. */
static void choose_programs(struct bpf_program_handle *program, const struct bpf_options *options)
{
	struct program_skeleton *skeleton = program->skeleton;
	const struct program_skeleton__rodata *settings = skeleton->rodata;
	bool outputs =
		options->outputs &&
		libbpf_probe_bpf_helper(BPF_PROG_TYPE_KPROBE, BPF_FUNC_get_attach_cookie, NULL) > 0;
	bool spares = settings->bpf_numbers[0];
	bool finds_areas = options->stacks && libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT,
								      BPF_FUNC_find_vma, NULL) > 0;
	const struct {
		struct bpf_program *program;
		bool is_wanted;
	} choices[] = {
		{skeleton->progs.systrail_enter, !options->no_calls},
		{skeleton->progs.systrail_exit, !options->no_calls},
		{skeleton->progs.systrail_spare_enter, spares},
		{skeleton->progs.systrail_spare_exit, spares},
		{skeleton->progs.systrail_switch, settings->holds_calls},
		{skeleton->progs.systrail_release, settings->holds_calls},
		{skeleton->progs.systrail_fork, options->tells_ids},
		{skeleton->progs.systrail_move, options->selects},
		{skeleton->progs.systrail_rename, settings->gives_calls},
		{skeleton->progs.systrail_rename_again, settings->has_twins},
		{skeleton->progs.systrail_birth_again, settings->has_twins},
		{skeleton->progs.systrail_exec_again, settings->has_twins},
		{skeleton->progs.systrail_end_again, settings->has_twins},
		{skeleton->progs.systrail_probe, options->stacks && options->has_instance},
		{skeleton->progs.systrail_outputs, outputs},
		{skeleton->progs.systrail_event, options->stacks && options->has_instance},
		{skeleton->progs.systrail_crash, finds_areas},
		{skeleton->progs.systrail_crash_by_tree, options->stacks && !finds_areas},
		{skeleton->progs.systrail_root, options->stacks || options->samples},
		{skeleton->progs.systrail_sample, options->samples},
		{skeleton->progs.systrail_ask, options->stacks},
		{skeleton->progs.systrail_access, options->watches},
	};

	for (size_t i = 0; i < COUNT_OF(choices); i++)
		bpf_program__set_autoload(choices[i].program, choices[i].is_wanted);
	skeleton->rodata->copies_outputs = outputs;
	bpf_map__set_autocreate(skeleton->maps.open_calls, outputs);
	hooks_claim(&program->calls, skeleton->progs.systrail_enter);
	hooks_claim(&program->calls, skeleton->progs.systrail_exit);
	hooks_claim(&program->spares, skeleton->progs.systrail_spare_enter);
	hooks_claim(&program->spares, skeleton->progs.systrail_spare_exit);
	uring_hooks_choose(&program->uring, skeleton, options->uring);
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

/* Fails with the likely reason why libbpf could not do what. */
static bool program_refused(struct error *error, const char *what)
{
	if (errno == EMFILE) {
		error_set(error, "cannot %s: %m; raise the limit with ulimit -n", what);
		errno = EMFILE;
		return false;
	}
	if (errno == EPERM)
		return fail(error, "the kernel does not allow it here (%m); it takes CAP_BPF and "
				   "CAP_PERFMON, no lockdown, and no seccomp filter on bpf()");
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		return fail(error, "the kernel does not describe its types; it needs "
				   "CONFIG_DEBUG_INFO_BTF, and /sys mounted");
	return fail(error, "cannot %s: %m; it needs Linux 5.10 with CONFIG_BPF_EVENTS", what);
}

static bool map_holdings(struct bpf_program_handle *program)
{
	const struct bpf_map *map = program->skeleton->maps.holdings;
	size_t count = bpf_map__max_entries(map);
	void *bytes = mmap(NULL, count * sizeof(struct holding), PROT_READ, MAP_SHARED,
			   bpf_map__fd(map), 0);

	if (bytes == MAP_FAILED)
		return false;
	program->holdings = bytes;
	program->holding_count = count;
	return true;
}

/* Programs on one tracepoint run in the order of their attaching. */
static bool attach(struct bpf_program_handle *program)
{
	struct program_skeleton *skeleton = program->skeleton;

	return hooks_add_unclaimed(&program->lives, skeleton->obj) &&
	       (!bpf_program__autoload(skeleton->progs.systrail_enter) ||
		hooks_add_calls(&program->calls, skeleton->progs.systrail_enter,
				skeleton->progs.systrail_exit));
}

void program_add_spares(struct bpf_program_handle *program, bool has_skipped)
{
	struct program_skeleton *skeleton = program->skeleton;

	if (program->bell < 0 ||
	    !(has_skipped || __atomic_load_n(&skeleton->bss->has_bpf_neighbour, __ATOMIC_RELAXED)))
		return;
	program->bell = -1;
	hooks_add_calls(&program->spares, skeleton->progs.systrail_spare_enter,
			skeleton->progs.systrail_spare_exit);
}

static bool open_object(struct bpf_program_handle *program, const struct few_types *types,
			const struct bpf_options *options)
{
	struct program_skeleton *skeleton = program->skeleton = xcalloc(1, sizeof(*skeleton));
	uint32_t word_type = 0;

	if (program_skeleton__create_skeleton(skeleton))
		return false;
	struct bpf_object_skeleton *parts = skeleton->skeleton;

	if (!options->selects && !options->stacks && !options->samples && !options->has_callers &&
	    !options->watches && !options->describes && !options->restyles &&
	    !options->style->namespaces)
		parts->data = (void *)lean_skeleton__elf_bytes(&parts->data_sz);
	parts->data = program->elf = xmemdup(parts->data, parts->data_sz);
	if (types->all && options->describes && !options->is_modest)
		word_type = direct_reads_enable(program->elf, parts->data_sz, types->all);
	if (bpf_object__open_skeleton(parts, &types->options))
		return false;
	skeleton->rodata->word_type = word_type;
	return true;
}

struct loading {
	struct bpf_program_handle *program;
	const struct bpf_options *options;
};

static bool load(void *context)
{
	struct bpf_program_handle *program = ((struct loading *)context)->program;
	const struct bpf_options *options = ((struct loading *)context)->options;
	struct parallel_load parallel = {0};
	struct few_types types;

	if (!large_maps_begin(&program->maps, options->ring_size))
		return false;
	if (!getenv(LOG_VARIABLE))
		parallel_load_begin(&parallel);
	few_types_begin(&types);
	bool ok = open_object(program, &types, options);
	struct program_skeleton *skeleton = program->skeleton;

	if (ok) {
		configure(program, options);
		choose_programs(program, options);
		bpf_map__set_max_entries(skeleton->maps.steps, (uint32_t)program->step_room);
	}
	ok = ok && !bpf_map__reuse_fd(skeleton->maps.rings, program->maps.rings_fd) &&
	     few_types_write(&types, skeleton->obj) &&
	     large_maps_wait_for_threads(&program->maps) &&
	     !bpf_map__reuse_fd(skeleton->maps.threads, program->maps.threads.fd) &&
	     !program_skeleton__load(skeleton);
	int code = errno;

	few_types_end(&types);
	bool has_programs = parallel_load_end(&parallel);

	errno = ok ? errno : code;
	return ok && has_programs && large_maps_wait(&program->maps);
}

bool program_open(struct bpf_program_handle *program, const struct compiled_steps *compiled,
		  const struct bpf_options *options, struct error *error)
{
	struct bpf_test_run_opts run = {.sz = sizeof(run)};

	if (!getenv(LOG_VARIABLE))
		libbpf_set_print(NULL);
	*program = (struct bpf_program_handle){.step_room = compiled->count *
							    (options->restyles ? RESTYLE_ROOM : 1)};
	if (!locked_memory_spare(load, &(struct loading){program, options}))
		return program_refused(error, "load the program");
	struct program_skeleton *skeleton = program->skeleton;

	if (!program_write_steps(program, compiled) ||
	    (skeleton->rodata->holds_calls && !map_holdings(program)))
		return program_refused(error, "map the program's memory");
	if (bpf_prog_test_run_opts(bpf_program__fd(skeleton->progs.systrail_self), &run))
		return program_refused(error, "run the program");
	program->own_kernel_tid = (int32_t)run.retval;
	program->bell = skeleton->rodata->bpf_numbers[0] ? bpf_map__fd(skeleton->maps.bell) : -1;
	program->alarms = skeleton->bss->alarms;
	program->threads_fd = bpf_map__fd(skeleton->maps.threads);
	program->lost_records = skeleton->bss->lost_records;
	program->lost_captures = skeleton->bss->lost_captures;
	program->lost_uring_records = skeleton->bss->lost_uring_records;
	program->table = &skeleton->bss->table;
	program->probe_fd = bpf_program__fd(skeleton->progs.systrail_probe);
	program->outputs_fd = bpf_program__fd(skeleton->progs.systrail_outputs);
	program->recipes = skeleton->bss->recipes;
	program->event_fd = bpf_program__fd(skeleton->progs.systrail_event);
	program->sample_fd = bpf_program__fd(skeleton->progs.systrail_sample);
	program->access_fd = bpf_program__fd(skeleton->progs.systrail_access);
	program->object = skeleton->obj;
	return attach(program) || program_refused(error, "attach the program");
}

void program_close(struct bpf_program_handle *program)
{
	struct hooks *const busy[] = {&program->spares, &program->calls, &program->uring};

	if (program->holdings)
		munmap((void *)program->holdings, program->holding_count * sizeof(struct holding));
	program->holdings = NULL;
	hooks_abandon(busy, COUNT_OF(busy), &program->lives);
	program_skeleton__destroy(program->skeleton);
	program->skeleton = NULL;
	large_maps_close(&program->maps);
	free(program->elf);
	program->elf = NULL;
}

/* Only the page that is needed is mapped: all of a mapping would count as our memory. */
static struct thread_entry *map_entry(const struct bpf_program_handle *program, int32_t kernel_tid)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t offset = (size_t)kernel_tid / THREADS_PER_BLOCK * sizeof(struct thread_block) +
			place_in_block((uint32_t)kernel_tid) * sizeof(struct thread_entry);
	uint8_t *bytes = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, program->threads_fd,
			      (off_t)(offset - offset % page));

	return bytes == MAP_FAILED ? NULL : (struct thread_entry *)(bytes + offset % page);
}

static void unmap_entry(struct thread_entry *thread)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);

	munmap((uint8_t *)thread - (uintptr_t)thread % page, page);
}

enum thread_listing program_listing(const struct bpf_program_handle *program, int32_t kernel_tid)
{
	struct thread_entry *thread = map_entry(program, kernel_tid);
	enum thread_listing listing = thread ? thread->listing : THREAD_UNLISTED;

	if (thread)
		unmap_entry(thread);
	return listing;
}

bool program_list_thread(const struct bpf_program_handle *program, int32_t kernel_tid,
			 enum thread_listing listing, enum thread_listing *was, struct error *error)
{
	/* 0 is what a thread that has gone translates to. */
	if (kernel_tid <= 0)
		return true;
	struct thread_entry *thread = map_entry(program, kernel_tid);

	if (!thread)
		return fail(error, "cannot tell the BPF program of thread %d: %m", kernel_tid);
	*was = thread->listing;
	if (*was < THREAD_CAPTURED || listing < THREAD_CAPTURED)
		thread->listing = listing;
	unmap_entry(thread);
	return true;
}

/* A call on the map could lose its CPU, and have the kernel skip our own programs there. */
void program_list_arriving(const struct bpf_program_handle *program, struct source_threads *threads)
{
	size_t size = THREAD_IDS * sizeof(struct thread_entry);
	struct thread_block *blocks =
		mmap(NULL, size, PROT_READ, MAP_SHARED, program->threads_fd, 0);

	if (blocks == MAP_FAILED)
		return;
	for (uint32_t first = 0; first < THREAD_IDS; first += THREADS_PER_BLOCK) {
		const struct thread_block *block = &blocks[first / THREADS_PER_BLOCK];

		if (!memchr(block, THREAD_ARRIVING, sizeof(*block)))
			continue;
		for (uint32_t tid = first; tid < first + THREADS_PER_BLOCK; tid++)
			if (block->threads[place_in_block(tid)].listing == THREAD_ARRIVING)
				source_threads_add_id(threads, (int32_t)tid);
	}
	munmap(blocks, size);
}

void program_want_name(struct bpf_program_handle *program, const struct name_selector *name)
{
	struct program_skeleton__bss *shared = program->skeleton->bss;

	shared->names[shared->name_count] = *name;
	__atomic_add_fetch(&shared->name_count, 1, __ATOMIC_RELEASE);
}

void program_want_cgroup(struct bpf_program_handle *program, const struct cgroup_selector *cgroup)
{
	struct program_skeleton__bss *shared = program->skeleton->bss;

	shared->cgroups[shared->cgroup_count] = *cgroup;
	__atomic_add_fetch(&shared->cgroup_count, 1, __ATOMIC_RELEASE);
}

/* The kernel interrupts that CPU to run it. */
void program_release_calls(const struct bpf_program_handle *program, uint64_t before)
{
	for (uint32_t cpu = 0; cpu < program->holding_count; cpu++) {
		const struct holding *holding = &program->holdings[cpu];
		struct bpf_test_run_opts run = {
			.sz = sizeof(run), .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu};

		if (__atomic_load_n(&holding->kernel_tid, __ATOMIC_RELAXED) &&
		    __atomic_load_n(&holding->start, __ATOMIC_RELAXED) < before)
			bpf_prog_test_run_opts(
				bpf_program__fd(program->skeleton->progs.systrail_release), &run);
	}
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
