#include "source/bpf/bpf_tracer.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/bpf/bpf_rings.h"
#include "source/bpf/uring_hooks.h"
#include "syscalls/roles.h"
#include "wire/outputs.h"

struct loaded_tracer {
	struct bpf_tracer tracer;
	struct bpf_options options;
	struct compiled_steps *compiled;
	struct bpf_program_handle program;
	struct capture *memory; /* or NULL, if it has steps */
	struct capture_ops ops;
};

static bool prepare(struct capture *capture, const struct syscall_set *calls,
		    struct syscall_set *copied, struct error *error)
{
	struct loaded_tracer *self = (struct loaded_tracer *)capture;
	struct capture *memory = self->memory;

	compiled_steps_select(self->compiled, memory ? &(struct syscall_set){0} : calls,
			      self->program.table);
	return !memory || !memory->ops->prepare ||
	       memory->ops->prepare(memory, calls, copied, error);
}

static bool complete(struct capture *capture, struct error *error)
{
	struct capture *memory = ((struct loaded_tracer *)capture)->memory;

	return !memory || !memory->ops->complete || memory->ops->complete(memory, error);
}

/* The new steps go into the other half of the map, as a CPU may be in the middle of the old. */
static bool restyle(struct capture *capture, bool describes, struct error *error)
{
	struct loaded_tracer *self = (struct loaded_tracer *)capture;
	size_t half = self->program.step_room / 2;

	self->options.describes |= describes;
	struct compiled_steps *compiled =
		compile_steps(&self->options, self->compiled->first ? 0 : half);
	bool ok =
		compiled->count - compiled->first <= half
			? program_write_steps(&self->program, compiled) ||
				  fail(error, "cannot change the BPF capture: %m")
			: fail(error, "the BPF capture has no room for that; start systrail again");

	compiled_steps_destroy(ok ? self->compiled : compiled);
	if (ok)
		self->compiled = compiled;
	return ok;
}

static bool keeps_path(const struct capture *capture, const char *path)
{
	const struct capture *memory = ((const struct loaded_tracer *)capture)->memory;

	return !memory || (memory->ops->keeps_path && memory->ops->keeps_path(memory, path));
}

static void choose_stacks(struct capture *capture, const struct stack_choice *choice)
{
	struct step_table *table = ((struct loaded_tracer *)capture)->program.table;

	table->hits_get_stacks = choice->hits;
	table->signals_get_stacks = choice->signals;
	table->stacks_need_failure = choice->only_failed;
	table->stacks_need_ns = choice->only_slower_ns;
	table->unknown_stack = choice->calls.unknown ? STACK_IF_SHOWN : STACK_UNWANTED;
	for (int compat = 0; compat < 2; compat++) {
		for (int nr = 0; nr < STEP_CALL_NUMBERS; nr++) {
			const struct syscall *syscall =
				syscall_by_number(compat ? host_arch.compat : host_arch.native, nr);
			bool wanted = syscall ? syscall_set_has(&choice->calls, syscall)
					      : choice->calls.unknown;
			bool replaced = syscall && syscall_is_exec(syscall);

			table->stacks[compat][nr] = !wanted    ? STACK_UNWANTED
						    : replaced ? STACK_AT_ENTRY
							       : STACK_IF_SHOWN;
		}
	}
}

static int follow_probe(struct capture *capture, int event_id)
{
	return hook_event(event_id, ((struct loaded_tracer *)capture)->program.probe_fd);
}

static void follow_hits(void *capture, int fd)
{
	ioctl(fd, PERF_EVENT_IOC_SET_BPF, ((struct loaded_tracer *)capture)->program.probe_fd);
}

static uint32_t learn_recipe(struct capture *capture, const struct output_recipe *recipe)
{
	struct bpf_program_handle *program = &((struct loaded_tracer *)capture)->program;
	uint32_t number = 1;

	while (number <= program->recipe_count &&
	       memcmp(&program->recipes[number], recipe, sizeof(*recipe)) != 0)
		number++;
	if (number == OUTPUT_RECIPES_MAX)
		return 0;
	if (number > program->recipe_count)
		program->recipes[++program->recipe_count] = *recipe;
	return number;
}

