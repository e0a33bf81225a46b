#include "session/session.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/units.h"
#include "host/network_seed.h"
#include "host/surroundings.h"
#include "prompt/prompt.h"
#include "session/interrupts.h"
#include "session/run.h"
#include "source/perf/thread_events.h"
#include "source/reader.h"
#include "source/tracefs/janitor.h"
#include "source/tracefs/mount.h"
#include "source/tracefs/scheduler.h"
#include "source/tracefs/stack_options.h"
#include "source/tracefs/syscall_events.h"
#include "tracker/failures/causes.h"

/* Ahead of a target that keeps every CPU busy, and behind the reader. */
#define DECODER_NICE (-15)

static bool set_tracing(struct session *session, bool on, struct error *error)
{
	bool ok = !session->instance ||
		  instance_write(session->instance, "tracing_on", on ? "1" : "0", error);

	thread_events_switch(session->thread_events, on);
	if (session->calls)
		session->calls->ops->run(session->calls, on);
	return ok;
}

/* It is dated before the notes that the sources have posted. */
static void post_start(struct session *session, uint64_t time)
{
	const struct config *config = session->config;
	struct note_start start = {
		.abi = host_arch.native,
		.flags = session->capture->start_flags | START_UNWINDS |
			 (session->plan.source == SOURCE_BPF ? START_BPF_SOURCE : 0) |
			 (config->target.follow ? START_FOLLOW : 0) |
			 (config->target.all ? START_ALL : 0) |
			 (proc_in_pid_namespace() ? START_PID_NAMESPACE : 0) |
			 (config->user_stacks ? START_USER_STACKS : 0) |
			 (config->kernel_stacks ? START_KERNEL_STACKS : 0) |
			 (config->sample_hz ? START_SAMPLES : 0) |
			 (config->why_slow ? START_WHY_SLOW : 0) |
			 (config->target.detach_on_exec ? START_DETACH_ON_EXEC : 0) |
			 (config_streams_descriptors(config) && !session->plan.only_samples
				  ? START_DESCRIPTORS
				  : 0),
	};

	clock_watch_start(&session->clock, &start);
	session->notes->post(session->notes->context, NOTE_START, time, &start, sizeof(start));
	clock_watch_poll(&session->clock, session->notes);
	if (config->why_failed)
		session_post_setting(session, SETTING_WHY_FAILED, "on");
	if (config->tls)
		notes_post(session->notes, NOTE_SWITCH, &(struct note_switch){SWITCH_TLS, true},
			   sizeof(struct note_switch));
	if (config_shows_memory(config))
		network_seed(session->notes);
}

/* The command is forked before anything about this process changes, as it inherits all of it. */
static bool open_user_side(struct session *session, const struct config *config,
			   struct error *error)
{
	int stdio[3] = {-1, -1, -1};

	if ((config->target.command && !command_prepare(&session->command, config, error)) ||
	    !tracefs_locate(error) || !pipeline_open(&session->pipeline, config, error))
		return false;
	if (config->interactive) {
		struct controls controls = session_controls(session);

		session->prompt = prompt_create(&controls, error);
		if (!session->prompt)
			return false;
		prompt_command_fds(session->prompt, stdio);
		prompt_show(session->prompt, &session->pipeline.output);
	}
	return !config->target.command ||
	       command_fork(&session->command, &config->target, stdio, error);
}

/* Whoever is at the other end of the command's input or output must see the command close it. */
static void let_go_of_standard_streams(void)
{
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (nothing < 0)
		return;
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	close(nothing);
}

/* The janitor outlives systrail, however that ends, and under -f the pid list names the victims. */
static bool arrange_kill(struct session *session, struct error *error)
{
	const struct target_config *target = &session->config->target;

	if (target->kill_on_exit && target->follow && proc_in_pid_namespace())
		return fail(error,
			    "--kill-on-exit cannot find the command's children from inside a pid "
			    "namespace; leave out -f, or run systrail outside it");
	if (target->kill_on_exit)
		instance_kill_at_end(session->instance,
				     target->follow ? KILL_LISTED : session->command.pid);
	return true;
}

static bool open_stream(struct session *session, struct error *error)
{
	uint64_t began = monotonic_ns();
	struct rlimit files;

	session->spool = spool_create(session->config->spool_limit, error);
	if (!session->spool)
		return false;
	/* There is a descriptor for each CPU and each process, and under -ff for each thread. */
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	session->reader = reader_create(session->spool);
	session->notes = reader_notes(session->reader);
	if (!session_open_sources(session, error) || !session_open_perf(session, error))
		return false;
	post_start(session, began);
	return true;
}

static bool list_targets(struct session *session, struct error *error)
{
	targets_init(&session->targets,
		     &(struct surroundings){
			     .config = session->config,
			     .notes = session->notes,
			     .voice = session_voice(session),
			     .command = &session->command,
			     .sources = &session->sources,
			     .pids = &session->pids,
			     .own_moves = &session->own_moves,
			     .reader = session->reader,
			     .capture = session->capture,
			     .calls = session->calls,
			     .selector = session->plan.selects ? session->calls : NULL,
			     .bpf_cause = session->bpf_cause.text,
			     .calls_by_tracefs = session->plan.source == SOURCE_TRACEFS,
			     .janitor = session->instance ? instance_janitor(session->instance) : 0,
			     .output = session->pipeline.output.fd,
		     });
	return targets_list_initial(&session->targets, error);
}

