/* The loop of a live trace, and how it ends. */
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "prompt/prompt.h"
#include "session/interrupts.h"
#include "session/run.h"
#include "session/session.h"
#include "source/perf/watchpoints.h"
#include "source/reader.h"
#include "source/tracefs/janitor.h"

#define BATCH_NS (5 * NS_PER_MS)
#define POLL_PROBES_NS (100 * NS_PER_MS)
#define SEARCH_NS (250 * NS_PER_MS)
#define CATCH_UP_NS (500 * NS_PER_MS)
#define SWEEP_NS NS_PER_SEC
#define SWEEP_SOON_NS (100 * NS_PER_MS)
/* After a fatal signal, long enough to show what it does to the command. */
#define SIGNAL_GRACE_NS (100 * NS_PER_MS)
/* A terminal that is this far behind when the user interrupts is not made to catch up. */
#define TERMINAL_BACKLOG_MAX ((uint64_t)4 << 20)

enum {
	INTERRUPT_FD,
	SPOOL_FD,
	PROMPT_FD,
	POLLED_FDS = PROMPT_FD + PROMPT_FDS
};

struct loop {
	struct session *session;
	struct text block;
	uint64_t next_probe_poll;
	uint64_t next_sweep;
	uint64_t next_search;
	uint64_t dropped_bytes;
	bool was_resized, was_continued, wants_dump;
	bool has_closed;
	bool has_reaped_all;
	bool lacks_library;    /* a probe has waited for one in vain */
	bool lacks_watchpoint; /* one was never set, or not in every thread */
	bool prompt_is_deaf;   /* its script has ended */
};

static void feed(void *merge, const struct chunk *chunk, const void *payload)
{
	merge_feed(merge, chunk, payload);
}

static void decode_batch(struct loop *loop)
{
	struct session *session = loop->session;
	uint64_t until = monotonic_ns() + BATCH_NS;

	while (spool_take(session->spool, &loop->block)) {
		chunks_feed(&loop->block, loop->block.len,
			    (struct chunk_sink){feed, session->merge});
		if (monotonic_ns() > until)
			break;
	}
	output_flush(&session->pipeline.output);
	session_say_remarks(session, &session->pipeline.remarks);
}

static void take_fatal_signal(struct loop *loop, struct interrupt interrupt)
{
	struct session *session = loop->session;
	const struct config *config = session->config;
	bool running = command_runs(&session->command);

	if (interrupt.passes_on && running) {
		if (!loop->has_closed)
			lock_watch_search(&session->locks, &session->targets);
		command_signal(&session->command, interrupt.signal);
	}
	if (!interrupt.ends || session->fatal_signal)
		return;
	session->fatal_signal = interrupt.signal;
	session->stop_at = monotonic_ns() + (running ? SIGNAL_GRACE_NS : 0);
	uint64_t backlog = loop->has_closed ? 0 : spool_backlog(session->spool);

	if (session->pipeline.output.terminal && config_shows_lines(config) && !config->record &&
	    !config->history.kept_bytes && !config->summary && backlog > TERMINAL_BACKLOG_MAX) {
		loop->dropped_bytes = backlog;
		session_stop(session);
		spool_abandon(session->spool);
	}
}

static void take_interrupts(struct loop *loop)
{
	struct session *session = loop->session;
	struct interrupt interrupt;

	while (interrupts_next(&interrupt)) {
		if (interrupt.signal == SIGCHLD) {
			loop->has_reaped_all = false;
			if (!loop->has_closed)
				reader_nudge(session->reader);
		} else if (interrupt.signal == SIGUSR1) {
			loop->wants_dump = true;
		} else if (interrupt.signal == SIGWINCH) {
			loop->was_resized = true;
		} else if (interrupt.signal == SIGCONT) {
			loop->was_continued = true;
		} else {
			take_fatal_signal(loop, interrupt);
		}
	}
}

static void take_deferred_signals(struct loop *loop)
{
	struct prompt *prompt = loop->session->prompt;
	bool resized = loop->was_resized;
	bool continued = loop->was_continued;

	if (loop->wants_dump)
		session_dump(loop->session, "SIGUSR1");
	loop->was_resized = loop->was_continued = loop->wants_dump = false;
	if (prompt && continued)
		prompt_signal(prompt, SIGCONT);
	if (prompt && resized)
		prompt_signal(prompt, SIGWINCH);
}

