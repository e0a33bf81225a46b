#include "source/bpf/arrivals.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arrivals.skel.h"
#include "base/alloc.h"
#include "base/units.h"
#include "source/bpf/few_types.h"
#include "source/bpf/program.h"
#include "source/bpf/skipped_runs.h"
#include "syscalls/set.h"
#include "wire/stand_in.h"

struct arrivals {
	struct source source;
	const struct notes *notes;
	struct capture *capture;
	struct arrivals_skeleton *skeleton;
	struct ring_buffer *_Atomic ring; /* set last, for the reader's thread to find */
	uint64_t losses;		  /* noted so far */
	struct hooks calls;
	struct skipped_runs skipped;

	/* The drain in progress. */
	struct outbox *outbox;
	uint64_t until;
	size_t bytes;
};

static void post_arrival(const struct arrivals *self, const struct stand_in *event)
{
	struct note_thread thread = {
		.kernel_tid = event->record.kernel_tid,
		.tid = (int32_t)event->values[0],
		.pid = (int32_t)event->values[1],
		.parent_pid = (int32_t)event->values[2],
		.abi = host_arch.native,
	};

	if (event->record.size > sizeof(*event))
		strncpy(thread.comm, (const char *)(event + 1), sizeof(thread.comm) - 1);
	self->notes->post(self->notes->context, NOTE_ARRIVAL, event->record.time, &thread,
			  sizeof(thread));
}

static int take_record(void *context, void *data, size_t size)
{
	struct arrivals *self = context;
	const struct capture_record *record = data;

	if (record->kind == CAPTURED_STAND_IN && record->number == STAND_IN_ARRIVAL) {
		post_arrival(self, data);
	} else {
		memcpy(outbox_reserve(self->outbox, size), data, size);
		outbox_commit(
			self->outbox,
			(struct chunk){CHUNK_CAPTURE,
				       (uint16_t)(STAND_IN_SET * CAPTURE_SET_SPAN + record->cpu),
				       (uint32_t)size, record->time});
	}
	self->bytes += size;
	/* An error is the only way to stop libbpf, which would follow a busy target for ever. */
	return record->time > self->until ? -EAGAIN : 0;
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	struct arrivals *self = (struct arrivals *)source;

	if (!self->ring)
		return 0;
	self->outbox = outbox;
	self->until = until;
	self->bytes = 0;
	ring_buffer__consume(self->ring);
	uint64_t total = __atomic_load_n(&self->skeleton->bss->lost_records, __ATOMIC_RELAXED);
	struct note_lost lost = {.count = total - self->losses, .until = monotonic_ns()};

	self->losses = total;
	if (lost.count)
		self->notes->post(self->notes->context, NOTE_LOST, outbox->mark, &lost,
				  sizeof(lost));
	skipped_runs_note(&self->skipped, self->skeleton->obj, self->notes, false);
	return self->bytes;
}

static void settle(struct source *source)
{
	struct arrivals *self = (struct arrivals *)source;

	if (self->ring)
		skipped_runs_note(&self->skipped, self->skeleton->obj, self->notes, true);
}

static void descriptors(struct source *source, struct poll_set *set)
{
	const struct arrivals *self = (struct arrivals *)source;

	if (self->ring)
		ARRAY_PUSH(set->items, set->count,
			   (struct pollfd){bpf_map__fd(self->skeleton->maps.ring), POLLIN, 0});
}

static void destroy(struct source *source)
{
	struct arrivals *self = (struct arrivals *)source;

	hooks_abandon(&self->calls);
	ring_buffer__free(self->ring);
	arrivals_skeleton__destroy(self->skeleton);
	free(self);
}

struct source *arrivals_create(const struct notes *notes, struct capture *capture)
{
	static const struct source_ops ops = {
		.descriptors = descriptors, .drain = drain, .settle = settle, .destroy = destroy};
	struct arrivals *self = xcalloc(1, sizeof(*self));