static bool enable_events(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	struct instance *instance = session->instance;
	struct syscall_events_options options = {
		.gives_calls = session->plan.source == SOURCE_TRACEFS,
		.kernel_copies = !(session->capture->start_flags & START_NO_KERNEL_COPIES),
		.knows_abi = session->capture->start_flags & START_BPF_CAPTURE,
	};

	session->stacks.only_failed = config->filter.status == STATUS_FAILED;
	session->stacks.only_slower_ns = config->filter.slower_than_ns;
	if ((instance && !(session->syscalls = syscall_events_create(instance, &options, error))) ||
	    !session_trace(session, &config->filter.syscalls, config->filter.syscalls_text,
			   error) ||
	    !lock_watch_open(&session->locks, config, session->notes, instance, error))
		return false;
	return !instance ||
	       (session_add_probes(session, error) &&
		(!config->why_slow || scheduler_enable(instance, error)) &&
		stack_options_enable(instance, config->user_stacks && !session->capture->stacks,
				     config->kernel_stacks, error));
}

static void warn_of_cut_paths(struct session *session)
{
	const struct words *paths = &session->config->filter.paths;
	const struct capture *capture = session->capture;

	for (size_t i = 0; i < paths->count; i++)
		if (!capture->ops->keeps_path ||
		    !capture->ops->keeps_path(capture, paths->items[i]))
			voice_say(
				session_voice(session),
				"this kernel does not capture all of '%s', so -P matches only its "
				"start, and no descriptor opened from it; see --doctor",
				paths->items[i]);
}

static void post_surroundings(const struct session *session)
{
	const struct config *config = session->config;
	const struct target_config *target = &config->target;
	struct surroundings_of of = {
		target->command	    ? session->command.pid
		: target->pid_count ? target->pids[0]
				    : 0,
		session->command.envp, target->user,
		!syscall_set_has(&config->style.abbreviated, syscall_by_name("execve"))};

	if (config->record && of.pid && proc_is_ours())
		surroundings_post(&of, session->notes);
}

static bool start(struct session *session, struct error *error)
{
	warn_of_cut_paths(session);
	post_surroundings(session);
	if (session->instance)
		session->tracing_on = instance_open(session->instance, "tracing_on", O_WRONLY);
	setpriority(PRIO_PROCESS, 0, DECODER_NICE);
	session->interrupts = interrupts_catch(session->config, &session->command, error);
	if (session->interrupts < 0 || !reader_start(session->reader, &session->sources, error) ||
	    (session->config->target.all && !targets_list_machine(&session->targets, error)))
		return false;
	if (session->syscalls)
		syscall_events_begin(session->syscalls);
	if (!set_tracing(session, true, error) || !targets_settle_initial(&session->targets, error))
		return false;
	session_leave_after(session, session->config->target.duration_ns);
	if (session->config->target.command && !session->config->target.hold)
		session_release_command(session);
	return true;
}

static void start_decoding(struct session *session)
{
	struct pipeline *pipeline = &session->pipeline;
	struct sinks own = {0};

	sinks_add(&own, &session->targets.sink);
	sinks_add(&own, session_watch_code(session));
	pipeline->dump_writer = flight_files_init(&session->dumps, pipeline);
	pipeline->records_renames =
		session->config->record && session->capture->start_flags & START_NAMES_AS_OPENED;
	pipeline_start(pipeline, &session->targets.oracle, own);
	free(own.items);
	session->targets.run.tracker = pipeline->tracker;
	session->targets.run.filter = pipeline->filter;
	session->adapters = adapters_create(pipeline->input);
	session->merge = merge_create(adapters_input(session->adapters));
	adapters_set_merge(session->adapters, session->merge);
}

bool session_open(struct session *session, const struct config *config, struct error *error)
{
	*session = (struct session){
		.config = &session->now, .now = *config, .command.gate = -1, .tracing_on = -1};
	session->settings.now = &session->now;
	interrupts_expect(config);
	if (!open_user_side(session, config, error))
		return false;
	if (!session->prompt)
		let_go_of_standard_streams();
	if (!open_stream(session, error) || !arrange_kill(session, error) ||
	    !list_targets(session, error) || !enable_events(session, error) ||
	    !pipeline_begin(&session->pipeline, error) || !start(session, error))
		return false;
	start_decoding(session);
	return true;
}

void session_stop(struct session *session)
{
	struct error ignored;

	if (session->targets.stopping)
		return;
	session->targets.stopping = true;
	lock_watch_search(&session->locks, &session->targets);
	set_tracing(session, false, &ignored);
	if (session->probes)
		probe_set_poll(session->probes);
	reader_stop(session->reader);
}

void session_close(struct session *session)
{
	interrupts_brake_at(0, (struct brake){.tracing_on = -1});
	if (session->tracing_on >= 0)
		close(session->tracing_on);
	settings_free(&session->settings);
	if (session->spool)
		spool_abandon(session->spool);
	merge_destroy(session->merge);
	adapters_destroy(session->adapters);
	reader_destroy(session->reader);
	spool_destroy(session->spool);
	lock_watch_close(&session->locks);
	sources_destroy(&session->sources);
	if (session->capture)
		session->capture->ops->destroy(session->capture);
	if (session->probes)
		probe_set_destroy(session->probes);
	map_free(&session->tls_tried, NULL);
	syscall_events_destroy(session->syscalls);
	pid_list_close(&session->pids);
	instance_destroy(session->instance);
}
