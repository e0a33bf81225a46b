#include "source/bpf/bpf_capture.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "source/bpf/bpf_source.h"

struct bpf_capture {
	struct capture capture;
	struct compiled_steps *compiled;
	struct bpf_program_handle program;
};

static bool prepare(struct capture *capture, const struct syscall_set *calls,
		    struct syscall_set *copied, struct error *error)
{
	struct bpf_capture *self = (struct bpf_capture *)capture;

	(void)copied;
	(void)error;
	compiled_steps_select(self->compiled, calls, self->program.table);
	return true;
}

static bool keeps_path(const struct capture *capture, const char *path)
{
	(void)capture;
	(void)path;
	return true;
}

static void destroy(struct capture *capture)
{
	struct bpf_capture *self = (struct bpf_capture *)capture;

	program_close(&self->program);
	compiled_steps_destroy(self->compiled);
	free(self);
}

struct capture *bpf_capture_create(const struct bpf_capture_options *options, struct error *error)
{
	static const struct capture_ops ops = {
		.prepare = prepare, .keeps_path = keeps_path, .destroy = destroy};
	struct bpf_capture *self = xcalloc(1, sizeof(*self));

	self->capture = (struct capture){.ops = &ops,
					 .start_flags = START_BPF_CAPTURE | START_NO_KERNEL_COPIES,
					 .reads_late = true};
	self->compiled = compile_steps(options);
	if (program_open(&self->program, self->compiled, options, error))
		self->capture.source = bpf_source_create(&self->program, options->notes, error);
	if (self->capture.source)
		return &self->capture;
	destroy(&self->capture);
	return NULL;
}
