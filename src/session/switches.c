#include "session/switches.h"

#include "output/path_filter.h"
#include "output/report.h"
#include "output/where.h"
#include "session/session.h"
#include "source/tracefs/scheduler.h"
#include "source/tracefs/stack_options.h"

static void post(const struct session *session, enum switch_kind kind, uint32_t value)
{
	notes_post(session->notes, NOTE_SWITCH, &(struct note_switch){kind, value},
		   sizeof(struct note_switch));
}

/* Has the capture and the events follow the settings as they are now. */
static bool retrace(struct session *session, struct error *error)
{
	struct capture *capture = session->capture;
	struct syscall_set calls = session->stacks.calls;

	return (!capture->ops->restyle ||
		capture->ops->restyle(capture, config_tracks_descriptors(session->config),
				      error)) &&
	       session_trace(session, &calls, NULL, error);
}

static bool switch_stacks(struct session *session, bool on, struct error *error)
{
	if (on == session->now.user_stacks)
		return true;
	if (!on && reports_have(session->config, REPORT_STACKS))
		return fail(error, "the report needs the stacks");
	if (on)
		session_follow_mappings(session);
	if (!session->capture->stacks && !stack_options_switch_user(session->instance, on, error))
		return false;
	session->now.user_stacks = on;
	post(session, SWITCH_STACKS, on);
	session_choose_stacks(session);
	return true;
}

static bool switch_why_slow(struct session *session, bool on, struct error *error)
{
	if (on == session->now.why_slow)
		return true;
	if (!on && reports_have(session->config, REPORT_WAITS))
		return fail(error, "the report needs the split of each call's time");
	/* No call may be split for a time in which the scheduler's events were off. */
	if (on && !scheduler_enable(session->instance, error))
		return false;
	session->now.why_slow = on;
	post(session, SWITCH_WHY_SLOW, on);
	return on || scheduler_disable(session->instance, error);
}

/* Once descriptors are followed they stay so, and only their showing is switched. */
static bool switch_descriptors(struct session *session, uint32_t details, struct error *error)
{
	struct config *now = &session->now;
	bool was_tracking = config_tracks_descriptors(now);

	now->keeps_descriptors = was_tracking || details;
	now->style.descriptors = details;
	if (!retrace(session, error))
		return false;
	post(session, SWITCH_DESCRIPTORS, details);
	if (details && !was_tracking && proc_is_ours())
		targets_seed_all(&session->targets);
	return true;
}

static bool switch_string_limit(struct session *session, uint32_t limit, struct error *error)
{
	uint32_t first = session->pipeline.config->style.string_limit;

	if (limit > first && !session->capture->ops->restyle)
		return fail(error,
			    "without the BPF capture, no more than the %u bytes of -s are copied",
			    first);
	if (session->capture->ops->restyle) {
		session->now.style.string_limit = limit;
		if (!retrace(session, error))
			return false;
	}
	post(session, SWITCH_STRING_LIMIT, limit);
	return true;
}

static bool switch_tls(struct session *session, bool on, struct error *error)
{
	struct text remarks = {0};

	if (on == session->now.tls)
		return true;
	if (on && !session_follow_descriptors(session, error))
		return false;
	session->now.tls = on;
	post(session, SWITCH_TLS, on);
	bool ok = retrace(session, error) && (!on || session_add_tls(session, &remarks, error));

	if (!on)
		probe_set_remove(session->probes, PROBE_SET_TLS, &remarks, &(struct error){0});
	session->now.tls &= ok;
	session_say_remarks(session, &remarks);
	return ok;
}

bool session_switch(struct session *session, enum switch_kind kind, uint32_t value,
		    struct error *error)
{
	switch (kind) {
	case SWITCH_STACKS:
		return switch_stacks(session, value, error);
	case SWITCH_WHY_SLOW:
		return switch_why_slow(session, value, error);
	case SWITCH_TLS:
		return switch_tls(session, value, error);
	case SWITCH_DESCRIPTORS:
		return switch_descriptors(session, value, error);
	default:
		return switch_string_limit(session, value, error);
	}
}

/* The tracker keeps descriptors from the first time that they are shown. */
bool session_follow_descriptors(struct session *session, struct error *error)
{
	return config_tracks_descriptors(&session->now) ||
	       (switch_descriptors(session, DETAIL_PATH, error) &&
		switch_descriptors(session, 0, error));
}

bool session_set_where(struct session *session, const char *test, struct error *error)
{
	const char *option = session->pipeline.config->filter.where;

	if (*test &&
	    (!where_check(test, &session->stacks.calls, probe_set_count(session->probes), error) ||
	     (where_needs_descriptors(test) && !session_follow_descriptors(session, error))))
		return false;
	if (option)
		session_post_setting(session, "no-longer-where", option);
	session_post_setting(session, "where", test);
	session->now.filter.where = settings_keep(&session->settings, test);
	return true;
}

bool session_set(struct session *session, enum setting which, const char *value,
		 struct error *error)
{
	const struct config *now = &session->now;
	struct text note = {0};

	if ((which == SETTING_PATH && !session_follow_descriptors(session, error)) ||
	    !settings_change(&session->settings, which, value, error))
		return false;
	if (which == SETTING_PATH) {
		session->now.keeps_descriptors = true;
		path_filter_put_note(&note, &now->filter);
		notes_post(session->notes, NOTE_CHOSEN_PATHS, note.data, note.len);
	} else if (which == SETTING_FAILED_ONLY) {
		session->stacks.only_failed = now->filter.status == STATUS_FAILED;
		session_choose_stacks(session);
		text_uint(&note, now->filter.status);
		session_post_setting(session, "status", text_string(&note));
	} else {
		post(session, SWITCH_TIMESTAMPS, now->text.clock | now->text.clock_decimals << 8);
	}
	text_free(&note);
	return true;
}
