#include "session/session.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/network_seed.h"
#include "output/path_filter.h"
#include "output/report.h"
#include "prompt/prompt.h"
#include "session/interrupts.h"
#include "session/run.h"
#include "session/sources.h"
#include "source/perf/probe_hits.h"
#include "source/reader.h"
#include "source/tracefs/janitor.h"
#include "source/tracefs/mount.h"
#include "source/tracefs/scheduler.h"
#include "source/tracefs/stack_options.h"
#include "source/tracefs/syscall_events.h"
#include "syscalls/set.h"

/* Ahead of a target that keeps every CPU busy, and behind the reader. */
#define DECODER_NICE (-15)

void session_say(struct session *session, const char *format, ...)
{
	struct text text = {0};
	va_list args;
	char *lines;

	va_start(args, format);
	int size = vasprintf(&lines, format, args);

	va_end(args);
	if (size < 0)
		return;
	if (session->prompt) {
		run_word(&text, session->config, lines);
		prompt_say(session->prompt, text_string(&text));
	} else {
		output_flush(&session->pipeline.output);
		run_say(session->config, lines);
	}
	text_free(&text);
	free(lines);
}

void session_say_remarks(struct session *session, struct text *remarks)
{
	if (remarks->len)
		session_say(session, "%s", text_string(remarks));
	text_free(remarks);
}

bool session_captures(const struct config *config)
{
	return config_shows_lines(config) || config->record || path_filter_is_on(&config->filter) ||
	       reports_have(config, REPORT_ARGUMENTS);
}

bool session_streams_descriptors(const struct config *config)
{
	return config->record || config_tracks_descriptors(config);
}

void session_post_setting(struct session *session, const char *name, const char *value)
{
	char *setting = xasprintf("%s=%s", name, value);

	notes_post(session->notes, NOTE_SETTING, setting, strlen(setting));
	free(setting);
}

static bool set_tracing(struct session *session, bool on, struct error *error)
{
	bool ok = instance_write(session->instance, "tracing_on", on ? "1" : "0", error);

	if (session->hits)
		probe_hits_switch(session->hits, on);
	if (session->capture->sifting)
		session->capture->sifting->run(session->capture, on);
	return ok;
}

bool session_dump(struct session *session, const char *cause)
{
	if (!session->pipeline.flight)
		return false;
	flight_request(session->pipeline.flight, monotonic_ns(), cause);
	return true;
}

bool session_add_threads(struct session *session, const struct source_threads *threads,
			 struct error *error)
{
	const struct arrivals_ops *arrivals = session->targets.selection.kernel;
	struct text remarks = {0};

	if (arrivals)
		arrivals->cover_births(session->arrivals, true);
	bool ok = session->config->target.all ||
		  sources_add(&session->sources, threads, &remarks, error);

	if (arrivals)
		arrivals->cover_births(session->arrivals, false);
	session_say_remarks(session, &remarks);
	return ok;
}

struct probe_scope session_scope(struct session *session)
{
	const struct config *config = session->config;
	const struct ids *roots = &session->targets.roots;
	/* A command that is held is still a copy of systrail. */
	bool held = command_is_held(&session->command) && roots->count;

	return (struct probe_scope){
		.pids = roots->items + held,
		.pid_count = roots->count - held,
		.command = session->command.path,
		.debuginfo = config->debuginfo,
		.environment = config->target.environment.items,
		.environment_count = config->target.environment.count,
		.string_limit = config->style.string_limit,
	};
}

