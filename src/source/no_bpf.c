/* Stands in for source/bpf in a build without it. */
#include "source/bpf/bpf_tracer.h"

#ifndef HAVE_BPF_CAPTURE

struct bpf_tracer *bpf_tracer_create(const struct bpf_options *options, struct error *error)
{
	(void)options;
	error_set(error, "this systrail was built without it; it needs libbpf, clang and bpftool");
	return NULL;
}

void bpf_tracer_copy_by(struct bpf_tracer *tracer, struct capture *memory)
{
	(void)tracer;
	(void)memory;
}

bool bpf_tracer_keeps_calls(void)
{
	return false;
}

bool bpf_tracer_prove(bool *stacks, struct error *error)
{
	*stacks = false;
	return bpf_tracer_create(NULL, error);
}

#endif
