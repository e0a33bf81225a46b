/* Stands in for source/bpf in a build without it. */
#include "source/bpf/arrivals.h"
#include "source/bpf/bpf_capture.h"

#ifndef HAVE_BPF_CAPTURE
struct capture *bpf_capture_create(const struct bpf_capture_options *options, struct error *error)
{
	(void)options;
	error_set(error, "this systrail was built without it; it needs libbpf, clang and bpftool");
	return NULL;
}

bool bpf_capture_prove(bool *stacks, struct error *error)
{
	*stacks = false;
	return bpf_capture_create(NULL, error);
}

struct source *arrivals_create(const struct notes *notes, struct capture *capture)
{
	(void)notes;
	(void)capture;
	return NULL;
}

const struct arrivals_ops *arrivals_start(struct source *source, struct error *error)
{
	(void)source;
	bpf_capture_create(NULL, error);
	return NULL;
}
#endif
