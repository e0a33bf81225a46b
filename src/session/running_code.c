/* What perf opens on the traced threads, and the mappings that their code is named by. */
#include <stdlib.h>

#include "base/alloc.h"
#include "host/proc.h"
#include "session/session.h"
#include "session/so_far.h"
#include "source/perf/counters.h"
#include "source/perf/sampler.h"
#include "source/perf/sideband.h"
#include "source/perf/thread_events.h"
#include "source/perf/watchpoints.h"
#include "tracker/decoder.h"
#include "tracker/thread.h"
#include "wire/probe_notes.h"

static bool is_held(void *session)
{
	return command_is_held(&((struct session *)session)->command);
}

static bool open_counters(struct session *session, struct error *error)
{
	struct text remarks = {0};
	bool ok = sources_keep(&session->sources,
			       counters_create(session->thread_events, session->notes,
					       &session->config->counter_names, &remarks, error));

	session_say_remarks(session, &remarks);
	return ok;
}

/* The prompt may ask for most of these later. Until then they cost nothing. */
bool session_open_perf(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	const struct notes *notes = session->notes;
	struct sources *sources = &session->sources;
	struct source *events = thread_events_create(
		&(struct thread_events_options){config->target.follow, config->target.all, is_held,
						session, session_voice(session)});
	unsigned wanted =
		(config->counters && !config->target.all ? SIDEBAND_EXECS : 0) |
		(config->target.follow && proc_in_pid_namespace() ? SIDEBAND_LOCAL_IDS : 0) |
		(config->user_stacks || config->sample_hz || config_signals_with_stacks(config)
			 ? SIDEBAND_MAPPINGS
			 : 0);

	/* Once a thread's calls show, it must have all that goes with them. */
	sources_keep_first(sources, session->thread_events = events);
	sources_keep(sources, session->sideband = sideband_create(events, notes));
	if (config->sample_hz || config->interactive)
		sources_keep(sources,
			     session->sampler = sampler_create(events, notes, session->capture));
	if (config->watches.count || config->interactive)
		sources_keep(sources, session->watchpoints =
					      watchpoints_create(events, notes, session->capture,
								 config->user_stacks));
	if (config->counters && !open_counters(session, error))
		return false;
	sideband_want(session->sideband, wanted);
	return !config->sample_hz || sampler_set_rate(session->sampler, config->sample_hz, error);
}

void session_follow_mappings(struct session *session)
{
	if (sideband_want(session->sideband, SIDEBAND_MAPPINGS))
		session->command_has_begun = !command_is_held(&session->command);
	else
		sideband_seed(session->sideband);
}

bool session_sample(struct session *session, uint32_t hz, struct error *error)
{
	if (hz)
		session_follow_mappings(session);
	return sampler_set_rate(session->sampler, hz, error);
}

bool session_watch(struct session *session, const char *text, struct error *error)
{
	struct probe_scope scope = session_scope(session);
	struct watch_spec spec;

	if (session->config->target.all)
		return fail(error,
			    "a watchpoint is set in certain processes, so it cannot go with --all");
	if (!watch_spec_read(&spec, text, probe_set_resolver(session->probes), &scope, error))
		return false;
	session_follow_mappings(session);
	return watchpoints_add(session->watchpoints, &spec, error);
}

static bool see_first_mapping(void *context, const struct maps_entry *mapping)
{
	struct session *session = context;
	struct text remarks = {0};

	watchpoints_see_mapping(session->watchpoints, session->command.pid, mapping, true,
				&remarks);
	session_say_remarks(session, &remarks);
	return false;
}

/* Where a program's variables lie is chosen at random, during its exec. */
void session_release_command(struct session *session)
{
	struct command *command = &session->command;

	if (session->probes)
		debuginfod_stop_waiting(resolver_servers(probe_set_resolver(session->probes)));
	if (!session->watchpoints || !watchpoints_have_variable(session->watchpoints)) {
		command_release(command);
	} else if (command_release_until_loaded(command)) {
		maps_find(command->pid, see_first_mapping, session);
		command_resume(command);
	}
}