	self->source.ops = &ops;
	self->notes = notes;
	self->capture = capture;
	return &self->source;
}

static bool configure(struct arrivals *self, struct arrivals_skeleton *skeleton)
{
	struct stat namespace;

	if (stat("/proc/self/ns/pid", &namespace))
		return false;
	skeleton->rodata->own_namespace = (uint32_t) namespace.st_ino;
	skeleton->rodata->own_pid = getpid();
	skeleton->rodata->reads_in_place = program_may_read_in_place();
	skeleton->rodata->through_perf = self->calls.through_perf = hooks_need_perf();
	hooks_claim(&self->calls, skeleton->progs.arrival_enter);
	hooks_claim(&self->calls, skeleton->progs.arrival_return);
	bpf_program__set_autoload(skeleton->progs.arrival_fork, host_arch.native == ABI_AARCH64);
	for (int compat = 0; compat < 2; compat++) {
		enum abi abi = compat ? host_arch.compat : host_arch.native;

		skeleton->rodata->execve_numbers[compat] =
			(uint32_t)syscall_number(syscall_by_name("execve"), abi);
		skeleton->rodata->execveat_numbers[compat] =
			(uint32_t)syscall_number(syscall_by_name("execveat"), abi);
	}
	if (self->capture->ops->thread_map
		    ? bpf_map__reuse_fd(skeleton->maps.captured,
					self->capture->ops->thread_map(self->capture))
		    : bpf_map__set_max_entries(skeleton->maps.captured, 1))
		return false;
	skeleton->rodata->capture_sifts = self->capture->sifting;
	skeleton->rodata->has_capture = self->capture->ops->thread_map;
	return true;
}

static void want_name(struct source *source, const struct name_selector *name)
{
	struct arrivals_skeleton__bss *shared = ((struct arrivals *)source)->skeleton->bss;

	shared->names[shared->name_count] = *name;
	__atomic_add_fetch(&shared->name_count, 1, __ATOMIC_RELEASE);
}

static void want_cgroup(struct source *source, const struct cgroup_selector *cgroup)
{
	struct arrivals_skeleton__bss *shared = ((struct arrivals *)source)->skeleton->bss;

	shared->cgroups[shared->cgroup_count] = *cgroup;
	__atomic_add_fetch(&shared->cgroup_count, 1, __ATOMIC_RELEASE);
}

static void cover_births(struct source *source, bool on)
{
	__atomic_store_n(&((struct arrivals *)source)->skeleton->bss->list_is_changing, on,
			 __ATOMIC_SEQ_CST);
}

static bool hand_over(struct source *source, const struct source_threads *threads,
		      struct error *error)
{
	return thread_map_write(bpf_map__fd(((struct arrivals *)source)->skeleton->maps.marks),
				threads, THREAD_LISTED, error);
}

const struct arrivals_ops *arrivals_start(struct source *source, struct error *error)
{
	static const struct arrivals_ops ops = {want_name, want_cgroup, cover_births, hand_over};
	struct arrivals *self = (struct arrivals *)source;
	struct few_types types;

	program_silence_library();
	few_types_begin(&types);
	self->skeleton = arrivals_skeleton__open_opts(&types.options);
	bool configured = self->skeleton && configure(self, self->skeleton);

	if (few_types_load(&types, configured ? self->skeleton->skeleton : NULL) &&
	    hooks_add_calls(&self->calls, self->skeleton->progs.arrival_enter,
			    self->skeleton->progs.arrival_return) &&
	    !arrivals_skeleton__attach(self->skeleton))
		self->ring = ring_buffer__new(bpf_map__fd(self->skeleton->maps.ring), take_record,
					      self, NULL);
	if (self->ring)
		return &ops;
	program_refused(error, "load the program");
	hooks_abandon(&self->calls);
	arrivals_skeleton__destroy(self->skeleton);
	self->skeleton = NULL;
	return NULL;
}