static int follow_outputs(struct capture *capture, int fd, int event_id, uint32_t hit)
{
	return hook_with_cookie(fd, event_id, ((struct loaded_tracer *)capture)->program.outputs_fd,
				hit);
}

static int follow_tracepoint(struct capture *capture, const char *name)
{
	int fd = bpf_raw_tracepoint_open(name, ((struct loaded_tracer *)capture)->program.event_fd);

	return fd < 0 ? -1 : fd;
}

static bool ask_registers(struct capture *capture, pid_t tid, uint64_t *registers)
{
	char *path = xasprintf("/proc/%d", tid);
	int folder = open(path, O_PATH | O_CLOEXEC);
	bool known =
		folder >= 0 && program_ask_registers(&((struct loaded_tracer *)capture)->program,
						     folder, registers);

	if (folder >= 0)
		close(folder);
	free(path);
	return known;
}

/* If the kernel refuses, perf's own samples come, without values. On Arm only those step on. */
static void follow_watchpoint(struct capture *capture, int fd)
{
	if (!abi_is_arm(host_arch.native))
		ioctl(fd, PERF_EVENT_IOC_SET_BPF,
		      ((struct loaded_tracer *)capture)->program.access_fd);
}

static void follow_samples(struct capture *capture, int fd)
{
	ioctl(fd, PERF_EVENT_IOC_SET_BPF, ((struct loaded_tracer *)capture)->program.sample_fd);
}

static struct bpf_program_handle *program_of(struct call_source *source)
{
	return &((struct loaded_tracer *)((char *)source - offsetof(struct bpf_tracer, calls)))
			->program;
}

static enum sifting_way way_of(const struct call_choice *choice, const struct syscall *syscall,
			       enum abi abi)
{
	if (!syscall)
		return choice->shown.unknown ? SIFT_SEND : SIFT_IGNORE;
	if (syscall_set_has(&choice->needed, syscall))
		return SIFT_SEND;
	return syscall_set_selects(&choice->shown, syscall, abi) ? SIFT_DECIDE : SIFT_IGNORE;
}

/* A call that can never pass is ignored. One whose sieve finds no room is just sent. */
static void add_sieve(struct sifting_table *table, size_t *count, struct sieve sieve, int compat,
		      int nr)
{
	size_t index = 1;

	if (!sieve.passes)
		table->ways[compat][nr] = SIFT_IGNORE;
	if (!sieve.passes || sieve.passes == (1U << (1U << sieve.count)) - 1)
		return;
	while (index < *count && memcmp(&table->sieves[index], &sieve, sizeof(sieve)) != 0)
		index++;
	if (index == SIEVES_MAX)
		return;
	table->sieves[index] = sieve;
	table->sieve_of[compat][nr] = (uint8_t)index;
	*count += index == *count;
}

static void choose_calls(struct call_source *source, const struct call_choice *choice)
{
	struct sifting_table *table = &program_of(source)->table->sifting;
	size_t sieves = 1;

	table->shows_failed = choice->failed;
	table->shows_successful = choice->successful;
	table->least_ns = choice->least_ns;
	table->overhead_ns = choice->overhead_ns;
	table->unknown_way = way_of(choice, NULL, host_arch.native);
	for (int compat = 0; compat < 2; compat++) {
		enum abi abi = compat ? host_arch.compat : host_arch.native;

		for (int nr = 0; nr < STEP_CALL_NUMBERS; nr++) {
			const struct syscall *syscall = syscall_by_number(abi, nr);

			table->ways[compat][nr] = way_of(choice, syscall, abi);
			if (choice->sieve && table->ways[compat][nr] == SIFT_DECIDE)
				add_sieve(table, &sieves,
					  choice->sieve(choice->context, syscall, abi), compat, nr);
		}
	}
}