bool session_add_tls(struct session *session, struct text *remarks, struct error *error)
{
	if (!session_find_tls(session, remarks, error))
		return false;
	if (!session->config->target.all)
		session_follow_mappings(session);
	return true;
}

static void see_mapping(struct session *session, pid_t pid, const struct maps_entry *mapping)
{
	struct probe_scope scope = session_scope(session);
	struct text remarks = {0};

	scope.pids = &pid;
	scope.pid_count = 1;
	probe_set_see_mapping(session->probes, mapping, session->targets.stopping ? NULL : &scope,
			      &remarks);
	if (session->config->tls && !session->targets.stopping)
		session_see_tls(session, mapping, &scope, &remarks);
	if (session->watchpoints && !session->targets.stopping)
		watchpoints_see_mapping(session->watchpoints, pid, mapping, false, &remarks);
	session_say_remarks(session, &remarks);
}

static struct session *session_of(struct sink *sink)
{
	return (struct session *)((char *)sink - offsetof(struct session, code_watch));
}

static void see_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct session *session = session_of(sink);
	const struct record *note = &(struct record){
		.data = payload, .value = type, .size = (uint32_t)size, .kind = RECORD_NOTE};
	uint64_t numbers[5];
	const char *path;

	session_answer_threads(session, type, payload, size);
	if (note->value == NOTE_MAPPINGS_LOST && !session->targets.stopping)
		sideband_seed(session->sideband);
	if (note->value == PROBE_NOTE_EXEC && probe_note_read(note, numbers, 1, NULL, 0)) {
		session->command_has_begun |= (pid_t)numbers[0] == session->command.pid;
		if (session->watchpoints)
			thread_events_see_exec(session->thread_events, (pid_t)numbers[0],
					       tracker_position(session->pipeline.tracker)->time);
	}
	/* Until its exec, the command has systrail's own libraries. */
	if (note->value == PROBE_NOTE_MAPPING && session->probes &&
	    probe_note_read(note, numbers, 5, &path, 1) &&
	    (session->command_has_begun || (pid_t)numbers[0] != session->command.pid))
		see_mapping(session, (pid_t)numbers[0],
			    &(struct maps_entry){.start = numbers[1],
						 .offset = numbers[3],
						 .inode = numbers[4],
						 .path = path});
}

/* Breakpoints that were there from its start would have had to be in every process. */
static void say_probes_are_late(struct session *session, pid_t pid)
{
	if (session->has_said_late || !session->probes || !probe_set_count(session->probes))
		return;
	session->has_said_late = true;
	voice_say(
		session_voice(session),
		"process %d began before it could be given the probes, so their first hits may be "
		"missing, as in each later target; to see them, trace its parent with -f",
		pid);
}

static void see_task(struct sink *sink, const struct task_event *event)
{
	struct session *session = session_of(sink);
	const struct task *task = event->task;
	struct source *events = session->thread_events;
	struct source_thread thread = {thread_of(task)->kernel_tid, task->tid, task->pid,
				       .origin = ORIGIN_FOUND};

	if (event->change == TASK_BORN) {
		thread_events_see_thread(events, &thread, event->other, event->time);
	} else if (event->change == TASK_FOUND &&
		   map_get(&session->targets.live, (uint32_t)task->tid)) {
		thread_events_see_thread(events, &thread, 0, event->time);
		if (event->arrived)
			say_probes_are_late(session, task->pid);
	} else if (event->change == TASK_EXEC) {
		if (event->other && event->other != task->tid)
			thread_events_rename(events, event->other, &thread);
		sideband_see_exec(session->sideband, task->pid, event->time);
	} else if (event->change == TASK_EXITED) {
		thread_events_see_end(events, task->tid);
		sideband_see_end(session->sideband, task->tid);
	}
}

struct sink *session_watch_code(struct session *session)
{
	static const struct sink_ops ops = {.task = see_task, .note = see_note};

	session->code_watch.ops = &ops;
	return &session->code_watch;
}
