/* What every part of a live run may ask of it. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "prompt/prompt.h"
#include "session/interrupts.h"
#include "session/run.h"
#include "session/session.h"

static void say(void *context, const char *lines)
{
	struct session *session = context;
	struct text text = {0};

	if (session->prompt) {
		run_word(&text, session->config, lines);
		prompt_say(session->prompt, text_string(&text));
	} else {
		output_flush(&session->pipeline.output);
		run_say(session->config, lines);
	}
	text_free(&text);
}

struct voice session_voice(struct session *session)
{
	return (struct voice){say, session};
}

void session_say_remarks(struct session *session, struct text *remarks)
{
	if (remarks->len)
		say(session, text_string(remarks));
	text_free(remarks);
}

void session_post_setting(struct session *session, const char *name, const char *value)
{
	char *setting = xasprintf("%s=%s", name, value);

	notes_post(session->notes, NOTE_SETTING, setting, strlen(setting));
	free(setting);
}

bool session_dump(struct session *session, const char *cause)
{
	if (!session->pipeline.flight)
		return false;
	flight_request(session->pipeline.flight, monotonic_ns(), cause);
	return true;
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
		.is_inside = config->target.containers.count && !config->target.command &&
			     !config->target.pid_count,
		.string_limit = config->style.string_limit,
	};
}

void session_leave_after(struct session *session, uint64_t ns)
{
	session->leave_at = ns ? monotonic_ns() + ns : 0;
	interrupts_brake_at(session->leave_at, (struct brake){session->tracing_on, session->calls});
}
