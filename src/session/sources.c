/* Opens the capture and the sources of calls. No other part of the session knows their kinds. */
#include <pthread.h>
#include <unistd.h>

#include "host/proc.h"
#include "session/session.h"
#include "source/bpf/bpf_tracer.h"
#include "source/tracefs/capture/tracefs_capture.h"
#include "source/tracefs/rings.h"
#include "source/tracefs/tracefs_source.h"
#include "syscalls/set.h"
#include "syscalls/transferred.h"

/* A stack takes as much room as fifty calls, and a whole buffer of TLS more. */
#define STACK_RING_FACTOR 4

/* Beside tracefs, only the pieces of a call lie there, which take half as much room. */
static uint64_t bpf_ring_size(const struct config *config, const struct run_plan *plan)
{
	uint64_t size = rings_default_size((size_t)sysconf(_SC_NPROCESSORS_ONLN)) / 2;

	if (config->buffer_size)
		return config->buffer_size;
	if (plan->only_samples)
		return size / 2;
	return config->user_stacks || (config->tls && style_dumps(&config->style))
		       ? size * STACK_RING_FACTOR
		       : size;
}

static void *load_bpf(void *context)
{
	struct session *session = context;
	const struct config *config = session->config;
	const struct run_plan *plan = &session->plan;
	struct bpf_options options = {
		.is_source = plan->source == SOURCE_BPF,
		.selects = plan->selects,
		.counts = plan->counts,
		.has_callers = config->kernel_stacks,
		.tells_ids = config->style.pids || config->record || config->history.kept_bytes,
		.has_steps = plan->capture == CAPTURE_BY_BPF,
		.describes = config_tracks_descriptors(config) || config->record,
		.style = &config->style,
		.notes = session->notes,
		.ring_size = bpf_ring_size(config, plan),
		.outputs = plan->may_probe,
		.stacks = config->user_stacks || config->interactive ||
			  config_signals_with_stacks(config),
		.samples = config->sample_hz || config->interactive,
		.has_instance = plan->has_instance,
		.restyles = config->interactive,
		.watches = config->watches.count || config->interactive,
		.uring = plan->capture == CAPTURE_BY_BPF && !config->filter.no_uring &&
			 (config->interactive || syscall_set_has_uring(&config->filter.syscalls)),
		.no_calls = plan->only_samples,
		.follow = config->target.follow,
		.everyone = config->target.all,
	};

	return bpf_tracer_create(&options, &session->bpf_cause);
}

static bool open_instance(struct session *session, struct error *error)
{
	session->instance = instance_create(error);
	if (!session->instance)
		return false;
	instance_set_notes(session->instance, session->notes);
	return instance_write(session->instance, "tracing_on", "0", error) &&
	       pid_list_open(&session->pids, session->instance, session->config->target.follow,
			     error);
}

static struct source *open_rings(struct session *session, struct error *error)
{
	return tracefs_source_create(&session->pids, &session->own_moves,
				     session->config->buffer_size, error);
}

/* Setting up the rings is mostly waiting for the kernel, so BPF is loaded meanwhile. */
static struct source *open_rings_and_bpf(struct session *session, struct bpf_tracer **tracer,
					 struct error *error)
{
	void *loaded = NULL;
	pthread_t loader;
	int code = pthread_create(&loader, NULL, load_bpf, session);

	if (code) {
		error_set(error, "cannot start a thread: %s", strerror(code));
		return NULL;
	}
	struct source *rings = open_rings(session, error);

	pthread_join(loader, &loaded);
	*tracer = loaded;
	return rings;
}

/* The one case in which the plan is made twice, as only loading shows whether BPF works. */
static bool do_without_bpf(struct session *session, struct kernel_abilities kernel,
			   struct error *error)
{
	const struct config *config = session->config;
	const char *cause = session->bpf_cause.text;

	if (config->source == SOURCE_BPF)
		return fail(error, "cannot take the calls from BPF: %s", cause);
	if (config->capture == CAPTURE_BY_BPF)
		return fail(error, "cannot capture by BPF: %s", cause);
	if (config->capture == CAPTURE_BY_BEST && config_shows_memory(config) && !config->as_strace)
		voice_say(session_voice(session),
			  "cannot capture by BPF: %s\n"
			  "capturing by tracefs, which is slower and shows more pointers as "
			  "addresses; see --doctor, or silence this with --capture=tracefs",
			  cause);
	kernel.has_bpf = false;
	session->plan = plan_make(config, kernel);
	return true;
}

static void choose_capture(struct session *session, struct bpf_tracer *tracer)
{
	const struct config *config = session->config;
	enum capture_choice choice = session->plan.capture;

	if (choice != CAPTURE_BY_BPF) {
		struct capture *memory =
			choice == CAPTURE_NOTHING
				? no_capture()
				: tracefs_capture_create(session->instance, &config->style);

		if (tracer)
			bpf_tracer_copy_by(tracer, memory);
		else
			session->capture = memory;
	}
	if (choice == CAPTURE_BY_TRACEFS && config_shows_memory(config) && !proc_is_ours())
		voice_say(session_voice(session),
			  "/proc is that of another pid namespace, so the structs of blocked calls "
			  "show as addresses; mount this one's, as unshare --mount-proc does");
	if (config->style.instruction_pointers && !session->capture->sees_kernel)
		voice_say(session_voice(session), "-i shows no addresses without the BPF capture");
	if (config->style.namespaces && !session->capture->sees_kernel)
		voice_say(session_voice(session),
			  "--namespace shows no ids without the BPF capture");
	if (config->style.descriptors & ~DETAIL_ALL && !session->capture->sees_kernel)
		voice_say(session_voice(session), "--decode-fds shows no state of an eventfd or a "
						  "signalfd without the BPF capture");
}

bool session_open_sources(struct session *session, struct error *error)
{
	struct kernel_abilities kernel = kernel_abilities_guess(session->config);
	const struct run_plan *plan = &session->plan;
	struct bpf_tracer *tracer = NULL;
	struct source *rings = NULL;
	bool ok = true;

	session->plan = plan_make(session->config, kernel);
	if (plan->loads_bpf && plan->has_instance)
		ok = open_instance(session, error) &&
		     (rings = open_rings_and_bpf(session, &tracer, error));
	else if (plan->loads_bpf)
		tracer = load_bpf(session);
	if (tracer) {
		session->capture = &tracer->capture;
		session->calls =
			plan->source == SOURCE_BPF || plan->selects ? &tracer->calls : NULL;
		sources_keep(&session->sources, tracer->rings);
	} else if (ok && plan->loads_bpf) {
		ok = do_without_bpf(session, kernel, error);
	}
	if (ok && plan->has_instance && !rings)
		ok = open_instance(session, error) && (rings = open_rings(session, error));
	/* Last: once tracefs shows a thread's calls, BPF must have what goes with them. */
	sources_keep(&session->sources, rings);
	if (ok)
		choose_capture(session, tracer);
	return ok;
}
