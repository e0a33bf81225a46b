#include "source/tracefs/capture/tracefs_capture.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "source/tracefs/capture/copies.h"
#include "source/tracefs/capture/fetch_probes.h"

struct tracefs_capture {
	struct capture capture;
	struct fetch_probes probes;
	struct syscall_set captured; /* all that ever were: eprobes are slow to remove */
	struct syscall_set fresh;    /* of those, the ones that have no probes at exit yet */
	struct syscall_set copied;
	bool started;
	bool names_peers;
};

static bool kernel_copies_help(const struct fetch_probes *probes, const struct syscall *syscall)
{
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	struct call_event event;

	return syscall_fixed_fetches(syscall, probes->style, fetches) &&
	       call_event_read(&event, probes->instance, syscall) &&
	       copies_are_useful(&event, syscall, probes->style);
}

static bool prepare(struct capture *capture, const struct syscall_set *calls,
		    struct syscall_set *copied, struct error *error)
{
	struct tracefs_capture *self = (struct tracefs_capture *)capture;

	if (!self->started)
		fetch_probes_add_exit_code(&self->probes);
	self->started = true;
	for (size_t i = 0; i < COUNT_OF(calls->rows); i++) {
		self->fresh.rows[i] = calls->rows[i] & ~self->captured.rows[i];
		self->captured.rows[i] |= self->fresh.rows[i];
	}
	for (size_t i = 0; self->probes.can.copies && i < syscall_count(); i++)
		if (syscall_set_has(&self->fresh, syscall_at(i)) &&
		    kernel_copies_help(&self->probes, syscall_at(i)))
			syscall_set_add(&self->copied, syscall_at(i));
	*copied = self->copied;
	/* The records of one tracepoint come in the order in which their events were turned on. */
	return !self->probes.can.eprobes ||
	       fetch_probes_add_entries(&self->probes, &self->fresh, error);
}

/* Without eprobes, the address of a TCP connect is taken from the socket's change of state. */
static void name_peers(struct tracefs_capture *self)
{
	const struct syscall *connect = syscall_by_name("connect");
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	struct error ignored;

	if (!self->names_peers && !self->probes.can.proofs &&
	    syscall_set_has(&self->captured, connect) &&
	    syscall_fixed_fetches(connect, self->probes.style, fetches))
		self->names_peers = event_enable(self->probes.instance, "sock",
						 "inet_sock_set_state", &ignored);
}

static bool complete(struct capture *capture, struct error *error)
{
	struct tracefs_capture *self = (struct tracefs_capture *)capture;

	name_peers(self);
	return fetch_probes_add_exits(&self->probes, &self->fresh, error);
}

static bool keeps_path(const struct capture *capture, const char *path)
{
	const struct abilities *can = &((const struct tracefs_capture *)capture)->probes.can;

	return can->strings || (can->copies && copies_keep_whole(path));
}

static void destroy(struct capture *capture)
{
	free(capture);
}

struct capture *tracefs_capture_create(struct instance *instance, const struct style *style)
{
	static const struct capture_ops ops = {
		.prepare = prepare,
		.complete = complete,
		.keeps_path = keeps_path,
		.destroy = destroy,
	};
	struct tracefs_capture *self = xcalloc(1, sizeof(*self));
	struct abilities can = abilities_find(instance);

	can.copies = can.copies && copies_choose(instance, !can.strings);
	self->probes = (struct fetch_probes){.instance = instance, .can = can, .style = style};
	self->capture = (struct capture){
		.ops = &ops,
		.start_flags = START_NAMES_AS_OPENED | (can.copies ? 0 : START_NO_KERNEL_COPIES),
		.reads_late = true,
	};
	return &self->capture;
}