/* It is dated before the notes that the sources have posted. */
static void post_start(struct session *session, uint64_t time)
{
	const struct config *config = session->config;
	struct timespec wall;
	struct tm local;

	tzset();
	clock_gettime(CLOCK_REALTIME, &wall);
	struct note_start start = {
		.wall_offset_ns =
			wall.tv_sec * (int64_t)NS_PER_SEC + wall.tv_nsec - (int64_t)monotonic_ns(),
		.utc_offset_s = localtime_r(&wall.tv_sec, &local) ? (int32_t)local.tm_gmtoff : 0,
		.abi = host_arch.native,
		.flags = session->capture->start_flags | START_UNWINDS |
			 (config->target.follow ? START_FOLLOW : 0) |
			 (config->target.all ? START_ALL : 0) |
			 (proc_in_pid_namespace() ? START_PID_NAMESPACE : 0) |
			 (config->user_stacks ? START_USER_STACKS : 0) |
			 (config->kernel_stacks ? START_KERNEL_STACKS : START_ALTERED_MARKS) |
			 (config->sample_hz ? START_SAMPLES : 0) |
			 (config->why_slow ? START_WHY_SLOW : 0) |
			 (config->target.detach_on_exec ? START_DETACH_ON_EXEC : 0) |
			 (session_streams_descriptors(config) && !config_only_samples(config)
				  ? START_DESCRIPTORS
				  : 0),
	};

	session->notes->post(session->notes->context, NOTE_START, time, &start, sizeof(start));
	if (session_captures(config))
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

static bool open_sources(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	struct opened_sources opened = {0};
	bool ok = pid_list_open(&session->pids, session->instance, config->target.follow, error) &&
		  sources_open(&opened, config, &session->pids, error);

	session->sources = opened.sources;
	session->capture = opened.capture;
	session->mappings = opened.mappings;
	session->sampler = opened.sampler;
	session->arrivals = opened.arrivals;
	session->watchpoints = opened.watchpoints;
	if (ok && *opened.bpf_cause.text && session_captures(config) && !config->as_strace)
		session_say(session,
			    "cannot capture by BPF: %s\n"
			    "capturing by tracefs, which is slower and shows more pointers as "
			    "addresses; see --doctor, or silence this with --capture=tracefs",
			    opened.bpf_cause.text);
	session_say_remarks(session, &opened.remarks);
	return ok;
}

static bool open_stream(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	uint64_t began = monotonic_ns();
	struct rlimit files;

	session->instance = instance_create(error);
	if (!session->instance || !(session->spool = spool_create(config->spool_limit, error)))
		return false;
	/* There is a descriptor for each CPU and each process, and under -ff for each thread. */
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	session->reader = reader_create(session->spool);
	session->notes = reader_notes(session->reader);
	instance_set_notes(session->instance, session->notes);
	if (!instance_write(session->instance, "tracing_on", "0", error) ||
	    !open_sources(session, error))
		return false;
	post_start(session, began);
	return true;
}

static bool enable_events(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	struct syscall_events_options options = {
		.only_names = session->capture->sifting,
		.kernel_copies = !(session->capture->start_flags & START_NO_KERNEL_COPIES),
		/* Per-call events use a kernel stack as a mark, and never show a 32-bit program. */
		.raw_only = (config->kernel_stacks || config->target.all ||
			     selection_is_open(&session->targets.selection) ||
			     session->targets.found_compat || session->capture->needs_raw) &&
			    !config_only_samples(config),
		.follow = config->target.follow && !config_only_samples(config),
	};

	session->stacks.only_failed = config->filter.status == STATUS_FAILED;
	session->stacks.only_slower_ns = config->filter.slower_than_ns;
	session->syscalls = syscall_events_create(session->instance, &options, error);
	return session->syscalls &&
	       session_trace(session, &config->filter.syscalls, config->filter.syscalls_text,
			     error) &&
	       session_add_probes(session, error) &&
	       lock_watch_open(&session->locks, config, session->instance, error) &&
	       (!config->why_slow || scheduler_enable(session->instance, error)) &&
	       stack_options_enable(session->instance,
				    config->user_stacks && !session->capture->stacks,
				    config->kernel_stacks, error);
}

static void warn_of_cut_paths(struct session *session)
{
	const struct words *paths = &session->config->filter.paths;
	const struct capture *capture = session->capture;

	for (size_t i = 0; i < paths->count; i++)
		if (!capture->ops->keeps_path ||
		    !capture->ops->keeps_path(capture, paths->items[i]))
			session_say(
				session,
				"this kernel does not capture all of '%s', so -P matches only its "
				"start, and no descriptor opened from it; see --doctor",
				paths->items[i]);
}

static bool start(struct session *session, struct error *error)
{
	warn_of_cut_paths(session);
	setpriority(PRIO_PROCESS, 0, DECODER_NICE);
	session->interrupts = interrupts_catch(session->config, &session->command, error);
	if (session->interrupts < 0 || !reader_start(session->reader, &session->sources, error) ||
	    (session->config->target.all && !targets_list_machine(&session->targets, error)) ||
	    !set_tracing(session, true, error) || !targets_settle_initial(&session->targets, error))
		return false;
	if (session->config->target.duration_ns)
		session->leave_at = monotonic_ns() + session->config->target.duration_ns;
	if (session->config->target.command && !session->config->target.hold)
		session_release_command(session);
	return true;
}

bool session_open(struct session *session, const struct config *config, struct error *error)
{
	*session = (struct session){.config = &session->now, .now = *config, .command.gate = -1};
	struct sink *watch = targets_init(&session->targets, session);

	interrupts_expect(config);
	if (!open_user_side(session, config, error))
		return false;
	if (!session->prompt)
		let_go_of_standard_streams();
	if (!open_stream(session, error) || !arrange_kill(session, error) ||
	    !targets_list_initial(&session->targets, error) || !enable_events(session, error) ||
	    !pipeline_begin(&session->pipeline, error) || !start(session, error))
		return false;
	session->pipeline.dump_writer = dumps_init(&session->dumps, &session->pipeline);
	pipeline_start(&session->pipeline, &session->targets.oracle, watch);
	return true;
}

void session_stop(struct session *session)
{
	struct error ignored;

	if (session->stopping)
		return;
	session->stopping = true;
	lock_watch_search(&session->locks, &session->targets);
	set_tracing(session, false, &ignored);
	probe_set_poll(session->probes);
	reader_stop(session->reader);
}

void session_close(struct session *session)
{
	if (session->spool)
		spool_abandon(session->spool);
	reader_destroy(session->reader);
	spool_destroy(session->spool);
	lock_watch_close(&session->locks);
	sources_destroy(&session->sources);
	if (session->capture)
		session->capture->ops->destroy(session->capture);
	if (session->probes)
		probe_set_destroy(session->probes);
	syscall_events_destroy(session->syscalls);
	pid_list_close(&session->pids);
	instance_destroy(session->instance);
}
