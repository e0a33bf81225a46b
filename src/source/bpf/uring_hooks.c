#include "source/bpf/uring_hooks.h"

#include "wire/outputs.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "base/alloc.h"
#include "model/selectors.h"
#include "source/bpf/steps.h"

#include "program.skel.h"

void uring_hooks_choose(const struct hooks *hooks, struct program_skeleton *skeleton, bool wanted)
{
	/* The first is on no tracepoint, but a program can jump only to one of its own type. */
	struct bpf_program *programs[] = {
		skeleton->progs.systrail_uring, skeleton->progs.systrail_submit,
		skeleton->progs.systrail_refuse, skeleton->progs.systrail_complete,
		skeleton->progs.systrail_overflow};

	bpf_program__set_autoload(skeleton->progs.systrail_knows_uring, wanted);
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		bpf_program__set_autoload(programs[i], wanted);
		hooks_claim(hooks, programs[i]);
	}
	if (!wanted)
		bpf_map__set_max_entries(skeleton->maps.uring_requests, 1);
}

static bool hook(struct hooks *hooks, const char *tracepoint, struct bpf_program *program)
{
	return hooks_add(hooks, "io_uring", tracepoint, program);
}

/* Submissions come last, so that none is seen whose completion could be missed. */
static bool hook_all(struct hooks *hooks, struct program_skeleton *skeleton)
{
	int describer = bpf_program__fd(skeleton->progs.systrail_uring);

	return !bpf_map_update_elem(bpf_map__fd(skeleton->maps.uring_describer), &(uint32_t){0},
				    &describer, BPF_ANY) &&
	       hook(hooks, "io_uring_complete", skeleton->progs.systrail_complete) &&
	       (hook(hooks, "io_uring_cqe_overflow", skeleton->progs.systrail_overflow) ||
		errno == ENOENT) &&
	       (hook(hooks, "io_uring_req_failed", skeleton->progs.systrail_refuse) ||
		errno == ENOENT) &&
	       (hook(hooks, "io_uring_submit_req", skeleton->progs.systrail_submit) ||
		hook(hooks, "io_uring_submit_sqe", skeleton->progs.systrail_submit));
}

bool uring_hooks_attach(struct hooks *hooks, struct program_skeleton *skeleton, struct error *error)
{
	struct bpf_test_run_opts run = {.sz = sizeof(run)};

	if (hooks->count)
		return true;
	if (!bpf_program__autoload(skeleton->progs.systrail_uring))
		return fail(error, "this kernel refuses the BPF programs for io_uring");
	if (bpf_prog_test_run_opts(bpf_program__fd(skeleton->progs.systrail_knows_uring), &run) ||
	    !run.retval)
		return fail(error, "this kernel has no io_uring, or one older than that of Linux "
				   "5.15 and 5.10.162");
	/* What was submitted before a pause must not be paired with what completes after it. */
	__atomic_fetch_add(&skeleton->bss->uring_losses, 1, __ATOMIC_RELAXED);
	if (hook_all(hooks, skeleton))
		return true;
	error_set(error, "cannot attach to the tracepoints of io_uring: %m");
	hooks_remove(hooks);
	return false;
}
