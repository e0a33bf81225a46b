/* Which calls a live run traces, captures, sifts and takes stacks of. */
#include <inttypes.h>
#include <stdio.h>

#include "host/proc.h"
#include "output/where_sieve.h"
#include "session/session.h"
#include "source/tracefs/syscall_events.h"
#include "syscalls/inner.h"
#include "syscalls/roles.h"
#include "syscalls/transferred.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/failures/standings.h"

/* A recording beside other output keeps the calls that the filters hide, and their stacks. */
void session_choose_stacks(struct session *session)
{
	struct stack_choice choice = session->stacks;

	if (session->config->record && !config_records_only(session->config))
		choice = (struct stack_choice){.calls = choice.calls};
	if (!session->config->user_stacks)
		choice = (struct stack_choice){0};
	choice.hits = session->config->user_stacks;
	choice.signals = config_signals_with_stacks(session->config);
	if (session->capture->stacks)
		session->capture->stacks->choose(session->capture, &choice);
}

void session_set_slowness(struct session *session, uint64_t ns)
{
	char value[32];

	session->stacks.only_slower_ns = ns;
	session_choose_stacks(session);
	snprintf(value, sizeof(value), "%" PRIu64 "ns", ns);
	session_post_setting(session, "slower-than", value);
}

static void follow_descriptors(const struct session *session, struct syscall_set *set)
{
	descriptors_needed_calls(set);
	if (!session->capture->sees_kernel)
		descriptors_moving_calls(set);
}

/* Only where their paths are captured can the tracker follow them. */
static void watch_own_moves(struct session *session)
{
	const struct capture *capture = session->capture;
	struct syscall_set calls = {0};

	if (capture->sees_kernel || !capture->ops->keeps_path ||
	    !capture->ops->keeps_path(capture, "/"))
		return;
	descriptors_moving_calls(&calls);
	own_moves_watch(&session->own_moves, session->instance, &calls);
}

/* Under a filter, the tracker must still see the calls that it follows, renames or drops. */
static void add_sifting(const struct session *session, const struct syscall_set *shown,
			struct call_choice *choice)
{
	const struct config *config = session->config;

	choice->shown = *shown;
	choice->failed = config->filter.status & STATUS_FAILED;
	choice->successful = config->filter.status & STATUS_SUCCESSFUL;
	choice->least_ns = config->filter.slower_than_ns;
	choice->overhead_ns = config->overhead_ns;
	if (config_streams_descriptors(config))
		follow_descriptors(session, &choice->needed);
	if (config->why_failed)
		standings_needed_calls(&choice->needed);
	syscall_set_add_outer(&choice->needed);
	syscall_set_add_outer(&choice->shown);
	for (size_t i = 0; i < syscall_count(); i++)
		if (syscall_set_has(&choice->shown, syscall_at(i)) &&
		    (syscall_has_role(syscall_at(i)) || syscall_is_outer(syscall_at(i)) ||
		     (config->summary && syscall_set_splits(shown, syscall_at(i)))))
			syscall_set_add(&choice->needed, syscall_at(i));
}

struct sieve_maker {
	struct where *where;
	bool has_ids;
};

static struct sieve make_sieve(void *context, const struct syscall *syscall, enum abi abi)
{
	const struct sieve_maker *maker = context;

	return where_sieve(maker->where, syscall, abi, maker->has_ids);
}

static void choose_for_bpf(struct session *session, const struct syscall_set *shown,
			   const struct syscall_set *wanted)
{
	struct call_choice choice = {.shown = *wanted, .failed = true, .successful = true};
	const char *test = session->plan.sifts ? session->config->filter.where : NULL;
	struct error ignored;
	struct sieve_maker maker = {test ? where_create(test, &ignored) : NULL,
				    test && !proc_in_pid_namespace()};

	choice.sieve = maker.where ? make_sieve : NULL;
	choice.context = &maker;
	syscall_calls_needed(&choice.needed);
	if (session->plan.sifts)
		add_sifting(session, shown, &choice);
	choice.successful &= !maker.where || !where_needs_failure(maker.where);
	session->calls->ops->choose(session->calls, &choice);
	where_destroy(maker.where);
}

/* Operations that are only part of "all" are shown where they can be. */
static bool follow_uring(struct session *session, const struct syscall_set *set,
			 struct error *error)
{
	const struct capture_ops *ops = session->capture->ops;
	bool on = !session->config->filter.no_uring && syscall_set_has_uring(set);
	bool ok = ops->follow_uring
			  ? ops->follow_uring(session->capture, on, error)
			  : fail(error,
				 "the operations of io_uring need the BPF capture; see --doctor");

	return ok || !syscall_set_names_uring(set);
}

bool session_trace(struct session *session, const struct syscall_set *set, const char *text,
		   struct error *error)
{
	const struct capture_ops *ops = session->capture->ops;
	struct syscall_set wanted = *set;
	struct syscall_set captured = {0};
	struct syscall_set copied = {0};
	bool only_samples = session->plan.only_samples;

	if (!follow_uring(session, set, error))
		return false;
	if (config_shows_memory(session->config))
		captured = *set;
	if (config_streams_descriptors(session->config) && !only_samples) {
		follow_descriptors(session, &wanted);
		follow_descriptors(session, &captured);
	}
	if (session->config->tls) {
		transfers_add_calls(&wanted);
		transfers_add_calls(&captured);
	}
	if (session->config->why_failed && !only_samples) {
		standings_needed_calls(&wanted);
		standings_needed_calls(&captured);
	}
	if (!only_samples)
		syscall_calls_needed(&wanted);
	session->stacks.calls = *set;
	session_choose_stacks(session);
	syscall_set_add_outer(&wanted);
	/* Even a count needs the arguments of these, to tell which call is made through them. */
	for (size_t i = 0; i < syscall_count(); i++)
		if (syscall_set_has(&wanted, syscall_at(i)) && syscall_is_outer(syscall_at(i)))
			syscall_set_add(&captured, syscall_at(i));
	/* First, so that no call is left waiting for an exit that is no longer traced. */
	if (text)
		session_post_setting(session, "trace", text);
	if (ops->prepare && !ops->prepare(session->capture, &captured, &copied, error))
		return false;
	if (session->calls)
		choose_for_bpf(session, set, &wanted);
	if (session->syscalls && !syscall_events_select(session->syscalls, &wanted, &copied, error))
		return false;
	if (config_streams_descriptors(session->config) && !only_samples)
		watch_own_moves(session);
	return !ops->complete || ops->complete(session->capture, error);
}
