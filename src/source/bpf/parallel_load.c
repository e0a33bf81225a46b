#include "source/bpf/parallel_load.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"

struct program_load {
	const struct bpf_program *program;
	struct bpf_prog_load_opts options;
	struct bpf_insn *instructions;
	size_t count;
	pthread_t thread;
	int fd; /* or a negative errno */
};

/* libbpf 1.1 corrupts its heap if a handler is removed and another added, so ours stays. */
static struct parallel_load *current;

static void *load_one(void *context)
{
	struct program_load *one = context;

	one->fd = bpf_prog_load(bpf_program__type(one->program), bpf_program__name(one->program),
				"GPL", one->instructions, one->count, &one->options);
	return NULL;
}

/* libbpf calls this when all addresses in the program are final. */
static int take_over(struct bpf_program *program, struct bpf_prog_load_opts *options, long cookie)
{
	(void)cookie;
	if (!current)
		return 0;
	struct bpf_insn empty[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K},
				   {.code = BPF_JMP | BPF_EXIT}};
	size_t count = bpf_program__insn_cnt(program);
	struct program_load *one = xcalloc(1, sizeof(*one));

	*one = (struct program_load){
		program, *options,
		xmemdup(bpf_program__insns(program), count * sizeof(struct bpf_insn)),
		.count = count};
	int code = pthread_create(&one->thread, NULL, load_one, one);

	if (code) {
		free(one->instructions);
		free(one);
		return -code;
	}
	ARRAY_PUSH(current->loads, current->count, one);
	options->func_info_cnt = options->line_info_cnt = 0;
	return bpf_program__set_insns(program, empty, COUNT_OF(empty));
}

void parallel_load_begin(struct parallel_load *load)
{
	static const struct libbpf_prog_handler_opts options = {sizeof(options),
								.prog_prepare_load_fn = take_over};
	static int handler;

	current = load;
	if (handler <= 0)
		handler = libbpf_register_prog_handler("raw_tp+", BPF_PROG_TYPE_RAW_TRACEPOINT, 0,
						       &options);
}

bool parallel_load_end(struct parallel_load *load)
{
	int code = 0;

	for (size_t i = 0; i < load->count; i++) {
		struct program_load *one = load->loads[i];

		pthread_join(one->thread, NULL);
		if (one->fd < 0)
			code = -one->fd;
		else if (dup3(one->fd, bpf_program__fd(one->program), O_CLOEXEC) < 0)
			code = errno;
		if (one->fd >= 0)
			close(one->fd);
		free(one->instructions);
		free(one);
	}
	free(load->loads);
	current = NULL;
	errno = code;
	return !code;
}