static bool is_over(struct loop *loop, uint64_t now)
{
	struct session *session = loop->session;
	const struct target_config *config = &session->config->target;
	struct command *command = &session->command;
	bool own_child = command->pid > 0 && !command->foreign;

	session->has_left = session->leave_at && now >= session->leave_at && !session->stop_at &&
			    !(own_child && command_has_ended(command));
	if (session->has_left || (session->stop_at && now >= session->stop_at) ||
	    pipeline_has_enough(&session->pipeline))
		return true;
	/* With nothing else to wait for, the stream need not be read up to the command's end first.
	 */
	if (own_child &&
	    (config->all || session->stop_at || selection_is_open(&session->targets.selection) ||
	     (session->leave_at && now >= session->leave_at) ||
	     (!config->follow && !config->pid_count && !session->prompt)) &&
	    command_has_ended(command))
		return true;
	/* After a detach, the prompt may yet attach something else. */
	if (session->prompt && !loop->prompt_is_deaf && session->targets.detached_last)
		return false;
	return targets_have_ended(&session->targets);
}

static void do_chores(struct loop *loop)
{
	struct session *session = loop->session;
	uint64_t now = monotonic_ns();

	if (pipeline_has_failed(&session->pipeline)) {
		session_stop(session);
		spool_abandon(session->spool);
	}
	if (session->targets.stopping)
		return;
	clock_watch_poll(&session->clock, session->notes);
	targets_admit(&session->targets);
	targets_relist(&session->targets);
	if (now >= loop->next_search) {
		loop->next_search = now + SEARCH_NS;
		targets_poll(&session->targets);
	}
	pid_t stuck = lock_watch_poll(&session->locks, &session->targets);

	if (stuck)
		voice_say(session_voice(session),
			  "thread %d seems deadlocked; the report follows when the trace ends",
			  stuck);
	if (!loop->has_reaped_all)
		loop->has_reaped_all = command_reap_children(
			&session->command,
			targets_has_root(&session->targets, session->command.pid));
	if (session->probes && now >= loop->next_probe_poll) {
		struct text remarks = {0};

		loop->next_probe_poll = now + POLL_PROBES_NS;
		probe_set_poll(session->probes);
		if (probe_set_check_files(session->probes, &remarks))
			map_free(&session->tls_tried, NULL);
		session_say_remarks(session, &remarks);
	}
	bool unsettled = targets_are_unsettled(&session->targets);

	if (now >= loop->next_sweep ||
	    (unsettled && now + SWEEP_NS - SWEEP_SOON_NS >= loop->next_sweep)) {
		loop->next_sweep = now + SWEEP_NS;
		targets_sweep(&session->targets);
	}
	if (is_over(loop, now))
		session_stop(session);
}

/* A command must find the threads that the one before it has attached or detached. */
static bool awaits_change(const struct session *session)
{
	uint64_t changed = session->targets.changed_until;

	return session->targets.stream_time <= changed && monotonic_ns() < changed + CATCH_UP_NS;
}

/* The reader sends a mark at least every few ticks, so the loop needs no timer of its own. */
static void run_loop(struct loop *loop)
{
	struct session *session = loop->session;
	struct pollfd fds[POLLED_FDS];

	while (!spool_is_done(session->spool)) {
		bool prompting =
			session->prompt && !session->targets.stopping && !awaits_change(session);
		int timeout = prompting ? prompt_prepare(session->prompt, &fds[PROMPT_FD]) : -1;

		fds[INTERRUPT_FD] = (struct pollfd){.fd = session->interrupts, .events = POLLIN};
		fds[SPOOL_FD] = (struct pollfd){.fd = spool_fd(session->spool), .events = POLLIN};
		if (poll(fds, prompting ? POLLED_FDS : PROMPT_FD, timeout) < 0)
			continue;
		if (fds[INTERRUPT_FD].revents)
			take_interrupts(loop);
		take_deferred_signals(loop);
		if (prompting) {
			loop->prompt_is_deaf = fds[PROMPT_FD].fd < 0 && timeout < 0;
			prompt_work(session->prompt, &fds[PROMPT_FD]);
		}
		decode_batch(loop);
		do_chores(loop);
	}
	text_free(&loop->block);
}

static void advise_on_losses(const struct session *session, struct text *out)
{
	int trouble = spool_trouble(session->spool);

	errno = trouble;
	if (trouble == EOVERFLOW)
		text_put(out,
			 "the output fell behind by more than --spool-limit; raise that, write to "
			 "a file with -o, or trace less with -e\n");
	else if (trouble)
		text_printf(out,
			    "the backlog could not be kept in %s: %m; set TMPDIR to a place with "
			    "room\n",
			    spool_directory());
	else
		text_put(out, "the kernel's rings overflowed; raise --buffer-size, or trace less "
			      "with -e\n");
}

/* Whether the trace has ended by a limit, so that the command is not waited for. */
static bool lets_go(const struct session *session)
{
	return session->has_left || pipeline_has_enough(&session->pipeline);
}