static void run_calls(struct call_source *source, bool on)
{
	program_of(source)->table->sifting.is_on = on;
}

static bool takes(struct call_source *source, int32_t kernel_tid, bool is_selected)
{
	enum thread_listing listing = program_listing(program_of(source), kernel_tid);

	return listing < THREAD_CAPTURED ? is_selected : listing > THREAD_CAPTURED;
}

static void list_untold(struct call_source *source, struct source_threads *threads)
{
	program_list_arriving(program_of(source), threads);
}

static void want_name(struct call_source *source, const struct name_selector *name)
{
	program_want_name(program_of(source), name);
}

static void want_cgroup(struct call_source *source, const struct cgroup_selector *cgroup)
{
	program_want_cgroup(program_of(source), cgroup);
}

static bool follow_uring(struct capture *capture, bool on, struct error *error)
{
	struct loaded_tracer *self = (struct loaded_tracer *)capture;

	if (!on)
		hooks_remove(&self->program.uring);
	return !on || uring_hooks_attach(&self->program.uring, self->program.skeleton, error);
}

static void destroy(struct capture *capture)
{
	struct loaded_tracer *self = (struct loaded_tracer *)capture;

	if (self->memory)
		self->memory->ops->destroy(self->memory);
	program_close(&self->program);
	compiled_steps_destroy(self->compiled);
	free(self);
}

/* A kernel that refuses direct reads, or the programs for io_uring, can still have the rest. */
static bool open_program(struct loaded_tracer *self, struct bpf_options options,
			 struct error *error)
{
	while (!program_open(&self->program, self->compiled, &options, error)) {
		if (errno == EMFILE)
			return false;
		if (options.describes && !options.is_modest)
			options.is_modest = true;
		else if (options.uring)
			options.uring = false;
		else
			return false;
		program_close(&self->program);
	}
	return true;
}

struct bpf_tracer *bpf_tracer_create(const struct bpf_options *options, struct error *error)
{
	static const struct stack_ops stack_ops = {choose_stacks, follow_probe, follow_tracepoint,
						   follow_hits, ask_registers};
	static const struct output_ops output_ops = {learn_recipe, follow_outputs};
	static const struct call_source_ops call_ops = {choose_calls, run_calls, takes,
							list_untold,  want_name, want_cgroup};
	struct loaded_tracer *self = xcalloc(1, sizeof(*self));

	self->ops = (struct capture_ops){.prepare = prepare,
					 .complete = complete,
					 .keeps_path = keeps_path,
					 .follow_watchpoint = follow_watchpoint,
					 .follow_samples = follow_samples,
					 .restyle = options->has_steps ? restyle : NULL,
					 .follow_uring = follow_uring,
					 .destroy = destroy};
	self->tracer.capture =
		(struct capture){.ops = &self->ops,
				 .stacks = options->stacks ? &stack_ops : NULL,
				 .start_flags = START_BPF_CAPTURE | START_NO_KERNEL_COPIES,
				 .sees_kernel = options->has_steps,
				 .reads_late = true};
	self->tracer.calls.ops = &call_ops;
	self->options = *options;
	self->compiled = compile_steps(options, 0);
	if (open_program(self, *options, error))
		self->tracer.rings = bpf_rings_create(&self->program, options, error);
	if (self->tracer.rings) {
		self->tracer.capture.outputs = self->program.outputs_fd < 0 ? NULL : &output_ops;
		return &self->tracer;
	}
	destroy(&self->tracer.capture);
	return NULL;
}

void bpf_tracer_copy_by(struct bpf_tracer *tracer, struct capture *memory)
{
	((struct loaded_tracer *)tracer)->memory = memory;
	tracer->capture.start_flags = START_BPF_CAPTURE | memory->start_flags;
	tracer->capture.reads_late = memory->reads_late;
}

bool bpf_tracer_keeps_calls(void)
{
	return !hooks_can_be_preempted() || hooks_need_perf();
}
