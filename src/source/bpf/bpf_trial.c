/* Tries the BPF capture on calls of our own. */
#include <bpf/libbpf.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "source/bpf/bpf_tracer.h"
#include "source/bpf/program.h"

#define MISSING_PATH "/proc/self/a trial of the capture"
#define ALIGNMENT 128
#define STACK_MARK "no call points at this"

static int keep_record(void *context, void *data, size_t size)
{
	text_add(context, data, size);
	return 0;
}

static void read_rings(const struct bpf_program_handle *program, struct text *seen)
{
	for (size_t i = 0; i < program->maps.count; i++) {
		struct ring_buffer *ring =
			ring_buffer__new(program->maps.rings[i].fd, keep_record, seen, NULL);

		if (ring)
			ring_buffer__consume(ring);
		ring_buffer__free(ring);
	}
}

static bool try_calls(struct bpf_program_handle *program, const struct compiled_steps *compiled,
		      bool *stacks, struct error *error)
{
	enum thread_listing was;
	struct syscall_set calls = {0};
	struct text seen = {0};
	/* What crosses into another page would come in two pieces. */
	_Alignas(ALIGNMENT) struct utsname system;
	_Alignas(ALIGNMENT) char path[] = MISSING_PATH;
	_Alignas(ALIGNMENT) volatile char on_stack[] = STACK_MARK;

	syscall_set_add(&calls, syscall_by_name("chdir"));
	syscall_set_add(&calls, syscall_by_name("uname"));
	compiled_steps_select(compiled, &calls, program->table);
	program->table->stacks[false][SYS_chdir] = STACK_AT_ENTRY;
	if (!program_list_thread(program, program->own_kernel_tid, THREAD_CAPTURED, &was, error))
		return false;
	syscall(SYS_chdir, path);
	uname(&system);
	read_rings(program, &seen);
	bool found = seen.len && memmem(seen.data, seen.len, path, sizeof(path)) &&
		     memmem(seen.data, seen.len, system.sysname, sizeof(system.sysname));

	*stacks =
		found && on_stack[0] && memmem(seen.data, seen.len, STACK_MARK, sizeof(STACK_MARK));
	text_free(&seen);
	return found || fail(error, "it loads, but the kernel does not let it read memory");
}

bool bpf_tracer_prove(bool *stacks, struct error *error)
{
	struct bpf_program_handle program;
	struct style style;
	struct bpf_options options = {.style = &style, .stacks = true};

	*stacks = false;
	style_init(&style);
	struct compiled_steps *compiled = compile_steps(&options, 0);
	bool works = program_open(&program, compiled, &options, error) &&
		     try_calls(&program, compiled, stacks, error);

	program_close(&program);
	compiled_steps_destroy(compiled);
	return works;
}