static void describe_end(struct loop *loop, struct text *out)
{
	const struct session *session = loop->session;
	const struct ids *roots = &session->targets.roots;
	bool quiet = session->config->filter.quiet & QUIET_ATTACH;
	bool at_limit = pipeline_has_enough(&session->pipeline);
	bool leaves_command = lets_go(session) && !session->config->target.kill_on_exit;

	if (at_limit && !quiet)
		text_put(out, "System call limit has been reached, detaching tracees\n");
	for (size_t i = 0; i < roots->count && !quiet; i++)
		if (roots->items[i] == session->command.pid ? leaves_command
							    : proc_is_alive(roots->items[i]))
			text_printf(out, "Process %d detached\n", roots->items[i]);
	loop->lacks_library =
		session->probes &&
		!probe_set_name_unmapped(session->probes, session->pipeline.tracker, out) &&
		!session->config->interactive;
	loop->lacks_watchpoint = session->watchpoints &&
				 !watchpoints_name_unset(session->watchpoints, out) &&
				 !session->config->interactive;
	if (session->pipeline.flight && !session->dumps.written && !quiet)
		text_put(out, "no dump was written, as no trigger came\n");
	pipeline_describe_losses(&session->pipeline, out);
	if (session->pipeline.losses.counts[LOST_RECORDS] ||
	    session->pipeline.losses.counts[LOST_URING] ||
	    session->pipeline.losses.counts[LOST_CAPTURES] || spool_trouble(session->spool) == EIO)
		advise_on_losses(session, out);
	if (loop->dropped_bytes)
		text_printf(out,
			    "interrupted with %" PRIu64
			    " MiB of records not shown yet; -o FILE keeps up\n",
			    loop->dropped_bytes >> 20);
}

/* The command outlives a trace that has failed, and systrail stays its parent to the end. */
static int final_status(struct session *session, bool pipe_closed)
{
	struct command *command = &session->command;
	struct error error;

	/* As under strace, "2>&1 | head" ends the command, which has that pipe as its stderr. */
	if (pipe_closed && !session->config->output) {
		if (command_runs(command))
			command_signal(command, SIGPIPE);
		return SIGPIPE;
	}
	if (command->pid <= 0 || command_is_held(command))
		return session->config->as_strace ? session->fatal_signal : 0;
	/* A signal that was meant for the command may be read only after it has ended the command.
	 */
	if (session->fatal_signal && interrupts_when(session->config) < INTERRUPT_NEVER)
		return session->fatal_signal;
	if (session->quit && command_runs(command))
		kill(command->pid, SIGKILL);
	if (!command_wait(command, &error)) {
		run_say(session->config, error.text);
		return W_EXITCODE(1, 0);
	}
	/* strace does not know the status of a command that it has let go. */
	return session->quit || (session->config->as_strace && session->targets.command_released)
		       ? 0
		       : command->status;
}

/* Ends what the stream has left open, and adds the last words on the trace to messages. */
static void finish_trace(struct loop *loop, bool started, struct text *messages)
{
	struct session *session = loop->session;

	/* The trace has seen its targets out, so the janitor has none to kill. */
	if (started && session->config->target.kill_on_exit && !session->targets.live.count &&
	    !lets_go(session))
		instance_kill_at_end(session->instance, KILL_NOBODY);
	if (session->adapters)
		adapters_finish(session->adapters);
	session->targets.finishing = true;
	pipeline_finish(&session->pipeline);
	text_put(messages, text_string(&session->pipeline.remarks));
	if (started)
		describe_end(loop, messages);
}

int run_live(const struct config *config)
{
	struct session session;
	struct loop loop = {.session = &session, .next_sweep = monotonic_ns() + SWEEP_NS};
	struct text messages = {0};
	struct error error;
	bool ok = session_open(&session, config, &error);

	if (ok)
		run_loop(&loop);
	else
		text_printf(&messages, "%s\n", error.text);
	if (session.prompt) {
		output_flush(&session.pipeline.output);
		prompt_destroy(session.prompt);
		session.prompt = NULL;
	}
	finish_trace(&loop, ok, &messages);
	bool at_limit = lets_go(&session);

	loop.has_closed = true;
	session_close(&session);
	bool written = pipeline_close(&session.pipeline, &error);
	bool pipe_closed =
		!written && error.code == EPIPE && session.pipeline.output.error == EPIPE;
	bool stalled = !written && error.code == ECANCELED;

	if (!written)
		text_printf(&messages, "%s\n", error.text);
	run_say(config, text_string(&messages));
	if (ok)
		take_interrupts(&loop);
	int status = ok && !at_limit ? final_status(&session, pipe_closed) : 0;

	interrupts_end();
	text_free(&messages);
	targets_free(&session.targets);
	command_free(&session.command);
	return ok && (written || pipe_closed || stalled) && !session.dumps.error.text[0] &&
			       !loop.lacks_library && !loop.lacks_watchpoint
		       ? status
		       : W_EXITCODE(1, 0);
}
